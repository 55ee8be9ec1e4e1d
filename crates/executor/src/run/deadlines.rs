//! A run keeps an eye on the deadlines of its own dates, so that one under a plain crontab warns in time too.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;

use chrono::TimeDelta;
use terrace_lineage::TaskGraph;
use terrace_store::StoredResult;

use super::{Event, RunRequest, TaskReport};
use crate::Result;
use crate::attempt::Run;
use crate::deadline::{Deadlines, Watch};
use crate::due::scheduled_writers;

const BETWEEN_LOOKS: TimeDelta = TimeDelta::minutes(1);

pub(super) struct Lookout<'a> {
    pub run: &'a Run,
    pub request: &'a RunRequest,
    pub graph: &'a TaskGraph,
    pub on_event: &'a (dyn Fn(Event<'_>) + Sync),
    /// The tables and dates that it has warned of.
    pub warned: HashSet<(String, String)>,
}

impl Lookout<'_> {
    /// A look that fails is no reason to stop the run. The last one reports what is wrong.
    pub async fn warn(&mut self) {
        for forecast in self.look(Some(self.request.jobs)).await.unwrap_or_default().forecasts {
            if self.warned.insert((forecast.table.clone(), forecast.date.to_string())) {
                (self.on_event)(Event::WillBeLate(&forecast));
            }
        }
    }

    pub async fn keep_watch(&mut self) -> Infallible {
        if !self.run.warehouse.has_deadlines() {
            return std::future::pending().await;
        }
        let clock = self.run.warehouse.clock.clone();
        loop {
            clock.sleep_until(clock.now() + BETWEEN_LOOKS).await;
            self.warn().await;
        }
    }

    /// Adds each verdict to the results of the last task that writes its table.
    pub async fn conclude(&self, tasks: &mut [TaskReport]) -> Result<()> {
        let verdicts = self.look(None).await?.results;
        let positions: HashMap<_, _> =
            tasks.iter().enumerate().map(|(at, it)| ((it.task.clone(), it.date.to_string()), at)).collect();
        for StoredResult { date, result, .. } in verdicts {
            let writers = scheduled_writers(self.graph, &result.table);
            let report = writers.iter().rev().find_map(|(_, task)| positions.get(&(task.name.clone(), date.clone())));
            if let Some(&at) = report {
                tasks[at].results.push(result);
            }
        }
        Ok(())
    }

    async fn look(&self, jobs: Option<usize>) -> Result<Deadlines> {
        let watch = Watch::new(&self.run.warehouse, &self.run.journal, self.graph);
        watch.look(Some((self.request.from, self.request.to)), jobs).await
    }
}
