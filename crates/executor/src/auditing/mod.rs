//! Gives the quality rules what they need to know of the warehouse.

mod batches;
mod sound_chains;
mod surroundings;

use async_trait::async_trait;
use terrace_catalog::{BatchDate, Scope, Table, When};
use terrace_quality::{Audit, Audited, KeptMeasure, MeasureStore, RuleResult, not_computed};
use terrace_sql::TableName;
use terrace_store::Store;

use self::surroundings::OnDate;
use crate::Result;
use crate::audit::Step;
use crate::context::Context;

/// Which rows are audited.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// Those of this session, in which these dates were loaded before.
    Staged(&'a [Step]),
    Published,
}

impl Context<'_> {
    /// The table is bound. `when` is that of the task that writes it.
    pub async fn audit(&self, table: &Table, when: When, date: BatchDate, stage: Stage<'_>) -> Result<Audited> {
        let mut table = table.clone();
        table.partition = self.batch_partition(&table.name).await?;
        let steps = if let Stage::Staged(steps) = stage { steps } else { &[] };
        let is_staged = matches!(stage, Stage::Staged(_));
        let store = if self.is_dry { None } else { Some(self.warehouse.store().await?) };
        let store = WithSteps { store, steps };
        let audit = Audit {
            reader: self.session,
            surroundings: &OnDate { context: self, variables: self.project.variables(date) },
            store: &store,
            project: self.project,
            table: &table,
            batches: &self.batches(&table, when, date, stage).await?,
            date,
            now: self.warehouse.clock.now(),
            sound_before: if is_staged { self.sound_before(&table, date).await? } else { None },
        };
        let mut audited = audit.run().await;
        self.refuse_undated(&table, &mut audited.results).await?;
        if is_staged {
            self.note_soundness(&table, &audited.results).await?;
        }
        Ok(audited)
    }

    /// If no partition is named by a date, every batch seems empty whatever its rows are.
    async fn refuse_undated(&self, table: &Table, results: &mut [RuleResult]) -> Result<()> {
        let Some(column) = table.partition.as_ref().filter(|_| table.chain().is_none()) else { return Ok(()) };
        if !results.iter().any(|result| result.tested_rows == Some(0)) || table.external.is_some() {
            return Ok(());
        }
        let stored = self.batch_values(&table.name, self.session.partitions(&table.name).await?).await?;
        if stored.is_none_or(|stored| !stored.dates.is_empty() || stored.others.is_empty()) {
            return Ok(());
        }
        let cause = format!(
            "no value of the batch partition `{}` is a date in `date_format`; name the date's column with \
             `partition`, or write `partition: null` to test the whole table",
            column.name
        );
        let refused = table.rules.iter().zip(not_computed(table, &cause));
        for (_, refusal) in refused.filter(|(rule, _)| rule.scope == Scope::Batch) {
            if let Some(result) = results.iter_mut().find(|result| result.id == refusal.id) {
                *result = refusal;
            }
        }
        Ok(())
    }
}

/// The store as it will be once a replay is published: what it has of the dates loaded again no longer holds.
struct WithSteps<'a> {
    /// A dry run has none.
    store: Option<Store>,
    steps: &'a [Step],
}

#[async_trait]
impl MeasureStore for WithSteps<'_> {
    async fn recall(&self, table: &TableName, dates: &[String]) -> Result<Vec<KeptMeasure>, String> {
        let Some(store) = &self.store else { return Ok(Vec::new()) };
        let mut kept = store.recall(table, dates).await?;
        // Steps are in order of date, and one keeps measures of its own and earlier dates only.
        let first = dates.iter().min();
        for step in self.steps.iter().skip_while(|step| Some(&step.date.to_string()) < first) {
            let date = step.date.to_string();
            kept.retain(|measure| measure.date != date);
            kept.extend(step.measures.iter().filter(|it| it.table == *table && dates.contains(&it.date)).cloned());
        }
        Ok(kept)
    }
}
