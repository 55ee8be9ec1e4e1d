//! Hive's lexical rules, giving sqlparser's tokens with positions in the original file.
//!
//! sqlparser's own tokenizer reads `"text"`, `'\001'` and `7d_amount` as other things without an error, and its
//! positions would be those of the filled text.

mod depth;
mod split;
mod text;

use std::ops::Range;

pub(crate) use split::{Piece, split};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Span as TreeSpan, Token, TokenWithSpan, Word};

use crate::limits::MAX_STATEMENT_BYTES;
use crate::variables::Reference;
use crate::{Diagnostic, Filled};

/// The tokens of one statement, without spaces or comments, and ending in `EOF`.
pub(crate) fn tokens(filled: &Filled) -> Result<Vec<TokenWithSpan>, Diagnostic> {
    if filled.text.len() > MAX_STATEMENT_BYTES {
        return Err(Diagnostic::new(format!("this statement is longer than {} MB", MAX_STATEMENT_BYTES >> 20))
            .at(filled.span(0..1))
            .help("split it; rows belong in a data file"));
    }
    let mut lexer = Lexer { filled, at: 0, tokens: Vec::new() };
    while let Some(start) = lexer.skip_blanks()? {
        let token = lexer.token()?;
        lexer.push(token, start..lexer.at);
    }
    let mut tokens = lexer.tokens;
    let last = tokens.last().map_or_else(|| filled.position(0..0), |token| token.span);
    tokens.push(TokenWithSpan::new(Token::EOF, last));
    depth::check(&tokens, filled.source())?;
    standardise_windows(&mut tokens);
    Ok(tokens)
}

/// Names and dots alone, quotes or no quotes: what can be told of text that has no proper tokens.
pub(crate) fn words(filled: &Filled) -> Vec<TokenWithSpan> {
    let mut lexer = Lexer { filled, at: 0, tokens: Vec::new() };
    while let Some(first) = lexer.rest().chars().next() {
        let start = lexer.at;
        match (split::comment_length(lexer.rest()), word_length(lexer.rest())) {
            (Some(Ok(length)), _) => lexer.at += length,
            (Some(Err(())), _) => break,
            (None, 0) => {
                lexer.at += first.len_utf8();
                if !first.is_whitespace() && first != '`' {
                    lexer.push(if first == '.' { Token::Period } else { Token::Char(first) }, start..lexer.at);
                }
            }
            (None, length) => {
                let word = Token::make_word(lexer.take(length), None);
                lexer.push(word, start..lexer.at);
            }
        }
    }
    lexer.tokens
}

struct Lexer<'a> {
    filled: &'a Filled,
    at: usize,
    tokens: Vec<TokenWithSpan>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.filled.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    fn error(&self, length: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.filled.span(self.at..self.at + length))
    }

    /// Returns where the next token starts, if there is one.
    fn skip_blanks(&mut self) -> Result<Option<usize>, Diagnostic> {
        loop {
            self.at = self.filled.text.len() - self.rest().trim_start_matches(split::is_blank).len();
            match split::comment_length(self.rest()) {
                Some(Ok(length)) => self.at += length,
                Some(Err(())) => {
                    return Err(self.error(2, "this comment is never closed").help("each `/*` needs its own `*/`"));
                }
                None => return Ok((!self.rest().is_empty()).then_some(self.at)),
            }
        }
    }

    fn push(&mut self, mut token: Token, range: Range<usize>) {
        let span = self.filled.position(range);
        match (self.tokens.last_mut().map(|last| (&mut last.token, &mut last.span)), &mut token) {
            (Some((Token::SingleQuotedString(text), whole)), Token::SingleQuotedString(more)) => {
                text.push_str(more);
                *whole = TreeSpan::new(whole.start, span.end);
                return;
            }
            // Beside a dot, any word is a name: `order.end`.
            (Some((Token::Word(word), _)), Token::Period) | (Some((Token::Period, _)), Token::Word(word)) => {
                word.keyword = Keyword::NoKeyword;
            }
            _ => {}
        }
        self.tokens.push(TokenWithSpan::new(token, span));
    }

    fn token(&mut self) -> Result<Token, Diagnostic> {
        let rest = self.rest();
        match rest.as_bytes() {
            [b'\'' | b'"', ..] => return Ok(Token::SingleQuotedString(text::unescape(self.quoted(0)?))),
            [b'r' | b'R', b'\'' | b'"', ..] => return Ok(Token::SingleQuotedString(inside(self.quoted(1)?).into())),
            [b'x' | b'X', b'\'' | b'"', ..] => return self.hex(),
            [b'`', ..] => return self.quoted_name(),
            _ => {}
        }
        let after_dot = matches!(self.tokens.last(), Some(last) if last.token == Token::Period);
        let after_name = self.filled.text[..self.at].ends_with(|c| is_word(c) || matches!(c, '`' | ')' | ']' | '}'));
        let starts_name = after_dot || (after_name && rest.starts_with('.'));
        if let Some(length) = text::number_length(rest).filter(|_| !starts_name) {
            return Ok(Token::Number(self.take(length).to_owned(), false));
        }
        match word_length(rest) {
            0 => self.symbol(),
            length => Ok(Token::make_word(self.take(length), None)),
        }
    }

    /// A literal with its quotes, which begins after a prefix of `prefix` bytes.
    fn quoted(&mut self, prefix: usize) -> Result<&'a str, Diagnostic> {
        match split::quoted_length(&self.rest()[prefix..], prefix > 0) {
            Some(length) => Ok(&self.take(prefix + length)[prefix..]),
            None => Err(self
                .error(prefix + 1, "this quote is never closed")
                .help("close it; inside a string, write a quote as \\' and a backslash as \\\\")),
        }
    }

    fn hex(&mut self) -> Result<Token, Diagnostic> {
        let not_hex = self.error(2, "X'…' holds hexadecimal digits only");
        let digits = inside(self.quoted(1)?);
        digits.chars().all(|c| c.is_ascii_hexdigit()).then(|| Token::HexStringLiteral(digits.into())).ok_or(not_hex)
    }

    fn quoted_name(&mut self) -> Result<Token, Diagnostic> {
        let start = self.at;
        let name = inside(self.quoted(0)?).replace("``", "`");
        // sqlparser would print these as other names.
        if name.is_empty() || name.contains("``") || name.contains("\\`") {
            return Err(Diagnostic::new("a name cannot be empty, or have a backquote after a backquote or backslash")
                .at(self.filled.span(start..self.at))
                .help("rename it"));
        }
        Ok(Token::make_word(&name, Some('`')))
    }

    fn symbol(&mut self) -> Result<Token, Diagnostic> {
        let (length, token) = match self.rest().as_bytes() {
            [b'<', b'=', b'>', ..] => (3, Token::Spaceship),
            [b'<', b'>', ..] | [b'!', b'=', ..] => (2, Token::Neq),
            [b'<', b'=', ..] | [b'!', b'>', ..] => (2, Token::LtEq),
            [b'>', b'=', ..] | [b'!', b'<', ..] => (2, Token::GtEq),
            [b'=', b'=', ..] => (2, Token::Eq),
            [b'|', b'|', ..] => (2, Token::StringConcat),
            [b'-', b'>', ..] => (2, Token::Arrow),
            [b'!', ..] => (1, Token::make_keyword("NOT")),
            [b'<', ..] => (1, Token::Lt),
            [b'>', ..] => (1, Token::Gt),
            [b'=', ..] => (1, Token::Eq),
            [b'+', ..] => (1, Token::Plus),
            [b'-', ..] => (1, Token::Minus),
            [b'*', ..] => (1, Token::Mul),
            [b'/', ..] => (1, Token::Div),
            [b'%', ..] => (1, Token::Mod),
            [b'&', ..] => (1, Token::Ampersand),
            [b'|', ..] => (1, Token::Pipe),
            [b'^', ..] => (1, Token::Caret),
            [b'~', ..] => (1, Token::Tilde),
            [b'(', ..] => (1, Token::LParen),
            [b')', ..] => (1, Token::RParen),
            [b'[', ..] => (1, Token::LBracket),
            [b']', ..] => (1, Token::RBracket),
            [b',', ..] => (1, Token::Comma),
            [b'.', ..] => (1, Token::Period),
            [b':', ..] => (1, Token::Colon),
            [b';', ..] => (1, Token::SemiColon),
            _ => return Err(self.stray()),
        };
        self.at += length;
        Ok(token)
    }

    fn stray(&self) -> Diagnostic {
        let rest = self.rest();
        if let Some(reference) = Reference::starting(rest).filter(|reference| reference.bare) {
            return self
                .error(reference.length, format!("the variable `{}` has no value", reference.name))
                .help("give it one under `variables` in terrace.yaml");
        }
        let stray = rest.chars().next().unwrap_or_default();
        let error = self.error(stray.len_utf8(), format!("`{}` has no meaning here", stray.escape_debug()));
        match stray {
            '！'..='～' | '‘' | '’' | '“' | '”' | '。' | '、' => {
                error.help("this is full-width punctuation; type the ASCII character instead")
            }
            '#' => error.help("a comment starts with `--`"),
            '{' if rest.starts_with("{%") || rest.starts_with("{#") => {
                error.help("of a template, only `{{ name }}` is understood")
            }
            _ => error.help("put a name in backquotes, and text in quotes"),
        }
    }
}

fn inside(quoted: &str) -> &str {
    &quoted[1..quoted.len() - 1]
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A variable with no value counts as part of a name, so that the rest of the statement is still understood.
fn word_length(text: &str) -> usize {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(is_word);
        match Reference::starting(rest) {
            Some(reference) if !reference.bare => rest = &rest[reference.length..],
            _ => return text.len() - rest.len(),
        }
    }
}

pub(crate) fn keyword(token: &Token) -> Keyword {
    match token {
        Token::Word(Word { keyword, .. }) => *keyword,
        _ => Keyword::NoKeyword,
    }
}

/// In `OVER (…)`, Hive also spells `PARTITION BY` as `DISTRIBUTE BY`, and `ORDER BY` as `SORT BY`.
fn standardise_windows(tokens: &mut [TokenWithSpan]) {
    let mut in_window = Vec::new();
    for index in 1..tokens.len() {
        let before = keyword(&tokens[index - 1].token);
        match &tokens[index].token {
            Token::LParen => in_window.push(before == Keyword::OVER),
            Token::RParen => in_window.truncate(in_window.len().saturating_sub(1)),
            by if keyword(by) == Keyword::BY && in_window.last() == Some(&true) => match before {
                Keyword::DISTRIBUTE => tokens[index - 1].token = Token::make_keyword("PARTITION"),
                Keyword::SORT => tokens[index - 1].token = Token::make_keyword("ORDER"),
                _ => {}
            },
            _ => {}
        }
    }
}
