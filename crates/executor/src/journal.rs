//! Keeps the store in step with what was published, crashes included.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use terrace_catalog::Project;
use terrace_engine::Receipt;
use terrace_sql::Diagnostic;
use terrace_store::{RunStatus, Store, TaskRecord};
use uuid::Uuid;

use crate::{Result, Warehouse};

#[derive(Clone)]
pub struct Journal {
    pub store: Store,
    warehouse: Warehouse,
}

/// A run that is going on. It holds a file lock, by which others tell it from one that died.
pub struct OpenRun {
    pub id: String,
    path: PathBuf,
    _alive: File,
}

impl Journal {
    pub fn has_open_runs(project: &Project) -> bool {
        fs::read_dir(runs_folder(project)).is_ok_and(|mut runs| runs.next().is_some())
    }

    /// Records the publishes, and ends the runs, that dead processes left.
    pub async fn open(warehouse: &Warehouse) -> Result<Self> {
        let project = &warehouse.project;
        prepare_state_folder(project)?;
        let store = Store::open(project.state.join("terrace.db")).await.map_err(stored)?;
        let journal = Self { store, warehouse: warehouse.clone() };
        for receipt in warehouse.engine.receipts().await? {
            journal.record_publish(&receipt).await?;
        }
        for id in journal.store.unfinished_runs().await.map_err(stored)? {
            let path = runs_folder(project).join(&id);
            // A run that has ended since it was listed has no file any more.
            if File::open(&path).is_ok_and(|lock| lock.try_lock().is_ok()) {
                journal.store.finish_run(&id, RunStatus::Interrupted).await.map_err(stored)?;
                _ = fs::remove_file(path);
            }
        }
        Ok(journal)
    }

    pub async fn start_run(&self, command: &str) -> Result<OpenRun> {
        let (id, folder) = (Uuid::new_v4().to_string(), runs_folder(&self.warehouse.project));
        let path = folder.join(&id);
        let alive = fs::create_dir_all(&folder).and_then(|()| File::create(&path));
        let alive = alive.and_then(|file| file.lock().map(|()| file)).map_err(cannot_write(&path))?;
        self.store.start_run(&id, command).await.inspect_err(|_| _ = fs::remove_file(&path)).map_err(stored)?;
        Ok(OpenRun { id, path, _alive: alive })
    }

    pub async fn finish_run(&self, run: OpenRun, status: RunStatus) -> Result<()> {
        self.store.finish_run(&run.id, status).await.map_err(stored)?;
        fs::remove_file(&run.path).map_err(cannot_write(&run.path))
    }

    /// The text for a receipt, from which [`Self::record_publish`] can make the records at any later time.
    pub fn receipt_text(records: &[TaskRecord]) -> String {
        serde_json::json!(records).to_string()
    }

    pub async fn record_publish(&self, receipt: &Receipt) -> Result<()> {
        let records: Vec<TaskRecord> = serde_json::from_str(&receipt.record)
            .map_err(|cause| Diagnostic::new(format!("the receipt of publish {} is damaged: {cause}", receipt.id)))?;
        for record in records {
            self.store
                .record_task(&TaskRecord { written: receipt.versions.clone(), ..record })
                .await
                .map_err(stored)?;
        }
        Ok(self.warehouse.engine.acknowledge(receipt).await?)
    }
}

fn runs_folder(project: &Project) -> PathBuf {
    project.state.join("runs")
}

/// The state folder ignores itself in git.
pub fn prepare_state_folder(project: &Project) -> Result<()> {
    let ignore = project.state.join(".gitignore");
    if fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    fs::create_dir_all(&project.state).and_then(|()| fs::write(&ignore, "*\n")).map_err(cannot_write(&ignore))
}

fn cannot_write(path: &Path) -> impl Fn(std::io::Error) -> Diagnostic {
    move |cause| {
        Diagnostic::new(format!("cannot write {}: {cause}", path.display()))
            .help("check the disk and the folder's permissions, or set `state` to another folder")
    }
}

pub fn stored(error: terrace_store::Error) -> Diagnostic {
    Diagnostic::new(error.to_string())
}
