//! `INSERT` in every dialect.

use std::ops::ControlFlow;

use sqlparser::ast::{
    self, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, ObjectName, SelectItem, SetExpr, TableAlias,
    TableAliasColumnDef, TableFactor, With, visit_expressions_mut,
};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::change::{Assignment, Rows, alone, assignments, star};
use crate::limits::MAX_INSERTS;
use crate::parse::from::{Sources, cross_join, named_table};
use crate::parse::insert::{partition, rows};
use crate::parse::select::{bare_query, bare_select, condition, query, query_in_brackets};
use crate::parse::tokens::Tokens;
use crate::parse::{Context, Parsed};
use crate::{Insert, StatementKind, TableRef};

/// What PostgreSQL calls the row that clashed with a stored one.
const OFFERED: &str = "excluded";

/// One `INSERT`, and the update that it makes on a clash of keys.
pub(in crate::parse) fn insert(
    parser: &mut Parser,
    context: &Context,
    with: Option<With>,
    sources: Option<Sources>,
) -> Parsed<Vec<Insert>> {
    let spares_keys = parser.sees_any(&["REPLACE", "UPSERT", "INSERT IGNORE"]);
    parser.advance_token();
    if parser.sees_any(&["ALL", "FIRST", "WHEN"]) {
        return insert_all(parser, context);
    }
    while parser.eat_any(&["IGNORE", "LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED"]) {}
    let overwrite = parser.eat("OVERWRITE");
    if parser.eat_any(&["DIRECTORY", "LOCAL DIRECTORY"]) {
        let span = context.span.source.locate(parser.place());
        let path = directory(parser)?;
        let query = context.query(*rows(parser, with, sources)?);
        return Ok(vec![Insert { overwrite, ..Insert::export(path, span, query) }]);
    }
    parser.eat("INTO");
    parser.eat("TABLE");
    let name = parser.dotted_name()?;
    let table = context.table_named(&name)?;
    let (mut values, mut columns, mut alias) = (Vec::new(), Vec::new(), None);
    let (mut if_not_exists, mut by_name) = (false, false);
    loop {
        if parser.sees("PARTITION") {
            values = partition(parser)?;
        } else if columns.is_empty() && *parser.ahead(0) == Token::LParen && !query_in_brackets(parser, 0) {
            columns = column_list(parser)?;
        } else if parser.eat("IF NOT EXISTS") {
            if_not_exists = true;
        } else if parser.eat("BY NAME") {
            by_name = true;
        } else if parser.eat("WITH LABEL") {
            parser.name()?;
        } else if parser.eat("REPLACE") {
            condition(parser, "WHERE")?;
        } else if parser.eat_any(&["OVERRIDING SYSTEM VALUE", "NOLOGGING"]) {
        } else if alias.is_none() && columns.is_empty() && parser.syntax().double_quoted_names && !at_rows(parser) {
            alias = Some(parser.alias()?.map_or_else(|| parser.expecting("SELECT"), Ok)?);
        } else {
            break;
        }
    }
    let tree = if parser.eat("SET") {
        let set = assignments(parser)?;
        columns = set.iter().map(|it| it.column.clone()).collect();
        Rows { with, from: Vec::new(), condition: None }.query(set.into_iter().map(Assignment::into_item).collect())
    } else {
        rows(parser, with, sources)?
    };
    let query = context.query(*tree);
    let is_upsert = spares_keys || parser.sees_any(&["ON CONFLICT", "ON DUPLICATE KEY"]);
    let insert = Insert::new(table, columns, query);
    let insert = Insert { overwrite, partition: values, if_not_exists, by_name, is_upsert, ..insert };
    let update = on_clash(parser, context, &insert, name, alias)?;
    Ok([insert].into_iter().chain(update).collect())
}

fn at_rows(parser: &Parser) -> bool {
    *parser.ahead(0) == Token::LParen || parser.sees_any(&["SELECT", "WITH", "VALUES", "TABLE", "FROM"])
}

/// `(a, t.b)`, if it comes next.
pub(in crate::parse) fn column_list(parser: &mut Parser) -> Parsed<Vec<String>> {
    parser.optional_list(|parser| {
        let name = parser.lower_name()?;
        if parser.eat_token(Token::Period) { parser.lower_name() } else { Ok(name) }
    })
}

/// After `PARTITION`: whether partitions are named, as in Doris and Oracle, or left to the engine with `(*)`.
pub(in crate::parse) fn names_partitions(parser: &Parser) -> bool {
    let gives_values = || parser.inside(0).any(|at| *parser.ahead(at) == Token::Eq);
    *parser.ahead(1) == Token::Mul || (parser.syntax().named_partitions && !gives_values())
}

pub(in crate::parse) fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::UnaryOp { expr, .. } | Expr::Cast { expr, .. } => is_constant(expr),
        _ => matches!(expr, Expr::Value(_) | Expr::TypedString(_)),
    }
}

fn directory(parser: &mut Parser) -> Parsed<String> {
    // Spark may give the path among the options.
    let path = if parser.sees("USING") { String::new() } else { parser.text()? };
    while !parser.at_end() && !parser.sees_any(&["SELECT", "FROM", "MAP", "REDUCE"]) && !at_bracketed_rows(parser) {
        parser.eat_any(&["WITH SERDEPROPERTIES"]);
        parser.skip()?;
        parser.eat("MAP KEYS");
    }
    Ok(path)
}

fn at_bracketed_rows(parser: &Parser) -> bool {
    query_in_brackets(parser, 0) || (parser.sees("WITH") && !parser.sees("WITH SERDEPROPERTIES"))
}

/// All the rows of `source`, put in `table`.
pub(super) fn copy_of(source: ObjectName, table: TableRef, context: &Context) -> StatementKind {
    let select = bare_select(vec![star(None)], vec![alone(named_table(source, None, None, None))]);
    let query = context.query(*bare_query(None, SetExpr::Select(select)));
    StatementKind::Insert(vec![Insert::new(table, Vec::new(), query)])
}

fn subquery(query: Box<ast::Query>, name: &str, columns: &[String]) -> TableFactor {
    let column = |name: &String| TableAliasColumnDef { name: Ident::new(name), data_type: None };
    let alias =
        TableAlias { explicit: true, name: Ident::new(name), columns: columns.iter().map(column).collect(), at: None };
    TableFactor::Derived { lateral: false, subquery: query, alias: Some(alias), sample: None }
}

/// Oracle's `INSERT ALL [WHEN … THEN] INTO t … SELECT …`.
fn insert_all(parser: &mut Parser, context: &Context) -> Parsed<Vec<Insert>> {
    parser.eat_any(&["ALL", "FIRST"]);
    let (mut targets, mut chosen) = (Vec::new(), None);
    while parser.sees_any(&["INTO", "WHEN", "ELSE"]) {
        if let Some(when) = condition(parser, "WHEN")? {
            chosen = Some(when);
            parser.require("THEN")?;
        }
        parser.eat("ELSE");
        parser.require("INTO")?;
        let table = context.table(parser)?;
        let columns = if query_in_brackets(parser, 0) { Vec::new() } else { column_list(parser)? };
        let values = parser.eat("VALUES").then(|| parser.list(Parser::parse_expr)).transpose()?;
        // Constant rows are how Oracle spells a long VALUES.
        if !targets.is_empty() && values.as_ref().is_some_and(|values| values.iter().all(is_constant)) {
            continue;
        }
        if targets.len() == MAX_INSERTS {
            return parser.refuse(&format!("more than {MAX_INSERTS} INTOs share one query"), "split the statement");
        }
        let items = values.map_or_else(|| vec![star(None)], |it| it.into_iter().map(SelectItem::UnnamedExpr).collect());
        targets.push((table, columns, items, chosen.clone()));
    }
    let from = vec![alone(subquery(query(parser)?, "_rows", &[]))];
    let insert = |(table, columns, items, condition)| {
        Insert::new(table, columns, context.query(*Rows { with: None, from: from.clone(), condition }.query(items)))
    };
    Ok(targets.into_iter().map(insert).collect())
}

/// `ON DUPLICATE KEY UPDATE` or `ON CONFLICT`, if it writes anything but what the `INSERT` would have.
fn on_clash(
    parser: &mut Parser,
    context: &Context,
    insert: &Insert,
    name: ObjectName,
    alias: Option<Ident>,
) -> Parsed<Option<Insert>> {
    if parser.eat("ON CONFLICT") {
        while !parser.at_end() && !parser.eat("DO") {
            parser.skip()?;
        }
        if parser.eat("NOTHING") {
            return Ok(None);
        }
        parser.require("UPDATE SET")?;
    } else if !parser.eat("ON DUPLICATE KEY UPDATE") {
        return Ok(None);
    }
    let stored = alias.unwrap_or_else(|| Ident::new(&insert.table.name.table));
    let mut set = assignments(parser)?;
    set.iter_mut().for_each(|assignment| qualify(&mut assignment.value, &stored));
    set.retain(|Assignment { column, value, .. }| match value {
        Expr::CompoundIdentifier(parts) if let [table, offered] = &parts[..] => {
            !(table.value.eq_ignore_ascii_case(OFFERED) && offered.value.eq_ignore_ascii_case(column))
        }
        _ => !is_constant(value),
    });
    let condition = condition(parser, "WHERE")?;
    if set.is_empty() {
        return Ok(None);
    }
    let alias = TableAlias { explicit: true, name: stored, columns: Vec::new(), at: None };
    let mut from = alone(named_table(name, Some(alias), None, None));
    from.joins.push(cross_join(subquery(Box::new(insert.query.ast().clone()), OFFERED, &insert.columns)));
    Ok(Some(Rows { with: None, from: vec![from], condition }.assign(insert.table.clone(), set, context)))
}

/// In MySQL, `a` is the stored value and `VALUES(a)` the offered one.
fn qualify(value: &mut Expr, stored: &Ident) {
    let _: ControlFlow<()> = visit_expressions_mut(value, |expr| {
        match expr {
            Expr::Identifier(column) => *expr = Expr::CompoundIdentifier(vec![stored.clone(), column.clone()]),
            Expr::Function(call)
                if call.name.to_string().eq_ignore_ascii_case("values")
                    && let FunctionArguments::List(list) = &call.args
                    && let [FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::CompoundIdentifier(parts)))] =
                        &list.args[..]
                    && let Some(column) = parts.last() =>
            {
                *expr = Expr::CompoundIdentifier(vec![Ident::with_span(column.span, OFFERED), column.clone()]);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    });
}
