//! From a finding to a status. No query runs here.

use std::fmt::Display;

use terrace_catalog::{Rule, Severity, Table};

use crate::finding::{Finding, Outcome};
use crate::rules::expectation;
use crate::{RuleResult, Status};

pub fn judge(table: &Table, rule: &Rule, finding: Finding, may_be_empty: bool) -> RuleResult {
    let is_empty = finding.scope_rows == 0;
    let (status, blocks, found) = match (finding.outcome, rule.severity) {
        (Outcome::Breached, Severity::Fail) => (Status::Fail, true, finding.words.as_str()),
        (Outcome::Breached, Severity::Warn) => (Status::Warn, false, finding.words.as_str()),
        _ if is_empty && may_be_empty => (Status::NoData, false, "no rows, which this table allows"),
        _ if is_empty => (Status::NoData, true, no_rows_in_words(table)),
        (Outcome::Open, _) => (Status::NoData, false, finding.words.as_str()),
        (Outcome::Within, _) => (Status::Pass, false, finding.words.as_str()),
    };
    let message = format!("expected {}; found {found}", expectation(rule));
    RuleResult {
        value: finding.value.filter(|_| status != Status::NoData),
        unit: finding.unit,
        allowed: finding.allowed,
        bad_rows: finding.bad_rows,
        tested_rows: Some(finding.tested_rows),
        point: finding.point,
        samples: finding.samples,
        ..result(table, rule, status, blocks, message)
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

fn no_rows_in_words(table: &Table) -> &'static str {
    if table.allow_empty {
        "no rows, because this date was never loaded; run it"
    } else {
        "no rows; load this date, or if the table may be empty set `allow_empty: true` on it"
    }
}
