//! The step between writing a date's rows and publishing them.

use itertools::Itertools;
use terrace_catalog::{BatchDate, When};
use terrace_quality::{KeptMeasure, RuleResult};
use terrace_sql::{Diagnostic, TableName};

use crate::Result;
use crate::auditing::Stage;
use crate::context::Context;

/// One date's work. A task that replays does several before it publishes.
pub struct Step {
    pub date: BatchDate,
    pub rows: u64,
    pub results: Vec<RuleResult>,
    pub measures: Vec<KeptMeasure>,
    /// By one of `results`, or by a rule in the partition of another date.
    pub is_blocked: bool,
}

impl Context<'_> {
    /// Notes the date as loaded in each output, and tests the staged rows. Fails if a rule blocks them.
    pub async fn conclude(
        &self,
        outputs: &[&TableName],
        when: When,
        date: BatchDate,
        rows: u64,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let (mut results, mut measures, mut breaches) = (Vec::new(), Vec::new(), Vec::new());
        let describe = |result: &RuleResult| format!("rule {}/{}: {}", result.table, result.id, result.message);
        for name in outputs {
            if self.session.describe(name).await?.is_none() {
                continue;
            }
            self.note_loaded(name, date).await?;
            let Some(table) = self.project.tables.get(name) else { continue };
            if self.is_dry {
                self.plan_rules(table, when, date).await?;
                continue;
            }
            let accept = |mut result| {
                self.accept.inspect(|accept| accept.apply(&mut result, date));
                result
            };
            let audited = self.audit(table, when, date, Stage::Staged(steps)).await?;
            results.extend(audited.results.into_iter().map(accept));
            measures.extend(audited.measures);

            // Dynamic partitions can put rows under other dates, such as those of late events.
            let written = self.batch_values(name, self.session.partitions_written(name)).await?;
            let are_tested = table.load.is_none() && !table.rules.is_empty();
            for other in written.into_iter().flat_map(|it| it.dates).filter(|other| are_tested && *other != date) {
                let audited = self.audit(table, when, other, Stage::Staged(steps)).await?;
                measures.extend(audited.measures);
                for result in audited.results.into_iter().map(accept) {
                    let text = format!("in the partition of {other}, {}", describe(&result));
                    if result.blocks {
                        breaches.push(text);
                    } else if result.is_trouble() {
                        self.note(text);
                    }
                }
            }
        }
        let breaches = results.iter().filter(|result| result.blocks).map(describe).chain(breaches).join("\n");
        steps.push(Step { date, rows, results, measures, is_blocked: !breaches.is_empty() });
        if breaches.is_empty() {
            return Ok(());
        }
        Err(Diagnostic::new(breaches).help("nothing was published; mend the input or the rule, and run the date again"))
    }

    async fn note_loaded(&self, name: &TableName, date: BatchDate) -> Result<()> {
        let stored = self.batch_values(name, self.session.partitions(name).await?).await?;
        let loaded = self.history(name).await?.loaded;
        let calendar = &self.project.calendar;
        let starts_a_loaded_date =
            |time| loaded.get(&calendar.containing(time)).is_some_and(|date| date.start() == time);
        let was_loaded = |value: &&String| calendar.parse_time(value).is_ok_and(starts_a_loaded_date);
        let mut respelled = stored.iter().filter(|stored| !stored.dates.is_empty()).flat_map(|stored| &stored.others);
        if let Some(value) = respelled.find(was_loaded) {
            let now = calendar.spell(date);
            return Err(Diagnostic::new(format!(
                "{name} has a partition `{value}`, and this batch's is spelled `{now}`"
            ))
            .help("set `date_format` back to the spelling that the table was loaded with"));
        }
        let is_empty = stored.as_ref().is_some_and(|stored| !stored.dates.contains(&date));
        let remember = self.remember(name, |history| {
            history.loaded.insert(date);
            history.holds = Some(date);
            _ = if is_empty { history.empty.insert(date) } else { history.empty.remove(&date) };
        });
        remember.await
    }
}
