//! Sending what waits: each channel's notices in order, at its pace, by one process at a time.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use futures::future::join_all;
use itertools::Itertools;
use serde::Serialize;
use terrace_catalog::Channel;
use terrace_messages::message;
use terrace_store::{Notice, NoticeStatus};
use tokio::time::{Instant, sleep};

use crate::channels::{Endpoint, Failure};
use crate::{Letter, Line, Notifier, Result, lock};

/// How long a command waits for a channel to be ready. What is left then is sent by the next one.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// A backlog holds no caller longer than this and one more attempt.
const LONGEST_ROUND: Duration = Duration::from_secs(10);
const LONGEST_WAIT: TimeDelta = TimeDelta::minutes(10);
/// About a day of them. A notice that never gets through must not hold up those behind it for ever.
const MAX_ATTEMPTS: i32 = 150;
/// How long a notice waits for a process that has its channel and the channel's secrets.
const UNUSABLE_FOR: TimeDelta = TimeDelta::days(3);

/// What came of a test message.
#[derive(Debug, Serialize)]
pub struct Trial {
    pub channel: String,
    pub delivered: bool,
    pub error: Option<String>,
}

impl Notifier<'_> {
    /// Sends the notices that are ready within `patience`. Returns each as it was after each change.
    pub async fn deliver(&self, patience: Duration) -> Result<Vec<Notice>> {
        let channels = self.store.awaited_channels().await?;
        join_all(channels.iter().map(|channel| self.drain(channel, patience))).await.into_iter().flatten_ok().collect()
    }

    /// Sends each of `channels` a message now, once.
    pub async fn test(&self, channels: &[&Channel]) -> Vec<Trial> {
        join_all(channels.iter().map(|channel| async move {
            let error = self.send_test(channel).await.err();
            Trial { channel: channel.name.clone(), delivered: error.is_none(), error }
        }))
        .await
    }

    async fn send_test(&self, channel: &Channel) -> Result<(), String> {
        let endpoint = Endpoint::open(channel, self.project)?;
        let wait = self.wait_until(self.free_at(&endpoint).await.map_err(|problem| problem.message)?);
        if wait > PATIENCE {
            return Err(format!("it takes no more messages for now; try again in {} s", wait.as_secs() + 1));
        }
        sleep(wait).await;
        let title = message!("alert-test-title", project = &self.project.name).text(self.language);
        let text = message!("alert-test", channel = &channel.name).text(self.language);
        let line = Line { label: None, text, link: self.project.operations.alerts.link.clone() };
        let mut letter = Letter::new(self.project, self.language, &title, vec![line]);
        self.attempt(&endpoint, &mut letter).await.map_err(|failure| failure.cause)
    }

    async fn drain(&self, name: &str, patience: Duration) -> Result<Vec<Notice>> {
        let started = Instant::now();
        let mut changed = Vec::new();
        let Some(_turn) = lock::take(self.project, &format!("channel {name}"), started + patience).await? else {
            return Ok(changed);
        };
        let channel = self.project.operations.alerts.channels.iter().find(|channel| channel.name == name);
        let endpoint = channel.ok_or_else(|| "terrace.yaml has no such channel".to_owned());
        let endpoint = endpoint.and_then(|channel| Endpoint::open(channel, self.project));
        while started.elapsed() < LONGEST_ROUND
            && let Some(notice) = self.store.next_notice(name).await?
        {
            let notice = match &endpoint {
                Err(cause) if self.store.clock().now() - notice.created_at > UNUSABLE_FOR => {
                    Notice { status: NoticeStatus::Refused, error: Some(cause.clone()), ..notice }
                }
                Err(cause) if notice.error.as_ref() == Some(cause) => break,
                Err(cause) => Notice { error: Some(cause.clone()), ..notice },
                Ok(endpoint) => {
                    let wait = self.wait_until(notice.retry_at.max(self.free_at(endpoint).await?));
                    if wait > patience.saturating_sub(started.elapsed()) {
                        break;
                    }
                    sleep(wait).await;
                    self.send(endpoint, notice).await
                }
            };
            self.store.update_notice(notice.clone()).await?;
            changed.push(notice);
        }
        Ok(changed)
    }

    async fn send(&self, endpoint: &Endpoint<'_>, notice: Notice) -> Notice {
        let attempts = notice.attempts + 1;
        let notice = Notice { attempts, retry_at: None, error: None, status: NoticeStatus::Refused, ..notice };
        let mut letter: Letter = match serde_json::from_str(&notice.content) {
            Ok(letter) => letter,
            Err(cause) => return Notice { error: Some(format!("the stored notice is damaged: {cause}")), ..notice },
        };
        let Err(Failure { cause, retry_after }) = self.attempt(endpoint, &mut letter).await else {
            return Notice { status: NoticeStatus::Delivered, content: String::new(), ..notice };
        };
        let growing = TimeDelta::seconds(1 << (attempts - 1).min(20)).min(LONGEST_WAIT);
        let wait = retry_after.filter(|_| attempts < MAX_ATTEMPTS).map(|asked| asked.max(growing));
        Notice {
            status: if wait.is_some() { NoticeStatus::Waiting } else { NoticeStatus::Refused },
            retry_at: wait.map(|wait| self.wall_clock.now() + wait),
            content: letter.content(),
            error: Some(cause),
            ..notice
        }
    }

    async fn attempt(&self, endpoint: &Endpoint<'_>, letter: &mut Letter) -> Result<(), Failure> {
        let sent = endpoint.send(letter, self.wall_clock.now()).await;
        // The outcome matters more than the pace, and a store that fails is reported when that is recorded.
        _ = self.store.record_notice_attempt(&endpoint.channel.name, self.wall_clock.now()).await;
        sent
    }

    /// When one more message would be within all of the service's rates.
    async fn free_at(&self, endpoint: &Endpoint<'_>) -> Result<Option<DateTime<Utc>>> {
        let attempts = self.store.notice_attempts(&endpoint.channel.name).await?;
        Ok(endpoint.rates().iter().filter_map(|rate| Some(*attempts.get(rate.messages - 1)? + rate.within)).max())
    }

    fn wait_until(&self, time: Option<DateTime<Utc>>) -> Duration {
        time.and_then(|time| (time - self.wall_clock.now()).to_std().ok()).unwrap_or_default()
    }
}
