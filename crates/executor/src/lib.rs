//! Runs a project: load strategies, scripts, and write-audit-publish. All of it is SQL and calls on the `Engine`
//! trait, so it holds for any engine.

mod attempt;
mod audit;
mod binding;
mod context;
mod files;
mod history;
mod inputs;
mod journal;
mod load;
mod quality;
mod query;
mod restore;
mod run;
mod schema;
mod script;

use std::sync::Arc;

pub use query::QueryOptions;
pub use run::{Event, RunReport, RunRequest, TaskReport};
use terrace_catalog::Project;
use terrace_engine::Engine;
use terrace_sql::Diagnostic;
pub use terrace_store::TaskStatus;

use crate::journal::Journal;

#[derive(Debug)]
pub enum Error {
    /// Nothing was started.
    Usage(Vec<Diagnostic>),
    Failed(Diagnostic),
}

impl From<Diagnostic> for Error {
    fn from(problem: Diagnostic) -> Self {
        Self::Failed(problem)
    }
}

impl From<terrace_engine::Error> for Error {
    fn from(error: terrace_engine::Error) -> Self {
        Self::Failed(error.into())
    }
}

impl Error {
    fn usage(problem: Diagnostic) -> Self {
        Self::Usage(vec![problem])
    }
}

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A project and the engine that keeps its tables.
#[derive(Clone)]
pub struct Warehouse {
    project: Arc<Project>,
    engine: Arc<dyn Engine>,
}

impl Warehouse {
    /// Finishes whatever a crash interrupted.
    pub async fn open(project: Project, engine: Arc<dyn Engine>) -> Result<Self, Error> {
        let warehouse = Self { project: Arc::new(project), engine };
        if !warehouse.engine.receipts().await?.is_empty() || Journal::has_open_runs(&warehouse.project) {
            // A store that cannot be written must not keep anyone from reading; the next run reports it.
            _ = Journal::open(&warehouse).await;
        }
        Ok(warehouse)
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    /// How a lock's holder is described to the writer that comes second.
    fn holder(&self, work: &str) -> String {
        let now = chrono::Utc::now().with_timezone(&self.project.timezone).format("%F %T");
        format!("{work} (process {}, since {now})", std::process::id())
    }
}
