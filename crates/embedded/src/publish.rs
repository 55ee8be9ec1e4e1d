//! Turns what a session staged into new versions of its tables.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terrace_engine::{Error, Receipt, Result};
use terrace_sql::TableName;

use crate::blocking;
use crate::delta::{Table, checkpoint_if_due, commit_text, store_deletion_vectors};
use crate::state::disk::{self, cannot_write};
use crate::state::intents::{self, Commit};
use crate::state::{LOG_FOLDER, commit_path};
use crate::take::{SIDECAR_FOLDER, sidecar_owner};
use crate::workspace::Workspace;

struct Change {
    name: TableName,
    version: u64,
    before: Option<Arc<Table>>,
    after: Table,
}

pub async fn publish(workspace: Arc<Workspace>, summary: &str, record: &str) -> Result<Receipt> {
    let mut changes = Vec::new();
    for (name, after) in workspace.take_staged() {
        let before = workspace.published(&name).await?;
        // A scratch table that came and went within the session leaves no trace.
        if !after.is_dropped() || before.as_ref().is_some_and(|before| !before.is_dropped()) {
            let version = workspace.published_version(&name)?.map_or(0, |version| version + 1);
            changes.push(Change { name, version, before, after: Arc::unwrap_or_clone(after) });
        }
    }
    let (shared, summary, record) = (workspace.shared.clone(), summary.to_owned(), record.to_owned());
    // The thread owns the workspace, so the locks are held to the end even if the caller stops waiting.
    let receipt = blocking(move || commit(&workspace, changes, &summary, &record)).await?;
    for (name, version) in &receipt.versions {
        checkpoint_if_due(&shared.layout.table(name)?, *version).await;
    }
    Ok(receipt)
}

fn commit(workspace: &Workspace, mut changes: Vec<Change>, summary: &str, record: &str) -> Result<Receipt> {
    let layout = &workspace.shared.layout;
    let mut moved = Vec::new();
    let decided = (changes.iter_mut())
        .map(|change| prepare(workspace, change, summary, &mut moved))
        .collect::<Result<Vec<_>>>()
        .and_then(|commits| intents::decide(layout, &workspace.staging, &commits, record));
    let receipt = decided.inspect_err(|_| moved.iter().for_each(|path| _ = fs::remove_file(path)))?;
    intents::finish(layout, &receipt).map_err(|cause| {
        Error::Storage(format!("{cause}. The batch is safe, and the next command will finish publishing it"))
    })?;
    for Change { name, version, after, .. } in changes {
        workspace.shared.tables.remember(&name, version, Arc::new(after));
    }
    Ok(receipt)
}

/// Moves the table's new files into its folder, where nothing reads them until a commit names them.
fn prepare(workspace: &Workspace, change: &mut Change, summary: &str, moved: &mut Vec<PathBuf>) -> Result<Commit> {
    let Change { name, version, before, after } = change;
    let folder: Arc<Path> = workspace.shared.layout.table(name)?.into();
    if commit_path(&folder, *version).exists() {
        return Err(Error::Storage(format!("another program changed {name} during this load; run it again")));
    }
    let staging = workspace.staging.folder()?;
    let mut bring = |name: &Path| {
        let target = folder.join(name);
        target.parent().map_or(Ok(()), disk::create_folder)?;
        fs::rename(staging.join(name), &target).map_err(cannot_write(&target))?;
        moved.push(target);
        Ok::<_, Error>(())
    };
    disk::create_folder(&folder.join(LOG_FOLDER))?;
    if let Some(vectors) = store_deletion_vectors(&mut after.files, staging)? {
        bring(vectors.as_ref())?;
    }
    for file in after.files.iter_mut().filter(|file| *file.folder == *staging) {
        bring(file.name.as_ref())?;
        file.folder = folder.clone();
    }
    for sidecar in disk::list(&staging.join(SIDECAR_FOLDER))? {
        if after.files.iter().any(|file| Some(file.name.as_str()) == sidecar_owner(&sidecar)) {
            bring(sidecar.strip_prefix(staging).unwrap_or(&sidecar))?;
        }
    }
    disk::sync(&folder)?;
    Ok(Commit { table: name.clone(), version: *version, text: commit_text(before.as_deref(), after, summary)? })
}
