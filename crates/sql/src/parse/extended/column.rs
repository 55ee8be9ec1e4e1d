//! Columns and types as any dialect declares them. A type becomes the nearest of Hive's.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use crate::limits::MAX_NESTING;
use crate::parse::dialect::Binding;
use crate::parse::tokens::Tokens;
use crate::parse::types::{PLAIN, angled, nested_type};
use crate::parse::{Parsed, hive_type};
use crate::{Column, Type};

/// Any type that is neither here nor Hive's is kept as text.
const FOREIGN_TYPES: [(&[&str], Type); 9] = [
    (&["bool", "bit"], Type::Boolean),
    (&["int2", "smallserial", "year"], Type::SmallInt),
    (&["int4", "mediumint", "serial", "pls_integer"], Type::Int),
    (&["int8", "largeint", "bigserial", "signed", "unsigned"], Type::BigInt),
    (&["float4", "binary_float"], Type::Float),
    (&["float8", "binary_double"], Type::Double),
    (&["datev2"], Type::Date),
    (&["datetime", "datetimev2", "timestamptz", "timestamp_ltz"], Type::Timestamp),
    (&["blob", "longblob", "mediumblob", "varbinary", "bytea", "raw", "bitmap", "hll"], Type::Binary),
];

#[rustfmt::skip]
const TYPE_WORDS: [&str; 14] = [
    "PRECISION", "VARYING", "UNSIGNED", "SIGNED", "ZEROFILL", "WITH TIME ZONE", "WITH LOCAL TIME ZONE",
    "WITHOUT TIME ZONE", "YEAR TO MONTH", "DAY TO SECOND", "CHARACTER SET utf8", "CHARACTER SET utf8mb4", "CHARSET utf8",
    "CHARSET utf8mb4",
];

/// They are listed, and not skipped blindly, so that a forgotten comma does not swallow a column.
#[rustfmt::skip]
const ATTRIBUTES: [&str; 47] = [
    "NOT", "NULL", "PRIMARY", "KEY", "UNIQUE", "ENFORCED", "ENABLE", "DISABLE", "VALIDATE", "NOVALIDATE", "RELY", "NORELY",
    "AUTO_INCREMENT", "GENERATED", "ALWAYS", "BY DEFAULT", "ON NULL", "AS", "IDENTITY", "STORED", "VIRTUAL", "VISIBLE",
    "INVISIBLE", "CHECK", "ENCODING", "OPTIONS", "DEFERRABLE", "INITIALLY", "DEFERRED", "IMMEDIATE", "ON DELETE",
    "ON UPDATE CASCADE", "ON UPDATE RESTRICT", "CASCADE", "RESTRICT", "SET NULL", "NO ACTION", "BINARY",
    // How Doris merges the values of one key.
    "SUM", "MIN", "MAX", "REPLACE", "REPLACE_IF_NOT_NULL", "HLL_UNION", "BITMAP_UNION", "QUANTILE_UNION", "GENERIC",
];

const BEFORE_NAME: [&str; 7] =
    ["CONSTRAINT", "REFERENCES", "CHARACTER SET", "CHARSET", "COLLATE", "ENCODE", "COMPRESSION"];

/// A type that is not an `array<…>`, `map<…>` or `struct<…>`.
pub(in crate::parse) fn flat_type(parser: &mut Parser, depth: usize) -> Parsed<Type> {
    let mut name = parser.lower_name()?;
    if parser.eat_token(Token::Period) {
        name = parser.lower_name()?;
    }
    if name == "uniontype" {
        return angled(parser, |it| it.parse_comma_separated(|it| nested_type(it, depth + 1)).map(|_| Type::String));
    }
    if matches!(name.as_str(), "signed" | "unsigned") {
        parser.eat_any(&["INTEGER", "INT"]);
    }
    let mut sizes = (None, None);
    while parser.eat_any(&TYPE_WORDS) || *parser.ahead(0) == Token::LParen {
        if *parser.ahead(0) == Token::LParen {
            let size = |at| if let Token::Number(digits, _) = parser.ahead(at) { digits.parse().ok() } else { None };
            sizes = (size(1), size(3));
            parser.skip_brackets()?;
        }
    }
    let known = PLAIN.iter().find(|(known, _)| *known == name).map(|(_, kind)| kind);
    let mut kind = match name.as_str() {
        "decimal" | "dec" | "numeric" | "number" | "decimalv3" => {
            Type::decimal(sizes.0.unwrap_or(10), sizes.1.unwrap_or(0)).unwrap_or(Type::Double)
        }
        name => known
            .or_else(|| FOREIGN_TYPES.iter().find(|(names, _)| names.contains(&name)).map(|(_, kind)| kind))
            .map_or(Type::String, Type::clone),
    };
    for _ in depth..MAX_NESTING {
        if !parser.consume_tokens(&[Token::LBracket, Token::RBracket]) {
            break;
        }
        kind = Type::Array(Box::new(kind));
    }
    Ok(kind)
}

/// One entry in the brackets of a table. `None` for a key, an index or a check.
pub(super) fn entry(parser: &mut Parser) -> Parsed<Option<Column>> {
    // A column may be called `key`, and its type may have a size.
    let lists_columns = |open| *parser.ahead(open) == Token::LParen && matches!(parser.ahead(open + 1), Token::Word(_));
    let is_index = parser.sees_any(&["KEY", "INDEX", "UNIQUE", "FULLTEXT", "SPATIAL", "EXCLUDE"])
        && (1..=3).any(|open| lists_columns(open) && (1..open).all(|at| matches!(parser.ahead(at), Token::Word(_))))
        && !(2..=3).any(|at| matches!(parser.ahead(at), Token::Word(word) if word.value.eq_ignore_ascii_case("check")));
    let is_call = *parser.ahead(1) == Token::LParen;
    if is_index || is_call || parser.sees_any(&["CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "WATERMARK FOR"]) {
        return skip_entry(parser).map(|()| None);
    }
    column(parser).map(Some)
}

pub(super) fn skip_entry(parser: &mut Parser) -> Parsed<()> {
    while !matches!(parser.ahead(0), Token::Comma | Token::RParen | Token::EOF) {
        parser.skip()?;
    }
    Ok(())
}

/// With no type, as in `CREATE TABLE t (a, b) AS …`, it is `Void`.
pub(super) fn column(parser: &mut Parser) -> Parsed<Column> {
    let name = parser.lower_name()?;
    // A computed column.
    if parser.eat("AS") {
        parser.parse_expr()?;
    }
    let has_type =
        matches!(parser.ahead(0), Token::Word(_)) && !parser.sees_any(&["COMMENT", "NOT", "NULL", "DEFAULT"]);
    let kind = if has_type { hive_type(parser)? } else { Type::Void };
    let mut column = Column { name, kind, comment: None };
    loop {
        if parser.eat("COMMENT") {
            column.comment = Some(parser.text()?);
        } else if !matches!(parser.ahead(0), Token::Word(_) | Token::LParen) {
            return Ok(column);
        } else if *parser.ahead(0) == Token::LParen {
            parser.skip_brackets()?;
        } else if parser.eat_any(&BEFORE_NAME) {
            parser.dotted_name()?;
        } else if !parser.eat_any(&ATTRIBUTES) {
            if !parser.eat_any(&["DEFAULT", "ON UPDATE"]) {
                return Ok(column);
            }
            parser.parse_subexpr(Binding::Predicate as u8)?;
        }
    }
}
