//! The keys of a batch, as hashes.

use arrow::array::RecordBatch;
use futures::TryStreamExt;
use terrace_engine::Result;
use terrace_hive::explain_error;
use terrace_sql::TableName;

use super::fingerprint::hash_columns;
use super::hashes::Hashes;
use crate::planner::Planner;

/// Among millions of keys on each side, 64 bits would sooner or later take one key for another. So a row that the
/// sidecar's hash picks is confirmed by a second hash once it is read.
const SECOND_SEED: u64 = 0x5445_5252_4143_4521;

pub struct KeySet {
    columns: Vec<String>,
    first: Hashes,
    second: Hashes,
}

impl KeySet {
    pub async fn read(planner: &Planner<'_>, relation: &TableName, columns: &[String]) -> Result<Self> {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        let mut stream = planner.stream(&planner.relation(relation).await?).await?;
        while let Some(batch) = stream.try_next().await.map_err(explain_error)? {
            first.extend(hash_columns(&batch, columns, vec![0; batch.num_rows()])?);
            second.extend(hash_columns(&batch, columns, vec![SECOND_SEED; batch.num_rows()])?);
        }
        Ok(Self { columns: columns.to_vec(), first: Hashes::new(first), second: Hashes::new(second) })
    }

    pub fn may_hold(&self, key_hash: u64) -> bool {
        self.first.contains(key_hash)
    }

    pub fn confirms(&self, batch: &RecordBatch) -> Result<Vec<bool>> {
        let hashes = hash_columns(batch, &self.columns, vec![SECOND_SEED; batch.num_rows()])?;
        Ok(hashes.into_iter().map(|hash| self.second.contains(hash)).collect())
    }
}
