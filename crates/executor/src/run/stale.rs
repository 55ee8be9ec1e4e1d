//! `--stale`: runs again the batches whose input has changed since they were built.

use std::sync::Arc;

use itertools::Itertools;
use terrace_catalog::When;
use terrace_sql::Diagnostic;

use super::decide::Wanted;
use super::{Driver, Event};
use crate::{Error, Result};

impl Driver<'_> {
    /// Each batch that is published marks those built on it, so asking the store anew at each step reaches them all.
    pub(super) async fn refresh(&mut self) -> Result<(), Error> {
        let run = self.run.clone();
        let (store, calendar) = (&run.journal.store, &run.warehouse.project.calendar);
        let stale = store.stale_batches().await?;
        (self.on_event)(Event::Planned { tasks: stale.len() });
        let mut tasks_by_date = stale.into_iter().map(|batch| (batch.date, batch.task)).into_group_map();

        let mut done = self.request.from.plus(-1).to_string();
        while let Some(text) = store.next_stale_date(&done).await?
            && let Some(date) = calendar.parse(&text).ok().filter(|date| *date <= self.request.to)
            && !self.report.interrupted
        {
            let graph = self.graph(date)?;
            for name in tasks_by_date.remove(&text).unwrap_or_default() {
                match graph.tasks().iter().find(|task| task.name == name) {
                    None => store.forget_inputs(&name, &text).await?,
                    Some(task) if task.when == When::Manual && self.request.select.is_empty() => {
                        let warning = Diagnostic::new(format!("{name} is manual, so its batch of {date} stays stale"));
                        self.report.warnings.push(warning.help(format!("to run it too, add --select {name}")));
                    }
                    Some(_) => {}
                }
            }
            self.day(Arc::new(graph), date, &Wanted::Stale).await?;
            done = text;
        }
        Ok(())
    }
}
