//! `ALTER TABLE` and `ALTER VIEW`, in the forms that Hive and Spark have.

use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::create::{self, column, comment, repeated};
use super::extended::place;
use super::insert::partition_value;
use super::statement::{next_words, no_op, static_partition};
use super::storage::format_clause;
use super::tokens::{Tokens, error_at};
use super::{Context, Parsed, hive_type};
use crate::lex::keyword;
use crate::{Alteration, Bound, Column, CreateView, RowFormat, StatementKind, TableRef, Type};

/// They are about files, buckets and statistics, which the engine keeps in its own way.
const IDLE: [&str; 11] = [
    "RECOVER PARTITIONS",
    "CONCATENATE",
    "COMPACT",
    "TOUCH",
    "CLUSTERED BY",
    "NOT CLUSTERED",
    "NOT SORTED",
    "NOT SKEWED",
    "SKEWED BY",
    "ADD CONSTRAINT",
    "DROP CONSTRAINT",
];

/// After `ALTER VIEW`.
pub(super) fn view(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let after_name = if *parser.ahead(1) == Token::Period { 3 } else { 1 };
    if matches!(keyword(parser.ahead(after_name)), Keyword::AS | Keyword::SELECT) {
        let view = CreateView { or_replace: true, is_alteration: true, ..create::view(parser, context)? };
        return Ok(StatementKind::CreateView(Box::new(view)));
    }
    let view = context.table(parser)?;
    if parser.eat_any(&["SET TBLPROPERTIES", "UNSET TBLPROPERTIES"]) {
        return no_op(parser);
    }
    parser.require("RENAME TO")?;
    Ok(StatementKind::Rename(vec![(view, context.table(parser)?)]))
}

/// After `ALTER TABLE`.
pub(super) fn table(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let table = context.table(parser)?;
    let partition = static_partition(parser)?;
    let mut format = RowFormat::default();
    let change = if parser.eat_any(&IDLE) {
        return no_op(parser);
    } else if !partition.is_empty() && parser.eat("RENAME TO") {
        if !parser.sees("PARTITION") {
            return parser.expecting("PARTITION");
        }
        Alteration::RenamePartition { old: partition, new: static_partition(parser)? }
    } else if !partition.is_empty() {
        return Ok(refused(parser, context, "ALTER TABLE … PARTITION …"));
    } else if parser.eat("RENAME TO") {
        return Ok(StatementKind::Rename(vec![(table, context.table(parser)?)]));
    } else if parser.sees_any(&["DROP PARTITION", "DROP IF EXISTS PARTITION"]) {
        drop_partitions(parser)?
    } else if parser.sees_any(&["ADD PARTITION", "ADD IF NOT EXISTS PARTITION"]) {
        return add_partitions(parser, context);
    } else if parser.sees("SET") && format_clause(parser, &mut format)? {
        while format_clause(parser, &mut format)? {}
        Alteration::SetFormat(format)
    } else if let Some(change) = columns(parser, &table)? {
        parser.eat_any(&["CASCADE", "RESTRICT"]);
        change
    } else {
        return Ok(refused(parser, context, "ALTER TABLE …"));
    };
    Ok(StatementKind::AlterTable { table, change })
}

fn refused(parser: &mut Parser, context: &Context, opening: &str) -> StatementKind {
    let words = if parser.sees_any(&["SET", "UNSET", "REPLACE", "ADD"]) { 2 } else { 1 };
    let what = format!("{opening} {}", next_words(parser, words));
    context.unsupported(parser, what.trim_end(), "create the table as it should be, and fill it with INSERT OVERWRITE")
}

/// A partition exists as soon as it has rows.
fn add_partitions(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    parser.eat_any(&["ADD IF NOT EXISTS", "ADD"]);
    while parser.eat("PARTITION") {
        parser.skip_brackets()?;
        parser.eat_token(Token::Comma);
    }
    if !parser.sees("LOCATION") {
        return Ok(StatementKind::NoOp);
    }
    let help = "read the files with LOAD DATA, or with `external` in the table's YAML";
    Ok(context.unsupported(parser, "ADD PARTITION … LOCATION", help))
}

fn drop_partitions(parser: &mut Parser) -> Parsed<Alteration> {
    parser.require("DROP")?;
    let if_exists = parser.eat("IF EXISTS");
    let ranges =
        parser.parse_comma_separated(|parser| parser.require("PARTITION").and_then(|()| parser.list(bound)))?;
    parser.eat("IGNORE PROTECTION");
    parser.eat("PURGE");
    if ranges.iter().flatten().any(|bound| bound.operator != "=") {
        return Ok(Alteration::DropRanges(ranges));
    }
    let values = |bounds: Vec<Bound>| bounds.into_iter().map(|bound| (bound.column, bound.value)).collect();
    Ok(Alteration::DropPartitions { partitions: ranges.into_iter().map(values).collect(), if_exists })
}

fn bound(parser: &mut Parser) -> Parsed<Bound> {
    let column = parser.lower_name()?;
    if !matches!(parser.ahead(0), Token::Eq | Token::Neq | Token::Lt | Token::LtEq | Token::Gt | Token::GtEq) {
        return parser.refuse(&format!("`{column}` needs a value here"), "give it one, or leave it out");
    }
    Ok(Bound { column, operator: parser.next_token().to_string(), value: partition_value(parser)? })
}

fn columns(parser: &mut Parser, table: &TableRef) -> Parsed<Option<Alteration>> {
    Ok(Some(if parser.eat_any(&["ADD COLUMNS", "ADD COLUMN"]) {
        let mut added = column_list(parser)?;
        match if added.len() == 1 { place(parser)? } else { None } {
            None => Alteration::AddColumns(added),
            place => Alteration::ChangeColumn { old: None, new: added.remove(0), place },
        }
    } else if parser.eat("REPLACE COLUMNS") {
        Alteration::ReplaceColumns(column_list(parser)?)
    } else if parser.eat_any(&["DROP COLUMNS", "DROP COLUMN"]) {
        Alteration::DropColumns(bare_or_bracketed(parser, Parser::lower_name)?)
    } else if parser.eat("RENAME COLUMN") {
        let old = Some(parser.lower_name()?);
        parser.require("TO")?;
        Alteration::ChangeColumn { old, new: Column::new(&parser.lower_name()?, Type::Void), place: None }
    } else if parser.eat_any(&["CHANGE COLUMN", "CHANGE"]) {
        Alteration::ChangeColumn { old: Some(parser.lower_name()?), new: column(parser)?, place: place(parser)? }
    } else if parser.eat("ALTER COLUMN") {
        let name = parser.lower_name()?;
        if *parser.ahead(0) == Token::Period {
            let help = format!("give the whole type: ALTER TABLE {} CHANGE {name} {name} struct<…>", table.name);
            return parser.refuse("altering one field of a struct is not supported", &help);
        }
        let kind = if parser.eat("TYPE") { hive_type(parser)? } else { Type::Void };
        let new = Column { name: name.clone(), kind, comment: comment(parser)? };
        Alteration::ChangeColumn { old: Some(name), new, place: place(parser)? }
    } else {
        return Ok(None);
    }))
}

fn bare_or_bracketed<'a, T>(parser: &mut Parser<'a>, item: impl FnMut(&mut Parser<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
    if *parser.ahead(0) == Token::LParen { parser.list(item) } else { parser.parse_comma_separated(item) }
}

fn column_list(parser: &mut Parser) -> Parsed<Vec<Column>> {
    let start = parser.place();
    let columns = bare_or_bracketed(parser, column)?;
    match repeated(columns.iter().map(|column| column.name.as_str())) {
        Some(name) => error_at(start, &format!("the column `{name}` is declared twice"), "remove one"),
        None => Ok(columns),
    }
}
