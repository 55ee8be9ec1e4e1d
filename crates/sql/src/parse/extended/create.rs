//! `CREATE` in every dialect. Of the many clauses about storage, only those that lineage needs are read.

use sqlparser::keywords::Keyword::AS;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::column::{entry, skip_entry};
use super::statement::skip_rest;
use crate::lex::keyword;
use crate::parse::create::{settle_columns, table_head};
use crate::parse::select::{query, query_in_brackets};
use crate::parse::tokens::Tokens;
use crate::parse::{Context, Parsed};
use crate::{CreateTable, CreateView, StatementKind, Type};

#[rustfmt::skip]
const MODIFIERS: [&str; 20] = [
    "OR REPLACE", "GLOBAL", "LOCAL", "PRIVATE", "UNLOGGED", "TRANSACTIONAL", "MANAGED", "MATERIALIZED", "FORCE", "NOFORCE",
    "EDITIONABLE", "READABLE", "WRITABLE", "WEB", "FOREIGN", "MULTISET", "SQL SECURITY DEFINER", "SQL SECURITY INVOKER",
    "RECURSIVE", "STREAMING",
];

#[rustfmt::skip]
const OTHER_OBJECTS: [&str; 28] = [
    "DATABASE", "SCHEMA", "INDEX", "UNIQUE", "BITMAP", "FULLTEXT", "FUNCTION", "MACRO", "SEQUENCE", "ROLE", "USER", "TYPE",
    "DOMAIN", "EXTENSION", "CATALOG", "RESOURCE", "SYNONYM", "PUBLIC", "TABLESPACE", "SERVER", "AGGREGATE", "CAST", "RULE",
    "POLICY", "STATISTICS", "REPOSITORY", "CONNECTOR", "DIRECTORY",
];

/// After `CREATE`.
pub(super) fn create(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let (or_replace, mut temporary, mut external) = (parser.sees("OR REPLACE"), false, false);
    loop {
        if parser.eat_any(&["TEMPORARY", "TEMP", "VOLATILE"]) {
            temporary = true;
        } else if parser.eat("EXTERNAL") {
            external = true;
        } else if parser.eat_any(&["ALGORITHM", "DEFINER"]) {
            while !parser.at_end() && !parser.sees("VIEW") {
                parser.advance_token();
            }
        } else if !parser.eat_any(&MODIFIERS) {
            break;
        }
    }
    if parser.eat("TABLE") {
        let table = definition(parser, context)?;
        Ok(StatementKind::CreateTable(Box::new(CreateTable { temporary, external, ..table })))
    } else if parser.eat("VIEW") {
        view(parser, context, temporary, or_replace)
    } else if parser.eat("ROUTINE LOAD") {
        parser.dotted_name()?;
        parser.require("ON")?;
        let table = context.table(parser)?;
        skip_rest(parser);
        Ok(StatementKind::LoadFiles { table, path: String::new() })
    } else if parser.eat_any(&OTHER_OBJECTS) {
        while !parser.at_end() && !at_statement(parser) {
            parser.advance_token();
        }
        Ok(StatementKind::NoOp)
    } else {
        parser.expecting("TABLE or VIEW")
    }
}

pub(super) fn view(parser: &mut Parser, context: &Context, temporary: bool, or_replace: bool) -> Parsed<StatementKind> {
    let mut table = definition(parser, context)?;
    // Spark's `CREATE VIEW v USING csv` is a table over files.
    let Some(query) = table.query.take() else {
        return Ok(StatementKind::CreateTable(Box::new(CreateTable { temporary, external: true, ..table })));
    };
    let CreateTable { table: view, schema, comment, if_not_exists, .. } = table;
    let columns = schema.columns.into_iter().map(|column| column.name).collect();
    let view = CreateView { view, columns, comment, temporary, or_replace, is_alteration: false, if_not_exists, query };
    Ok(StatementKind::CreateView(Box::new(view)))
}

/// Of a table or a view, from its name on.
fn definition(parser: &mut Parser, context: &Context) -> Parsed<CreateTable> {
    let mut table = table_head(parser, context)?;
    let place = parser.place();
    if parser.eat("PARTITION OF") {
        table.like = Some(context.table(parser)?);
    } else if table.like.is_none() && *parser.ahead(0) == Token::LParen && !query_in_brackets(parser, 0) {
        let entries = parser.list(|parser| match parser.eat("LIKE") {
            true => {
                table.like = Some(context.table(parser)?);
                skip_entry(parser).map(|()| None)
            }
            false => entry(parser),
        })?;
        table.schema.columns = entries.into_iter().flatten().collect();
        table.schema.columns.shrink_to_fit();
    }
    while !parser.at_end() && !at_query(parser) && !at_statement(parser) {
        clause(parser, &mut table)?;
    }
    if at_query(parser) {
        table.query = Some(context.query(*query(parser)?));
    }
    settle_columns(&mut table, place)?;
    Ok(table)
}

fn at_query(parser: &Parser) -> bool {
    let is_cte = || match parser.ahead(2) {
        Token::LParen => {
            parser.inside(2).last().is_some_and(|close| keyword(parser.ahead(close + 1)) == AS)
                && !parser.sees_any(&["WITH SERDEPROPERTIES", "WITH PROPERTIES"])
        }
        next => keyword(next) == AS && *parser.ahead(3) == Token::LParen || parser.sees("WITH RECURSIVE"),
    };
    let after_as = keyword(&parser.get_current_token().token) == AS;
    parser.sees("SELECT")
        || query_in_brackets(parser, 0)
        || (parser.sees("WITH") && (after_as || is_cte()))
        || (after_as && parser.sees_any(&["FROM", "VALUES", "TABLE"]))
}

/// Whether the next statement has begun, because a `;` was forgotten.
pub(super) fn at_statement(parser: &Parser) -> bool {
    parser.sees_any(&[
        "INSERT",
        "CREATE",
        "DROP TABLE",
        "DROP VIEW",
        "ALTER TABLE",
        "TRUNCATE TABLE",
        "LOAD DATA",
        "USE",
    ])
}

fn clause(parser: &mut Parser, table: &mut CreateTable) -> Parsed<()> {
    if parser.eat("COMMENT") {
        parser.eat_token(Token::Eq);
        table.comment = Some(parser.text()?);
    } else if parser.eat("LOCATION") {
        // Greenplum lists its places in brackets.
        if matches!(parser.ahead(0), Token::SingleQuotedString(_)) {
            table.location = Some(parser.text()?);
        }
    } else if parser.sees("PARTITIONED BY") && *parser.ahead(2) == Token::LParen {
        parser.eat("PARTITIONED BY");
        // `days(ts)` and its like add no column.
        for column in parser.list(entry)?.into_iter().flatten() {
            match column.kind {
                Type::Void => table.partitioned_by.push(column.name),
                _ => table.schema.partitions.push(column),
            }
        }
    } else if parser.sees("INHERITS") {
        return parser.refuse("INHERITS is not supported", "list the parent's columns in this table");
    } else if !parser.eat("ON COMMIT DROP") {
        parser.skip()?;
    }
    Ok(())
}

/// Passes over what may follow the query of a statement.
pub(super) fn skip_ending(parser: &mut Parser) -> Parsed<()> {
    const ENDINGS: [&str; 11] = [
        "DISTRIBUTED",
        "WITH DATA",
        "WITH NO",
        "WITH CHECK",
        "WITH READ",
        "WITH CASCADED",
        "WITH LOCAL",
        "RETURNING",
        "LOG ERRORS",
        "SEGMENTED BY",
        "UNSEGMENTED",
    ];
    if parser.eat_any(&ENDINGS) {
        while !parser.at_end() && !at_statement(parser) {
            parser.skip()?;
        }
    }
    Ok(())
}
