//! The keys of a batch, as hashes.

use std::collections::HashSet;

use arrow::array::{BooleanArray, RecordBatch};
use datafusion::common::HashSet as FastSet;
use futures::TryStreamExt;
use terrace_engine::Result;
use terrace_hive::explain_error;
use terrace_sql::TableName;

use super::fingerprint::hash_columns;
use crate::planner::Planner;

/// Among millions of keys on each side, 64 bits would sooner or later take one key for another. So a row that the
/// sidecar's hash picks is confirmed by a second hash once it is read.
const SECOND_SEED: u64 = 0x5445_5252_4143_4521;

pub struct KeySet {
    columns: Vec<String>,
    first: FastSet<u64>,
    second: HashSet<u64>,
}

impl KeySet {
    pub async fn read(planner: &Planner<'_>, relation: &TableName, columns: &[String]) -> Result<Self> {
        let mut keys = Self { columns: columns.to_vec(), first: FastSet::default(), second: HashSet::new() };
        let mut stream = planner.stream(&planner.relation(relation).await?).await?;
        while let Some(batch) = stream.try_next().await.map_err(explain_error)? {
            keys.first.extend(keys.hashes(&batch, 0)?);
            keys.second.extend(keys.hashes(&batch, SECOND_SEED)?);
        }
        Ok(keys)
    }

    fn hashes(&self, batch: &RecordBatch, seed: u64) -> Result<Vec<u64>> {
        hash_columns(batch, &self.columns, vec![seed; batch.num_rows()])
    }

    pub fn may_hold(&self, key_hash: u64) -> bool {
        self.first.contains(&key_hash)
    }

    pub fn confirms(&self, batch: &RecordBatch) -> Result<BooleanArray> {
        Ok(self.hashes(batch, SECOND_SEED)?.iter().map(|hash| Some(self.second.contains(hash))).collect())
    }
}
