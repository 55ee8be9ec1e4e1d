//! Clauses and statements about files: a row format, `LOAD DATA`, and the target of `INSERT OVERWRITE DIRECTORY`.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::statement::static_partition;
use super::tokens::Tokens;
use super::{Context, Parsed};
use crate::{LoadData, RowFormat, StatementKind};

const DELIMITED: [(&str, &str); 6] = [
    ("FIELDS TERMINATED BY", RowFormat::FIELDS),
    ("ESCAPED BY", RowFormat::ESCAPE),
    ("COLLECTION ITEMS TERMINATED BY", RowFormat::ITEMS),
    ("MAP KEYS TERMINATED BY", RowFormat::KEYS),
    ("LINES TERMINATED BY", RowFormat::LINES),
    ("NULL DEFINED AS", RowFormat::NULL),
];

/// Reads one clause, if one comes next.
pub(super) fn format_clause(parser: &mut Parser, format: &mut RowFormat) -> Parsed<bool> {
    if let Some((_, key)) = DELIMITED.iter().find(|(phrase, _)| parser.eat(phrase)) {
        format.properties.insert((*key).to_owned(), parser.text()?);
    } else if parser.eat_any(&["ROW FORMAT SERDE", "SET SERDE", "STORED BY"]) {
        format.serde = Some(parser.text()?);
    } else if parser.eat_any(&["STORED AS INPUTFORMAT", "SET FILEFORMAT INPUTFORMAT"]) {
        format.stored_as = Some(parser.text()?.to_lowercase());
    } else if parser.eat("OUTPUTFORMAT") {
        parser.text()?;
    } else if parser.eat_any(&["STORED AS", "USING", "SET FILEFORMAT"]) {
        format.stored_as = Some(parser.dotted_name()?.to_string().to_lowercase());
    } else if parser.eat_any(&[
        "WITH SERDEPROPERTIES",
        "TBLPROPERTIES",
        "OPTIONS",
        "SET SERDEPROPERTIES",
        "SET TBLPROPERTIES",
    ]) {
        format.properties.extend(properties(parser)?);
    } else {
        return Ok(parser.eat("ROW FORMAT DELIMITED"));
    }
    Ok(true)
}

/// `('a' = 'b', c.d 1)`. Spark needs neither the quotes nor the `=`.
fn properties(parser: &mut Parser) -> Parsed<Vec<(String, String)>> {
    let word = |parser: &mut Parser| match parser.ahead(0) {
        Token::Word(_) => parser.dotted_name().map(|name| name.to_string()),
        Token::Number(..) => Ok(parser.next_token().to_string()),
        _ => parser.text(),
    };
    if *parser.ahead(1) == Token::RParen {
        return parser.skip_brackets().map(|()| Vec::new());
    }
    parser.list(|parser| {
        let key = word(parser)?;
        parser.eat_token(Token::Eq);
        let has_value = !matches!(parser.ahead(0), Token::Comma | Token::RParen);
        Ok((key, if has_value { word(parser)? } else { String::new() }))
    })
}

/// A path on this machine, whether or not it is written as a `file:` URL.
pub(super) fn path(parser: &mut Parser) -> Parsed<String> {
    let text = parser.text()?;
    Ok(["file://", "file:"].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(&text).to_owned())
}

/// After `LOAD DATA`.
pub(super) fn load(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    parser.eat("LOCAL");
    parser.require("INPATH")?;
    if matches!(parser.ahead(0), Token::SingleQuotedString(path) if path.trim().is_empty()) {
        return parser.refuse("this path is empty", "name a file or a folder");
    }
    let (path, overwrite) = (path(parser)?, parser.eat("OVERWRITE"));
    parser.require("INTO TABLE")?;
    let (table, partition) = (context.table(parser)?, static_partition(parser)?);
    Ok(StatementKind::LoadData(Box::new(LoadData { table, path, overwrite, partition })))
}
