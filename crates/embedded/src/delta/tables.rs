//! Finds the published versions of tables, and remembers the newest so that a run reads each log once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use terrace_engine::Result;
use terrace_sql::TableName;

use super::Table;
use super::history::version_numbers;
use super::load::load;
use crate::state::{Layout, commit_path, intents};

/// The version of each table; `None` for one that was never published.
pub type Snapshot = HashMap<TableName, Option<u64>>;

pub struct Tables {
    layout: Layout,
    newest: Mutex<HashMap<TableName, (u64, Arc<Table>)>>,
}

impl Tables {
    pub fn new(layout: Layout) -> Self {
        Self { layout, newest: Mutex::default() }
    }

    /// Versions that hold all or none of each publish, found without waiting for any writer.
    ///
    /// A publish that the first look saw in part is whole after `finish_all`, so the second look differs.
    pub fn snapshot(&self, tables: &[TableName]) -> Result<Snapshot> {
        let look = || tables.iter().map(|table| Ok((table.clone(), self.latest(table)?))).collect::<Result<Snapshot>>();
        let mut seen = look()?;
        loop {
            intents::finish_all(&self.layout)?;
            let again = look()?;
            if again == seen {
                return Ok(seen);
            }
            seen = again;
        }
    }

    pub fn latest(&self, table: &TableName) -> Result<Option<u64>> {
        let folder = self.layout.table(table)?;
        let exists = |version| commit_path(&folder, version).exists();
        match self.remembered(table) {
            Some((version, _)) if exists(version) && !exists(version + 1) => Ok(Some(version)),
            _ => Ok(version_numbers(&folder)?.pop()),
        }
    }

    pub async fn at(&self, table: &TableName, version: u64) -> Result<Arc<Table>> {
        if let Some((_, known)) = self.remembered(table).filter(|(known, _)| *known == version) {
            return Ok(known);
        }
        let loaded = Arc::new(load(&self.layout.table(table)?, version).await?);
        self.remember(table, version, loaded.clone());
        Ok(loaded)
    }

    pub fn remember(&self, name: &TableName, version: u64, table: Arc<Table>) {
        let mut newest = self.newest.lock().unwrap_or_else(PoisonError::into_inner);
        if newest.get(name).is_none_or(|(known, _)| *known < version) {
            newest.insert(name.clone(), (version, table));
        }
    }

    fn remembered(&self, table: &TableName) -> Option<(u64, Arc<Table>)> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner).get(table).cloned()
    }
}
