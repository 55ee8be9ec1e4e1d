//! `SHOW`, `DESCRIBE` and `EXPLAIN`.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::select::query;
use super::statement::{next_words, statement, static_partition};
use super::tokens::Tokens;
use super::{Context, Parsed};
use crate::{Aspect, Listed, Show, StatementKind};

const SHOWN: &str = "SHOW takes DATABASES, TABLES, VIEWS, FUNCTIONS, PARTITIONS, COLUMNS and CREATE TABLE";

/// After `SHOW`.
pub(super) fn show(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let shown = if parser.eat("PARTITIONS") {
        Show::Table(context.table(parser)?, Aspect::Partitions(static_partition(parser)?))
    } else if parser.eat("CREATE TABLE") {
        Show::Table(context.table(parser)?, Aspect::Definition)
    } else if parser.eat_any(&["COLUMNS IN", "COLUMNS FROM"]) {
        let mut table = context.table(parser)?;
        if let Some(database) = database(parser)? {
            (table.name.database, table.qualified) = (database, true);
        }
        Show::Table(table, Aspect::ColumnNames)
    } else if let Some(of) = listed(parser, context)? {
        let has_pattern = parser.eat("LIKE") || !parser.at_end();
        Show::Names { of, like: has_pattern.then(|| parser.text()).transpose()? }
    } else {
        let what = format!("SHOW {}", next_words(parser, 1));
        return Ok(context.unsupported(parser, what.trim_end(), SHOWN));
    };
    Ok(StatementKind::Show(shown))
}

fn database(parser: &mut Parser) -> Parsed<Option<String>> {
    parser.eat_any(&["IN", "FROM"]).then(|| parser.lower_name()).transpose()
}

fn listed(parser: &mut Parser, context: &Context) -> Parsed<Option<Listed>> {
    let chosen = |parser: &mut Parser| database(parser).map(|it| it.unwrap_or_else(|| context.database.to_owned()));
    Ok(if parser.eat_any(&["DATABASES", "SCHEMAS"]) {
        Some(Listed::Databases)
    } else if parser.eat("TABLES") {
        Some(Listed::Tables(chosen(parser)?))
    } else if parser.eat("VIEWS") {
        Some(Listed::Views(chosen(parser)?))
    } else {
        parser.eat_any(&["FUNCTIONS", "ALL FUNCTIONS", "SYSTEM FUNCTIONS"]).then_some(Listed::Functions)
    })
}

/// After `DESCRIBE`.
pub(super) fn describe(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    // With nothing after it, any of these words is a table's name.
    let has_more = |parser: &Parser| *parser.ahead(1) != Token::EOF;
    if has_more(parser) && parser.sees_any(&["DATABASE", "SCHEMA", "FUNCTION"]) {
        let what = format!("DESCRIBE {}", next_words(parser, 1));
        return Ok(context.unsupported(parser, &what, "list them with SHOW"));
    }
    if has_more(parser) && (parser.eat("QUERY") || parser.sees_any(&["SELECT", "WITH"])) {
        return Ok(StatementKind::Show(Show::Result(context.query(*query(parser)?))));
    }
    while has_more(parser) && parser.eat_any(&["TABLE", "EXTENDED", "FORMATTED"]) {}
    let table = context.table(parser)?;
    static_partition(parser)?;
    let column = (!parser.at_end()).then(|| parser.lower_name()).transpose()?;
    Ok(StatementKind::Show(Show::Table(table, Aspect::Columns(column))))
}

/// After `EXPLAIN`.
pub(super) fn explain(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    parser.eat_any(&["EXTENDED", "FORMATTED", "COST"]);
    let refuse = |parser: &mut Parser| {
        context.unsupported(parser, "this form of EXPLAIN", "explain a query, an INSERT or a CREATE TABLE … AS")
    };
    if parser.sees_any(&["EXPLAIN", "ANALYZE", "DEPENDENCY", "AUTHORIZATION", "CODEGEN"]) {
        return Ok(refuse(parser));
    }
    let queries = match statement(parser, context)? {
        StatementKind::Query(query) => vec![query],
        StatementKind::Insert(inserts) => inserts.into_iter().map(|insert| insert.query).collect(),
        StatementKind::CreateTable(create) if create.query.is_some() => create.query.into_iter().collect(),
        _ => return Ok(refuse(parser)),
    };
    Ok(StatementKind::Show(Show::Plan(queries)))
}
