//! The tasks of one date: each starts when those upstream have ended, and as many run at once as may.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use terrace_catalog::{BatchDate, When};
use terrace_engine::Access;
use terrace_lineage::{Effect, Task, TaskGraph};
use terrace_store::TaskStatus;
use tokio::task::{Id, JoinError, JoinSet};

use super::follow_up::{builds_on_itself, goes_stale};
use super::{Driver, Event, TaskReport};
use crate::attempt::Outcome;
use crate::context::Context;
use crate::journal::stored;
use crate::{Error, Result};

pub enum Wanted {
    Selected,
    /// Those of these tasks that a replay has made stale.
    Stale(HashSet<String>),
}

enum Decision {
    Start,
    Blocked(String),
    /// With a note, if that leaves the date stale.
    Skipped(Option<String>),
    /// It has nothing to do, and is not reported.
    Leave,
}

struct Day {
    graph: Arc<TaskGraph>,
    date: BatchDate,
    selected: BTreeSet<usize>,
    waiting: BTreeSet<usize>,
    running: HashMap<Id, usize>,
    attempts: JoinSet<Outcome>,
    reports: BTreeMap<usize, TaskReport>,
}

impl Day {
    fn task(&self, position: usize) -> &Task {
        &self.graph.tasks()[position]
    }

    fn next_ready(&self) -> Option<usize> {
        let is_pending = |position| self.waiting.contains(position) || self.running.values().any(|it| it == position);
        self.waiting.iter().copied().find(|position| {
            let task = self.task(*position);
            !task.upstream.iter().any(is_pending)
                && self.running.values().all(|other| self.task(*other).locks.is_disjoint(&task.locks))
        })
    }
}

impl Driver<'_> {
    pub(super) async fn day(&mut self, graph: Arc<TaskGraph>, date: BatchDate, wanted: &Wanted) -> Result<(), Error> {
        let selected = graph.select(&self.run.warehouse.project, &self.request.select).map_err(Error::usage)?;
        let (running, attempts, reports) = (HashMap::new(), JoinSet::new(), BTreeMap::new());
        let mut day = Day { graph, date, waiting: selected.clone(), selected, running, attempts, reports };
        loop {
            while day.running.len() < self.request.jobs
                && let Some(position) = day.next_ready()
            {
                day.waiting.remove(&position);
                self.dispatch(&mut day, position, wanted).await?;
            }
            tokio::select! {
                biased;
                () = &mut self.cancel => break self.stop(&mut day).await,
                ended = day.attempts.join_next_with_id() => match ended {
                    Some(ended) => self.ended(&mut day, ended).await,
                    None => break,
                },
            }
        }
        self.report.tasks.extend(day.reports.into_values());
        Ok(())
    }

    async fn dispatch(&mut self, day: &mut Day, position: usize, wanted: &Wanted) -> Result<()> {
        let (graph, date) = (day.graph.clone(), day.date);
        let task = &graph.tasks()[position];
        let (status, why) = match self.decide(day, task, wanted).await? {
            Decision::Blocked(why) => (TaskStatus::Blocked, Some(why)),
            Decision::Skipped(why) => (TaskStatus::Skipped, why),
            Decision::Leave => return Ok(()),
            Decision::Start => {
                (self.on_event)(Event::Started { task: &task.name, date });
                let run = self.run.clone();
                let attempt = day.attempts.spawn(async move { run.attempt(&graph.tasks()[position], date).await });
                day.running.insert(attempt.id(), position);
                return Ok(());
            }
        };
        let report = self.run.pass_over(task, date, status, why).await;
        self.keep(day, position, report);
        Ok(())
    }

    async fn decide(&self, day: &Day, task: &Task, wanted: &Wanted) -> Result<Decision> {
        let (project, date) = (&self.run.warehouse.project, day.date);
        let is_replayed = |task: &Task| self.replayed.contains(&(task.name.clone(), date));
        let inputs_changed = task.upstream.iter().any(|earlier| {
            day.reports.get(earlier).is_some_and(|report| report.status != TaskStatus::Skipped)
                || is_replayed(day.task(*earlier))
        });
        let is_stale = |published: &HashSet<String>| {
            published.contains(&task.name) && (inputs_changed || goes_stale(project, task))
        };
        match wanted {
            _ if is_replayed(task) && !inputs_changed => return Ok(Decision::Leave),
            Wanted::Stale(published) if !is_stale(published) => return Ok(Decision::Leave),
            // A manual task is here only because it was named.
            _ if task.when != When::Manual && !task.when.is_due(date) => return Ok(Decision::Skipped(None)),
            _ => {}
        }

        if builds_on_itself(project, task)
            && let Some(earlier) = self.report.tasks.iter().find(|it| it.task == task.name && it.went_wrong())
        {
            return Ok(Decision::Blocked(format!(
                "it builds on its batch of {}, which was not published",
                earlier.date
            )));
        }
        for position in &task.upstream {
            let upstream @ Task { name, when, .. } = day.task(*position);
            if let Some(report) = day.reports.get(position).filter(|report| report.went_wrong()) {
                let how = if report.status == TaskStatus::Failed { "failed" } else { "is blocked" };
                return Ok(Decision::Blocked(format!("{name} {how}")));
            }
            let must_have_run = !day.selected.contains(position) && when.is_due(date) && !self.request.ignore_upstream;
            if must_have_run && !self.has_published(upstream, date).await? {
                return Ok(Decision::Blocked(format!(
                    "{name} has not published {date}; run it first, or add --ignore-upstream"
                )));
            }
        }
        if let Wanted::Stale(_) = wanted
            && let Some(cause) = self.obstacle(task, date).await?
        {
            return Ok(Decision::Skipped(Some(format!("this date was not run again, because {cause}"))));
        }
        Ok(Decision::Start)
    }

    /// A table may have been dropped, or restored to before a date that the run log has.
    async fn has_published(&self, task: &Task, date: BatchDate) -> Result<bool> {
        let warehouse = &self.run.warehouse;
        let session = warehouse.engine.begin(Access::default()).await?;
        let context = Context::new(&warehouse.project, session.as_ref());
        for write in task.writes.iter().filter(|write| write.effect != Effect::Drop) {
            if context.history(&write.table).await?.latest().is_none_or(|latest| latest < date) {
                return Ok(false);
            }
        }
        self.run.journal.store.has_published(&task.name, &date.to_string()).await.map_err(stored)
    }

    async fn ended(&mut self, day: &mut Day, ended: Result<(Id, Outcome), JoinError>) {
        let id = ended.as_ref().map_or_else(JoinError::id, |(id, _)| *id);
        let Some(position) = day.running.remove(&id) else { return };
        let report = match ended {
            Ok((_, Outcome { report, replayed, .. })) => {
                self.replayed.extend(replayed.into_iter().map(|date| (report.task.clone(), date)));
                report
            }
            Err(cause) => {
                let why = format!("internal error: {cause}; please report this");
                self.run.pass_over(day.task(position), day.date, TaskStatus::Failed, Some(why)).await
            }
        };
        self.keep(day, position, report);
    }

    fn keep(&self, day: &mut Day, position: usize, report: TaskReport) {
        (self.on_event)(Event::Finished(&report));
        day.reports.insert(position, report);
    }

    /// Waits for the tasks that are publishing. The others are dropped with what they staged.
    async fn stop(&mut self, day: &mut Day) {
        self.report.interrupted = true;
        let mut quiet = std::pin::pin!(self.run.publishing.clone().write_owned());
        loop {
            tokio::select! {
                biased;
                Some(ended) = day.attempts.join_next_with_id() => self.ended(day, ended).await,
                quiet = &mut quiet => {
                    day.attempts.abort_all();
                    // A task that is deep in a computation sees the abort late, and must not publish meanwhile.
                    return std::mem::forget(quiet);
                }
            }
        }
    }
}
