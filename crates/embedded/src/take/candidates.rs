//! The stored rows that a take may remove.

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::BooleanBuffer;
use rayon::prelude::*;
use terrace_engine::Result;

use super::condition::Condition;
use super::fingerprint::Fingerprint;
use super::index::Index;
use super::key_set::KeySet;
use super::remove::Removal;
use super::sidecars::Sidecar;
use crate::delta::{DataFile, Table};
use crate::files::{BATCH_ROWS, Verdict, read_file, verdicts};

/// One entry for each file of the table, in the table's order.
pub struct Candidates(pub Vec<InFile>);

pub struct InFile {
    /// `None` if the file has no candidate.
    pub rows: Option<BooleanBuffer>,
    /// The rows that are not deleted; empty if the file has no candidate.
    pub live: BooleanBuffer,
    /// Whether the condition holds for all the file's rows.
    pub uniform: bool,
}

impl InFile {
    pub fn count(&self) -> u64 {
        self.rows.as_ref().map_or(0, |rows| rows.count_set_bits() as u64)
    }
}

impl Candidates {
    pub fn find(table: &Table, condition: Option<&Condition>) -> Result<Self> {
        let verdicts = match condition {
            Some(condition) => verdicts(&condition.on_table, table),
            None => vec![Verdict::EveryRow; table.files.len()],
        };
        let in_file = |(file, verdict): (&DataFile, Verdict)| {
            if verdict == Verdict::NoRow {
                return Ok(InFile { rows: None, live: BooleanBuffer::new_unset(0), uniform: false });
            }
            let live = file.live()?;
            let rows = match condition.filter(|_| verdict == Verdict::Unknown) {
                Some(condition) => &live & &condition.holds_for(file, &table.schema)?,
                None => live.clone(),
            };
            let count = rows.count_set_bits() as u64;
            Ok(InFile { uniform: count == file.live_rows(), rows: (count > 0).then_some(rows), live })
        };
        (&table.files, verdicts).into_par_iter().map(in_file).collect::<Result<_>>().map(Self)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(InFile::count).sum()
    }

    pub fn index(&mut self, removal: &Removal) -> Result<Index> {
        let index = Index::with_room_for(self.count());
        self.each_file(removal, |rows, sidecar| {
            let mut chunk = Vec::with_capacity(BATCH_ROWS);
            for first in (0..rows.len()).step_by(BATCH_ROWS) {
                chunk.clear();
                let part = rows.slice(first, BATCH_ROWS.min(rows.len() - first));
                part.set_slices().for_each(|(start, end)| chunk.extend(sidecar.between(first + start, first + end)));
                index.insert(&chunk);
            }
        })?;
        Ok(index)
    }

    /// Keeps the candidates that pass a quick test, less those at the places in that list that `reject` then gives.
    pub fn retain(
        &mut self,
        removal: &Removal,
        passes: impl Fn(Fingerprint) -> bool + Sync,
        reject: impl Fn(&[Fingerprint]) -> Vec<u32> + Sync,
    ) -> Result<()> {
        self.each_file(removal, |rows, sidecar| {
            let (mut positions, mut passed) = (Vec::new(), Vec::new());
            for (at, row) in sidecar.between(0, rows.len()).enumerate() {
                if passes(row) && rows.value(at) {
                    positions.push(at);
                    passed.push(row);
                }
            }
            let mut kept = only(&positions, rows.len());
            reject(&passed).into_iter().for_each(|place| kept.set_bit(positions[place as usize], false));
            *rows = kept.finish();
        })
    }

    /// Sidecars pick the rows by one hash of their key, and the rows' own keys then confirm that by another.
    pub fn keep_keys(&mut self, removal: &Removal, keys: &KeySet) -> Result<()> {
        self.retain(removal, |row| keys.may_hold(row.key), |_| Vec::new())?;
        let Table { schema, files, .. } = &*removal.table;
        let columns: Vec<_> =
            schema.all().filter(|column| removal.compared.key.contains(&column.name)).cloned().collect();
        (&mut self.0, files).into_par_iter().with_max_len(1).try_for_each(|(found, file)| {
            let Some(rows) = found.rows.as_mut().filter(|rows| rows.count_set_bits() > 0) else { return Ok(()) };
            let (mut picked, mut confirmed) = (rows.set_indices(), Vec::new());
            for batch in read_file(file, schema, &columns, Some(rows))? {
                let answers = keys.confirms(&batch?)?.into_iter().zip(&mut picked);
                confirmed.extend(answers.filter(|(is_key, _)| *is_key).map(|(_, at)| at));
            }
            *rows = only(&confirmed, rows.len()).finish();
            Ok(())
        })
    }

    fn each_file(&mut self, removal: &Removal, work: impl Fn(&mut BooleanBuffer, Sidecar) + Sync) -> Result<()> {
        (&mut self.0, &removal.table.files).into_par_iter().with_max_len(1).try_for_each(|(found, file)| {
            if let Some(rows) = found.rows.as_mut().filter(|rows| rows.count_set_bits() > 0) {
                work(rows, removal.sidecars.read(file, &removal.table.schema, &removal.staging)?);
            }
            Ok(())
        })
    }
}

fn only(positions: &[usize], rows: usize) -> BooleanBufferBuilder {
    let mut mask = BooleanBufferBuilder::new(rows);
    mask.append_n(rows, false);
    positions.iter().for_each(|at| mask.set_bit(*at, true));
    mask
}
