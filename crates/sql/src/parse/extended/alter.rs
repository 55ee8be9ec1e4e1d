//! `ALTER` in every dialect: what changes a table's name, columns or files. The rest changes no lineage.

use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::column::{column, entry, skip_entry};
use super::create::{at_statement, view};
use super::insert::copy_of;
use super::statement::skip_rest;
use crate::lex::keyword;
use crate::parse::insert::partition;
use crate::parse::tokens::Tokens;
use crate::parse::{Context, Parsed};
use crate::{Alteration, Column, ColumnPlace, StatementKind, TableRef, Type};

/// What `ADD`, `DROP`, `MODIFY` and `RENAME` may be about, other than a column.
#[rustfmt::skip]
const NOT_COLUMNS: [&str; 16] = [
    "PARTITION", "SUBPARTITION", "DEFAULT PARTITION", "TEMPORARY PARTITION", "IF NOT EXISTS PARTITION", "IF EXISTS PARTITION",
    "CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "INDEX", "KEY", "FULLTEXT", "ROLLUP", "COMMENT", "DISTRIBUTION",
];

/// After `ALTER`.
pub(super) fn alter(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    if parser.eat("SESSION SET CURRENT_SCHEMA") {
        parser.expect_token(&Token::Eq)?;
        return Ok(StatementKind::Use(parser.lower_name()?));
    }
    let is_view = parser.eat_any(&["VIEW", "MATERIALIZED VIEW"]);
    if !is_view && !parser.eat_any(&["TABLE", "EXTERNAL TABLE"]) {
        return Ok(skip_rest(parser));
    }
    if is_view && [1, 3].iter().any(|at| keyword(parser.ahead(*at)) == sqlparser::keywords::Keyword::AS) {
        return view(parser, context, false, true);
    }
    while parser.eat_any(&["IF EXISTS", "ONLY"]) {}
    let table = context.table(parser)?;
    let of_partition = parser.sees("PARTITION") && *parser.ahead(1) == Token::LParen;
    if of_partition {
        partition(parser)?;
    }
    let renames_part = |parser: &Parser| keyword(parser.ahead(2)) == sqlparser::keywords::Keyword::TO;
    let is_bare_rename = parser.sees("RENAME") && matches!(parser.ahead(2), Token::EOF | Token::Period);
    if !of_partition
        && !renames_part(parser)
        && (parser.eat_any(&["RENAME TO", "RENAME AS"]) || is_bare_rename && parser.eat("RENAME"))
    {
        return rename(parser, context, table);
    }
    if parser.sees_any(&["EXCHANGE", "REPLACE WITH TABLE"]) {
        while !parser.at_end() && !parser.eat("WITH TABLE") {
            parser.skip()?;
        }
        let source = parser.dotted_name()?;
        skip_rest(parser);
        return Ok(copy_of(source, table, context));
    }
    if parser.eat_any(&["DROP PARTITION", "DROP IF EXISTS PARTITION", "TRUNCATE PARTITION"]) {
        let partitions = dropped_partitions(parser)?;
        return Ok(StatementKind::AlterTable {
            table,
            change: Alteration::DropPartitions { partitions, if_exists: true },
        });
    }
    let mut changes = Vec::new();
    while !parser.at_end() && !at_statement(parser) {
        change(parser, of_partition, &mut changes)?;
    }
    Ok(match changes.len() {
        0 => StatementKind::NoOp,
        1 => StatementKind::AlterTable { table, change: changes.remove(0) },
        _ => StatementKind::AlterTable { table, change: Alteration::Several(changes) },
    })
}

/// After the first `PARTITION`. One that is chosen by name or by a range has no values, so it may be any.
fn dropped_partitions(parser: &mut Parser) -> Parsed<Vec<Vec<(String, String)>>> {
    let mut partitions = Vec::new();
    parser.prev_token();
    while !parser.at_end() && !at_statement(parser) {
        let is_plain =
            |at| matches!(parser.ahead(at), Token::Word(_) | Token::SingleQuotedString(_) | Token::Number(..));
        let is_by_values = parser.sees("PARTITION")
            && *parser.ahead(1) == Token::LParen
            && parser
                .inside(1)
                .all(|at| is_plain(at) || matches!(parser.ahead(at), Token::Eq | Token::Comma | Token::RParen));
        if is_by_values {
            partitions.push(partition(parser)?.into_iter().filter_map(|it| Some((it.name, it.value?))).collect());
        } else {
            partitions.extend(parser.sees("PARTITION").then(Vec::new));
            parser.skip()?;
        }
    }
    Ok(partitions)
}

fn rename(parser: &mut Parser, context: &Context, old: TableRef) -> Parsed<StatementKind> {
    let mut new = context.table(parser)?;
    // In Hive and MySQL the table moves to the database in use; in the others it stays where it is.
    if !new.qualified && parser.syntax().double_quoted_names {
        new.name.database.clone_from(&old.name.database);
        new.qualified = old.qualified;
    }
    Ok(StatementKind::Rename(vec![(old, new)]))
}

/// Reads one change, or passes over a piece of one that does not matter.
fn change(parser: &mut Parser, of_partition: bool, changes: &mut Vec<Alteration>) -> Parsed<()> {
    let starts_change = matches!(parser.get_current_token().token, Token::Comma) || changes.is_empty();
    if parser.eat("LOCATION") {
        changes.push(Alteration::Locate(parser.text()?));
    } else if of_partition || !starts_change {
        parser.skip()?;
    } else if parser.eat("REPLACE COLUMNS") {
        changes.push(Alteration::ReplaceColumns(parser.list(column)?));
    } else if verb(parser, "ADD") {
        parser.eat("IF NOT EXISTS");
        if *parser.ahead(0) == Token::LParen {
            changes.push(Alteration::AddColumns(parser.list(entry)?.into_iter().flatten().collect()));
        } else if let Some(new) = entry(parser)? {
            changes.push(match place(parser)? {
                None => Alteration::AddColumns(vec![new]),
                place => Alteration::ChangeColumn { old: None, new, place },
            });
        }
    } else if verb(parser, "DROP") {
        parser.eat("IF EXISTS");
        let listed = parser.optional_list(Parser::lower_name)?;
        changes.push(Alteration::DropColumns(if listed.is_empty() { vec![parser.lower_name()?] } else { listed }));
    } else if verb(parser, "RENAME") || verb(parser, "CHANGE") {
        let old = parser.lower_name()?;
        let keeps_name = parser.sees_any(&["COMMENT", "TYPE", "SET", "DROP", "FIRST", "AFTER"])
            && !matches!(parser.ahead(1), Token::Word(_) if parser.sees_any(&["COMMENT", "TYPE"]) && *parser.ahead(2) != Token::EOF);
        if keeps_name {
            return skip_entry(parser);
        }
        let only_renames = parser.eat_any(&["RENAME TO", "TO"]);
        let new = column(parser)?;
        // In `CHANGE id bigint`, the type would be taken for the new name.
        if !only_renames && new.kind == Type::Void {
            return parser
                .refuse("CHANGE needs the old name, the new name and a type", "write the name twice to keep it");
        }
        changes.push(Alteration::ChangeColumn { old: Some(old), new, place: place(parser)? });
    } else if verb(parser, "MODIFY") {
        let changed = |new: Column, place| Alteration::ChangeColumn { old: Some(new.name.clone()), new, place };
        match parser.ahead(0) {
            Token::LParen => changes.extend(parser.list(column)?.into_iter().map(|new| changed(new, None))),
            _ => changes.push(changed(column(parser)?, place(parser)?)),
        }
    } else if verb(parser, "ALTER") {
        let name = parser.lower_name()?;
        if parser.eat_any(&["TYPE", "SET DATA TYPE"]) {
            let kind: Type = crate::parse::hive_type(parser)?;
            changes.push(Alteration::ChangeColumn { new: Column::new(&name, kind), old: Some(name), place: None });
        }
        skip_entry(parser)?;
    } else {
        parser.skip()?;
    }
    Ok(())
}

/// Reads `word` and any `COLUMN` after it, if the change is about a column.
fn verb(parser: &mut Parser, word: &str) -> bool {
    if !parser.eat(word) {
        return false;
    }
    let is_column = parser.eat_any(&["COLUMNS", "COLUMN"]) || !(parser.sees_any(&NOT_COLUMNS) || parser.sees("TO"));
    if !is_column {
        parser.prev_token();
    }
    is_column
}

pub(in crate::parse) fn place(parser: &mut Parser) -> Parsed<Option<ColumnPlace>> {
    if parser.eat("FIRST") {
        return Ok(Some(ColumnPlace::First));
    }
    parser.eat("AFTER").then(|| parser.lower_name().map(ColumnPlace::After)).transpose()
}
