//! Plans, measures and judges the rules of one table.

use std::fmt::Display;

use terrace_catalog::{BatchDate, Chain, Project, Table};
use terrace_engine::{Error, Reader, Result};

use crate::measure::{Counts, Scan};
use crate::plan::{Measured, Plan};
use crate::sql::ALWAYS;
use crate::subject::Subject;
use crate::verdict::{failed_to_compute, judge};
use crate::{RuleResult, Status, rules};

/// What is known of a date's batch that its rows do not show.
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    /// A table that may be empty may be so only on a date that was loaded.
    pub loaded: bool,
}

/// One result for each of the table's rules, in their order. A rule that cannot be computed has status `error`.
pub async fn audit(
    reader: &dyn Reader,
    project: &Project,
    table: &Table,
    date: BatchDate,
    batch: Batch,
) -> Vec<RuleResult> {
    if table.rules.is_empty() {
        return Vec::new();
    }
    let may_be_empty = table.allow_empty && batch.loaded;
    let subject = match Subject::find(reader, &project.calendar, table).await {
        Ok(subject) => subject,
        // Without DDL a table does not exist until it is first written, and until then it reads as empty.
        Err(Error::NoSuchTable(_)) => {
            return table.rules.iter().map(|rule| judge(table, rule, Measured::default(), may_be_empty)).collect();
        }
        Err(cause) => return not_computed(table, &cause),
    };

    let variables = project.variables(date);
    let plans: Vec<_> = table.rules.iter().map(|rule| rules::plan(&subject, rule, date, &variables)).collect();
    let counts = Counts::take(reader, plans.iter().flatten().map(Plan::counts).collect()).await;

    let mut results = Vec::new();
    for (rule, plan) in table.rules.iter().zip(plans) {
        match plan.and_then(|plan| Ok((plan.measured(&counts)?, plan))) {
            Ok((measured, plan)) => {
                let mut result = judge(table, rule, measured, may_be_empty);
                if matches!(result.status, Status::Fail | Status::Warn) {
                    result.message += &plan.samples.describe(reader, table, rule.samples).await;
                }
                results.push(result);
            }
            Err(cause) => results.push(failed_to_compute(table, rule, &cause)),
        }
    }
    results
}

/// The results for a table that cannot be read at all: each rule is an `error`.
pub fn not_computed(table: &Table, cause: &dyn Display) -> Vec<RuleResult> {
    table.rules.iter().map(|rule| failed_to_compute(table, rule, cause)).collect()
}

/// Holds every row of a table to the `zipper` rule. `None` if its chains are sound, else what is wrong with them.
pub async fn verify_chains(
    reader: &dyn Reader,
    project: &Project,
    table: &Table,
    chain: &Chain,
) -> Result<Option<String>> {
    let subject = Subject::find(reader, &project.calendar, table).await?;
    let everything = Scan::of(table.name.quoted());
    let plan = rules::zipper::plan(&subject, chain, &everything, ALWAYS).map_err(Error::Input)?;
    let Measured { tested, bad, .. } =
        plan.measured(&Counts::take(reader, vec![plan.counts()]).await).map_err(Error::Sql)?;
    if bad == 0 {
        return Ok(None);
    }
    let samples = plan.samples.describe(reader, table, usize::MAX).await;
    Ok(Some(format!("{bad} of {tested} versions break their chains{samples}")))
}
