//! Judging each SLA at its deadline even if nothing ran, and forecasting lateness before it.

use std::collections::HashSet;

use chrono::{DateTime, TimeDelta, Utc};
use terrace_alerts::Scope;
use terrace_executor::Deadlines;

use crate::{Result, Server};

const FORECAST_EVERY: TimeDelta = TimeDelta::minutes(1);

#[derive(Default)]
struct Looked {
    at: DateTime<Utc>,
    next_deadline: Option<DateTime<Utc>>,
    /// The lateness that the log has told of.
    logged: HashSet<String>,
}

impl Server {
    pub(crate) async fn watch_deadlines(&self) {
        let mut looked = Looked::default();
        while self.pause("deadlines", self.look_at_deadlines(&mut looked).await).await {}
    }

    async fn look_at_deadlines(&self, looked: &mut Looked) -> Result<()> {
        let now = self.now();
        let is_deadline = looked.next_deadline.is_some_and(|deadline| deadline <= now);
        if !is_deadline && (now - looked.at).abs() < FORECAST_EVERY {
            return Ok(());
        }
        let warehouse = self.definitions.warehouse();
        let next_deadline = warehouse.next_deadline();
        let Deadlines { results, forecasts } = warehouse.watch_deadlines(self.options.jobs).await?;
        let missed = results.iter().filter(|it| it.result.is_trouble());
        let missed = missed.map(|it| (format!("{} is late for {}", it.result.table, it.date), &it.result.message));
        let foreseen = forecasts.iter().map(|it| (format!("{} will be late for {}", it.table, it.date), &it.message));
        let late: Vec<_> = missed.chain(foreseen).collect();
        for (headline, message) in late.iter().filter(|(headline, _)| !looked.logged.contains(headline)) {
            self.log(&format!("{headline}: {message}"));
        }
        *looked = Looked { at: now, next_deadline, logged: late.into_iter().map(|(headline, _)| headline).collect() };
        // A batch that has overrun a deadline must not hold back the news of it.
        if is_deadline {
            self.notifier(&warehouse).announce(Scope::Pressing).await?;
        }
        Ok(())
    }
}
