//! Telling statements apart, and the short ones.

use std::cell::RefCell;

use sqlparser::ast::{self, ObjectName, Spanned};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::extended::{self, Routine};
use super::insert::{partition, query_or_insert};
use super::tokens::{Tokens, error_at};
use super::{Parsed, alter, change, create, evident, show, storage};
use crate::dialect::Syntax;
use crate::{CreateView, Diagnostic, Filled, Query, Span, StatementKind, TableName, TableRef, nearest};

/// They change no rows and no columns. A database exists as soon as it has a table.
const NO_OPS: [&str; 14] = [
    "CREATE DATABASE",
    "CREATE SCHEMA",
    "ANALYZE TABLE",
    "MSCK",
    "REPAIR TABLE",
    "REFRESH",
    "INVALIDATE METADATA",
    "UNCACHE TABLE",
    "CLEAR CACHE",
    "DROP TEMPORARY FUNCTION",
    "DROP TEMPORARY MACRO",
    "RELOAD",
    "RESET",
    "COMMIT",
];

/// The first words of statements that Hive or Spark has and Terrace does not run, with what to do instead.
const UNSUPPORTED: [(&[&str], &str); 5] = [
    (&["IMPORT"], "use LOAD DATA, or give the table a `load` with `from: {file: …}`"),
    (&["CREATE TEMPORARY FUNCTION", "CREATE FUNCTION", "CREATE TEMPORARY MACRO"], "use built-in functions"),
    (&["CREATE MATERIALIZED VIEW"], "create a table or a view"),
    (&["DROP DATABASE", "DROP SCHEMA"], "drop its tables one by one"),
    (&["EXPORT", "GRANT", "REVOKE", "LOCK", "UNLOCK", "START", "ROLLBACK"], "remove it from the script"),
];

pub(super) const STARTS: [&str; 9] =
    ["INSERT", "SELECT", "CREATE", "DROP", "ALTER", "TRUNCATE", "USE", "SET", "LOAD DATA"];

/// Where a statement stands in its script.
pub(crate) struct Context<'a> {
    pub span: &'a Span,
    pub filled: &'a Filled,
    pub database: &'a str,
    pub syntax: &'a Syntax,
    pub routine: &'a RefCell<Routine>,
}

impl TableRef {
    /// The table that a name of one or two parts means while `database` is in use. `within` is any part of its file.
    pub fn new(name: &ObjectName, database: &str, within: &Span) -> Result<Self, Diagnostic> {
        let span = within.source.locate(name.span());
        let parts: Vec<&str> = name.0.iter().filter_map(|part| Some(part.as_ident()?.value.as_str())).collect();
        match parts[..] {
            [table] => Ok(Self { name: TableName::new(database, table), qualified: false, span }),
            [database, table] => Ok(Self { name: TableName::new(database, table), qualified: true, span }),
            _ => Err(Diagnostic::new(format!("`{name}` has too many parts for a table's name"))
                .at(span)
                .help("write database.table")),
        }
    }
}

impl Context<'_> {
    pub(super) fn table(&self, parser: &mut Parser) -> Parsed<TableRef> {
        self.table_named(&parser.dotted_name()?)
    }

    pub(super) fn table_named(&self, name: &ObjectName) -> Parsed<TableRef> {
        TableRef::new(name, self.database, self.span)
            .or_else(|error| error_at(name.span(), &error.message, &error.help.unwrap_or_default()))
    }

    pub(super) fn query(&self, mut tree: ast::Query) -> Query {
        self.routine.borrow().hide_variables(&mut tree);
        Query::from_ast(tree, self.span.clone())
    }

    pub(crate) fn refusal(&self, what: &str, help: &str) -> StatementKind {
        let error = Diagnostic::new(format!("{what} is not supported")).at(self.span.clone()).help(help);
        StatementKind::Unsupported(evident(error, self))
    }

    /// Passes over the rest of the statement.
    pub(super) fn unsupported(&self, parser: &mut Parser, what: &str, help: &str) -> StatementKind {
        while *parser.ahead(0) != Token::EOF {
            parser.advance_token();
        }
        self.refusal(what, help)
    }
}

/// One statement may do what several would, as `DROP TABLE a, b` does.
pub(crate) fn statements(parser: &mut Parser, context: &Context) -> Parsed<Vec<StatementKind>> {
    if parser.extended() { extended::statements(parser, context) } else { Ok(vec![statement(parser, context)?]) }
}

pub(super) fn statement(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    const QUERIES: [&str; 5] = ["SELECT", "INSERT", "WITH", "FROM", "VALUES"];
    if *parser.ahead(0) == Token::LParen || QUERIES.iter().any(|word| parser.sees(word)) {
        return query_or_insert(parser, context);
    }
    if parser.eat_any(&NO_OPS) {
        return no_op(parser);
    }
    for (phrases, help) in UNSUPPORTED {
        if let Some(phrase) = phrases.iter().find(|phrase| parser.sees(phrase)) {
            return Ok(context.unsupported(parser, phrase, help));
        }
    }
    let opening = next_words(parser, 2);
    let kind = if parser.eat("CREATE") {
        create::create(parser, context)?
    } else if parser.eat("DROP TABLE") {
        let (if_exists, table) = (parser.eat("IF EXISTS"), context.table(parser)?);
        parser.eat("PURGE");
        Some(StatementKind::DropTable { table, if_exists })
    } else if parser.eat("DROP VIEW") {
        Some(StatementKind::DropView { if_exists: parser.eat("IF EXISTS"), view: context.table(parser)? })
    } else if parser.eat_any(&["TRUNCATE TABLE", "TRUNCATE"]) {
        Some(StatementKind::Truncate { table: context.table(parser)?, partition: static_partition(parser)? })
    } else if parser.eat("ALTER TABLE") {
        Some(alter::table(parser, context)?)
    } else if parser.eat("ALTER VIEW") {
        Some(alter::view(parser, context)?)
    } else if parser.sees_any(&change::STARTS) {
        Some(change::change(parser, context)?)
    } else if parser.eat("LOAD DATA") {
        Some(storage::load(parser, context)?)
    } else if parser.eat("SHOW") {
        Some(show::show(parser, context)?)
    } else if parser.eat_any(&["DESCRIBE", "DESC"]) {
        Some(show::describe(parser, context)?)
    } else if parser.eat("EXPLAIN") {
        Some(show::explain(parser, context)?)
    } else if parser.eat("USE") {
        Some(StatementKind::Use(parser.lower_name()?))
    } else if parser.eat_any(&["CACHE TABLE", "CACHE LAZY TABLE"]) {
        Some(cache(parser, context)?)
    } else if parser.eat_any(&["DROP", "ALTER"]) {
        None
    } else {
        let word = next_words(parser, 1);
        let near = nearest(&word, QUERIES.into_iter().chain(STARTS).chain(change::STARTS).chain(["SHOW", "DESCRIBE"]));
        let help = near.map_or("look for a stray `;` before this".to_owned(), |near| format!("did you mean {near}?"));
        return parser.refuse(&format!("a statement cannot start with `{}`", parser.ahead(0)), &help);
    };
    Ok(kind.unwrap_or_else(|| context.unsupported(parser, &opening, "remove it from the script")))
}

pub(super) fn next_words(parser: &Parser, count: usize) -> String {
    let words = (0..count).map_while(|distance| match parser.ahead(distance) {
        Token::Word(word) => Some(word.value.to_uppercase()),
        _ => None,
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Passes over the rest, but not over a next statement whose `;` was forgotten.
pub(super) fn no_op(parser: &mut Parser) -> Parsed<StatementKind> {
    while !parser.at_end() && !parser.sees_any(&STARTS) {
        parser.advance_token();
    }
    Ok(StatementKind::NoOp)
}

fn cache(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    if (1..=3).any(|distance| *parser.ahead(distance) == Token::EOF) {
        return no_op(parser);
    }
    Ok(StatementKind::CreateView(Box::new(CreateView { temporary: true, ..create::view(parser, context)? })))
}

pub(super) fn static_partition(parser: &mut Parser) -> Parsed<Vec<(String, String)>> {
    let place = parser.place();
    let pairs = partition(parser)?.into_iter().map(|column| match column.value {
        Some(value) => Ok((column.name, value)),
        None => error_at(place, &format!("`{}` needs a value here", column.name), "give it one, or leave it out"),
    });
    pairs.collect()
}
