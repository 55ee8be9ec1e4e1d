//! What can be told of a script from its quotes, brackets and comments, with no grammar.

use std::cell::OnceCell;
use std::sync::Arc;

use sqlparser::keywords::Keyword::{self, *};
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::dialect::Syntax;
use crate::lex::{self, Piece, keyword};
use crate::variables::fill_except;
use crate::{Dialect, Source, Span, Variables};

/// Text that starts otherwise may be prose, or a block of a procedural language in which `;` ends nothing.
const OPENINGS: [Keyword; 9] = [SELECT, WITH, FROM, INSERT, UPDATE, DELETE, MERGE, CREATE, ALTER];
const CREATED: [Keyword; 2] = [TABLE, VIEW];

/// A mistake that no engine forgives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    UnclosedQuote,
    UnclosedBracket,
    UnopenedBracket,
    CommaBeforeFrom,
}

pub struct Layout {
    source: Arc<Source>,
    syntax: &'static Syntax,
    /// Each with whether it has a flaw, once that was asked.
    pieces: Vec<(Piece, OnceCell<bool>)>,
}

impl Layout {
    pub fn of(source: &Arc<Source>, dialect: Dialect) -> Self {
        let syntax = dialect.syntax();
        let pieces = lex::split(&source.text, 0..source.text.len(), syntax);
        Self { source: source.clone(), syntax, pieces: pieces.into_iter().map(|it| (it, Default::default())).collect() }
    }

    fn piece_at(&self, offset: usize) -> Option<&(Piece, OnceCell<bool>)> {
        let after = self.pieces.partition_point(|(piece, _)| piece.range.end <= offset);
        self.pieces.get(after).filter(|(piece, _)| piece.range.contains(&offset))
    }

    /// Whether `offset` is in a statement, and not in a comment of it.
    pub fn is_code(&self, offset: usize) -> bool {
        self.piece_at(offset).is_some_and(|(piece, _)| !piece.comments.iter().any(|it| it.contains(&offset)))
    }

    /// The first flaw of a statement of this script, and its place.
    pub fn flaw(&self, statement: &Span) -> Option<(Flaw, Span)> {
        let found = flaw(statement, self.syntax)?;
        // The parser cuts up what it cannot read, perhaps inside a string or a bracket.
        let (piece, is_flawed) = self.piece_at(statement.range.start)?;
        let is_flawed = is_flawed.get_or_init(|| flaw_anywhere(&self.source.span(piece.range.clone()), self.syntax));
        is_flawed.then_some(found)
    }
}

fn flaw(statement: &Span, syntax: &Syntax) -> Option<(Flaw, Span)> {
    let (tokens, open_quote) = tokens(statement, syntax)?;
    let mut words = tokens.iter().map(|token| keyword(&token.token));
    let first = words.next().filter(|first| OPENINGS.contains(first))?;
    if matches!(first, CREATE | ALTER) && !words.take(4).any(|word| CREATED.contains(&word)) {
        return None;
    }
    let Some(quote) = open_quote else { return among(&tokens, &statement.source) };
    // `'C:\'` is whole in some dialects, and nothing may have said which this is.
    let other = Syntax { backslash_escapes: !syntax.backslash_escapes, ..*syntax };
    self::tokens(statement, &other)?.1?;
    // Quotes pair up wrongly from the one that is missing on, which shows as a string of several lines.
    let runs_on = |token: &&TokenWithSpan| token.span.start.line != token.span.end.line;
    let start = tokens.iter().find(runs_on).map_or(quote, |it| statement.source.locate(it.span).range.start);
    Some((Flaw::UnclosedQuote, statement.source.span(start..start + 1)))
}

fn flaw_anywhere(text: &Span, syntax: &Syntax) -> bool {
    tokens(text, syntax).is_some_and(|(tokens, quote)| quote.is_some() || among(&tokens, &text.source).is_some())
}

/// Up to a quote that is never closed, and that one's offset. `None` if the text has something else that is no token.
fn tokens(text: &Span, syntax: &Syntax) -> Option<(Vec<TokenWithSpan>, Option<usize>)> {
    lex::up_to_open_quote(&fill_except(text, &Variables::default(), &[], syntax), syntax)
}

fn among(tokens: &[TokenWithSpan], source: &Arc<Source>) -> Option<(Flaw, Span)> {
    let at = |flaw, token: &TokenWithSpan| Some((flaw, source.locate(token.span)));
    // Each open bracket, with whether a select list was going on outside it.
    let mut open = Vec::new();
    let mut in_select_list = false;
    for (index, token) in tokens.iter().enumerate() {
        match (&token.token, keyword(&token.token)) {
            (Token::LParen | Token::LBracket, _) => open.push((token, std::mem::take(&mut in_select_list))),
            (Token::RParen | Token::RBracket, _) => match open.pop() {
                Some((_, outside)) => in_select_list = outside,
                None => return at(Flaw::UnopenedBracket, token),
            },
            (_, SELECT) => in_select_list = true,
            (_, FROM) if in_select_list && tokens[index - 1].token == Token::Comma => {
                // Otherwise it is a column that someone called `from`.
                let next = tokens.get(index + 1).map(|next| (&next.token, keyword(&next.token)));
                if matches!(next, Some((Token::LParen | Token::Word(_), word)) if !matches!(word, FROM | AS)) {
                    return at(Flaw::CommaBeforeFrom, &tokens[index - 1]);
                }
            }
            (_, FROM) => in_select_list = false,
            _ => {}
        }
    }
    at(Flaw::UnclosedBracket, open.last()?.0)
}
