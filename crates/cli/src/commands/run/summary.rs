//! A run's result: a line for each task, whatever the number of dates.

use std::io::{self, Write};
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::json;
use terrace_executor::{RunReport, TaskReport, TaskStatus};
use terrace_quality::Status;

use super::remarks::remarks;
use crate::args::Format;
use crate::exit::Exit;
use crate::output::{Report, count, write_json};
use crate::table::Heading::{Number, Text};
use crate::table::{or_blank, write_table};

/// A run of more tasks than this lists only those that failed or were blocked, and only so many of them.
const LISTED: usize = 30;

#[derive(Default)]
pub struct Summary {
    pub report: RunReport,
    pub elapsed: Duration,
    pub strict: bool,
    /// What to say if no task ran.
    pub if_idle: &'static str,
}

impl Report for Summary {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let RunReport { tasks, warnings, stale, interrupted } = &self.report;
        if format == Format::Json {
            let warnings: Vec<_> = warnings.iter().map(|warning| warning.as_warning()).collect();
            let run = json!({"tasks": tasks, "warnings": warnings, "stale": stale, "interrupted": interrupted});
            return write_json(&run, out);
        }
        let Some((first, last)) = tasks.iter().map(|task| task.date).minmax().into_option() else {
            return writeln!(out, "{}", self.if_idle);
        };
        write_tasks(tasks, out)?;
        let dates = if first == last { first.to_string() } else { format!("{first} to {last}") };
        writeln!(out, "{dates}: {} in {:.1} s", tally(tasks), self.elapsed.as_secs_f64())
    }

    fn remarks(&self) -> Vec<String> {
        let mut lines = remarks(&self.report, self.strict);
        if self.report.interrupted {
            lines.push("interrupted: finished tasks are published, and the others changed nothing".to_owned());
        }
        lines
    }

    fn exit(&self) -> Exit {
        let is_flawed = |task: &TaskReport| task.results.iter().any(|result| result.status != Status::Pass);
        if self.report.interrupted {
            Exit::Interrupted
        } else if self.report.tasks.iter().any(|task| task.went_wrong() || (self.strict && is_flawed(task))) {
            Exit::Failed
        } else {
            Exit::Done
        }
    }
}

fn write_tasks(tasks: &[TaskReport], out: &mut dyn Write) -> io::Result<()> {
    let mut by_task: IndexMap<&str, Vec<&TaskReport>> = IndexMap::new();
    for task in tasks {
        by_task.entry(&task.task).or_default().push(task);
    }
    let all = by_task.len();
    if all > LISTED {
        by_task.retain(|_, dates| dates.iter().copied().any(TaskReport::went_wrong));
        by_task.sort_by_key(|_, dates| dates.iter().all(|task| task.status != TaskStatus::Failed));
        by_task.truncate(LISTED);
    }
    let row = |(name, dates): (&&str, &Vec<&TaskReport>)| {
        let mut status = if let [only] = dates[..] { only.status.to_string() } else { tally(dates.iter().copied()) };
        if let Some(cause) =
            dates.iter().find(|task| task.status == TaskStatus::Blocked).and_then(|task| task.error.as_ref())
        {
            status = format!("{status}: {cause}");
        }
        let rows = dates.iter().filter_map(|task| task.rows).sum1::<u64>();
        let seconds: f64 = dates.iter().map(|task| task.seconds).sum();
        [name.to_string(), or_blank(rows), format!("{seconds:.2}"), status]
    };
    if !by_task.is_empty() {
        write_table(&[Text("task"), Number("rows"), Number("seconds"), Text("status")], by_task.iter().map(row), out)?;
    }
    if by_task.len() < all {
        writeln!(out, "{} not listed; --format json has each", count(all - by_task.len(), "task"))?;
    }
    Ok(())
}

/// `3 ok, 1 failed`.
fn tally<'a>(tasks: impl IntoIterator<Item = &'a TaskReport>) -> String {
    let statuses = tasks.into_iter().map(|task| task.status).sorted_by_key(|status| *status as u8);
    statuses.dedup_with_count().map(|(times, status)| format!("{times} {status}")).join(", ")
}
