//! Whether a task whose turn has come is run.

use std::collections::HashSet;

use terrace_catalog::{BatchDate, When};
use terrace_engine::Access;
use terrace_lineage::{Effect, Task};
use terrace_store::{BatchId, TaskStatus};

use super::Driver;
use super::day::Day;
use super::follow_up::{builds_on_itself, goes_stale};
use crate::Result;
use crate::attempt::Setback;
use crate::context::Context;

/// Which of the selected tasks a date is run for.
pub enum Wanted {
    All,
    /// Those that failed, were blocked or were never reached.
    Unfinished,
    /// Those of these tasks that this run's replay has made stale.
    AfterReplay(HashSet<String>),
    /// Those that the store knows to have a changed input.
    Stale,
}

pub enum Decision {
    Start,
    Pass(Setback),
    /// It has nothing to do, and is not reported.
    Leave,
}

impl Driver<'_> {
    pub(super) async fn decide(&self, day: &Day, task: &Task, wanted: &Wanted) -> Result<Decision> {
        if !self.is_wanted(day, task, wanted).await? {
            return Ok(Decision::Leave);
        }
        // A manual task is here only because it was named.
        if task.when != When::Manual && !task.when.is_due(day.date) {
            return Ok(Decision::Pass(Setback::Skipped(None)));
        }
        if let Some((why, root)) = self.blocker(day, task).await? {
            return Ok(Decision::Pass(Setback::Blocked { why, root }));
        }
        if matches!(wanted, Wanted::AfterReplay(_) | Wanted::Stale)
            && let Some(cause) = self.obstacle(task, day.date).await?
        {
            let note = format!("this date was not run again, because {cause}");
            return Ok(Decision::Pass(Setback::Skipped(Some(note))));
        }
        Ok(Decision::Start)
    }

    async fn is_wanted(&self, day: &Day, task: &Task, wanted: &Wanted) -> Result<bool> {
        let is_replayed = |task: &Task| self.replayed.contains(&(task.name.clone(), day.date));
        let upstream = || task.upstream.iter().filter_map(|earlier| day.reports.get(earlier));
        let inputs_changed = upstream().any(|report| report.status != TaskStatus::Skipped)
            || task.upstream.iter().any(|earlier| is_replayed(day.task(*earlier)));
        Ok(match wanted {
            Wanted::Stale => self.run.journal.store.has_changed_input(&task.name, &day.date.to_string()).await?,
            _ if is_replayed(task) && !inputs_changed => false,
            Wanted::All => true,
            Wanted::AfterReplay(published) => {
                published.contains(&task.name) && (inputs_changed || goes_stale(&self.run.warehouse.project, task))
            }
            Wanted::Unfinished => match day.before.get(&task.name).map(|batch| (batch.status, batch.published_at)) {
                Some((TaskStatus::Ok, _)) => {
                    upstream().any(|report| report.status == TaskStatus::Ok)
                        || !self.has_published(task, day.date).await?
                }
                Some((TaskStatus::Skipped, published_at)) => published_at.is_none() && task.when.is_due(day.date),
                Some((TaskStatus::Failed | TaskStatus::Blocked, _)) | None => true,
            },
        })
    }

    /// Why the task cannot run, and the batch at the root of that.
    async fn blocker(&self, day: &Day, task: &Task) -> Result<Option<(String, BatchId)>> {
        let date = day.date;
        if builds_on_itself(&self.run.warehouse.project, task)
            && let Some((earlier, root)) = self.first_setbacks.get(&task.name)
        {
            return Ok(Some((format!("it builds on its batch of {earlier}, which was not published"), root.clone())));
        }
        for position in &task.upstream {
            let upstream @ Task { name, when, .. } = day.task(*position);
            if let Some(report) = day.reports.get(position).filter(|report| report.went_wrong()) {
                let why = match &report.blocked_by {
                    None => format!("{name} failed"),
                    Some(root) if root.task == *name => format!("{name} is blocked"),
                    Some(root) => format!("{name} is blocked by {}", root.task),
                };
                return Ok(Some((why, report.root_cause())));
            }
            let must_have_run = !day.selected.contains(position) && when.is_due(date) && !self.request.ignore_upstream;
            if must_have_run && !self.has_published(upstream, date).await? {
                let root = day.before.get(name).and_then(|batch| batch.blocked_by.clone());
                let root = root.unwrap_or_else(|| BatchId { task: name.clone(), date: date.to_string() });
                return Ok(Some((
                    format!("{name} has not published {date}; run it first, or add --ignore-upstream"),
                    root,
                )));
            }
        }
        Ok(None)
    }

    /// A table may have been dropped, or restored to before a date that the run log has.
    async fn has_published(&self, task: &Task, date: BatchDate) -> Result<bool> {
        let warehouse = &self.run.warehouse;
        let session = warehouse.engine.begin(Access::default()).await?;
        let context = Context::new(warehouse, session.as_ref());
        for write in task.writes.iter().filter(|write| !matches!(write.effect, Effect::Drop | Effect::Move)) {
            if context.history(&write.table).await?.latest().is_none_or(|latest| latest < date) {
                return Ok(false);
            }
        }
        Ok(self.run.journal.store.has_published(&task.name, &date.to_string()).await?)
    }
}
