//! The alerts of a command that loads or audits.

use chrono::TimeDelta;
use itertools::Itertools;
use terrace_sql::Diagnostic;
use terrace_store::{Notice, NoticeStatus};
use tokio::sync::Notify;

use crate::{Notifier, PATIENCE, Result, Scope};

/// How long pressing news waits for a run to end. It leaves time for retries within five minutes.
pub const LONG_RUN: TimeDelta = TimeDelta::minutes(3);

impl Notifier<'_> {
    /// Does `work`, then sends one message a channel. If it takes long, pressing news goes ahead.
    ///
    /// Whatever becomes of the messages is in the warnings, and never in the result.
    pub async fn alongside<T>(&self, work: impl Future<Output = T>) -> (T, Vec<Diagnostic>) {
        let (clock, ended) = (self.store.clock(), Notify::new());
        let mut due = clock.now() + LONG_RUN;
        let work = async {
            let result = work.await;
            ended.notify_one();
            result
        };
        let sending = async {
            let mut warnings = Vec::new();
            loop {
                // A message under way is not dropped with the end of the work, or it would be sent again.
                tokio::select! {
                    biased;
                    () = ended.notified() => break,
                    () = clock.sleep_until(due) => {}
                }
                due = clock.now() + LONG_RUN;
                warnings.extend(self.send_news(Scope::Pressing).await.unwrap_or_else(not_sent));
            }
            warnings.extend(self.catch_up().await.unwrap_or_else(not_sent));
            warnings
        };
        tokio::join!(work, sending)
    }

    /// Sends all news and whatever waits. Warns of each notice that was refused, and each channel that is behind.
    pub async fn catch_up(&self) -> Result<Vec<Diagnostic>> {
        let mut warnings = self.send_news(Scope::Everything).await?;
        warnings.extend(self.routes.get().into_iter().flat_map(|routes| routes.problems.clone()));
        let waiting = self.store.notices(&[NoticeStatus::Waiting]).await?;
        warnings.extend(waiting.iter().unique_by(|notice| &notice.channel).map(|notice| {
            let cause = notice.error.as_deref().unwrap_or("the channel is busy");
            Diagnostic::new(format!("a message to `{}` is waiting: {cause}", notice.channel))
                .help("the next `run`, `quality` or `terrace alerts send` tries again, as does a running `serve`")
        }));
        Ok(warnings)
    }

    async fn send_news(&self, scope: Scope) -> Result<Vec<Diagnostic>> {
        self.announce(scope).await?;
        let changed = self.deliver(PATIENCE).await?;
        Ok(changed.into_iter().filter(|notice| notice.status == NoticeStatus::Refused).map(refusal).collect())
    }
}

fn refusal(notice: Notice) -> Diagnostic {
    Diagnostic::new(format!("`{}` refused a message: {}", notice.channel, notice.error.unwrap_or_default()))
        .help("mend the channel, try it with `terrace alerts test`, then `terrace alerts send --refused`")
}

fn not_sent(mut problem: Diagnostic) -> Vec<Diagnostic> {
    problem.message.insert_str(0, "alerts were not sent: ");
    vec![problem]
}
