//! `aggregate` and `row_count`: the measure itself lies within the bounds, ends included.

use bigdecimal::BigDecimal;
use terrace_catalog::Limits;

use crate::Unit;
use crate::finding::{Finding, Size};
use crate::number::{Judged, shown};

pub const NO_NUMBER: &str = "no number: the measure is NULL, NaN or infinite";

pub fn find(limits: &Limits, unit: Unit, size: Size, measured: Option<BigDecimal>) -> Finding {
    let finding = Finding::open(size, unit, limits);
    match measured {
        Some(measured) => finding.judge(&Judged::Finite(measured.clone()), limits, shown(&measured)),
        None => finding.without_measure(NO_NUMBER),
    }
}

pub fn row_count(min: Option<u64>, max: Option<u64>, size: Size) -> Finding {
    find(&Limits { min: min.map(Into::into), max: max.map(Into::into) }, Unit::Rows, size, Some(size.seen.into()))
}
