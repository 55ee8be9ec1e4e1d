//! `row_count`: the number of rows seen lies within the bounds, ends included.

use crate::measure::Scan;
use crate::plan::{Bad, Plan};
use crate::samples::Samples;
use crate::sql::ALWAYS;

pub fn plan(scope: &Scan, seen: &str) -> Plan {
    Plan { scope: scope.rows(ALWAYS), tested: scope.rows(seen), bad: Bad::None, samples: Samples::default() }
}

pub fn is_breached(rows: u64, min: Option<u64>, max: Option<u64>) -> bool {
    min.is_some_and(|min| rows < min) || max.is_some_and(|max| rows > max)
}
