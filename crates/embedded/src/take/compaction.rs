//! Rewrites a few files on each take, so that an old table costs no more to load than a young one.

use itertools::Itertools;
use terrace_engine::Result;
use terrace_sql::Column;

use super::remove::Removal;
use crate::delta::DataFile;
use crate::files::{Writer, read_file};

/// Below this a file is rewritten and not given a deletion vector, which some Delta readers do not know.
const SMALL_FILE_ROWS: u64 = 1 << 14;

/// A file is worn when a third of it is deleted. Its rewrite then copies two rows for each one deleted, so a budget of
/// three keeps up, and a day on which all files wear out together spreads the work over the next ones.
const WORN_AT_ONE_IN: u64 = 3;
const REWRITES_FOR_EACH_REMOVED: u64 = 3;

pub struct Thinned {
    pub file: DataFile,
    /// Whether this take removed rows from it.
    pub touched: bool,
    /// Whether the take's condition holds for all its rows. Only such files are joined, so the log can go on telling
    /// them from the others.
    pub uniform: bool,
}

impl Thinned {
    fn is_small(&self) -> bool {
        self.file.live_rows() < SMALL_FILE_ROWS
    }

    fn deleted_rows(&self) -> u64 {
        self.file.rows() - self.file.live_rows()
    }
}

pub fn compact(mut files: Vec<Thinned>, removed: u64, removal: &Removal) -> Result<Vec<DataFile>> {
    files.retain(|thinned| thinned.file.live_rows() > 0);
    files.sort_by_key(|thinned| thinned.file.live_rows() * 1000 / thinned.file.rows());
    let small_by_partition = (files.iter().filter(|thinned| thinned.uniform && thinned.is_small()))
        .counts_by(|thinned| thinned.file.partition.clone());
    let mut budget = (removed * REWRITES_FOR_EACH_REMOVED).max(SMALL_FILE_ROWS * 4) as i64;

    let (mut kept, mut joined) = (Vec::new(), Vec::new());
    for thinned in files {
        let joinable =
            thinned.uniform && small_by_partition.get(&thinned.file.partition).is_some_and(|files| *files > 1);
        let worn = thinned.touched && thinned.deleted_rows() * WORN_AT_ONE_IN >= thinned.file.rows();
        if budget <= 0 || !(worn || thinned.is_small() && (thinned.touched || joinable)) {
            kept.push(thinned.file);
            continue;
        }
        budget -= thinned.file.live_rows() as i64;
        match thinned.uniform {
            true => joined.push(thinned.file),
            false => kept.extend(rewrite(&[thinned.file], removal)?),
        }
    }
    kept.extend(rewrite(&joined, removal)?);
    Ok(kept)
}

fn rewrite(files: &[DataFile], removal: &Removal) -> Result<Vec<DataFile>> {
    let schema = &removal.table.schema;
    let columns: Vec<Column> = schema.all().cloned().collect();
    let mut writer = Writer::new(removal.staging.clone(), schema, Some(&removal.compared))?;
    for file in files {
        read_file(file, schema, &columns, Some(&file.live()?))?.try_for_each(|batch| writer.push(&batch?))?;
    }
    writer.finish()
}
