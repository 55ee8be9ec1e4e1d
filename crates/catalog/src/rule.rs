//! Quality rules as they are declared.

use std::fmt;

use chrono::{NaiveDate, NaiveDateTime};
use serde::{Deserialize, Serialize};
use terrace_sql::Span;

use crate::{Allowance, Chain, DateFormat};

#[derive(Clone, Debug)]
pub struct Rule {
    /// No other rule of the table has it.
    pub id: String,
    pub span: Span,
    pub kind: RuleKind,
    pub severity: Severity,
    /// The text of `where`, for `Expression::parse_filled` with the date's variables.
    pub filter: Option<Span>,
    pub tolerance: Allowance,
    pub description: Option<String>,
    pub scope: Scope,
    /// The kind's default unless the rule sets it.
    pub nulls: Nulls,
    /// The kind's default unless the rule sets it.
    pub dimension: Dimension,
    pub samples: usize,
}

/// Column names are in lower case. Of two optional bounds at least one is there, and both include their ends.
#[derive(Clone, Debug)]
pub enum RuleKind {
    NotNull {
        columns: Vec<String>,
        blank: bool,
    },
    Unique {
        columns: Vec<String>,
    },
    /// Each value is the text that was written: `007` and `1.10` keep their zeros.
    AcceptedValues {
        column: String,
        values: Vec<String>,
    },
    /// Both bounds are of one variant.
    Range {
        column: String,
        min: Option<Bound>,
        max: Option<Bound>,
    },
    Pattern {
        column: String,
        pattern: Pattern,
    },
    /// The text, for `Expression::parse_filled` with the date's variables.
    Expression(Span),
    RowCount {
        min: Option<u64>,
        max: Option<u64>,
    },
    Zipper(Chain),
}

impl RuleKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::NotNull { .. } => "not_null",
            Self::Unique { .. } => "unique",
            Self::AcceptedValues { .. } => "accepted_values",
            Self::Range { .. } => "range",
            Self::Pattern { .. } => "pattern",
            Self::Expression(_) => "expression",
            Self::RowCount { .. } => "row_count",
            Self::Zipper(_) => "zipper",
        }
    }

    /// What its `column`, `columns` or `key` names.
    pub fn columns(&self) -> &[String] {
        match self {
            Self::NotNull { columns, .. } | Self::Unique { columns } => columns,
            Self::AcceptedValues { column, .. } | Self::Range { column, .. } | Self::Pattern { column, .. } => {
                std::slice::from_ref(column)
            }
            Self::Zipper(chain) => &chain.key,
            Self::Expression(_) | Self::RowCount { .. } => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Digits with an optional `-` and point, and no exponent: safe to put in SQL as it is.
    Number(String),
    Date(NaiveDate),
    Timestamp(NaiveDateTime),
}

/// What a whole value must look like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// As it was written. It compiles, and has no look-around or back-reference.
    Regex(String),
    CnId,
    CnUscc,
    CnMobile,
    Email,
    BankCard,
    Date(DateFormat),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Fail,
    Warn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The batch partition; of a zipper table, the rows valid on the date.
    Batch,
    /// Every version, and every partition not dated after the date.
    Table,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nulls {
    /// A NULL is in neither count.
    Skip,
    /// A NULL is tested, and bad.
    Bad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    Completeness,
    Uniqueness,
    Validity,
    Consistency,
    Accuracy,
    Timeliness,
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Date(date) => date.fmt(f),
            Self::Timestamp(time) => time.fmt(f),
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
