//! Streams the offered rows past the index, and keeps those that are not in it.

use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::UInt32Array;
use arrow::compute::take_record_batch;
use datafusion::catalog::TableProvider;
use datafusion::execution::SendableRecordBatchStream;
use futures::TryStreamExt;
use terrace_engine::{Compared, Result};
use terrace_hive::explain_error;
use terrace_sql::TableName;
use tokio::task::JoinSet;

use super::fingerprint::fingerprints;
use super::index::Index;
use crate::planner::Planner;
use crate::relations::Spool;
use crate::workspace::Workspace;
use crate::{internal, joined};

pub struct Offered {
    pub rows: u64,
    pub unmatched: Arc<dyn TableProvider>,
    pub unmatched_keys: Vec<u64>,
}

pub async fn offer(
    workspace: &Workspace,
    planner: &Planner<'_>,
    relation: &TableName,
    compared: &Compared,
    index: &Arc<Index>,
) -> Result<Offered> {
    let plan = planner.relation(relation).await?;
    let spool = Arc::new(Mutex::new(Spool::new(workspace.staging.clone(), plan.columns.clone())));
    let streams = planner.streams(&plan).await?.into_iter();
    let mut probes: JoinSet<_> =
        streams.map(|stream| probe(stream, compared.clone(), index.clone(), spool.clone())).collect();
    let (mut rows, mut unmatched_keys) = (0, Vec::new());
    while let Some(outcome) = probes.join_next().await {
        let (probed, keys) = joined(outcome)?;
        rows += probed;
        unmatched_keys.extend(keys);
    }
    let spool = Arc::into_inner(spool).ok_or_else(|| internal("a probe outlived its take"))?;
    Ok(Offered { rows, unmatched: spool.into_inner().map_err(internal)?.finish()?, unmatched_keys })
}

async fn probe(
    mut stream: SendableRecordBatchStream,
    compared: Compared,
    index: Arc<Index>,
    spool: Arc<Mutex<Spool>>,
) -> Result<(u64, Vec<u64>)> {
    let (mut rows, mut unmatched_keys) = (0, Vec::new());
    while let Some(batch) = stream.try_next().await.map_err(explain_error)? {
        let fingerprints = fingerprints(&batch, &compared)?;
        let unmatched = index.offer(&fingerprints);
        rows += batch.num_rows() as u64;
        unmatched_keys.extend(unmatched.iter().map(|at| fingerprints[*at as usize].key));
        let unmatched = take_record_batch(&batch, &UInt32Array::from(unmatched)).map_err(internal)?;
        spool.lock().unwrap_or_else(PoisonError::into_inner).push(unmatched)?;
    }
    Ok((rows, unmatched_keys))
}
