//! Holding the column names in YAML against a table's DDL.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

use sqlparser::ast::{AccessExpr, Expr, visit_expressions};
use terrace_sql::{Diagnostic, Expression, Span, TableName, Variables};

use super::node::{Node, suggest};
use crate::variables::explain_date;
use crate::{Named, Table};

/// Words that are not columns although they stand where one could.
const KEYWORDS: [&str; 13] = [
    "current_date",
    "current_timestamp",
    "current_user",
    "year",
    "quarter",
    "month",
    "week",
    "day",
    "dayofyear",
    "hour",
    "minute",
    "second",
    "millisecond",
];

pub(super) struct Columns {
    table: TableName,
    /// `None` without DDL, when any name may be right.
    known: Option<Vec<String>>,
    named: RefCell<BTreeSet<String>>,
}

impl Columns {
    /// Those of its DDL, and of as much of its load and partition as has been read.
    pub fn of(table: &Table) -> Self {
        let filled = table.load.iter().flat_map(|load| load.strategy.filled_columns());
        let known = table.schema.as_ref().map(|schema| {
            schema.all().chain(&table.partition).map(|column| column.name.clone()).chain(filled).collect()
        });
        Self { known, ..Self::unknown(&table.name) }
    }

    pub fn unknown(table: &TableName) -> Self {
        Self { table: table.clone(), known: None, named: RefCell::default() }
    }

    pub fn note(&self, name: &str) {
        self.named.borrow_mut().insert(name.to_owned());
    }

    /// The names that have been checked or noted.
    pub fn named(&self) -> Vec<String> {
        self.named.borrow().iter().cloned().collect()
    }

    pub fn check(&self, name: &str, place: Span) -> Result<(), Diagnostic> {
        self.note(name);
        match &self.known {
            Some(known) if !known.iter().any(|column| column == name) => {
                let known: Vec<&str> = known.iter().map(String::as_str).collect();
                let missing = Diagnostic::new(format!("the DDL of {} has no column `{name}`", self.table));
                Err(missing.at(place).help(suggest(name, &known)))
            }
            _ => Ok(()),
        }
    }

    pub fn one(&self, node: Node<'_>) -> Option<String> {
        let name = node.column()?;
        node.keep(self.check(&name, node.span()));
        Some(name)
    }

    /// Possibly none.
    pub fn list(&self, node: Node<'_>) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let once = |item: Node<'_>| match self.one(item)? {
            name if seen.insert(name.clone()) => Some(name),
            name => item.fail(format!("`{name}` is listed twice"), "remove one"),
        };
        node.items().into_iter().filter_map(once).collect()
    }

    /// At least one.
    pub fn some(&self, node: Node<'_>) -> Option<Vec<String>> {
        if node.items().is_empty() {
            return node.fail("this list names no column", "write one or more: [id]");
        }
        Some(self.list(node)).filter(|names| !names.is_empty())
    }

    /// The text of an expression over the table's columns.
    pub fn condition(&self, node: Node<'_>, variables: &Variables) -> Option<Span> {
        let (_, names) = Self::names_in(node, variables)?;
        names.into_iter().for_each(|name| _ = node.keep(self.check(&name.text, name.span)));
        node.text_span()
    }

    /// An expression with no subquery, and the names that stand in it where a column could.
    pub fn names_in(node: Node<'_>, variables: &Variables) -> Option<(Expression, Vec<Named>)> {
        let text = node.text_span()?;
        let expression = node.keep(Expression::parse_filled(&text, variables).map_err(explain_date))?;
        let mut names = Vec::new();
        let mut not_columns: Vec<String> = KEYWORDS.map(str::to_owned).into();
        let subquery = visit_expressions(expression.ast(), |part| {
            match part {
                Expr::Subquery(_) | Expr::InSubquery { .. } | Expr::Exists { .. } => return ControlFlow::Break(()),
                Expr::Identifier(name) => names.push(name.clone()),
                Expr::Lambda(lambda) => not_columns.extend(lambda.params.iter().map(ToString::to_string)),
                Expr::CompoundFieldAccess { access_chain, .. } => {
                    not_columns.extend(access_chain.iter().filter_map(|access| match access {
                        AccessExpr::Dot(Expr::Identifier(field)) => Some(field.value.clone()),
                        _ => None,
                    }));
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        if subquery.is_break() {
            return node
                .fail("a subquery cannot stand here", "test only the columns of the row, or write a `sql` rule");
        }
        names.retain(|name| !not_columns.iter().any(|word| word.eq_ignore_ascii_case(&name.value)));
        let named = names.iter().map(|it| Named { text: it.value.to_lowercase(), span: text.source.locate(it.span) });
        Some((expression, named.collect()))
    }
}
