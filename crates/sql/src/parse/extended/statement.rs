//! Telling apart the statements of every dialect.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::call::is_variable;
use super::{alter, create, insert, routine};
use crate::parse::insert::{partition, query_or_insert};
use crate::parse::statement::{STARTS, no_op, statement};
use crate::parse::tokens::Tokens;
use crate::parse::{Context, Parsed};
use crate::{Alteration, StatementKind, TableRef};

/// They move no rows between tables, and may hold a statement that is not run, or its first word.
const QUOTING: [&str; 8] = ["EXPLAIN", "SHOW", "GRANT", "REVOKE", "DESCRIBE", "DESC", "PREPARE", "PERFORM"];

/// They move no rows between tables. What a procedure does is read where it is defined.
#[rustfmt::skip]
const IDLE: [&str; 31] = [
    "DROP", "ANALYZE", "ANALYSE", "VACUUM", "OPTIMIZE", "REINDEX", "CLUSTER", "COMPUTE", "COLLECT", "LOCK", "UNLOCK",
    "START", "ROLLBACK", "SAVEPOINT", "RELEASE", "ABORT", "EXPORT", "FLUSH", "SYNC", "ADMIN", "SWITCH", "CALL", "PURGE",
    "DEALLOCATE", "COMMENT", "EXIT", "QUIT",
    // What follows the body of a function.
    "LANGUAGE", "IMMUTABLE", "STABLE", "VOLATILE",
];

pub(in crate::parse) fn statements(parser: &mut Parser, context: &Context) -> Parsed<Vec<StatementKind>> {
    // Settings are often kept in a variable, and put before the statement.
    while is_variable(parser.ahead(0)) {
        parser.advance_token();
        if parser.at_end() {
            let help = "give it a value under `variables` in terrace.yaml";
            return Ok(vec![context.refusal("a statement that is all in a variable with no value", help)]);
        }
    }
    if routine::skip_control(parser, context)? {
        return Ok(vec![StatementKind::NoOp]);
    }
    if parser.eat_any(&["DROP TABLE", "DROP TEMPORARY TABLE", "DROP EXTERNAL TABLE", "DROP FOREIGN TABLE"]) {
        let if_exists = parser.eat("IF EXISTS");
        each_table(parser, context, |_, table| Ok(StatementKind::DropTable { table, if_exists }))
    } else if parser.eat_any(&["DROP VIEW", "DROP MATERIALIZED VIEW"]) {
        let if_exists = parser.eat("IF EXISTS");
        each_table(parser, context, |_, view| Ok(StatementKind::DropView { view, if_exists }))
    } else if parser.eat_any(&["TRUNCATE TABLE", "TRUNCATE"]) {
        each_table(parser, context, |parser, table| {
            let values = partition(parser)?.into_iter().filter_map(|column| Some((column.name, column.value?)));
            Ok(StatementKind::Truncate { table, partition: values.collect() })
        })
    } else if parser.eat_any(&["LOAD", "IMPORT"]) {
        load(parser, context)
    } else {
        Ok(vec![single(parser, context)?])
    }
}

fn single(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let kind = if super::at_change(parser) {
        query_or_insert(parser, context)?
    } else if parser.eat("CREATE") {
        create::create(parser, context)?
    } else if parser.eat("ALTER") {
        alter::alter(parser, context)?
    } else if parser.eat_any(&["RENAME TABLE", "RENAME"]) {
        StatementKind::Rename(parser.parse_comma_separated(|parser| {
            let old = context.table(parser)?;
            parser.require("TO")?;
            Ok((old, context.table(parser)?))
        })?)
    } else if parser.eat_any(&["COMMENT ON TABLE", "COMMENT ON VIEW"]) {
        let table = context.table(parser)?;
        comment(parser, table, None)?
    } else if parser.eat("COMMENT ON COLUMN") {
        column_comment(parser, context)?
    } else if parser.eat("COPY") {
        copy(parser, context)?
    } else if parser.eat("CLONE TABLE") {
        let source = parser.dotted_name()?;
        while !parser.at_end() && !parser.eat("TO") {
            parser.skip()?;
        }
        let table = context.table(parser)?;
        skip_rest(parser);
        insert::copy_of(source, table, context)
    } else if parser.eat("USE") {
        parser.eat_any(&["DATABASE", "SCHEMA"]);
        let name = parser.dotted_name()?.0.pop().and_then(|part| Some(part.as_ident()?.value.to_lowercase()));
        StatementKind::Use(name.unwrap_or_default())
    } else if *parser.ahead(1) == Token::Assignment {
        // MaxCompute's `@name := SELECT …`.
        create::view(parser, context, true, true)?
    } else if parser.sees_any(&["EXECUTE", "EXEC"]) {
        context.unsupported(parser, "SQL that is put together as it runs", "write it as a plain statement")
    } else if parser.eat_any(&QUOTING) {
        skip_rest(parser)
    } else if parser.eat_any(&IDLE) {
        no_op(parser)?
    } else {
        statement(parser, context)?
    };
    create::skip_ending(parser)?;
    Ok(kind)
}

pub(super) fn skip_rest(parser: &mut Parser) -> StatementKind {
    while !parser.at_end() {
        parser.advance_token();
    }
    StatementKind::NoOp
}

fn each_table(
    parser: &mut Parser,
    context: &Context,
    mut kind: impl FnMut(&mut Parser, TableRef) -> Parsed<StatementKind>,
) -> Parsed<Vec<StatementKind>> {
    const OPTIONS: [&str; 9] = [
        "PURGE",
        "CASCADE",
        "CONSTRAINTS",
        "RESTRICT",
        "FORCE",
        "RESTART IDENTITY",
        "DROP STORAGE",
        "REUSE STORAGE",
        "SYNC",
    ];
    let kinds = parser.parse_comma_separated(|parser| context.table(parser).and_then(|table| kind(parser, table)))?;
    while parser.eat_any(&OPTIONS) {}
    Ok(kinds)
}

fn comment(parser: &mut Parser, table: TableRef, column: Option<String>) -> Parsed<StatementKind> {
    parser.require("IS")?;
    let text = if parser.eat("NULL") { String::new() } else { parser.text()? };
    Ok(StatementKind::AlterTable { table, change: Alteration::Comment { column, text } })
}

fn column_comment(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let mut parts = Vec::new();
    while *parser.ahead(1) == Token::Period {
        parts.push(parser.name()?);
        parser.advance_token();
    }
    if parts.is_empty() {
        return parser.expecting("a table and its column");
    }
    let table = context.table_named(&parts.split_off(parts.len().saturating_sub(2)).into())?;
    let column = parser.lower_name()?;
    comment(parser, table, Some(column))
}

/// Hive's and MySQL's `LOAD DATA`, Doris's `LOAD LABEL`, which may fill several tables, and `IMPORT`.
fn load(parser: &mut Parser, context: &Context) -> Parsed<Vec<StatementKind>> {
    let (mut loads, mut path) = (Vec::new(), String::new());
    while !parser.at_end() && (!parser.sees_any(&STARTS) || parser.sees("SET")) {
        if parser.eat_any(&["INPATH", "INFILE", "LOCATION"]) {
            parser.eat_token(Token::LParen);
            path = parser.text()?;
        } else if parser.eat("TABLE") {
            loads.push((context.table(parser)?, std::mem::take(&mut path)));
        } else if parser.eat("FROM") && matches!(parser.ahead(0), Token::SingleQuotedString(_)) {
            path = parser.text()?;
        } else if !parser.sees("LOCATION") {
            parser.advance_token();
        }
    }
    let load = |(table, own): (TableRef, String)| StatementKind::LoadFiles {
        table,
        path: if own.is_empty() { path.clone() } else { own },
    };
    if loads.is_empty() { parser.expecting("INTO TABLE") } else { Ok(loads.into_iter().map(load).collect()) }
}

/// PostgreSQL's `COPY t FROM 'file'`. A copy to a file makes no lineage.
fn copy(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    if *parser.ahead(0) == Token::LParen {
        return Ok(skip_rest(parser));
    }
    let table = context.table(parser)?;
    if *parser.ahead(0) == Token::LParen {
        parser.skip_brackets()?;
    }
    let is_load = parser.eat("FROM");
    let path = if let Token::SingleQuotedString(path) = parser.ahead(0) { path.clone() } else { String::new() };
    let idle = skip_rest(parser);
    Ok(if is_load { StatementKind::LoadFiles { table, path } } else { idle })
}
