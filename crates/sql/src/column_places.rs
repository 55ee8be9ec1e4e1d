//! Where a statement names its columns, so that a message about one can point at it.

use std::collections::HashMap;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use crate::lex::{self, keyword};
use crate::variables::fill_except;
use crate::{Dialect, Span, Variables};

/// By name in lower case, the place where `statement` most likely gives a column that name: at the head of an item
/// of a bracketed list, else as an alias, else wherever the word first stands.
pub fn column_places(statement: &Span, dialect: Dialect) -> HashMap<String, Span> {
    let syntax = dialect.syntax();
    let tokens = lex::tokens(&fill_except(statement, &Variables::default(), &[], syntax), syntax).unwrap_or_default();
    let is_query = tokens.iter().any(|token| keyword(&token.token) == Keyword::SELECT);
    let mut depth = 0;
    let mut best = HashMap::new();
    for (before, token) in tokens.iter().zip(tokens.iter().skip(1)) {
        match before.token {
            Token::LParen => depth += 1,
            Token::RParen => depth -= 1,
            // In DDL these enclose the fields of a struct.
            Token::Lt if !is_query => depth += 1,
            Token::Gt if !is_query => depth -= 1,
            Token::ShiftRight if !is_query => depth -= 2,
            _ => {}
        }
        let Token::Word(word) = &token.token else { continue };
        let rank = match &before.token {
            Token::LParen | Token::Comma if depth == 1 && !is_query => 0,
            before if keyword(before) == Keyword::AS => 1,
            _ => 2,
        };
        let place = best.entry(word.value.to_lowercase()).or_insert((rank, token.span));
        if rank < place.0 {
            *place = (rank, token.span);
        }
    }
    best.into_iter().map(|(name, (_, place))| (name, statement.source.locate(place))).collect()
}
