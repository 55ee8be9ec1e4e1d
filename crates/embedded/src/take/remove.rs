//! Reads the rows that leave a table, and hides them in its files.

use std::sync::Arc;

use arrow::array::{BooleanBufferBuilder, RecordBatch};
use arrow::compute::filter_record_batch;
use datafusion::catalog::TableProvider;
use itertools::Itertools;
use rayon::prelude::*;
use terrace_engine::{Compared, Result};
use terrace_sql::Column;

use super::candidates::{Candidates, InFile};
use super::compaction::{Thinned, compact};
use super::key_set::KeySet;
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
    pub keys: Option<KeySet>,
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
    pub fn remove(&self, candidates: Candidates) -> Result<Removed> {
        let columns: Vec<Column> = self.table.schema.all().cloned().collect();
        let mut spool = Spool::new(self.staging.clone(), columns.clone());
        let mut thinned = Vec::new();
        let mut files = self.table.files.iter().zip(&candidates.0).peekable();
        while files.peek().is_some() {
            let mut rows = 0;
            let round: Vec<_> = (files.by_ref())
                .take_while_inclusive(|(_, found)| {
                    rows += found.count();
                    rows < ROWS_A_ROUND
                })
                .collect();
            let done = round.into_par_iter().with_max_len(1).map(|(file, found)| self.thin(file, found, &columns));
            for (file, batches) in done.collect::<Result<Vec<_>>>()? {
                batches.into_iter().try_for_each(|batch| spool.push(batch))?;
                thinned.push(file);
            }
        }
        let count = spool.rows();
        Ok(Removed { files: compact(thinned, count, self)?, rows: spool.finish()?, count })
    }

    /// The file without the rows that leave it, and those rows.
    fn thin(&self, file: &DataFile, found: &InFile, columns: &[Column]) -> Result<(Thinned, Vec<RecordBatch>)> {
        let mut thinned = Thinned { file: file.clone(), touched: found.count() > 0, uniform: found.uniform };
        let mut batches = Vec::new();
        let Some(rows) = found.rows.as_ref().filter(|_| thinned.touched) else { return Ok((thinned, batches)) };
        let mut deleted = BooleanBufferBuilder::new(rows.len());
        deleted.append_buffer(&(&!&file.live()? | rows));
        let mut positions = rows.set_indices();
        for batch in read_file(file, &self.table.schema, columns, Some(rows))? {
            let mut batch = batch?;
            if let Some(keys) = &self.keys {
                let confirmed = keys.confirms(&batch)?;
                confirmed
                    .values()
                    .iter()
                    .zip(&mut positions)
                    .for_each(|(confirmed, at)| deleted.set_bit(at, confirmed));
                batch = filter_record_batch(&batch, &confirmed).map_err(internal)?;
            }
            batches.push(batch);
        }
        thinned.file.deleted = Some(Deleted::Staged(deleted.finish()));
        Ok((thinned, batches))
    }
}
