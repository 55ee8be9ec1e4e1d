//! From counts to a status. No query runs here.

use std::fmt::Display;

use terrace_catalog::{Allowance, Rule, RuleKind, Severity, Table};

use crate::plan::Measured;
use crate::rules::{expectation, row_count};
use crate::{RuleResult, Status};

pub fn judge(table: &Table, rule: &Rule, measured: Measured, may_be_empty: bool) -> RuleResult {
    let Measured { scope, tested, bad } = measured;
    let (bad_rows, breached, found) = match rule.kind {
        RuleKind::RowCount { min, max } => (None, row_count::is_breached(tested, min, max), tested.to_string()),
        _ => (Some(bad), rule.tolerance.exceeded_by(bad, tested), bad_rows_in_words(rule, measured)),
    };
    let (status, blocks, found) = match rule.severity {
        Severity::Fail if breached => (Status::Fail, true, found),
        Severity::Warn if breached => (Status::Warn, false, found),
        _ if scope == 0 && may_be_empty => (Status::NoData, false, "no rows, which this table allows".to_owned()),
        _ if scope == 0 => (Status::NoData, true, no_rows_in_words(table).to_owned()),
        _ if tested == 0 && bad_rows.is_some() => (Status::NoData, false, "no row to test".to_owned()),
        _ => (Status::Pass, false, found),
    };
    RuleResult {
        value: (status != Status::NoData).then_some(bad_rows.unwrap_or(tested) as f64),
        bad_rows,
        tested_rows: Some(tested),
        ..result(table, rule, status, blocks, format!("expected {}; found {found}", expectation(rule)))
    }
}

pub fn failed_to_compute(table: &Table, rule: &Rule, cause: &dyn Display) -> RuleResult {
    result(table, rule, Status::Error, true, format!("the rule at {} could not be computed: {cause}", rule.span))
}

fn result(table: &Table, rule: &Rule, status: Status, blocks: bool, message: String) -> RuleResult {
    RuleResult {
        status,
        severity: rule.severity,
        blocks: blocks && rule.severity == Severity::Fail,
        message: match &rule.description {
            Some(description) => format!("{description}: {message}"),
            None => message,
        },
        ..RuleResult::new(table.name.clone(), &rule.id, rule.kind.name(), rule.dimension)
    }
}

fn bad_rows_in_words(rule: &Rule, Measured { bad, tested, .. }: Measured) -> String {
    let found = format!("{bad} bad {} of {tested}", if bad == 1 { "row" } else { "rows" });
    match rule.tolerance {
        Allowance::Count(0) => found,
        allowed => format!("{found}, with {allowed} allowed"),
    }
}

fn no_rows_in_words(table: &Table) -> &'static str {
    if table.allow_empty {
        "no rows, because this date was never loaded; run it"
    } else {
        "no rows; load this date, or if the table may be empty set `allow_empty: true` on it"
    }
}
