//! `UPDATE`, `MERGE` and `DELETE`. The first two are restated as queries for the values that they write, so that the
//! one resolver serves for them too.

use sqlparser::ast::{
    self, BinaryOperator, Expr, Ident, Join, JoinConstraint, JoinOperator, SelectItem, SelectItemQualifiedWildcardKind,
    SetExpr, TableFactor, TableWithJoins, With,
};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::insert::{column_list, insert};
use super::{create, query_ending};
use crate::limits::{MAX_INSERTS, MAX_STATEMENT_BYTES};
use crate::parse::change::matching;
use crate::parse::from::{self, cross_join};
use crate::parse::select::{bare_query, bare_select, condition};
use crate::parse::tokens::Tokens;
use crate::parse::{Context, Parsed, sort_keys};
use crate::{Insert, Matching, StatementKind, TableRef};

pub(in crate::parse) struct Assignment {
    pub qualifier: Option<String>,
    pub column: String,
    pub value: Expr,
}

impl Assignment {
    /// In `SET address.city = …`, a qualifier that is none of `tables` is the column, and holds a struct.
    fn among<'a>(mut self, mut tables: impl Iterator<Item = &'a TableFactor>) -> Self {
        let is_field = |qualifier: &mut String| {
            !tables.any(|table| {
                let own = if let TableFactor::Table { name, .. } = table { name.0.last() } else { None };
                let mut names = own.and_then(|part| part.as_ident()).into_iter().chain(called(table));
                names.any(|name| name.value.eq_ignore_ascii_case(qualifier))
            })
        };
        self.column = self.qualifier.take_if(is_field).unwrap_or(self.column);
        self
    }

    pub fn into_item(self) -> SelectItem {
        SelectItem::UnnamedExpr(self.value)
    }
}

/// The rows that a change is about.
#[derive(Clone)]
pub(super) struct Rows {
    pub with: Option<With>,
    pub from: Vec<TableWithJoins>,
    pub condition: Option<Expr>,
}

impl Rows {
    pub fn query(self, items: Vec<SelectItem>) -> Box<ast::Query> {
        let mut select = bare_select(items, self.from);
        select.selection = self.condition;
        bare_query(self.with, SetExpr::Select(select))
    }

    pub fn assign(self, table: TableRef, set: Vec<Assignment>, context: &Context) -> Insert {
        let columns = set.iter().map(|assignment| assignment.column.clone()).collect();
        Insert::new(table, columns, context.query(*self.query(set.into_iter().map(Assignment::into_item).collect())))
    }
}

pub(in crate::parse) fn alone(relation: TableFactor) -> TableWithJoins {
    TableWithJoins { relation, joins: Vec::new() }
}

pub(in crate::parse) fn star(qualifier: Option<&Ident>) -> SelectItem {
    qualifier.map_or(SelectItem::Wildcard(Default::default()), |name| {
        let qualifier = SelectItemQualifiedWildcardKind::ObjectName(vec![name.clone()].into());
        SelectItem::QualifiedWildcard(qualifier, Default::default())
    })
}

pub(super) fn both(left: Option<Expr>, right: Option<Expr>) -> Option<Expr> {
    let and = |left, right| Expr::BinaryOp { left: Box::new(left), op: BinaryOperator::And, right: Box::new(right) };
    left.into_iter().chain(right).reduce(and)
}

pub(in crate::parse) fn at_change(parser: &Parser) -> bool {
    parser.sees_any(&["UPDATE", "MERGE", "DELETE", "REPLACE INTO", "UPSERT"])
}

pub(in crate::parse) fn change(parser: &mut Parser, context: &Context, with: Option<With>) -> Parsed<StatementKind> {
    if parser.eat("UPDATE") {
        update(parser, context, with).map(StatementKind::Update)
    } else if parser.eat_any(&["MERGE INTO", "MERGE WITH SCHEMA EVOLUTION INTO", "MERGE"]) {
        merge(parser, context, with).map(StatementKind::Update)
    } else if parser.eat_any(&["DELETE FROM", "DELETE"]) {
        delete(parser, context)
    } else {
        insert(parser, context, with, None).map(StatementKind::Insert)
    }
}

/// What a table is called in its statement.
pub(in crate::parse) fn called(factor: &TableFactor) -> Option<&Ident> {
    match factor {
        TableFactor::Table { alias: Some(alias), .. } | TableFactor::Derived { alias: Some(alias), .. } => {
            Some(&alias.name)
        }
        TableFactor::Table { name, .. } => name.0.last()?.as_ident(),
        _ => None,
    }
}

fn factors(tables: &[TableWithJoins]) -> impl Iterator<Item = &TableFactor> {
    tables.iter().flat_map(|table| [&table.relation].into_iter().chain(table.joins.iter().map(|join| &join.relation)))
}

fn find<'a>(tables: &'a [TableWithJoins], name: &str) -> Option<&'a TableFactor> {
    factors(tables).find(|factor| called(factor).is_some_and(|called| called.value.eq_ignore_ascii_case(name)))
}

fn stored(parser: &Parser, context: &Context, factor: Option<&TableFactor>) -> Parsed<TableRef> {
    match factor {
        Some(TableFactor::Table { name, .. }) => context.table_named(name),
        _ => parser.refuse("changing rows through a subquery is not supported", "name the table itself"),
    }
}

fn update(parser: &mut Parser, context: &Context, with: Option<With>) -> Parsed<Vec<Insert>> {
    while parser.eat_any(&["LOW_PRIORITY", "IGNORE"]) {}
    let mut from = from::tables(parser)?.tables;
    // Teradata has FROM before SET.
    let others = |parser: &mut Parser| parser.sees("FROM").then(|| from::sources(parser)).transpose();
    let before = others(parser)?;
    parser.require("SET")?;
    let set = assignments(parser)?;
    let others = before.or(others(parser)?).map(|sources| sources.tables).unwrap_or_default();
    let first = factors(&from).next().and_then(called).map(|name| name.value.clone()).unwrap_or_default();
    // In `UPDATE a SET … FROM t a` the first name is an alias.
    match from.first_mut() {
        Some(table) if find(&others, &first).is_none() => {
            for TableWithJoins { relation, joins } in others {
                table.joins.extend([cross_join(relation)].into_iter().chain(joins));
            }
        }
        _ => from = others,
    }
    let rows = Rows { with, from, condition: filter(parser)? };
    // MySQL may set columns of several of the tables.
    let mut targets: Vec<(TableRef, Vec<Assignment>)> = Vec::new();
    for assignment in set.into_iter().map(|it| it.among(factors(&rows.from))) {
        let named = assignment.qualifier.as_ref().and_then(|name| find(&rows.from, name));
        let table = stored(parser, context, named.or(find(&rows.from, &first)))?;
        match targets.iter_mut().find(|(known, _)| *known == table) {
            Some((_, set)) => set.push(assignment),
            None => targets.push((table, vec![assignment])),
        }
    }
    if targets.len() > MAX_INSERTS {
        return parser.refuse(&format!("this UPDATE changes more than {MAX_INSERTS} tables"), "split it");
    }
    Ok(targets.into_iter().map(|(table, set)| rows.clone().assign(table, set, context)).collect())
}

/// `WHERE`, and the clauses that MySQL allows after it.
fn filter(parser: &mut Parser) -> Parsed<Option<Expr>> {
    let found = condition(parser, "WHERE")?;
    if parser.eat("ORDER BY") {
        sort_keys(parser)?;
    }
    condition(parser, "LIMIT")?;
    query_ending(parser)?;
    create::skip_ending(parser)?;
    Ok(found)
}

fn delete(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let named = from::tables(parser)?.tables;
    let others = parser.eat_any(&["FROM", "USING"]).then(|| from::tables(parser)).transpose()?.unwrap_or_default();
    let first = factors(&named).next();
    let target = first.and_then(called).and_then(|name| find(&others.tables, &name.value)).or(first);
    let table = stored(parser, context, target)?;
    filter(parser)?;
    Ok(StatementKind::Delete(table))
}

/// After `SET`.
pub(in crate::parse) fn assignments(parser: &mut Parser) -> Parsed<Vec<Assignment>> {
    Ok(parser.parse_comma_separated(assignment)?.into_iter().flatten().collect())
}

fn assignment(parser: &mut Parser) -> Parsed<Vec<Assignment>> {
    let (mut columns, mut qualifier) = (column_list(parser)?, None);
    if columns.is_empty() {
        columns.push(parser.lower_name()?);
        while parser.eat_token(Token::Period) {
            qualifier = Some(std::mem::replace(&mut columns[0], parser.lower_name()?));
        }
    }
    parser.expect_token(&Token::Eq)?;
    let start = parser.index();
    let value = parser.parse_expr()?;
    let is_small = columns.len() * (parser.index() - start) <= MAX_STATEMENT_BYTES / 4;
    let values = match value {
        value if columns.len() == 1 => vec![value],
        Expr::Tuple(values) => values,
        Expr::Subquery(query) if is_small => each_column(*query),
        _ => Vec::new(),
    };
    if values.len() != columns.len() {
        return parser.refuse("the columns before this are not each given a value", "write `column = value` for each");
    }
    let pairs = columns.into_iter().zip(values);
    Ok(pairs.map(|(column, value)| Assignment { qualifier: qualifier.clone(), column, value }).collect())
}

/// A scalar subquery for each column of `query`.
fn each_column(mut query: ast::Query) -> Vec<Expr> {
    let SetExpr::Select(select) = &mut *query.body else { return Vec::new() };
    let items = std::mem::take(&mut select.projection);
    let scalar = |item| {
        let mut query = Box::new(query.clone());
        if let SetExpr::Select(select) = &mut *query.body {
            select.projection.push(item);
        }
        Expr::Subquery(query)
    };
    items.into_iter().map(scalar).collect()
}

fn merge(parser: &mut Parser, context: &Context, with: Option<With>) -> Parsed<Vec<Insert>> {
    let target = from::factor(parser)?;
    let table = stored(parser, context, Some(&target))?;
    parser.require("USING")?;
    let source = from::factor(parser)?;
    parser.require("ON")?;
    let on = JoinConstraint::On(parser.parse_expr()?);
    let mut inserts = Vec::new();
    while inserts.is_empty() || parser.sees("WHEN") {
        if inserts.len() == MAX_INSERTS {
            return parser.refuse(&format!("this MERGE has more than {MAX_INSERTS} WHENs"), "split it");
        }
        // A row with no match shows the columns of its own side alone.
        let (left, join_operator, right) = match matching(parser)? {
            Matching::TargetOnly => (&target, JoinOperator::LeftAnti(on.clone()), &source),
            Matching::SourceOnly => (&source, JoinOperator::LeftAnti(on.clone()), &target),
            Matching::Both => (&target, JoinOperator::Join(on.clone()), &source),
        };
        let joins = vec![Join { relation: right.clone(), global: false, join_operator }];
        let when = condition(parser, "AND")?;
        parser.require("THEN")?;
        let (columns, items) = action(parser, &target, &source)?;
        let condition = both(when, both(condition(parser, "WHERE")?, condition(parser, "DELETE WHERE")?));
        let rows = Rows { with: with.clone(), from: vec![TableWithJoins { relation: left.clone(), joins }], condition };
        let by_name = !matches!(items.first(), Some(SelectItem::UnnamedExpr(_)));
        inserts.push(Insert { by_name, ..Insert::new(table.clone(), columns, context.query(*rows.query(items))) });
    }
    Ok(inserts)
}

/// The columns that one `WHEN` of a `MERGE` writes, and their values.
fn action(parser: &mut Parser, target: &TableFactor, source: &TableFactor) -> Parsed<(Vec<String>, Vec<SelectItem>)> {
    if parser.eat_any(&["DELETE", "DO NOTHING"]) {
        return Ok(Default::default());
    }
    let is_update = parser.eat("UPDATE SET");
    if !is_update {
        parser.require("INSERT")?;
    }
    if parser.eat_token(Token::Mul) {
        return Ok((Vec::new(), vec![star(called(source))]));
    }
    if is_update {
        let set = assignments(parser)?.into_iter().map(|it| it.among([target, source].into_iter()));
        return Ok(set.map(|it| (it.column.clone(), it.into_item())).unzip());
    }
    let columns = column_list(parser)?;
    parser.require("VALUES")?;
    Ok((columns, parser.list(|parser| parser.parse_expr().map(SelectItem::UnnamedExpr))?))
}
