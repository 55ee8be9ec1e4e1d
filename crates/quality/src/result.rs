//! What one rule found on one date.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use terrace_catalog::{Dimension, Severity};
use terrace_sql::TableName;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleResult {
    /// In JSON, `db.table`.
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub table: TableName,
    pub id: String,
    pub status: Status,
    /// The number that was judged: the bad rows, or for `row_count` the rows seen.
    pub value: Option<u64>,
    pub bad_rows: Option<u64>,
    pub tested_rows: Option<u64>,
    pub dimension: Dimension,
    pub severity: Severity,
    /// Whether this result keeps the batch from being published.
    pub blocks: bool,
    /// What was expected and what was found. It never holds a value of a sensitive column.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pass,
    /// Breached, with severity `warn`.
    Warn,
    /// Breached, with severity `fail`.
    Fail,
    /// It could not be computed.
    Error,
    /// There was nothing to test.
    NoData,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

fn write_name<S: Serializer>(name: &TableName, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(name)
}

fn read_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TableName, D::Error> {
    let name = String::deserialize(deserializer)?;
    let (database, table) = name.split_once('.').ok_or_else(|| de::Error::custom("expected `db.table`"))?;
    Ok(TableName::new(database, table))
}
