//! Looking ahead and reading small things. Many of Hive's keywords are not sqlparser's, so phrases are plain text.

use sqlparser::ast::{Ident, ObjectName};
use sqlparser::keywords::Keyword::{self, *};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Span as TreeSpan, Token};

use super::Parsed;
use crate::dialect::{SYNTAXES, Syntax};
use crate::lex::keyword;

pub(super) fn error_at<T>(place: TreeSpan, message: &str, help: &str) -> Parsed<T> {
    Err(ParserError::ParserError(format!("{message}\n{help}{}", place.start)))
}

/// Nearly every phrase is ruled out by its first letter.
#[inline]
fn first_seen<'a>(parser: &Parser, phrases: &[&'a str]) -> Option<&'a str> {
    let Token::Word(next) = parser.ahead(0) else { return None };
    let initial = |text: &str| text.bytes().next().map(|letter| letter | 0x20);
    phrases.iter().copied().find(|phrase| initial(phrase) == initial(&next.value) && sees_whole(parser, phrase))
}

fn sees_whole(parser: &Parser, phrase: &str) -> bool {
    phrase.as_bytes().split(|byte| *byte == b' ').enumerate().all(|(distance, wanted)| {
        matches!(parser.ahead(distance), Token::Word(word)
            if word.quote_style.is_none() && word.value.as_bytes().eq_ignore_ascii_case(wanted))
            && !matches!(parser.ahead(distance + 1), Token::Period)
    })
}

pub(super) trait Tokens {
    fn syntax(&self) -> &'static Syntax;
    /// Whether to accept what lineage understands and Terrace does not run.
    fn extended(&self) -> bool;
    /// The token `distance` after the next one.
    fn ahead(&self, distance: usize) -> &Token;
    fn place(&self) -> TreeSpan;
    /// Whether these words come next. They are separated by one space.
    fn sees(&self, phrase: &str) -> bool;
    fn sees_any(&self, phrases: &[&str]) -> bool;
    fn eat(&mut self, phrase: &str) -> bool;
    fn eat_any(&mut self, phrases: &[&str]) -> bool;
    fn eat_token(&mut self, token: Token) -> bool;
    fn require(&mut self, phrase: &str) -> Parsed<()>;
    fn expecting<T>(&self, what: &str) -> Parsed<T>;
    /// An error at the next token.
    fn refuse<T>(&self, message: &str, help: &str) -> Parsed<T>;
    fn name(&mut self) -> Parsed<Ident>;
    fn lower_name(&mut self) -> Parsed<String>;
    fn dotted_name(&mut self) -> Parsed<ObjectName>;
    fn text(&mut self) -> Parsed<String>;
    fn bracketed<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T>;
    /// `(a, b)`.
    fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>>;
    /// The same, or nothing if no bracket comes next.
    fn optional_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>>;
    /// The distances of the tokens directly inside the bracket at `open`, and lastly of the one that closes it.
    fn inside(&self, open: usize) -> impl Iterator<Item = usize>;
    fn skip_brackets(&mut self) -> Parsed<()>;
    /// Passes over a token, or a pair of brackets.
    fn skip(&mut self) -> Parsed<()>;
    fn at_end(&self) -> bool;
    /// Whether the next word begins a clause. Hive reserves few words outright, so those after it help to decide.
    fn at_clause(&self) -> bool;
    fn alias(&mut self) -> Parsed<Option<Ident>>;
}

impl Tokens for Parser<'_> {
    fn syntax(&self) -> &'static Syntax {
        let Token::Char(id) = self.token_at(0).token else { return SYNTAXES[0] };
        SYNTAXES[id as usize]
    }

    fn extended(&self) -> bool {
        self.syntax().extended
    }

    #[inline]
    fn ahead(&self, distance: usize) -> &Token {
        &self.token_at(self.index() + distance).token
    }

    fn place(&self) -> TreeSpan {
        self.token_at(self.index()).span
    }

    #[inline]
    fn sees(&self, phrase: &str) -> bool {
        first_seen(self, &[phrase]).is_some()
    }

    fn sees_any(&self, phrases: &[&str]) -> bool {
        first_seen(self, phrases).is_some()
    }

    #[inline]
    fn eat(&mut self, phrase: &str) -> bool {
        let seen = self.sees(phrase);
        if seen {
            phrase.split(' ').for_each(|_| self.advance_token());
        }
        seen
    }

    fn eat_any(&mut self, phrases: &[&str]) -> bool {
        first_seen(self, phrases).is_some_and(|phrase| self.eat(phrase))
    }

    fn eat_token(&mut self, token: Token) -> bool {
        self.consume_token(&token)
    }

    fn require(&mut self, phrase: &str) -> Parsed<()> {
        if self.eat(phrase) { Ok(()) } else { self.expecting(phrase) }
    }

    fn expecting<T>(&self, what: &str) -> Parsed<T> {
        self.expected_ref(what, self.peek_token_ref())
    }

    fn refuse<T>(&self, message: &str, help: &str) -> Parsed<T> {
        error_at(self.place(), message, help)
    }

    fn name(&mut self) -> Parsed<Ident> {
        let Token::Word(word) = self.ahead(0) else { return self.expecting("a name") };
        let name = Ident { value: word.value.clone(), quote_style: word.quote_style, span: self.place() };
        self.advance_token();
        Ok(name)
    }

    fn lower_name(&mut self) -> Parsed<String> {
        Ok(self.name()?.value.to_lowercase())
    }

    fn dotted_name(&mut self) -> Parsed<ObjectName> {
        if self.at_clause() {
            return self.expecting("a table name");
        }
        let mut parts = vec![self.name()?];
        while self.eat_token(Token::Period) {
            parts.push(self.name()?);
        }
        // Hive reads `db.t` inside one pair of backquotes as two names.
        if let [whole] = &parts[..]
            && let Some((database, table)) = whole.value.split_once('.')
            && whole.quote_style.is_some()
            && ![database, table].contains(&"")
        {
            parts = [database, table].map(|part| Ident::with_quote_and_span('`', whole.span, part)).to_vec();
        }
        if self.extended() && parts.len() == 3 {
            // The catalog, project or database that holds the schema.
            parts.remove(0);
        }
        Ok(parts.into())
    }

    fn text(&mut self) -> Parsed<String> {
        let Token::SingleQuotedString(text) = self.ahead(0) else { return self.expecting("text in quotes") };
        let text = text.clone();
        self.advance_token();
        Ok(text)
    }

    fn bracketed<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect_token(&Token::LParen)?;
        let inner = rule(self)?;
        self.expect_token(&Token::RParen)?;
        Ok(inner)
    }

    fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect_token(&Token::LParen)?;
        let items = self.parse_comma_separated(item)?;
        if self.eat_token(Token::RParen) { Ok(items) } else { self.expecting("`,` or `)`") }
    }

    fn optional_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if *self.ahead(0) == Token::LParen { self.list(item) } else { Ok(Vec::new()) }
    }

    fn inside(&self, open: usize) -> impl Iterator<Item = usize> {
        let mut depth = 1;
        let depths = (open + 1..).map_while(move |distance| {
            match self.ahead(distance) {
                _ if depth == 0 => return None,
                Token::EOF => return None,
                Token::LParen => depth += 1,
                Token::RParen => depth -= 1,
                _ => {}
            }
            Some((distance, depth))
        });
        depths.filter(|&(_, depth)| depth <= 1).map(|(distance, _)| distance)
    }

    fn skip_brackets(&mut self) -> Parsed<()> {
        let length = self.inside(0).last().unwrap_or(1);
        self.bracketed(|parser| {
            (1..length).for_each(|_| parser.advance_token());
            Ok(())
        })
    }

    fn skip(&mut self) -> Parsed<()> {
        match self.ahead(0) {
            Token::LParen => return self.skip_brackets(),
            _ => self.advance_token(),
        }
        Ok(())
    }

    fn at_end(&self) -> bool {
        matches!(self.ahead(0), Token::EOF)
    }

    fn at_clause(&self) -> bool {
        let then = || keyword(self.ahead(1));
        match keyword(self.ahead(0)) {
            SELECT | FROM | WHERE | HAVING | UNION | INTERSECT | EXCEPT | JOIN | ON | AS | INSERT => true,
            WHEN | THEN | ELSE | AND | OR => true,
            GROUP | ORDER | SORT | CLUSTER | DISTRIBUTE | PARTITION => then() == BY,
            LEFT | RIGHT | FULL | INNER | OUTER | CROSS | NATURAL | SEMI | ANTI => {
                matches!(then(), JOIN | LEFT | RIGHT | FULL | INNER | OUTER | SEMI | ANTI)
            }
            LATERAL => then() == VIEW,
            WINDOW => keyword(self.ahead(2)) == AS && *self.ahead(3) == Token::LParen,
            _ => false,
        }
    }

    fn alias(&mut self) -> Parsed<Option<Ident>> {
        const NEVER_BARE: [Keyword; 11] =
            [LIMIT, MINUS, USING, QUALIFY, WITH, FOR, INTO, NOT, TABLESAMPLE, PIVOT, UNPIVOT];
        if self.eat("AS") || (self.extended() && matches!(self.ahead(0), Token::SingleQuotedString(_))) {
            let place = self.place();
            return match self.ahead(0) {
                Token::SingleQuotedString(_) if self.extended() => {
                    Ok(Some(Ident::with_quote_and_span('`', place, self.text()?)))
                }
                Token::SingleQuotedString(_) => {
                    self.refuse("an alias cannot be a string", "put it in backquotes: `name`")
                }
                _ => self.name().map(Some),
            };
        }
        let is_name = match self.ahead(0) {
            Token::Word(word) if word.keyword == OFFSET => !matches!(self.ahead(1), Token::Number(..)),
            Token::Word(word) => !NEVER_BARE.contains(&word.keyword) && !self.at_clause(),
            _ => false,
        };
        (is_name && !(self.extended() && super::extended::ends_alias(self))).then(|| self.name()).transpose()
    }
}
