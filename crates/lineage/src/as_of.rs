//! `FROM t FOR SYSTEM_TIME AS OF …`, whose meaning only the caller knows.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Ident, TableAlias, TableFactor, TableVersion, TypedString, Value, VisitorMut};
use terrace_sql::{Diagnostic, Query, Span, TableName, TableRef};

use crate::query::walk;

/// Replaces each such table in a resolved query by `rows(table, time)`, which keeps the table's alias or name.
///
/// `time` is the text of the literal. An error from `rows` that has no place is given that of the table.
pub fn replace_as_of(
    query: &mut Query,
    rows: impl FnMut(&TableName, &str) -> Result<Query, Diagnostic>,
) -> Result<(), Diagnostic> {
    let within = query.span().clone();
    walk(query.ast_mut(), &mut Replacer { within, rows })
}

struct Replacer<F> {
    within: Span,
    rows: F,
}

impl<F: FnMut(&TableName, &str) -> Result<Query, Diagnostic>> VisitorMut for Replacer<F> {
    type Break = Diagnostic;

    fn post_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<Diagnostic> {
        self.replace(factor).map_or_else(ControlFlow::Break, ControlFlow::Continue)
    }
}

impl<F: FnMut(&TableName, &str) -> Result<Query, Diagnostic>> Replacer<F> {
    fn replace(&mut self, factor: &mut TableFactor) -> Result<(), Diagnostic> {
        let TableFactor::Table { name, alias, version: Some(TableVersion::ForSystemTimeAsOf(time)), .. } = factor
        else {
            return Ok(());
        };
        let TableRef { name, span, .. } = TableRef::new(name, TableName::DEFAULT_DATABASE, &self.within)?;
        let rows = literal(time)
            .ok_or_else(|| {
                Diagnostic::new("FOR SYSTEM_TIME AS OF needs a date that is written out")
                    .help("write it as '2024-03-01' or '${date}'; '${date-1}' is the period before")
            })
            .and_then(|time| (self.rows)(&name, time))
            .map_err(|error| if error.span.is_some() { error } else { error.at(span) })?;
        let own_name = Ident::with_quote('`', name.table);
        let alias =
            alias.take().unwrap_or(TableAlias { explicit: true, name: own_name, columns: Vec::new(), at: None });
        let subquery = Box::new(rows.ast().clone());
        *factor = TableFactor::Derived { lateral: false, subquery, alias: Some(alias), sample: None };
        Ok(())
    }
}

fn literal(time: &Expr) -> Option<&str> {
    match time {
        Expr::Value(literal) | Expr::TypedString(TypedString { value: literal, .. }) => match &literal.value {
            Value::SingleQuotedString(text) | Value::Number(text, _) => Some(text),
            _ => None,
        },
        Expr::Nested(inner) => literal(inner),
        _ => None,
    }
}
