//! Bounds the depth of a syntax tree from its tokens, because even dropping too deep a tree overflows the stack.

use std::sync::Arc;

use sqlparser::keywords::Keyword::*;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::keyword;
use crate::limits::{MAX_DEPTH, MAX_NESTING};
use crate::{Diagnostic, Source};

/// Kinds of operator, from the one that binds least. A list sets its items side by side, and so adds no depth.
#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Relation,
    List,
    Or,
    And,
    Other,
}

/// What has been seen inside one pair of brackets, or one `CASE`.
#[derive(Default)]
struct Level {
    is_case: bool,
    /// For each rank: the operators in the current chain, and the depth of its deepest finished operand.
    chains: [(usize, usize); Rank::Other as usize + 1],
}

impl Level {
    /// The depth of the chain of this rank, with the operand that is being read.
    fn depth(&self, rank: usize) -> usize {
        self.chains[rank..].iter().rev().fold(0, |inner, (operators, deepest)| operators + inner.max(*deepest))
    }

    fn operator(&mut self, rank: Rank) {
        let index = rank as usize;
        let operand = self.depth(index + 1);
        let (operators, deepest) = &mut self.chains[index];
        *operators += usize::from(rank != Rank::List);
        *deepest = operand.max(*deepest);
        self.chains[index + 1..].fill((0, 0));
    }

    fn contain(&mut self, inner: &Level) {
        let (_, deepest) = &mut self.chains[Rank::Other as usize];
        *deepest = (inner.depth(0) + 1).max(*deepest);
    }
}

fn rank(token: &Token) -> Option<Rank> {
    match (token, keyword(token)) {
        (_, UNION | INTERSECT | EXCEPT | MINUS | JOIN | LATERAL | WITH | PIVOT | UNPIVOT) => Some(Rank::Relation),
        (Token::Comma, _) | (_, WHEN | THEN | ELSE) => Some(Rank::List),
        (_, OR | XOR) => Some(Rank::Or),
        (_, AND) => Some(Rank::And),
        // Its `AND` would end a chain of the tighter rank.
        (_, BETWEEN) => Some(Rank::Or),
        (_, NOT | IS | IN | LIKE | ILIKE | RLIKE | REGEXP | DIV | INTERVAL) => Some(Rank::Other),
        (_, MOD | AT | SIMILAR | PRIOR | BINARY | NOTNULL) => Some(Rank::Other),
        (Token::Word(_) | Token::Number(..) | Token::SingleQuotedString(_) | Token::Placeholder(_) | Token::EOF, _) => {
            None
        }
        _ => Some(Rank::Other),
    }
}

pub(super) fn check(tokens: &[TokenWithSpan], source: &Arc<Source>) -> Result<(), Diagnostic> {
    let mut outer = Vec::new();
    let mut level = Level::default();
    for TokenWithSpan { token, span } in tokens {
        let word = keyword(token);
        // Most tokens are names, which add no depth.
        if word == NoKeyword && matches!(token, Token::Word(_)) {
            continue;
        }
        if matches!(token, Token::LBracket) {
            level.operator(Rank::Other);
        }
        if matches!(token, Token::LParen | Token::LBracket) || word == CASE {
            outer.push(std::mem::replace(&mut level, Level { is_case: word == CASE, ..Level::default() }));
        } else if matches!(token, Token::RParen | Token::RBracket) || (word == END && level.is_case) {
            if let Some(around) = outer.pop() {
                let inner = std::mem::replace(&mut level, around);
                level.contain(&inner);
            }
        } else if let Some(rank) = rank(token) {
            level.operator(rank);
        } else {
            continue;
        }
        let refuse = |message: String, help: &str| Err(Diagnostic::new(message).at(source.locate(*span)).help(help));
        if outer.len() > MAX_NESTING {
            let message = format!("brackets and CASEs are nested more than {MAX_NESTING} deep");
            return refuse(message, "move the inner parts to a WITH clause or a temporary table");
        }
        if level.depth(0) > MAX_DEPTH {
            let message = format!("more than {MAX_DEPTH} operators are chained together");
            return refuse(message, "use IN (…) for many ORs and VALUES for many UNIONs, or split the statement");
        }
    }
    Ok(())
}
