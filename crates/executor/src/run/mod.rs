//! `run`: the batch of each date, in order.

mod day;
mod follow_up;

use std::collections::HashSet;
use std::pin::{Pin, pin};
use std::sync::Arc;

use serde::Serialize;
use terrace_catalog::BatchDate;
use terrace_lineage::TaskGraph;
use terrace_quality::RuleResult;
use terrace_sql::Diagnostic;
use terrace_store::{RunStatus, TaskStatus};

use self::day::Wanted;
use crate::attempt::Run;
use crate::journal::Journal;
use crate::{Error, Result, Warehouse};

/// A century of days. More is a slip of the finger.
const MAX_DATES: usize = 36_600;

pub struct RunRequest {
    pub from: BatchDate,
    /// Included.
    pub to: BatchDate,
    pub select: Vec<String>,
    pub replay: bool,
    pub ignore_upstream: bool,
    /// How many tasks may run at once.
    pub jobs: usize,
    /// For the run log.
    pub command: String,
}

#[derive(Debug, Default)]
pub struct RunReport {
    /// By date, and within one in the order of the task graph.
    pub tasks: Vec<TaskReport>,
    pub warnings: Vec<Diagnostic>,
    pub interrupted: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct TaskReport {
    pub task: String,
    pub date: BatchDate,
    pub status: TaskStatus,
    /// The rows in a load's batch, or those that a script inserted.
    pub rows: Option<u64>,
    pub seconds: f64,
    /// Why it failed or was blocked.
    pub error: Option<String>,
    pub notes: Vec<String>,
    pub results: Vec<RuleResult>,
}

impl TaskReport {
    pub fn went_wrong(&self) -> bool {
        matches!(self.status, TaskStatus::Failed | TaskStatus::Blocked)
    }
}

pub enum Event<'a> {
    /// How many tasks the run has in all. A replay raises it as it finds later dates to redo.
    Planned {
        tasks: usize,
    },
    Started {
        task: &'a str,
        date: BatchDate,
    },
    Finished(&'a TaskReport),
}

/// A run as it goes from date to date.
struct Driver<'a> {
    run: Arc<Run>,
    request: &'a RunRequest,
    on_event: &'a (dyn Fn(Event<'_>) + Sync),
    cancel: Pin<&'a mut (dyn Future<Output = ()> + Send)>,
    report: RunReport,
    /// The task and date of each batch that a replay has redone ahead of its turn.
    replayed: HashSet<(String, BatchDate)>,
}

impl Warehouse {
    /// When `cancel` ends, tasks that are not yet publishing are dropped and the report says what was done.
    pub async fn run(
        &self,
        request: RunRequest,
        on_event: &(dyn Fn(Event<'_>) + Sync),
        cancel: impl Future<Output = ()> + Send,
    ) -> Result<RunReport, Error> {
        let dates = dates(&request).map_err(Error::usage)?;
        let graph = TaskGraph::build(&self.project, request.from).map_err(Error::Usage)?;
        let selected = graph.select(&self.project, &request.select).map_err(Error::usage)?;
        on_event(Event::Planned { tasks: selected.len() * dates.len() });
        let warnings = self.unwritten_inputs(&graph, selected.iter().copied()).await?;

        let journal = Journal::open(self).await?;
        let open = journal.start_run(&request.command).await?;
        let (warehouse, id, replay) = (self.clone(), open.id.clone(), request.replay);
        let run = Arc::new(Run { warehouse, journal: journal.clone(), id, replay, publishing: Arc::default() });
        let (report, replayed) = (RunReport { warnings, ..RunReport::default() }, HashSet::new());
        let cancel = pin!(cancel);
        let mut driver = Driver { run, request: &request, on_event, cancel, report, replayed };
        let driven = driver.drive(graph, &dates).await;

        let mut report = driver.report;
        let status = match driven.is_err() || report.tasks.iter().any(TaskReport::went_wrong) {
            _ if report.interrupted => RunStatus::Interrupted,
            true => RunStatus::Failed,
            false => RunStatus::Ok,
        };
        report.warnings.extend(journal.finish_run(open, status).await.err());
        driven.map(|()| report)
    }

    async fn unwritten_inputs(
        &self,
        graph: &TaskGraph,
        selected: impl Iterator<Item = usize>,
    ) -> Result<Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        let mut seen = HashSet::new();
        let reads: Vec<_> = selected.flat_map(|position| &graph.tasks()[position].unwritten_inputs).collect();
        for read in reads {
            let declared = self.project.tables.get(&read.table).is_some_and(|table| table.schema.is_some());
            if declared && seen.insert(&read.table) && self.engine.versions(&read.table).await?.is_empty() {
                let warning = Diagnostic::new(format!("no task writes {}, so it reads as empty", read.table));
                warnings.push(warning.at(read.span.clone()).help("give it a `load` or an `external` path in its YAML"));
            }
        }
        Ok(warnings)
    }
}

impl Driver<'_> {
    async fn drive(&mut self, first: TaskGraph, dates: &[BatchDate]) -> Result<(), Error> {
        let mut first = Some(first);
        for date in dates {
            let graph = first.take().map_or_else(|| self.graph(*date), Ok)?;
            self.day(Arc::new(graph), *date, &Wanted::Selected).await?;
            if self.report.interrupted {
                return Ok(());
            }
        }
        if self.request.replay { self.follow_up().await } else { Ok(()) }
    }

    /// Variables can stand in the names of tables, so each date has a graph of its own.
    fn graph(&self, date: BatchDate) -> Result<TaskGraph, Error> {
        TaskGraph::build(&self.run.warehouse.project, date).map_err(Error::Usage)
    }
}

fn dates(request: &RunRequest) -> Result<Vec<BatchDate>> {
    let RunRequest { from, to, .. } = request;
    let dates: Vec<_> = from.through(*to).take(MAX_DATES + 1).collect();
    match dates.len() {
        0 => Err(Diagnostic::new(format!("--to {to} is before --date {from}")).help("give the earlier date first")),
        1..=MAX_DATES => Ok(dates),
        _ => Err(Diagnostic::new(format!("{from} to {to} is more than {MAX_DATES} batches")).help("check the years")),
    }
}
