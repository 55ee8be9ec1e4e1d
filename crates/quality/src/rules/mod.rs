//! One file for each kind of rule: what it expects, in words and as SQL.

mod accepted_values;
mod expression;
mod not_null;
mod pattern;
mod range;
pub mod row_count;
mod row_test;
mod unique;
pub mod zipper;

use std::fmt::Display;

use itertools::Itertools;
use terrace_catalog::{BatchDate, Rule, RuleKind};
use terrace_sql::{Diagnostic, Expression, Span, Variables};

use crate::plan::Plan;
use crate::sql::ALWAYS;
use crate::subject::Subject;

pub fn plan(subject: &Subject, rule: &Rule, date: BatchDate, variables: &Variables) -> Result<Plan, String> {
    let parse = |text| Expression::parse_filled(text, variables).map_err(in_one_line);
    let seen = match &rule.filter {
        Some(filter) => format!("({})", parse(filter)?),
        None => ALWAYS.to_owned(),
    };
    let scope = || subject.scope(rule.scope, date);
    let test = match &rule.kind {
        RuleKind::NotNull { columns, blank } => not_null::test(&subject.columns(columns)?, *blank)?,
        RuleKind::AcceptedValues { column, values } => accepted_values::test(subject.column(column)?, values)?,
        RuleKind::Range { column, min, max } => {
            range::test(subject.column(column)?, min.as_ref(), max.as_ref(), subject.calendar)?
        }
        RuleKind::Pattern { column, pattern } => pattern::test(subject.column(column)?, pattern)?,
        RuleKind::Expression(text) => expression::test(&parse(text)?),
        RuleKind::Unique { columns } => {
            return Ok(unique::plan(&subject.columns(columns)?, rule.nulls, scope()?, &seen));
        }
        RuleKind::RowCount { .. } => return Ok(row_count::plan(&scope()?, &seen)),
        RuleKind::Zipper(chain) => return zipper::plan(subject, chain, &subject.versions(rule.scope, date)?, &seen),
    };
    Ok(test.plan(subject, rule.nulls, &scope()?, &seen))
}

/// What follows "expected" in a result's message.
pub fn expectation(rule: &Rule) -> String {
    let expected = match &rule.kind {
        RuleKind::NotNull { columns, blank } => not_null::expectation(columns, *blank),
        RuleKind::Unique { columns } => format!("each {} once", names(columns)),
        RuleKind::AcceptedValues { column, values } => accepted_values::expectation(column, values),
        RuleKind::Range { column, min, max } => format!("{column} {}", bounds(min.as_ref(), max.as_ref())),
        RuleKind::Pattern { column, pattern } => pattern::expectation(column, pattern),
        RuleKind::Expression(text) => one_line(text),
        RuleKind::RowCount { min, max } => format!("a row count {}", bounds(*min, *max)),
        RuleKind::Zipper(chain) => format!("a sound chain for each {}", names(&chain.key)),
    };
    match &rule.filter {
        Some(filter) => format!("{expected} where {}", one_line(filter)),
        None => expected,
    }
}

fn names(columns: &[String]) -> String {
    match columns {
        [column] => column.clone(),
        _ => format!("({})", columns.join(", ")),
    }
}

fn bounds(min: Option<impl Display>, max: Option<impl Display>) -> String {
    match (min, max) {
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (Some(min), None) => format!("of at least {min}"),
        (None, Some(max)) => format!("of at most {max}"),
        (None, None) => "of any size".to_owned(),
    }
}

fn one_line(sql: &Span) -> String {
    sql.text().lines().map(str::trim).join(" ")
}

fn in_one_line(problem: Diagnostic) -> String {
    [problem.message].into_iter().chain(problem.help).join("; ")
}
