//! How far each task has come, and which of its batches are stale.

use std::collections::HashMap;

use itertools::Itertools;
use terrace_catalog::BatchDate;
use terrace_store::{Batch, Incident, IncidentKind, StaleBatch, TaskStatus};

use super::atlas::Atlas;
use crate::model::{Progress, Stale, TaskState};

/// By position in the graph. A task that is not due and did not run has none.
pub fn states(
    atlas: &Atlas,
    date: BatchDate,
    batches: &HashMap<String, Batch>,
    incidents: &[Incident],
) -> Vec<Option<TaskState>> {
    let day = date.to_string();
    let failures =
        incidents.iter().rev().filter(|incident| incident.kind == IncidentKind::Task && incident.date == day);
    let failures: HashMap<_, _> = failures.map(|incident| (&incident.subject, &incident.message)).collect();
    let mut states: Vec<Option<TaskState>> = Vec::new();
    // Of each task that is not published, the one at the root of that.
    let mut roots: Vec<Option<(Progress, usize)>> = Vec::new();
    for (position, task) in atlas.tasks.iter().enumerate() {
        let batch = batches.get(&task.name);
        let published_at = batch.and_then(|batch| batch.published_at);
        let upstream_root = task.upstream.iter().filter_map(|&earlier| roots[earlier]).min();
        let status = match batch.map(|batch| batch.status) {
            _ if published_at.is_some() => Progress::Published,
            Some(TaskStatus::Failed) => Progress::Failed,
            None | Some(TaskStatus::Skipped) if !atlas.is_task_due(position, date) => {
                states.push(None);
                roots.push(None);
                continue;
            }
            _ if upstream_root.is_some_and(|(status, _)| status < Progress::Pending) => Progress::Blocked,
            // Its own earlier date holds it. One that another task held, and that is free now, has only to be run.
            _ if batch.and_then(|it| it.blocked_by.as_ref()).is_some_and(|it| it.date < day) => Progress::Blocked,
            _ => Progress::Pending,
        };
        let root = upstream_root.filter(|_| matches!(status, Progress::Blocked | Progress::Pending));
        roots.push((status != Progress::Published).then(|| root.unwrap_or((status, position))));
        states.push(Some(TaskState {
            task: task.name.clone(),
            tables: atlas.names(&atlas.outputs[position]),
            owners: atlas.owners(&atlas.outputs[position]),
            status,
            waits_for: root.map(|(_, root)| atlas.tasks[root].name.clone()),
            published_at: published_at.map(|time| atlas.local(time)),
            rows: batch.and_then(|batch| batch.rows),
            seconds: batch.map(|batch| batch.seconds),
            error: match batch {
                Some(batch) if batch.status == TaskStatus::Failed => failures.get(&task.name).map(ToString::to_string),
                Some(batch) if status == Progress::Blocked && root.is_none() => batch.error.clone(),
                _ => None,
            },
        }));
    }
    states
}

/// Those up to `last`, in the order in which their tasks run.
pub fn stale(atlas: &Atlas, batches: Vec<StaleBatch>, last: &str) -> Vec<Stale> {
    let batches = batches.into_iter().filter(|batch| batch.date.as_str() <= last);
    let mut by_task = batches.into_group_map_by(|batch| batch.task.clone());
    let selected = atlas.tasks.iter().enumerate().filter(|(position, _)| atlas.is_task_selected(*position));
    let stale = selected.filter_map(|(position, task)| {
        let batches = by_task.remove(&task.name)?;
        Some(Stale {
            task: task.name.clone(),
            owners: atlas.owners(&atlas.outputs[position]),
            inputs: batches.iter().map(|batch| &batch.input).unique().cloned().collect(),
            dates: batches.into_iter().map(|batch| batch.date).collect(),
        })
    });
    stale.collect()
}
