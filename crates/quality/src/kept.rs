//! Measures that are kept, so that later dates have a baseline. Where they are kept is not known here.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use terrace_sql::TableName;

use crate::result::{read_name, write_name};

/// One measure of one published batch: a number, the shares of a column's values, or the batch's columns.
/// A store keeps one for each table, date and key, and need not understand `key`, `stamp` or `value`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptMeasure {
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub table: TableName,
    /// The business date as ISO text.
    pub date: String,
    /// A digest of the measure's SQL, `where` and scope, of at most 64 characters.
    pub key: String,
    /// Names the rows that were measured. If the batch's stamp is another now, it has been written again.
    pub stamp: String,
    /// JSON.
    pub value: String,
}

/// Reading is all that an audit does. The measures that it takes are handed back with its results, to be kept if the
/// batch is published.
#[async_trait]
pub trait MeasureStore: Send + Sync {
    /// All that is kept of the table for any of these dates.
    async fn recall(&self, table: &TableName, dates: &[String]) -> Result<Vec<KeptMeasure>, String>;
}

pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
