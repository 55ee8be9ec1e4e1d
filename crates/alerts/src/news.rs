//! What a channel has yet to hear of an incident.

use std::cmp::Reverse;

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use terrace_catalog::Severity;
use terrace_store::{Announcement, Incident, IncidentKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Opened,
    /// From `warn` to `fail`.
    Rose,
    Reminder,
    Closed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct News<'a> {
    pub incident: &'a Incident,
    pub event: Event,
}

impl<'a> News<'a> {
    /// `told` is what the channel heard last.
    pub fn of(
        incident: &'a Incident,
        told: Option<&Announcement>,
        remind: Option<TimeDelta>,
        now: DateTime<Utc>,
    ) -> Option<Self> {
        let event = match told {
            _ if incident.closed_at.is_some() => told.map(|_| Event::Closed)?,
            None => Event::Opened,
            Some(told) if !told.as_failure && incident.severity == Severity::Fail => Event::Rose,
            Some(_) if incident.acknowledged.is_some() || incident.is_muted(now) => return None,
            Some(told) if now - told.told_at >= remind? => Event::Reminder,
            Some(_) => return None,
        };
        Some(Self { incident, event })
    }

    pub fn is_failure(self) -> bool {
        self.event != Event::Closed && self.incident.severity == Severity::Fail
    }

    /// Whether it would be of less use at the end of a long run.
    pub fn is_pressing(self) -> bool {
        matches!(self.event, Event::Opened | Event::Rose)
            && (self.is_failure() || self.incident.kind == IncidentKind::Sla)
    }

    /// The worst first, and a cause before its effects: lateness follows from other trouble, and a table has more
    /// downstream than any table that is built on it.
    pub fn rank(self) -> impl Ord + use<> {
        let incident = self.incident;
        (
            self.event == Event::Closed,
            !self.is_failure(),
            self.event == Event::Reminder,
            incident.kind == IncidentKind::Sla,
            Reverse(incident.downstream.len()),
            incident.id,
        )
    }
}
