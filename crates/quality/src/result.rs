//! What one rule found on one date.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use terrace_catalog::{Dimension, Severity};
use terrace_sql::TableName;

/// Receipts hold these as JSON, so a field that is added needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleResult {
    /// In JSON, `db.table`.
    #[serde(serialize_with = "write_name", deserialize_with = "read_name")]
    pub table: TableName,
    pub id: String,
    /// The rule's key in YAML, such as `not_null`.
    #[serde(default)]
    pub kind: String,
    pub status: Status,
    /// The number that was judged, to six places. `None` if there is none, or if it is infinite.
    #[serde(serialize_with = "write_number")]
    pub value: Option<f64>,
    #[serde(default)]
    pub unit: Unit,
    /// The values that pass.
    #[serde(default)]
    pub allowed: Band,
    pub bad_rows: Option<u64>,
    pub tested_rows: Option<u64>,
    pub dimension: Dimension,
    pub severity: Severity,
    /// Whether this result keeps the batch from being published.
    pub blocks: bool,
    /// What was expected and what was found, after the rule's description. It holds no row, so it may be sent out.
    pub message: String,
    /// Of `change` and `anomaly`, whose `value` is derived. Any other rule is charted by `value` and `allowed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub point: Option<Point>,
    #[serde(default, skip_serializing_if = "Samples::is_empty")]
    pub samples: Samples,
    /// Who had the batch published in spite of this result, which then no longer blocks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<Acceptance>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    pub by: String,
    pub reason: String,
}

impl RuleResult {
    /// A result that passes, has severity `warn`, and says nothing yet.
    pub fn new(table: TableName, id: &str, kind: &str, dimension: Dimension) -> Self {
        Self {
            table,
            id: id.to_owned(),
            kind: kind.to_owned(),
            status: Status::Pass,
            value: None,
            unit: Unit::default(),
            allowed: Band::default(),
            bad_rows: None,
            tested_rows: None,
            dimension,
            severity: Severity::Warn,
            blocks: false,
            message: String::new(),
            point: None,
            samples: Samples::default(),
            accepted: None,
        }
    }

    /// Whether someone must look at it: all but a pass, and a lack of data that is allowed.
    pub fn is_trouble(&self) -> bool {
        match self.status {
            Status::Pass => false,
            Status::NoData => self.blocks || self.accepted.is_some(),
            Status::Warn | Status::Fail | Status::Error => true,
        }
    }
}

/// What a result's `value` counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Rows,
    /// Whatever the rule's measure is in.
    Number,
    Percent,
    /// Standard deviations.
    Sigmas,
    Seconds,
}

/// Both ends are included. An end that is `None` is open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Band {
    #[serde(serialize_with = "write_number")]
    pub min: Option<f64>,
    #[serde(serialize_with = "write_number")]
    pub max: Option<f64>,
}

/// A date's measure beside what earlier dates led one to expect, all in the measure's own unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub measured: f64,
    /// `None` while there is no baseline; `band` is then open.
    pub baseline: Option<f64>,
    /// The measures that would have passed.
    pub band: Band,
}

/// Some of a breach's bad rows, as text. Sensitive values were masked by the query that fetched them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Samples {
    pub columns: Vec<String>,
    /// `None` is NULL.
    pub rows: Vec<Vec<Option<String>>>,
}

impl Samples {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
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

/// A whole number is written without a point.
fn write_number<S: Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match *number {
        Some(whole) if whole.fract() == 0.0 && whole.abs() <= EXACT => serializer.serialize_i64(whole as i64),
        other => other.serialize(serializer),
    }
}

pub(crate) fn write_name<S: Serializer>(name: &TableName, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(name)
}

pub(crate) fn read_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TableName, D::Error> {
    let name = String::deserialize(deserializer)?;
    let (database, table) = name.split_once('.').ok_or_else(|| de::Error::custom("expected `db.table`"))?;
    Ok(TableName::new(database, table))
}
