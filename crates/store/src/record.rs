//! What callers hand to the store.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use terrace_quality::{KeptMeasure, RuleResult};
use terrace_sql::TableName;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Ok,
    Failed,
    Interrupted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    /// Its outputs were published.
    #[default]
    Ok,
    Failed,
    Blocked,
    Skipped,
}

/// One attempt at one task on one date. Receipts hold these as JSON, and may be from an earlier release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskRecord {
    /// Unique to the attempt, so that a record replayed from a receipt is known again.
    pub id: String,
    pub run: String,
    pub task: String,
    /// The business date as ISO text, which sorts in order of time.
    pub date: String,
    pub status: TaskStatus,
    pub rows: Option<u64>,
    pub started_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    pub seconds: f64,
    pub error: Option<String>,
    /// Of a failed task: `error` as an incident tells it, which leaves the machine.
    pub cause: Option<String>,
    /// The table versions that it read.
    pub read: Vec<(TableName, u64)>,
    /// The table versions that it published.
    pub written: Vec<(TableName, u64)>,
    pub results: Vec<RuleResult>,
    /// Kept only if it published.
    pub measures: Vec<KeptMeasure>,
    /// Of a blocked task: the batch at the root of the trouble.
    pub blocked_by: Option<BatchId>,
    /// Of a failed task: whether it will be tried again.
    pub will_retry: bool,
    /// One for each output that an incident may be opened for.
    pub concerns: Vec<Concern>,
    pub inputs: Vec<Input>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BatchId {
    pub date: String,
    pub task: String,
}

/// Whom and what trouble in a table touches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub table: TableName,
    pub owner: Option<String>,
    pub downstream: Vec<TableName>,
}

/// The dates of a table that a batch is built on, both ends included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub table: TableName,
    /// Empty for all that are not after `last`.
    pub first: String,
    pub last: String,
    /// Whether it stops mattering once the task has published a later date, because nothing of this batch is left.
    pub until_next: bool,
}

/// A date whose rows a publish wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub table: TableName,
    pub date: String,
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for TaskStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
