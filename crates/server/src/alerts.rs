//! Telling of incidents, whichever process opened them, and sending what waits.

use std::sync::atomic::Ordering;
use std::time::Duration;

use chrono::{DateTime, Utc};
use terrace_alerts::{LONG_RUN, Notifier, PATIENCE, Scope};

use crate::{Result, Server, describe};

impl Server {
    pub(crate) async fn send_alerts(&self) {
        let mut edits = self.definitions.subscribe();
        let mut held_since = self.now();
        loop {
            let warehouse = edits.borrow_and_update().clone();
            let notifier = self.notifier(&warehouse);
            while !edits.has_changed().unwrap_or_default() {
                let announced = self.announce(&notifier, &mut held_since).await;
                let round = announced.and(self.deliver(&notifier, Duration::ZERO).await);
                if !self.pause("alerts", round).await {
                    return;
                }
            }
        }
    }

    pub(crate) async fn send_last_alerts(&self) {
        let warehouse = self.definitions.warehouse();
        let notifier = self.notifier(&warehouse);
        let sending = async {
            notifier.announce(Scope::Everything).await?;
            self.deliver(&notifier, PATIENCE).await
        };
        if let Err(error) = sending.await {
            self.log(&format!("alerts: {}", describe(&error)));
        }
    }

    /// While any run goes on, news is held for the one message at its end.
    async fn announce(&self, notifier: &Notifier<'_>, held_since: &mut DateTime<Utc>) -> Result<()> {
        let is_running =
            self.is_running_batches.load(Ordering::Relaxed) || !self.store.unfinished_runs().await?.is_empty();
        let now = self.now();
        if !is_running || (now - *held_since).abs() >= LONG_RUN {
            *held_since = now;
            notifier.announce(if is_running { Scope::Pressing } else { Scope::Everything }).await?;
        }
        Ok(())
    }

    async fn deliver(&self, notifier: &Notifier<'_>, patience: Duration) -> Result<()> {
        for notice in notifier.deliver(patience).await? {
            let detail = notice.error.unwrap_or(notice.title);
            self.log(&format!("message {} to {}: {}: {detail}", notice.id, notice.channel, notice.status));
        }
        Ok(())
    }
}
