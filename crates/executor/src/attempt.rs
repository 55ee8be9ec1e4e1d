//! One task on one date: write, audit, publish, record.

use std::sync::Arc;
use std::time::Instant;

use chrono::{DateTime, Utc};
use terrace_catalog::BatchDate;
use terrace_engine::{Access, Session};
use terrace_lineage::{Task, Work, resolve_script};
use terrace_store::{TaskRecord, TaskStatus};
use tokio::sync::{OwnedRwLockReadGuard, RwLock};
use uuid::Uuid;

use crate::audit::Step;
use crate::context::Context;
use crate::journal::Journal;
use crate::script::{self, Runner};
use crate::{Result, TaskReport, Warehouse, load};

/// What the attempts of one run share.
pub struct Run {
    pub warehouse: Warehouse,
    pub journal: Journal,
    pub id: String,
    pub replay: bool,
    /// Held from the start of a publish until it is reported, so that an interrupted run can wait for those alone.
    pub publishing: Arc<RwLock<()>>,
}

pub struct Outcome {
    pub report: TaskReport,
    /// The later dates that it replayed and published.
    pub replayed: Vec<BatchDate>,
    _publishing: Option<OwnedRwLockReadGuard<()>>,
}

struct Attempt<'a> {
    run: &'a Run,
    task: &'a Task,
    date: BatchDate,
    started_at: DateTime<Utc>,
    clock: Instant,
    steps: Vec<Step>,
    notes: Vec<String>,
}

impl Run {
    pub async fn attempt(&self, task: &Task, date: BatchDate) -> Outcome {
        let mut attempt = Attempt::new(self, task, date);
        let mut publishing = None;
        let published = async {
            let session = attempt.stage().await?;
            publishing = Some(self.publishing.clone().read_owned().await);
            attempt.publish(session).await
        };
        let (status, error, replayed) = match published.await {
            Ok(()) => {
                (TaskStatus::Ok, None, attempt.steps.iter().map(|step| step.date).filter(|it| *it > date).collect())
            }
            Err(problem) => (TaskStatus::Failed, Some(problem.to_string()), Vec::new()),
        };
        Outcome { report: attempt.report(status, error).await, replayed, _publishing: publishing }
    }

    /// Reports a task that is not run.
    pub async fn pass_over(&self, task: &Task, date: BatchDate, status: TaskStatus, why: Option<String>) -> TaskReport {
        let mut attempt = Attempt::new(self, task, date);
        if status == TaskStatus::Skipped {
            attempt.notes.extend(why);
            return attempt.report(status, None).await;
        }
        attempt.report(status, why).await
    }
}

impl<'a> Attempt<'a> {
    fn new(run: &'a Run, task: &'a Task, date: BatchDate) -> Self {
        Self { run, task, date, started_at: Utc::now(), clock: Instant::now(), steps: Vec::new(), notes: Vec::new() }
    }

    /// Writes and audits.
    async fn stage(&mut self) -> Result<Box<dyn Session>> {
        let Self { run, task, date, .. } = *self;
        let project = &run.warehouse.project;
        if let Some(problem) = task.problems.first() {
            return Err(problem.clone());
        }
        let variables = project.variables(date);
        let statements = match &task.work {
            Work::Script(source) => resolve_script(source, &variables).statements,
            Work::Load(_) => Vec::new(),
        };
        let session = run.warehouse.engine.begin(Access {
            reads: task.reads.iter().map(|read| read.table.clone()).collect(),
            writes: task.locks.iter().cloned().collect(),
            temporary: script::temporary_tables(&statements),
            holder: run.warehouse.holder(&format!("the run of {} for {date}", task.name)),
        });
        let session = session.await?;
        let context = Context::new(project, session.as_ref());
        let staged = match &task.work {
            Work::Load(name) => load::run(&context, &project.tables[name], date, run.replay, &mut self.steps).await,
            Work::Script(_) => Runner::run_task(&context, task, date, &statements, &mut self.steps).await,
        };
        self.notes = context.into_notes();
        staged.map(|()| session)
    }

    async fn publish(&mut self, session: Box<dyn Session>) -> Result<()> {
        let read = session.versions_read();
        let record = |step| TaskRecord { read: read.clone(), ..self.record(Some(step), TaskStatus::Ok, None) };
        let records: Vec<_> = self.steps.iter().map(record).collect();
        let summary = match &self.steps[..] {
            [first, .., last] => format!("{}, replayed from {} to {}", self.task.name, first.date, last.date),
            _ => format!("{} for {}", self.task.name, self.date),
        };
        let receipt = session.publish(&summary, &Journal::receipt_text(&records)).await?;
        if let Err(problem) = self.run.journal.record_publish(&receipt).await {
            self.notes.push(format!("it is published, and the next command will record that: {}", problem.message));
        }
        Ok(())
    }

    fn record(&self, step: Option<&Step>, status: TaskStatus, error: Option<String>) -> TaskRecord {
        TaskRecord {
            id: Uuid::new_v4().to_string(),
            run: self.run.id.clone(),
            task: self.task.name.clone(),
            date: step.map_or(self.date, |step| step.date).to_string(),
            status,
            rows: step.map(|step| step.rows).filter(|_| status == TaskStatus::Ok),
            started_at: self.started_at,
            seconds: self.clock.elapsed().as_secs_f64(),
            error,
            read: Vec::new(),
            written: Vec::new(),
            results: step.map(|step| step.results.clone()).unwrap_or_default(),
        }
    }

    /// What was published is recorded by its receipt; anything else is recorded here.
    async fn report(mut self, status: TaskStatus, error: Option<String>) -> TaskReport {
        let record = self.record(self.steps.iter().find(|step| step.date == self.date), status, error);
        if status != TaskStatus::Ok
            && let Err(cause) = self.run.journal.store.record_task(&record).await
        {
            self.notes.push(format!("this could not be recorded: {cause}"));
        }
        let TaskRecord { task, rows, seconds, error, results, .. } = record;
        TaskReport { task, date: self.date, status, rows, seconds, error, notes: self.notes, results }
    }
}
