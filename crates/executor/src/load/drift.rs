//! Data drift (数据漂移): rows that were delivered with the batch before or after the one that they belong to.

use chrono::NaiveDateTime;
use terrace_catalog::{BatchDate, Drift};
use terrace_sql::{TableName, Type, quote_name};

use super::Loading;
use super::target::Target;
use crate::Result;
use crate::context::{name_list, row_count, same};
use crate::inputs::Lack;

/// Conditions on when a row's event happened.
struct EventTime<'a>(&'a Drift);

impl EventTime<'_> {
    fn value(&self) -> String {
        format!("CAST({} AS TIMESTAMP)", quote_name(&self.0.event_time))
    }

    /// `to` is not included.
    fn between(&self, from: NaiveDateTime, to: NaiveDateTime) -> String {
        format!("({time} >= TIMESTAMP '{from}' AND {time} < TIMESTAMP '{to}')", time = self.value())
    }

    fn on(&self, date: BatchDate) -> String {
        self.between(date.start(), date.end())
    }

    /// Close enough to the batch `delivered` to be taken from it.
    fn near(&self, delivered: BatchDate) -> String {
        self.between(delivered.start() - self.0.margin, delivered.end() + self.0.margin)
    }
}

impl Loading<'_> {
    /// The rows whose event falls on the date, from its own batch and its neighbours'.
    pub(super) async fn without_drift(self, drift: &Drift, batch: &TableName, target: &Target) -> Result<TableName> {
        self.require_columns(std::slice::from_ref(&drift.event_time), target)?;
        let (context, date, event) = (self.context, self.date, EventTime(drift));
        let columns = name_list(target.given_names());
        let own = context.cache(&format!("SELECT {columns} FROM {}", batch.quoted())).await?.quoted();
        let mut kept = context.view(&format!("SELECT * FROM {own} WHERE {}", event.on(date))).await?;
        let mut late = context.count(&format!("{own} WHERE {} IS NOT TRUE", event.near(date))).await?;

        let earlier = (1..i16::MAX).map(|n| date.plus(-n)).take_while(|it| it.end() + drift.margin > date.start());
        let later = (1..i16::MAX).map(|n| date.plus(n)).take_while(|it| it.start() - drift.margin < date.end());
        for neighbour in earlier.chain(later).collect::<Vec<_>>() {
            self.note_missed(
                &format!("{own} WHERE {} AND {}", event.on(neighbour), event.near(date)),
                neighbour,
                target,
            )
            .await?;
            if let Some(Lack::Gone(cause)) = self.missing_input(neighbour).await? {
                if context.history(&self.table.name).await?.loaded.contains(&neighbour) {
                    context.note(format!("rows that came with {neighbour} could not be looked for: {cause}"));
                }
                continue;
            }
            let theirs = self.conform(&self.source(neighbour).await?, target).await?.quoted();
            let strays =
                context.cache(&format!("SELECT {columns} FROM {theirs} WHERE {}", event.on(date))).await?.quoted();
            let new = not_among(&format!("SELECT * FROM {strays}"), &kept.quoted(), target);
            late += context.count(&format!("{new} WHERE NOT {}", event.near(neighbour))).await?;
            let both = format!(
                "SELECT * FROM {} UNION ALL SELECT * FROM {new} WHERE {}",
                kept.quoted(),
                event.near(neighbour)
            );
            kept = context.view(&both).await?;
        }
        if late > 0 {
            context.note(format!(
                "{} not loaded, with `{}` NULL or further than the margin from the batch that it came with; widen \
                 `margin` and run the dates of those events again to take them in",
                row_count(late),
                drift.event_time
            ));
        }
        Ok(kept)
    }

    /// A batch often runs before the next one is delivered, and then cannot take its share of that.
    async fn note_missed(self, rows: &str, neighbour: BatchDate, target: &Target) -> Result<()> {
        if !self.context.history(&self.table.name).await?.loaded.contains(&neighbour) {
            return Ok(());
        }
        let loaded =
            format!("(SELECT * FROM {} WHERE {})", self.table.name.quoted(), self.partition_is("=", neighbour)?);
        if let missed @ 1.. = self.context.count(&not_among(&format!("SELECT * FROM {rows}"), &loaded, target)).await? {
            self.context.note(format!(
                "{neighbour} was loaded without {} that came with this batch; run it again",
                row_count(missed)
            ));
        }
        Ok(())
    }
}

/// What follows FROM to give the rows of `query` that `others` lacks. A row that two batches both hold counts once.
fn not_among(query: &str, others: &str, target: &Target) -> String {
    let comparable =
        target.given.iter().filter(|column| !matches!(column.kind, Type::Map(..))).map(|column| &column.name);
    format!("({query}) stray LEFT ANTI JOIN {others} kept ON {}", same(comparable, "stray", "<=>", "kept"))
}
