//! Reads the rows that leave a table, and hides them in its files.

use std::sync::Arc;
use std::thread;

use datafusion::catalog::TableProvider;
use itertools::Itertools;
use rayon::prelude::*;
use terrace_engine::{Compared, Result};
use terrace_sql::Column;

use super::candidates::{Candidates, InFile};
use super::compaction::{Thinned, compact};
use super::sidecars::Sidecars;
use crate::delta::{DataFile, Deleted, Table};
use crate::files::read_file;
use crate::internal;
use crate::relations::Spool;
use crate::state::Staging;

/// Files are read side by side in rounds, so that memory holds about this many removed rows at once.
const ROWS_A_ROUND: u64 = 1 << 20;

/// What the steps of a take share.
pub struct Removal {
    pub table: Arc<Table>,
    pub compared: Compared,
    pub sidecars: Sidecars,
    pub staging: Arc<Staging>,
}

pub struct Removed {
    pub rows: Arc<dyn TableProvider>,
    pub count: u64,
    /// The table's files afterwards.
    pub files: Vec<DataFile>,
}

impl Removal {
    pub fn remove(&self, candidates: &Candidates) -> Result<Removed> {
        let count = candidates.count();
        let thinned = self.table.files.iter().zip(&candidates.0).map(|(file, found)| thin(file, found)).collect();
        // A thread of its own, because it waits on the disk and would hold up one of rayon's.
        thread::scope(|scope| {
            let files = scope.spawn(|| compact(thinned, count, self));
            let rows = self.read(candidates);
            Ok(Removed { files: files.join().map_err(|_| internal("compaction failed"))??, rows: rows?, count })
        })
    }

    fn read(&self, candidates: &Candidates) -> Result<Arc<dyn TableProvider>> {
        let schema = &self.table.schema;
        let columns: Vec<Column> = schema.all().cloned().collect();
        let mut spool = Spool::new(self.staging.clone(), columns.clone());
        let files = self.table.files.iter().zip(&candidates.0).filter(|(_, found)| found.count() > 0);
        let mut files = files.peekable();
        while files.peek().is_some() {
            let mut rows = 0;
            let round: Vec<_> = (files.by_ref())
                .take_while_inclusive(|(_, found)| {
                    rows += found.count();
                    rows < ROWS_A_ROUND
                })
                .collect();
            let read =
                |(file, found): (&DataFile, &InFile)| read_file(file, schema, &columns, found.rows.as_ref())?.collect();
            let batches: Vec<Vec<_>> = round.into_par_iter().with_max_len(1).map(read).collect::<Result<_>>()?;
            batches.into_iter().flatten().try_for_each(|batch| spool.push(batch))?;
        }
        spool.finish()
    }
}

/// The file without the rows that leave it.
fn thin(file: &DataFile, found: &InFile) -> Thinned {
    let mut thinned = Thinned { file: file.clone(), touched: found.count() > 0, uniform: found.uniform };
    if let Some(rows) = found.rows.as_ref().filter(|_| thinned.touched) {
        thinned.file.deleted = Some(Deleted::Staged(&!&found.live | rows));
    }
    thinned
}
