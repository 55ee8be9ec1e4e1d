//! `CREATE TABLE` and `CREATE VIEW`.

use std::collections::HashSet;

use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Span as TreeSpan, Token};

use super::select::{query, query_in_brackets};
use super::storage::format_clause;
use super::tokens::{Tokens, error_at};
use super::{Context, Parsed, hive_type};
use crate::{Column, CreateTable, CreateView, RowFormat, Schema, StatementKind, TableRef, Type};

/// After `CREATE`. `None` if it is neither a table nor a view that is being created.
pub(super) fn create(parser: &mut Parser, context: &Context) -> Parsed<Option<StatementKind>> {
    let or_replace = parser.eat("OR REPLACE");
    let temporary = parser.eat_any(&["TEMPORARY", "TEMP"]);
    let external = parser.eat("EXTERNAL");
    parser.eat_any(&["TRANSACTIONAL", "MANAGED"]);
    Ok(if parser.eat("TABLE") {
        Some(StatementKind::CreateTable(Box::new(CreateTable {
            temporary,
            external,
            or_replace,
            ..table(parser, context)?
        })))
    } else if parser.eat("VIEW") {
        Some(StatementKind::CreateView(Box::new(CreateView { temporary, or_replace, ..view(parser, context)? })))
    } else {
        None
    })
}

impl CreateTable {
    pub(super) fn new(table: TableRef) -> Self {
        Self {
            table,
            if_not_exists: false,
            or_replace: false,
            format: RowFormat::default(),
            like: None,
            schema: Schema::default(),
            partitioned_by: Vec::new(),
            comment: None,
            external: false,
            temporary: false,
            location: None,
            query: None,
        }
    }
}

/// From the table's name to its `LIKE`.
pub(super) fn table_head(parser: &mut Parser, context: &Context) -> Parsed<CreateTable> {
    let (if_not_exists, table) = (parser.eat("IF NOT EXISTS"), context.table(parser)?);
    let like = parser.eat("LIKE").then(|| context.table(parser)).transpose()?;
    Ok(CreateTable { if_not_exists, like, ..CreateTable::new(table) })
}

fn table(parser: &mut Parser, context: &Context) -> Parsed<CreateTable> {
    let mut table = table_head(parser, context)?;
    let place = parser.place();
    if table.like.is_none() && !query_in_brackets(parser, 0) {
        table.schema.columns = parser.optional_list(column_or_constraint)?.into_iter().flatten().collect();
    }
    while clause(parser, &mut table)? {}
    let has_query = parser.eat("AS") || parser.sees("SELECT") || parser.sees("WITH") || query_in_brackets(parser, 0);
    if has_query && table.like.is_none() {
        table.query = Some(context.query(*query(parser)?));
    }
    settle_columns(&mut table, place)?;
    if table.schema.columns.is_empty() && table.like.is_none() && table.query.is_none() {
        return error_at(place, "this table has no columns", "list them in brackets, or add LIKE or AS SELECT");
    }
    Ok(table)
}

/// Reads one clause, if one comes next. They are accepted in any order.
fn clause(parser: &mut Parser, table: &mut CreateTable) -> Parsed<bool> {
    if parser.sees("COMMENT") {
        table.comment = comment(parser)?;
    } else if parser.eat("LOCATION") {
        table.location = Some(parser.text()?);
    } else if table.like.is_none() && parser.eat("PARTITIONED BY") {
        match parser.ahead(2) {
            Token::Comma | Token::RParen => table.partitioned_by = parser.list(Parser::lower_name)?,
            _ => table.schema.partitions = parser.list(column)?,
        }
    } else {
        return Ok(layout_clause(parser)? || format_clause(parser, &mut table.format)?);
    }
    Ok(true)
}

/// Buckets and their like, which change no result.
fn layout_clause(parser: &mut Parser) -> Parsed<bool> {
    if parser.eat_any(&["CLUSTERED BY", "SORTED BY", "SKEWED BY", "ON"]) {
        parser.skip_brackets()?;
    } else if parser.eat_any(&["INTO", "LIFECYCLE"]) {
        parser.parse_literal_uint()?;
        parser.eat("BUCKETS");
    } else {
        return Ok(parser.eat("STORED AS DIRECTORIES"));
    }
    Ok(true)
}

pub(super) fn settle_columns(table: &mut CreateTable, place: TreeSpan) -> Parsed<()> {
    let Schema { columns, partitions } = &mut table.schema;
    if table.query.is_none() {
        for name in table.partitioned_by.drain(..) {
            let Some(index) = columns.iter().position(|column| column.name == name) else {
                let help = format!("write PARTITIONED BY ({name} string)");
                return error_at(place, &format!("the partition column `{name}` has no type"), &help);
            };
            partitions.push(columns.remove(index));
        }
    }
    if let Some(name) = repeated(table.schema.all().map(|column| column.name.as_str())) {
        let help = "remove one; a partition column is declared in PARTITIONED BY alone";
        return error_at(place, &format!("the column `{name}` is declared twice"), help);
    }
    Ok(())
}

pub(super) fn repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(*name))
}

fn column_or_constraint(parser: &mut Parser) -> Parsed<Option<Column>> {
    if parser.eat("CONSTRAINT") {
        parser.name()?;
    }
    let is_list = *parser.ahead(1) == Token::LParen;
    if is_list && parser.sees("CHECK") {
        return refuse_constraint(parser);
    }
    if !(parser.eat_any(&["PRIMARY KEY", "FOREIGN KEY"]) || is_list && parser.eat("UNIQUE")) {
        return column(parser).map(Some);
    }
    parser.skip_brackets()?;
    constraints(parser).map(|()| None)
}

pub(super) fn column(parser: &mut Parser) -> Parsed<Column> {
    let name = parser.lower_name()?;
    let place = parser.place();
    let kind = hive_type(parser)?;
    if kind == Type::Void {
        return error_at(place, "a column cannot be of type void", "write `string`");
    }
    constraints(parser)?;
    let comment = comment(parser)?;
    constraints(parser)?;
    Ok(Column { name, kind, comment })
}

/// Keys and NOT NULL change no value that is written, and quality rules are what enforces them.
fn constraints(parser: &mut Parser) -> Parsed<()> {
    const WORDS: [&str; 12] = [
        "NOT NULL",
        "ENFORCED",
        "NOT ENFORCED",
        "NULL",
        "PRIMARY KEY",
        "UNIQUE",
        "ENABLE",
        "DISABLE",
        "VALIDATE",
        "NOVALIDATE",
        "RELY",
        "NORELY",
    ];
    loop {
        if parser.sees("DEFAULT") || parser.sees("CHECK") {
            return refuse_constraint(parser);
        } else if parser.eat("REFERENCES") {
            parser.dotted_name()?;
            parser.skip_brackets()?;
        } else if parser.eat("CONSTRAINT") {
            parser.name()?;
        } else if !parser.eat_any(&WORDS) {
            return Ok(());
        }
    }
}

fn refuse_constraint<T>(parser: &Parser) -> Parsed<T> {
    let help = "give defaults in the query that loads the table, and checks as its `rules`";
    parser.refuse(
        &format!("{} is not supported in a table's definition", parser.ahead(0).to_string().to_uppercase()),
        help,
    )
}

pub(super) fn comment(parser: &mut Parser) -> Parsed<Option<String>> {
    parser.eat("COMMENT").then(|| parser.text()).transpose()
}

/// From the view's name on.
pub(super) fn view(parser: &mut Parser, context: &Context) -> Parsed<CreateView> {
    let if_not_exists = parser.eat("IF NOT EXISTS");
    let view = context.table(parser)?;
    let columns = parser.optional_list(|parser| {
        let name = parser.lower_name()?;
        comment(parser).map(|_| name)
    })?;
    let comment = comment(parser)?;
    if parser.eat_any(&["TBLPROPERTIES", "OPTIONS"]) {
        parser.skip_brackets()?;
    }
    parser.eat("AS");
    let query = context.query(*query(parser)?);
    Ok(CreateView {
        view,
        columns,
        comment,
        temporary: false,
        or_replace: false,
        is_alteration: false,
        if_not_exists,
        query,
    })
}
