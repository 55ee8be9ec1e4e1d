//! The step between writing a date's rows and publishing them.

use itertools::Itertools;
use terrace_catalog::{BatchDate, Table};
use terrace_quality::{Batch, RuleResult};
use terrace_sql::{Diagnostic, TableName};

use crate::Result;
use crate::context::Context;

/// One date's work. A task that replays does several before it publishes.
pub struct Step {
    pub date: BatchDate,
    pub rows: u64,
    pub results: Vec<RuleResult>,
}

impl Context<'_> {
    /// Notes the date as loaded in each output, and tests the staged rows. Fails if a rule blocks them.
    pub async fn conclude(
        &self,
        outputs: &[&TableName],
        date: BatchDate,
        rows: u64,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let mut results = Vec::new();
        for name in outputs {
            if self.session.describe(name).await?.is_none() {
                continue;
            }
            let is_empty = self.has_partition(name, date).await? == Some(false);
            self.remember(name, |history| {
                history.loaded.insert(date);
                _ = if is_empty { history.empty.insert(date) } else { history.empty.remove(&date) };
            })
            .await?;
            if let Some(table) = self.project.tables.get(name) {
                results.extend(self.audit(table, date, Batch { loaded: true }).await?);
            }
        }
        let describe = |result: &RuleResult| format!("rule {}/{}: {}", result.table, result.id, result.message);
        let breaches = results.iter().filter(|result| result.blocks).map(describe).join("\n");
        steps.push(Step { date, rows, results });
        if breaches.is_empty() {
            return Ok(());
        }
        Err(Diagnostic::new(breaches).help("nothing was published; mend the input or the rule, and run the date again"))
    }

    pub async fn audit(&self, table: &Table, date: BatchDate, batch: Batch) -> Result<Vec<RuleResult>> {
        if table.rules.is_empty() {
            return Ok(Vec::new());
        }
        let table = Table { partition: self.batch_partition(&table.name).await?, ..table.clone() };
        Ok(terrace_quality::audit(self.session, self.project, &table, date, batch).await)
    }
}
