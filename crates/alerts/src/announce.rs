//! From incidents to notices: one for each channel that has news.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::{DateTime, Utc};
use itertools::Itertools;
use terrace_store::{Announcement, Incident, Incidents, Posting};
use tokio::time::Instant;

use crate::news::{Event, News};
use crate::{Notifier, PATIENCE, Result, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Everything,
    /// New failures and lateness, which do not wait for a run to end.
    Pressing,
}

impl Notifier<'_> {
    /// Stores a notice for each channel that has news. If another process is doing so, it is left to that one.
    pub async fn announce(&self, scope: Scope) -> Result<()> {
        let Some(_turn) = lock::take(self.project, "announce", Instant::now() + PATIENCE).await? else { return Ok(()) };
        let told = self.store.announcements().await?;
        let incidents = self.incidents(&told).await?;
        let now = self.store.clock().now();

        let mut posting = Posting::default();
        for (channel, mut news) in self.news(&incidents, &told, now) {
            news.retain(|news| scope == Scope::Everything || news.is_pressing());
            if news.is_empty() {
                continue;
            }
            news.sort_by_key(|news| news.rank());
            posting.notices.push(self.letter(&news).await?.notice(channel));
            posting.told.extend(news.iter().filter(|news| news.event != Event::Closed).map(|news| Announcement {
                incident_id: news.incident.id,
                channel: channel.to_owned(),
                as_failure: news.is_failure(),
                told_at: now,
            }));
        }
        if scope == Scope::Everything {
            posting.ended = incidents.iter().filter(|it| it.closed_at.is_some()).map(|it| it.id).collect();
        }
        if posting.notices.is_empty() && posting.ended.is_empty() {
            return Ok(());
        }
        Ok(self.store.post(posting).await?)
    }

    /// The open ones, and the closed ones that some channel takes for open.
    async fn incidents(&self, told: &[Announcement]) -> terrace_store::Result<Vec<Incident>> {
        let mut incidents = self.store.incidents(Incidents::Open).await?;
        let open: HashSet<i64> = incidents.iter().map(|incident| incident.id).collect();
        let closed = told.iter().map(|told| told.incident_id).filter(|id| !open.contains(id)).unique().collect_vec();
        if !closed.is_empty() {
            incidents.extend(self.store.incidents(Incidents::WithIds(&closed)).await?);
        }
        Ok(incidents)
    }

    /// By channel.
    fn news<'i>(
        &self,
        incidents: &'i [Incident],
        told: &[Announcement],
        now: DateTime<Utc>,
    ) -> BTreeMap<&str, Vec<News<'i>>> {
        let alerts = &self.project.operations.alerts;
        let told: HashMap<_, _> = told.iter().map(|told| ((told.incident_id, told.channel.as_str()), told)).collect();
        let mut by_channel: BTreeMap<&str, Vec<News<'i>>> = BTreeMap::new();
        for incident in incidents {
            // An end goes to whoever heard the beginning, even if the routes have changed since.
            let channels = match incident.closed_at {
                Some(_) => alerts.channels.iter().map(|channel| channel.name.as_str()).collect(),
                None => self.routes().channels(incident),
            };
            for channel in channels {
                let news = News::of(incident, told.get(&(incident.id, channel)).copied(), alerts.remind, now);
                by_channel.entry(channel).or_default().extend(news);
            }
        }
        by_channel
    }
}
