//! Statements made of a query: `SELECT`, `INSERT`, and Hive's `FROM … INSERT … INSERT …`.

use sqlparser::ast::{self, Expr, SetExpr, TypedString, UnaryOperator, Value, With};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::from::{self, Sources};
use super::select::{self, bare_query, query_after, query_in_brackets};
use super::tokens::{Tokens, error_at};
use super::{Context, Parsed, change, extended, storage};
use crate::limits::MAX_INSERTS;
use crate::variables::Reference;
use crate::{Insert, PartitionColumn, Query, RowFormat, Span, StatementKind, TableName, TableRef};

pub(super) fn query_or_insert(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let with = select::with(parser)?;
    if parser.extended() && extended::at_change(parser) {
        return extended::change(parser, context, with);
    }
    if parser.sees_any(&change::STARTS) {
        return Ok(context.unsupported(parser, "WITH before UPDATE, DELETE or MERGE", "move it into the subquery"));
    }
    let sources = parser.sees("FROM").then(|| from::sources(parser)).transpose()?;
    if !parser.sees("INSERT") {
        return extended::query_statement(query_after(parser, with, sources)?, context);
    }
    let mut inserts = Vec::new();
    while parser.sees("INSERT") && (inserts.is_empty() || sources.is_some()) {
        if inserts.len() >= MAX_INSERTS {
            return parser.refuse(&format!("more than {MAX_INSERTS} INSERTs share one FROM"), "split the statement");
        }
        if parser.extended() {
            inserts.extend(extended::insert(parser, context, with.clone(), sources.clone())?);
            continue;
        }
        let is_export = parser.eat_any(&["INSERT OVERWRITE DIRECTORY", "INSERT OVERWRITE LOCAL DIRECTORY"]);
        inserts.push(if is_export { export } else { insert }(parser, context, with.clone(), sources.clone())?);
    }
    Ok(StatementKind::Insert(inserts))
}

fn insert(parser: &mut Parser, context: &Context, with: Option<With>, sources: Option<Sources>) -> Parsed<Insert> {
    parser.require("INSERT")?;
    let overwrite = parser.eat("OVERWRITE");
    if !overwrite && !parser.eat("INTO") {
        return parser.expecting("INTO or OVERWRITE");
    }
    parser.eat("TABLE");
    let table = context.table(parser)?;
    let partition = partition(parser)?;
    let if_not_exists = overwrite && parser.eat("IF NOT EXISTS");
    let columns = if query_in_brackets(parser, 0) { Vec::new() } else { parser.optional_list(Parser::lower_name)? };
    let query = context.query(*rows(parser, with, sources)?);
    Ok(Insert { overwrite, partition, if_not_exists, ..Insert::new(table, columns, query) })
}

/// After `DIRECTORY`.
fn export(parser: &mut Parser, context: &Context, with: Option<With>, sources: Option<Sources>) -> Parsed<Insert> {
    let span = context.span.source.locate(parser.place());
    let (path, mut format) = (storage::path(parser)?, RowFormat::default());
    while storage::format_clause(parser, &mut format)? {}
    Ok(Insert { format, ..Insert::export(path, span, context.query(*rows(parser, with, sources)?)) })
}

impl Insert {
    pub(super) fn export(path: String, span: Span, query: Query) -> Self {
        let table =
            TableRef { name: TableName { database: String::new(), table: path.clone() }, qualified: true, span };
        Self { overwrite: true, directory: Some(path), ..Self::new(table, Vec::new(), query) }
    }

    pub(super) fn new(table: TableRef, columns: Vec<String>, query: Query) -> Self {
        let partition = Vec::new();
        Self {
            table,
            overwrite: false,
            partition,
            if_not_exists: false,
            columns,
            by_name: false,
            is_upsert: false,
            directory: None,
            format: RowFormat::default(),
            query,
        }
    }
}

/// The query of an `INSERT`, with what came before the `INSERT`.
pub(super) fn rows(parser: &mut Parser, with: Option<With>, sources: Option<Sources>) -> Parsed<Box<ast::Query>> {
    match sources {
        Some(_) => query_after(parser, with, sources),
        None => Ok(attach(with, select::query(parser)?)),
    }
}

fn attach(with: Option<With>, mut query: Box<ast::Query>) -> Box<ast::Query> {
    if with.is_some() && query.with.is_some() {
        return bare_query(with, SetExpr::Query(query));
    }
    query.with = with.or(query.with);
    query
}

/// `PARTITION (dt = '2024-01-01', hour)`, if it comes next.
pub(super) fn partition(parser: &mut Parser) -> Parsed<Vec<PartitionColumn>> {
    if !parser.eat("PARTITION") {
        return Ok(Vec::new());
    }
    let place = parser.place();
    if parser.extended() && extended::names_partitions(parser) {
        return parser.skip().map(|()| Vec::new());
    }
    let columns = parser.list(|parser| {
        let name = parser.lower_name()?;
        let value = parser.eat_token(Token::Eq).then(|| partition_value(parser)).transpose()?;
        Ok(PartitionColumn { name, value, place: parser.get_current_token().span })
    })?;
    match super::create::repeated(columns.iter().map(|column| column.name.as_str())) {
        Some(name) => error_at(place, &format!("the partition column `{name}` is named twice"), "remove one"),
        None => Ok(columns),
    }
}

pub(super) fn partition_value(parser: &mut Parser) -> Parsed<String> {
    let place = parser.place();
    let expr = parser.parse_expr()?;
    let Some(value) = literal(&expr).or_else(|| parser.extended().then(|| expr.to_string())) else {
        let help = "put it in quotes; for a computed value, name the column alone and select the value last";
        return error_at(place, "a partition's value must be a string, a number or a date", help);
    };
    // Elsewhere `$x` may be meant as text. Here it would file a day's rows under a name that nothing reads.
    match Reference::starting(&value).filter(|reference| reference.bare && reference.length == value.len()) {
        Some(Reference { name, .. }) => {
            let help = "give it one under `variables` in terrace.yaml";
            error_at(place, &format!("the variable `{name}` has no value"), help)
        }
        None => Ok(value),
    }
}

fn literal(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Value(literal) | Expr::TypedString(TypedString { value: literal, .. }) => match &literal.value {
            Value::SingleQuotedString(text) | Value::Number(text, _) => Some(text.clone()),
            Value::Boolean(truth) => Some(truth.to_string()),
            _ => None,
        },
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            literal(expr).filter(|digits| digits.parse::<f64>().is_ok()).map(|digits| format!("-{digits}"))
        }
        // A variable with no value, which is reported already.
        Expr::Identifier(name) if name.value.contains("${") => Some(name.value.clone()),
        _ => None,
    }
}
