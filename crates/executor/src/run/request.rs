//! What a run is asked to do.

use std::num::NonZeroUsize;
use std::thread::available_parallelism;
use std::time::Duration;

use terrace_catalog::BatchDate;
use terrace_sql::Diagnostic;

use crate::{Accept, Result};

/// A century of days. More is a slip of the finger.
const MAX_DATES: usize = 36_600;

pub struct RunRequest {
    pub from: BatchDate,
    /// Included.
    pub to: BatchDate,
    pub select: Vec<String>,
    pub replay: bool,
    /// Leaves out the tasks whose last attempt at the date published it.
    pub resume: bool,
    /// Runs only the batches whose input has changed, and replays the keyed tables among them.
    pub stale: bool,
    pub ignore_upstream: bool,
    pub accept: Option<Accept>,
    /// How often a task that failed is tried again. One that a rule blocked never is.
    pub retries: u32,
    pub retry_after: Duration,
    /// How many tasks may run at once.
    pub jobs: usize,
    /// For the run log.
    pub command: String,
}

impl RunRequest {
    /// Every scheduled task, once, with as many at a time as there are cores.
    pub fn new(from: BatchDate, to: BatchDate, command: impl Into<String>) -> Self {
        Self {
            from,
            to,
            select: Vec::new(),
            replay: false,
            resume: false,
            stale: false,
            ignore_upstream: false,
            accept: None,
            retries: 0,
            retry_after: Duration::ZERO,
            jobs: available_parallelism().map_or(1, NonZeroUsize::get),
            command: command.into(),
        }
    }

    pub(super) fn dates(&self) -> Result<Vec<BatchDate>> {
        let Self { from, to, .. } = self;
        let dates: Vec<_> = from.through(*to).take(MAX_DATES + 1).collect();
        match dates.len() {
            0 => Err(Diagnostic::new(format!("--to {to} is before --date {from}")).help("give the earlier date first")),
            1..=MAX_DATES => Ok(dates),
            _ => {
                Err(Diagnostic::new(format!("{from} to {to} is more than {MAX_DATES} batches")).help("check the years"))
            }
        }
    }
}
