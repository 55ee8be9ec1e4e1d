//! Warns, while there is still time, that a table will be late.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use itertools::Itertools;
use serde::Serialize;
use terrace_catalog::BatchDate;
use terrace_lineage::Task;

use super::simulation::{Job, critical_path, simulate};
use super::verdict::spell_length;
use super::{Batches, Promise, Watch};
use crate::Result;
use crate::concerns::concern;

/// A task's usual time is the median of so many of its last publishes.
const RUNS_CONSIDERED: u64 = 7;

#[derive(Clone, Debug, Serialize)]
pub struct Forecast {
    pub table: String,
    pub date: BatchDate,
    pub deadline: DateTime<Utc>,
    pub expected_at: DateTime<Utc>,
    /// Of the tasks that the table still waits for one after another, the one that needs longest.
    pub critical_task: String,
    pub message: String,
}

impl Watch<'_> {
    /// Takes it that all which is not published or running starts as soon as it can, from now on.
    pub(super) async fn forecast(
        &self,
        date: BatchDate,
        promises: &[Promise<'_>],
        batches: &Batches,
        slots: usize,
    ) -> Result<Vec<Forecast>> {
        let project = &self.warehouse.project;
        if promises.is_empty() || self.now < date.end_instant(project.timezone) {
            return Ok(Vec::new());
        }
        let jobs = self.jobs(date, batches).await?;
        let planned = simulate(&jobs, slots);
        let mut forecasts = Vec::new();
        for Promise { table, writers, deadline, .. } in promises {
            let Some(last) = writers.iter().map(|(position, _)| *position).max_by_key(|it| planned[*it].end) else {
                continue;
            };
            let expected_at = self.now + planned[last].end;
            let longest = critical_path(&planned, last).max_by_key(|position| jobs[*position].left);
            let Some(longest) = longest.filter(|_| expected_at > *deadline) else { continue };
            let Job { task, left, is_running } = jobs[longest];
            let message = format!(
                "the batch is due by {}, and is not expected before {}; on its critical path {} {} about {}",
                self.spell(*deadline),
                self.spell(expected_at),
                task.name,
                if is_running { "is running, and still needs" } else { "is yet to run, and needs" },
                spell_length(left.unwrap_or_default()),
            );
            let concern = concern(project, self.graph, &table.name);
            self.journal.store.record_forecast(&date.to_string(), &concern, &message).await?;
            let (table, critical_task) = (table.name.to_string(), task.name.clone());
            forecasts.push(Forecast { table, date, deadline: *deadline, expected_at, critical_task, message });
        }
        Ok(forecasts)
    }

    /// One for each task of the graph.
    async fn jobs(&self, date: BatchDate, batches: &Batches) -> Result<Vec<Job<'_>>> {
        let text = date.to_string();
        let starts = self.journal.starts().await?.into_iter().filter(|start| start.batch.date == text);
        let starts: HashMap<_, _> = starts.map(|start| (start.batch.task, start.at)).into_grouping_map().max();
        let mut jobs = Vec::new();
        for task in self.graph.tasks() {
            let batch = batches.get(&task.name);
            if !task.when.is_due(date) || batch.is_some_and(|batch| batch.published_at.is_some()) {
                jobs.push(Job { task, left: None, is_running: false });
                continue;
            }
            let started = starts.get(&task.name).filter(|at| batch.is_none_or(|ended| ended.started_at < **at));
            let spent = started.map(|at| self.now - *at).unwrap_or_default();
            // A task that has overrun is taken to need as much again as it has overrun by, so one that hangs is noticed.
            let left = self.usual_time(task).await?.map(|usual| (usual - spent).abs()).unwrap_or_default();
            jobs.push(Job { task, left: Some(left), is_running: started.is_some() });
        }
        Ok(jobs)
    }

    async fn usual_time(&self, task: &Task) -> Result<Option<TimeDelta>> {
        let mut times = self.journal.store.recent_run_times(&task.name, RUNS_CONSIDERED).await?;
        times.sort();
        Ok(times.get(times.len() / 2).copied())
    }
}
