//! What a run must not pass over in silence, kept short: what recurs on many dates is told once and counted.

use indexmap::IndexMap;
use itertools::Itertools;
use terrace_executor::{RunReport, TaskReport, TaskStatus};
use terrace_quality::{RuleResult, Status};
use terrace_store::StaleBatch;

use crate::output::count;

/// Of one task's remarks of one sort, so many are shown.
const SHOWN: usize = 2;

const STALE_TASKS_SHOWN: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Level {
    Note,
    Warning,
    Error,
}

struct Remark<'a> {
    level: Level,
    /// What it has in common with its like on other dates.
    sort: String,
    text: String,
    task: &'a TaskReport,
}

/// Errors come last, next to the summary.
pub fn remarks(report: &RunReport, strict: bool) -> Vec<String> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for remark in report.tasks.iter().flat_map(|task| of_task(task, strict)) {
        groups.entry((remark.level, &remark.task.task, remark.sort.clone())).or_default().push(remark);
    }
    groups.sort_by_key(|(level, ..), _| *level);

    let mut lines: Vec<_> = report.warnings.iter().map(|warning| warning.as_warning()).collect();
    lines.extend(stale(&report.stale));
    for group in groups.values() {
        for Remark { level, text, task, .. } in group.iter().take(SHOWN) {
            let label = match level {
                Level::Note => "note",
                Level::Warning => "warning",
                Level::Error => "error",
            };
            lines.push(format!("{label}: {} on {}: {text}", task.task, task.date));
        }
        if let Some(rest @ [.., last]) = group.get(SHOWN..) {
            lines.push(format!(
                "  and {} like it, up to {}; --format json has each",
                count(rest.len(), "other"),
                last.task.date
            ));
        }
    }
    lines
}

/// `batches` are oldest first.
fn stale(batches: &[StaleBatch]) -> Vec<String> {
    let mut by_task: IndexMap<_, Vec<_>> = IndexMap::new();
    batches.iter().for_each(|batch| by_task.entry(&batch.task).or_default().push(batch));
    let describe = |(task, batches): (&&String, &Vec<&StaleBatch>)| {
        let StaleBatch { date, input, input_date, .. } = batches[0];
        let others = match &batches[1..] {
            [] => String::new(),
            rest @ [.., last] => format!(", and {} up to {}", count(rest.len(), "other date"), last.date),
        };
        format!("  {task} on {date} (from {input} of {input_date}){others}")
    };
    let heading =
        "warning: these batches are stale, because their input has changed; `terrace run --stale` reloads them";
    let mut lines = Vec::from_iter((!batches.is_empty()).then(|| heading.to_owned()));
    lines.extend(by_task.iter().take(STALE_TASKS_SHOWN).map(describe));
    if let hidden @ 1.. = by_task.len().saturating_sub(STALE_TASKS_SHOWN) {
        lines.push(format!("  and those of {}; --format json has each", count(hidden, "other task")));
    }
    lines
}

fn of_task(task: &TaskReport, strict: bool) -> Vec<Remark<'_>> {
    let remark = |level, text: &str| {
        // Dates and counts differ from day to day.
        let sort = text.chars().filter(|character| !character.is_ascii_digit()).collect();
        Remark { level, sort, text: text.to_owned(), task }
    };
    let mut remarks: Vec<_> = task.notes.iter().map(|note| remark(Level::Note, note)).collect();
    for result in &task.results {
        if !result.blocks && (result.is_trouble() || (strict && result.status != Status::Pass)) {
            let accepted = result.accepted.iter().map(|it| format!("; accepted by {}: {}", it.by, it.reason)).join("");
            let rule = format!("{}/{}", result.table, result.id);
            remarks.push(Remark {
                text: format!("rule {rule}: {}{accepted}{}", result.message, samples(result, "")),
                sort: rule,
                ..remark(Level::Warning, "")
            });
        }
    }
    if let (TaskStatus::Failed, Some(error)) = (task.status, &task.error) {
        let mut failure = remark(Level::Error, error.strip_prefix("error: ").unwrap_or(error));
        let blocking = task.results.iter().filter(|result| result.blocks);
        failure.text.extend(blocking.map(|result| samples(result, &format!("{}: bad rows ", result.id))));
        remarks.push(failure);
    }
    remarks
}

/// Rows are no part of a message, which may be sent out.
fn samples(result: &RuleResult, start: &str) -> String {
    if result.samples.is_empty() { String::new() } else { format!("\n  {start}such as {}", result.samples) }
}
