//! Each table's deadline on the date.

use std::collections::HashSet;

use chrono::TimeDelta;
use itertools::Itertools;
use terrace_quality::Status;
use terrace_store::{IncidentKind, SLA, Tally};

use super::Facts;
use crate::model::{Deadline, Progress, Punctuality, Time};

/// The worst first.
pub fn judge(facts: &Facts, tallies: &[Tally], now: Time) -> Vec<Deadline> {
    let Facts { atlas, date, .. } = *facts;
    let judged = tallies.iter().filter(|tally| tally.is_sla && tally.status != Status::NoData);
    let judged = judged.into_group_map_by(|tally| tally.table.as_str());
    let open = facts.incidents.iter().filter(|it| it.kind == IncidentKind::Sla && it.closed_at.is_none());
    let forecast: HashSet<&str> = open.filter(|it| it.date == date.to_string()).map(|it| it.subject.as_str()).collect();
    let delays = longest_delays(facts);

    let deadlines = atlas.selected().filter(|(_, place)| atlas.is_due(place, date)).filter_map(|(number, place)| {
        let deadline = atlas.local(date.deadline(place.definition?.sla?, atlas.project.timezone));
        let table = place.name.to_string();
        let writers = || place.writers.iter().filter_map(|&task| Some((task, facts.tasks[task].as_ref()?)));
        let unpublished = writers().map(|(_, it)| it).filter(|it| it.published_at.is_none()).min_by_key(|it| it.status);
        let last = writers().max_by_key(|(_, state)| state.published_at).filter(|_| unpublished.is_none());
        let published_at = last.and_then(|(_, state)| state.published_at);
        let verdict = facts.audits.0[number].results.iter().find(|tested| tested.result.id == SLA);
        let status = match (unpublished, verdict.map(|tested| tested.result.status)) {
            (Some(_), _) if now > deadline => Punctuality::Overdue,
            (Some(it), _) if it.status < Progress::Pending || forecast.contains(table.as_str()) => Punctuality::AtRisk,
            (Some(_), _) => Punctuality::Pending,
            (None, Some(Status::Pass)) => Punctuality::OnTime,
            (None, Some(Status::Warn)) if published_at.is_some() => Punctuality::Late,
            (None, Some(Status::Warn)) => Punctuality::Overdue,
            (None, _) if published_at.is_some_and(|time| time <= deadline) => Punctuality::OnTime,
            (None, _) => Punctuality::NotJudged,
        };
        let slowest = last.filter(|_| status == Punctuality::Late).and_then(|(task, _)| delays[task]);
        let waited_for = unpublished.map(|state| state.waits_for.as_ref().unwrap_or(&state.task));
        let recent = judged.get(table.as_str()).map_or(&[][..], Vec::as_slice);
        Some(Deadline {
            comment: place.comment(),
            owner: place.owner.clone(),
            status,
            deadline,
            published_at,
            seconds_late: match status {
                Punctuality::Overdue | Punctuality::Late => {
                    (published_at.unwrap_or(now) - deadline).num_seconds().max(0)
                }
                _ => 0,
            },
            held_by: waited_for.or(slowest.map(|(_, task)| &atlas.tasks[task].name)).cloned(),
            met: recent.iter().filter(|tally| tally.status == Status::Pass).count() as u64,
            judged: recent.len() as u64,
            table,
        })
    });
    deadlines.sorted_by_key(|deadline| (deadline.status, -deadline.seconds_late)).collect()
}

/// For each published task, the step of its critical path that added the most time, waiting included.
fn longest_delays(facts: &Facts) -> Vec<Option<(TimeDelta, usize)>> {
    let published = |task: usize| facts.tasks[task].as_ref()?.published_at;
    let period_end = facts.atlas.local(facts.date.end_instant(facts.atlas.project.timezone));
    let mut delays: Vec<Option<(TimeDelta, usize)>> = Vec::new();
    for (position, task) in facts.atlas.tasks.iter().enumerate() {
        let last_input = task.upstream.iter().filter_map(|&earlier| Some((published(earlier)?, earlier))).max();
        let own = published(position).map(|time| (time - last_input.map_or(period_end, |input| input.0), position));
        delays.push(own.max(last_input.and_then(|(_, earlier)| delays[earlier])));
    }
    delays
}
