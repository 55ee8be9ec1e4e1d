//! The options of the rules that judge one number.

use std::fmt;

use bigdecimal::BigDecimal;
use chrono::{Months, TimeDelta};
use terrace_sql::{Column, Span};

use crate::{BatchDate, Calendar, Origin, When};

/// Exactly as they were written. Both ends are included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub min: Option<BigDecimal>,
    pub max: Option<BigDecimal>,
}

impl Limits {
    pub fn within(margin: BigDecimal) -> Self {
        Self { min: Some(-&margin), max: Some(margin) }
    }

    pub fn at_most(max: impl Into<BigDecimal>) -> Self {
        Self { min: None, max: Some(max.into()) }
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub measure: Option<Span>,
    pub vs: Baseline,
    pub limits: Limits,
    /// Whether the limits are percents of the baseline, and not in the measure's own unit.
    pub in_percent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    Batch(Lookback),
    /// Over so many periods.
    Mean(i16),
}

/// Which earlier batch a date is compared with. Prints as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookback {
    Previous,
    Day,
    Week,
    Month,
    Year,
}

impl Lookback {
    /// A month before 31 March is February's last day. A table that is not due on that day is taken on the next that
    /// it is, so that a month before 30 April is 31 March at month ends.
    pub fn before(self, date: BatchDate, when: When, calendar: &Calendar) -> BatchDate {
        let earliest = calendar.containing(match self {
            Self::Previous => date.plus(-1).start(),
            Self::Day => date.start() - TimeDelta::days(1),
            Self::Week => date.start() - TimeDelta::weeks(1),
            Self::Month => date.start() - Months::new(1),
            Self::Year => date.start() - Months::new(12),
        });
        let mut due = when.before(date);
        let previous = due.next().unwrap_or(earliest);
        due.take_while(|due| *due >= earliest).last().unwrap_or(previous)
    }
}

#[derive(Clone, Debug)]
pub struct Anomaly {
    pub measure: Option<Span>,
    /// `points` times `season` fits an `i16`.
    pub points: i16,
    /// Enough for a deviation: 2 or more, and with `trend` 3 or more.
    pub min_points: i16,
    pub season: i16,
    pub trend: bool,
    pub limits: Limits,
}

#[derive(Clone, Debug)]
pub struct Distribution {
    pub column: String,
    /// Rising. Empty if values are taken as they are.
    pub bins: Vec<BigDecimal>,
    pub vs: Lookback,
    pub limits: Limits,
}

#[derive(Clone, Debug)]
pub struct Reconcile {
    pub with: Origin,
    pub measure: Option<Span>,
    pub by: Vec<String>,
    /// Those of `by` and of the measure, which both sides must have.
    pub shared_columns: Vec<String>,
    /// Not negative.
    pub within: BigDecimal,
    /// Whether `within` is a percent of the other side's measure.
    pub in_percent: bool,
}

#[derive(Clone, Debug)]
pub struct SchemaRule {
    /// `None` compares with the batch before.
    pub columns: Option<Vec<Column>>,
    pub allow: Vec<SchemaChange>,
    pub max: u64,
}

/// Prints as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaChange {
    Added,
    Dropped,
    Retyped,
}

#[derive(Clone, Debug)]
pub struct Freshness {
    pub column: String,
    pub max: TimeDelta,
    /// Whether age is measured to the clock, and not to the end of the batch's period.
    pub as_of_now: bool,
}

impl fmt::Display for Lookback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for SchemaChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
