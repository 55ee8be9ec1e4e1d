//! Keeps the store in step with what was published, crashes included.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use terrace_catalog::Project;
use terrace_engine::Receipt;
use terrace_sql::Diagnostic;
use terrace_store::{BatchId, Change, RunStatus, Store, TaskRecord};
use uuid::Uuid;

use crate::folders::Delivery;
use crate::{Result, Warehouse};

#[derive(Clone)]
pub struct Journal {
    pub store: Store,
    warehouse: Warehouse,
}

/// A run that is going on. It holds a lock on a file, by which others tell it from one that died, and notes there
/// each task that it starts.
pub struct OpenRun {
    pub id: String,
    path: PathBuf,
    alive: File,
}

#[derive(Serialize, Deserialize)]
pub struct Start {
    pub batch: BatchId,
    pub at: DateTime<Utc>,
}

/// What a receipt says.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Published {
    ByTask(Vec<TaskRecord>),
    ByHand { changes: Vec<Change> },
    WithFolders { tables: Box<Published>, folders: Vec<Delivery> },
}

impl OpenRun {
    /// Only forecasts read this, so it need not be durable, or even succeed.
    pub fn note_start(&self, start: &Start) {
        _ = (&self.alive).write_all(format!("{}\n", serde_json::json!(start)).as_bytes());
    }
}

impl Published {
    pub fn with_folders(self, folders: &[Delivery]) -> Self {
        if folders.is_empty() { self } else { Self::WithFolders { tables: Box::new(self), folders: folders.to_vec() } }
    }

    /// From this text [`Journal::record_publish`] can make the records at any later time.
    pub fn receipt_text(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

impl Journal {
    pub fn has_open_runs(project: &Project) -> bool {
        fs::read_dir(runs_folder(project)).is_ok_and(|mut runs| runs.next().is_some())
    }

    /// Records the publishes, and ends the runs, that dead processes left.
    pub async fn open(warehouse: &Warehouse) -> Result<Self> {
        let project = &warehouse.project;
        let journal = Self { store: warehouse.store().await?, warehouse: warehouse.clone() };
        for receipt in warehouse.engine.receipts().await? {
            journal.record_publish(&receipt).await?;
        }
        for id in journal.store.unfinished_runs().await? {
            let path = runs_folder(project).join(&id);
            // A run that has ended since it was listed has no file any more.
            if File::open(&path).is_ok_and(|lock| lock.try_lock().is_ok()) {
                journal.store.finish_run(&id, RunStatus::Interrupted).await?;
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
        self.store.start_run(&id, command).await.inspect_err(|_| _ = fs::remove_file(&path))?;
        Ok(OpenRun { id, path, alive })
    }

    pub async fn finish_run(&self, run: OpenRun, status: RunStatus) -> Result<()> {
        self.store.finish_run(&run.id, status).await?;
        fs::remove_file(&run.path).map_err(cannot_write(&run.path))
    }

    /// The attempts that runs which are still going have started, whether or not those have ended.
    pub async fn starts(&self) -> Result<Vec<Start>> {
        let folder = runs_folder(&self.warehouse.project);
        let runs = self.store.unfinished_runs().await?;
        let files = runs.iter().filter_map(|id| File::open(folder.join(id)).ok());
        let lines = files.flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
        Ok(lines.filter_map(|line| serde_json::from_str(&line).ok()).collect())
    }

    pub async fn record_publish(&self, receipt: &Receipt) -> Result<()> {
        let published = serde_json::from_str(&receipt.record)
            .map_err(|cause| Diagnostic::new(format!("the receipt of publish {} is damaged: {cause}", receipt.id)))?;
        self.record(published, receipt).await?;
        Ok(self.warehouse.engine.acknowledge(receipt).await?)
    }

    async fn record(&self, published: Published, receipt: &Receipt) -> Result<()> {
        match published {
            Published::WithFolders { tables, folders } => {
                // A folder that cannot be written must not stop every later command. Its own run reports it.
                folders.iter().for_each(|delivery| _ = delivery.make(&self.warehouse.project));
                Box::pin(self.record(*tables, receipt)).await?;
            }
            Published::ByTask(records) => {
                for record in records {
                    let record = TaskRecord { written: receipt.versions.clone(), ..record };
                    self.store.record_task(&record).await?;
                }
            }
            Published::ByHand { changes } => {
                self.store.record_changes(&changes, &receipt.versions).await?;
            }
        }
        Ok(())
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

pub fn cannot_write(path: &Path) -> impl Fn(std::io::Error) -> Diagnostic {
    move |cause| {
        Diagnostic::new(format!("cannot write {}: {cause}", path.display()))
            .help("check the disk and the folder's permissions, or set `state` to another folder")
    }
}
