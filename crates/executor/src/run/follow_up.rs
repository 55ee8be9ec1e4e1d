//! After a replay, reruns the later batches that were built on what it changed.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use terrace_catalog::{BatchDate, Project, Strategy};
use terrace_engine::Access;
use terrace_lineage::{Effect, Read, Task, Work, Write};

use super::decide::Wanted;
use super::{Driver, Event};
use crate::context::Context;
use crate::{Error, Result, Warehouse, load};

impl Driver<'_> {
    pub(super) async fn follow_up(&mut self) -> Result<(), Error> {
        let run = self.run.clone();
        let graph = self.graph(self.request.to)?;
        let mut later = BTreeMap::<BatchDate, HashSet<String>>::new();
        for task in graph.tasks() {
            let dates = run.journal.store.published_dates(&task.name).await?;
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
                self.day(Arc::new(self.graph(date)?), date, &Wanted::AfterReplay(published)).await?;
            }
        }
        Ok(())
    }

    /// Why a later date cannot be run again with the input that it had, if it cannot.
    pub(super) async fn obstacle(&self, task: &Task, date: BatchDate) -> Result<Option<String>> {
        let Warehouse { project, engine, .. } = &self.run.warehouse;
        let session = engine.begin(Access::default()).await?;
        let context = Context::new(&self.run.warehouse, session.as_ref());
        if let Work::Load(name) = &task.work {
            return Ok(load::missing_input(&context, &project.tables[name], date).await?.map(|lack| lack.to_string()));
        }
        let (own, others): (Vec<_>, Vec<_>) =
            task.reads.iter().cloned().partition(|it| task.outputs().contains(&it.table));
        for Read { table, .. } in own {
            // A partition such as 9999-12-31 holds the table's present state, and no earlier one. A replay has
            // set it back already, and must go on.
            let latest = context.history(&table).await?.latest();
            let stored = context.batch_values(&table, session.partitions(&table).await?).await?;
            let keeps_state = stored.is_some_and(|it| !it.others.is_empty() || it.dates.last() > latest.as_ref());
            if (self.request.stale && keeps_state) || context.batch_partition(&table).await?.is_none() {
                return Ok(Some(format!("it would build on {table} as that is now")));
            }
        }
        Ok(context.lack_in(&others, date, true).await?.map(|lack| lack.to_string()))
    }
}

/// Whether running an earlier date spoils the task's later ones, even if their input stays the same: it looks at other
/// dates, or its table holds one batch and is left holding the earlier one.
pub fn goes_stale(project: &Project, task: &Task) -> bool {
    let replaces_all = |write: &Write| {
        let is_partitioned = project.tables.get(&write.table).is_some_and(|table| table.partition.is_some());
        write.effect == Effect::Overwrite && write.partition.is_empty() && !is_partitioned
    };
    match strategy(project, task) {
        Some(Strategy::Append { .. } | Strategy::Overwrite | Strategy::Increment { drift: Some(_) }) => true,
        Some(_) => false,
        None => builds_on_itself(project, task) || task.writes.iter().any(replaces_all),
    }
}

/// Whether a date's result depends on the task's own earlier results.
pub(super) fn builds_on_itself(project: &Project, task: &Task) -> bool {
    match strategy(project, task) {
        Some(strategy) => matches!(strategy, Strategy::Append { .. } | Strategy::Merge(_) | Strategy::Zipper(_)),
        None => task.reads.iter().any(|read| task.outputs().contains(&read.table)),
    }
}

pub fn strategy<'a>(project: &'a Project, task: &Task) -> Option<&'a Strategy> {
    let Work::Load(name) = &task.work else { return None };
    project.tables[name].load.as_ref().map(|load| &load.strategy)
}
