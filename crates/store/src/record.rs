//! What callers hand to the store.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use terrace_quality::RuleResult;
use terrace_sql::TableName;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Ok,
    Failed,
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    /// Its outputs were published.
    Ok,
    Failed,
    Blocked,
    Skipped,
}

/// One attempt at one task on one date.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    pub seconds: f64,
    pub error: Option<String>,
    /// The table versions that it read.
    pub read: Vec<(TableName, u64)>,
    /// The table versions that it published.
    pub written: Vec<(TableName, u64)>,
    pub results: Vec<RuleResult>,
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
