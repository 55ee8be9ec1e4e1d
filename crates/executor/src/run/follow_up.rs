//! After a replay, reruns the later batches that were built on what it changed.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use terrace_catalog::{BatchDate, Project, Strategy};
use terrace_lineage::{Effect, Task, Work, Write};

use super::day::Wanted;
use super::{Driver, Event};
use crate::Error;
use crate::journal::stored;

impl Driver<'_> {
    pub(super) async fn follow_up(&mut self) -> Result<(), Error> {
        let run = self.run.clone();
        let graph = self.graph(self.request.to)?;
        let mut later = BTreeMap::<BatchDate, HashSet<String>>::new();
        for task in graph.tasks() {
            let dates = run.journal.store.published_dates(&task.name).await.map_err(stored)?;
            let dates = dates.iter().filter_map(|date| run.warehouse.project.calendar.parse(date).ok());
            for date in dates.filter(|date| *date > self.request.to) {
                later.entry(date).or_default().insert(task.name.clone());
            }
        }
        (self.on_event)(Event::Planned {
            tasks: self.report.tasks.len() + later.values().map(HashSet::len).sum::<usize>(),
        });
        for (date, published) in later {
            if !self.report.interrupted {
                self.day(Arc::new(self.graph(date)?), date, &Wanted::Stale(published)).await?;
            }
        }
        Ok(())
    }
}

/// Whether running an earlier date spoils the task's later ones, even if their input stays the same: `append` looks at
/// the dates before, and a table that holds one batch is left holding the earlier one.
pub(super) fn goes_stale(project: &Project, task: &Task) -> bool {
    let replaces_all = |write: &Write| {
        let is_partitioned = project.tables.get(&write.table).is_some_and(|table| table.partition.is_some());
        write.effect == Effect::Overwrite && write.partition.is_empty() && !is_partitioned
    };
    match &task.work {
        Work::Load(name) => (project.tables[name].load.iter())
            .any(|load| matches!(load.strategy, Strategy::Append { .. } | Strategy::Overwrite)),
        Work::Script(_) => task.writes.iter().any(replaces_all),
    }
}
