//! When each task would end, if the rest of a date were run as `run` runs it.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use terrace_lineage::Task;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub task: &'a Task,
    /// The time that it still needs; `None` if it need not run.
    pub left: Option<TimeDelta>,
    pub is_running: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Planned {
    /// From now.
    pub end: TimeDelta,
    /// The job whose end let it start, by being its input or by freeing a slot or a lock.
    waited_for: Option<usize>,
}

/// `jobs` are in the order of the task graph, and so is the plan.
pub fn simulate(jobs: &[Job<'_>], slots: usize) -> Vec<Planned> {
    let mut planned = vec![Planned::default(); jobs.len()];
    let mut unmet = vec![0; jobs.len()];
    let mut readers = vec![Vec::new(); jobs.len()];
    let (mut ready, mut running) = (BTreeSet::new(), BTreeSet::new());
    for (position, job) in jobs.iter().enumerate() {
        let Some(left) = job.left else { continue };
        if job.is_running {
            planned[position].end = left;
            running.insert((left, position));
            continue;
        }
        for &earlier in job.task.upstream.iter().filter(|earlier| jobs[**earlier].left.is_some()) {
            unmet[position] += 1;
            readers[earlier].push(position);
        }
        ready.extend((unmet[position] == 0).then_some(position));
    }
    let (mut now, mut waited_for) = (TimeDelta::zero(), None);
    loop {
        while running.len() < slots.max(1) {
            let locks = |position: usize| &jobs[position].task.locks;
            let is_free = |next: &usize| running.iter().all(|(_, other)| locks(*other).is_disjoint(locks(*next)));
            let Some(next) = ready.iter().copied().find(is_free) else { break };
            ready.remove(&next);
            planned[next] = Planned { end: now + jobs[next].left.unwrap_or_default(), waited_for };
            running.insert((planned[next].end, next));
        }
        let Some((end, ended)) = running.pop_first() else { return planned };
        (now, waited_for) = (end, Some(ended));
        for &reader in &readers[ended] {
            unmet[reader] -= 1;
            ready.extend((unmet[reader] == 0).then_some(reader));
        }
    }
}

/// From `last` back to a job that runs now or starts at once.
pub fn critical_path(planned: &[Planned], last: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(last), |position| planned[*position].waited_for)
}
