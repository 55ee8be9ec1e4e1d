//! `change`: the measure is near that of an earlier batch, or near the mean of several.

use bigdecimal::{BigDecimal, Signed};
use terrace_catalog::{Baseline, BatchDate, Change, Lookback};

use super::aggregate::NO_NUMBER;
use crate::baseline::Points;
use crate::finding::{Finding, Size};
use crate::number::{Judged, band, mean, rounded, shown};
use crate::{Audit, Band, Point, Unit};

pub fn earlier_dates(rule: &Change, Audit { date, batches, project, .. }: Audit) -> Vec<BatchDate> {
    match rule.vs {
        Baseline::Batch(lookback) => vec![lookback.before(date, batches.when, &project.calendar)],
        Baseline::Mean(periods) => batches.when.before(date).take(periods as usize).collect(),
    }
}

pub fn find(rule: &Change, size: Size, measured: Option<BigDecimal>, points: &Points) -> Finding {
    let mut finding = Finding::open(size, if rule.in_percent { Unit::Percent } else { Unit::Number }, &rule.limits);
    let Some(measured) = measured else { return finding.without_measure(NO_NUMBER) };
    let point = Point { measured: rounded(&measured), baseline: None, band: Band::default() };
    finding.point = Some(point);
    let (found, had) = (shown(&measured), points.len());
    let when = match (rule.vs, points.keys().next()) {
        (Baseline::Batch(_), Some(date)) => format!("on {date}"),
        (Baseline::Batch(_), None) => return finding.lacking(format!("{found}, and no baseline yet")),
        (Baseline::Mean(periods), _) if had * 2 > periods as usize => format!("as the mean of {had} batches"),
        (Baseline::Mean(periods), _) => {
            return finding.lacking(format!("{found}, and a baseline for only {had} of {periods} periods"));
        }
    };

    let baseline = mean(points.values());
    let step = if rule.in_percent { baseline.abs() / BigDecimal::from(100) } else { 1.into() };
    let value = match rule.in_percent {
        true => Judged::distance(&measured, &baseline, &step, &baseline),
        false => Judged::Finite(&measured - &baseline),
    };
    let change = match &value {
        Judged::Finite(change) => {
            let (sign, unit) = (if change.is_positive() { "+" } else { "" }, if rule.in_percent { "%" } else { "" });
            format!("{sign}{}{unit}", shown(change))
        }
        Judged::Infinite { is_positive } => format!("an infinite {}", if *is_positive { "rise" } else { "fall" }),
    };
    let band = band(&rule.limits, |limit| &baseline + limit * &step);
    finding.point = Some(Point { baseline: Some(rounded(&baseline)), band, ..point });
    finding.judge(&value, &rule.limits, format!("{change}: {found} against {} {when}", shown(&baseline)))
}

pub fn baseline_in_words(vs: Baseline) -> String {
    match vs {
        Baseline::Batch(Lookback::Previous) => "the period before".to_owned(),
        Baseline::Batch(lookback) => format!("a {lookback} before"),
        Baseline::Mean(periods) => format!("the mean of the {periods} periods before"),
    }
}
