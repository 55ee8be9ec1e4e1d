//! The `sla` result: by how many seconds a batch missed its deadline.

use chrono::{DateTime, TimeDelta, Utc};
use terrace_catalog::Dimension;
use terrace_engine::Access;
use terrace_quality::{Band, RuleResult, Status, Unit};
use terrace_store::{SLA, StoredResult, TaskStatus};

use super::{Batches, Promise, Watch};
use crate::Result;
use crate::context::Context;
use crate::inputs::Lack;

/// Rows that another program delivers are only ever seen to be there. A look this soon after the deadline counts as
/// one at the deadline.
const PROMPT_LOOK: TimeDelta = TimeDelta::minutes(1);

/// How the message of a batch that is still awaited goes on.
const MISSING: &str = "is still missing";

enum Arrival {
    Published(DateTime<Utc>),
    /// Put there by something else, at this time or before.
    Seen(DateTime<Utc>),
    /// With what holds it up.
    Missing(Option<String>),
    Unknown(String),
}

impl Watch<'_> {
    /// `None` while the batch is not there and may still be in time.
    pub(super) async fn judge(
        &self,
        promise: &Promise<'_>,
        batches: &Batches,
        earlier: Option<&StoredResult>,
    ) -> Result<Option<RuleResult>> {
        let arrival = match earlier {
            _ if !promise.writers.is_empty() => publication(promise, batches),
            Some(settled) if !settled.result.message.contains(MISSING) => return Ok(Some(settled.result.clone())),
            _ => self.delivery(promise, earlier.is_some()).await?,
        };
        let (status, time, found) = match arrival {
            Arrival::Missing(_) | Arrival::Unknown(_) if self.now < promise.deadline => return Ok(None),
            Arrival::Unknown(cause) => (Status::NoData, None, format!("cannot be judged: {cause}")),
            Arrival::Missing(cause) => {
                let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
                (Status::Warn, Some(self.now), format!("{MISSING} at {}{cause}", self.spell(self.now)))
            }
            Arrival::Published(time) | Arrival::Seen(time) => {
                let verb = if matches!(arrival, Arrival::Seen(_)) { "was there" } else { "was published" };
                let (status, lateness) = match time - promise.deadline {
                    late if late.num_seconds() > 0 => (Status::Warn, format!(", {} late", spell_length(late))),
                    _ => (Status::Pass, String::new()),
                };
                (status, Some(time), format!("{verb} at {}{lateness}", self.spell(time)))
            }
        };
        // One that is missing at the very deadline is late by its first second.
        let least = i64::from(status == Status::Warn);
        Ok(Some(RuleResult {
            status,
            value: time.map(|time| (time - promise.deadline).num_seconds().max(least) as f64),
            unit: Unit::Seconds,
            allowed: Band { min: None, max: Some(0.0) },
            message: format!("the batch was due by {}, and {found}", self.spell(promise.deadline)),
            ..RuleResult::new(promise.table.name.clone(), SLA, SLA, Dimension::Timeliness)
        }))
    }

    /// Of a table that no scheduled task writes.
    async fn delivery(&self, promise: &Promise<'_>, was_missing: bool) -> Result<Arrival> {
        if self.now < promise.date.end_instant(self.warehouse.project.timezone) {
            return Ok(Arrival::Missing(None));
        }
        let session = self.warehouse.engine.begin(Access::default()).await?;
        let context = Context::new(self.warehouse, session.as_ref());
        Ok(match context.lack_of(&promise.table.name, promise.date, false).await {
            Ok(Some(Lack::Gone(_))) | Err(_) => Arrival::Missing(None),
            Ok(Some(Lack::MovedOn(_))) => Arrival::Unknown("no task writes the table, and it has no dates".to_owned()),
            Ok(None) if was_missing || self.now <= promise.deadline => Arrival::Seen(self.now),
            Ok(None) if self.now - promise.deadline <= PROMPT_LOOK => Arrival::Seen(promise.deadline),
            Ok(None) => Arrival::Unknown("it is there now, but nobody looked at the deadline".to_owned()),
        })
    }

    /// On the project's clock.
    pub(super) fn spell(&self, time: DateTime<Utc>) -> String {
        time.with_timezone(&self.warehouse.project.timezone).format("%F %R").to_string()
    }
}

/// A batch is out when each of its tasks has published it once. A later correction does not make it late.
fn publication(promise: &Promise<'_>, batches: &Batches) -> Arrival {
    let mut last = DateTime::<Utc>::MIN_UTC;
    for (_, task) in &promise.writers {
        let batch = batches.get(&task.name);
        let Some(time) = batch.and_then(|batch| batch.published_at) else {
            return Arrival::Missing(batch.and_then(|batch| match &batch.blocked_by {
                Some(root) => Some(format!("it is blocked by {}", root.task)),
                None => (batch.status == TaskStatus::Failed).then(|| format!("{} failed", task.name)),
            }));
        };
        last = last.max(time);
    }
    Arrival::Published(last)
}

/// `45s`, `12m`, `1h 5m`.
pub(super) fn spell_length(length: TimeDelta) -> String {
    let seconds = length.num_seconds().unsigned_abs();
    let rounded = if seconds < 60 { seconds } else { seconds - seconds % 60 };
    humantime::format_duration(std::time::Duration::from_secs(rounded)).to_string()
}
