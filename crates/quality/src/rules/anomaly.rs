//! `anomaly`: the measure is within so many standard deviations of what earlier batches lead one to expect.

use bigdecimal::{BigDecimal, Zero};
use terrace_catalog::{Anomaly, BatchDate};

use super::aggregate::NO_NUMBER;
use crate::baseline::Points;
use crate::finding::{Finding, Size};
use crate::number::{Judged, band, mean, rounded, shown};
use crate::{Audit, Band, Point, Unit};

/// The latest first.
pub fn earlier_dates(rule: &Anomaly, audit: Audit) -> Vec<BatchDate> {
    let season = rule.season as usize;
    audit.batches.when.before(audit.date).skip(season - 1).step_by(season).take(rule.points as usize).collect()
}

pub fn find(rule: &Anomaly, audit: Audit, size: Size, measured: Option<BigDecimal>, points: &Points) -> Finding {
    let mut finding = Finding::open(size, Unit::Sigmas, &rule.limits);
    let Some(measured) = measured else { return finding.without_measure(NO_NUMBER) };
    let point = Point { measured: rounded(&measured), baseline: None, band: Band::default() };
    finding.point = Some(point);
    let (found, had) = (shown(&measured), points.len());
    if had < rule.min_points as usize {
        return finding.lacking(format!("{found}, and only {had} of the {} earlier batches needed", rule.min_points));
    }

    let steps_back = earlier_dates(rule, audit).into_iter().zip(1u32..);
    let series: Vec<_> =
        steps_back.filter_map(|(date, step)| Some((step.into(), points.get(&date)?.clone()))).collect();
    let (expected, deviation) = fit(&series, rule.trend);
    let size = points.values().map(BigDecimal::abs).max().unwrap_or_default();
    let value = Judged::distance(&measured, &expected, &deviation, &size);
    let distance = match &value {
        Judged::Finite(deviations) => format!("which is {} deviations of {}", shown(deviations), shown(&deviation)),
        Judged::Infinite { .. } => "which never varied from that".to_owned(),
    };
    let band = band(&rule.limits, |limit| &expected + limit * &deviation);
    finding.point = Some(Point { baseline: Some(rounded(&expected)), band, ..point });
    finding.judge(&value, &rule.limits, format!("{found} against {} from {had} batches, {distance}", shown(&expected)))
}

/// The value to expect where x is 0, and the deviation about the mean or the least-squares line.
fn fit(series: &[(BigDecimal, BigDecimal)], trend: bool) -> (BigDecimal, BigDecimal) {
    let (mean_x, mean_y) = (mean(series.iter().map(|(x, _)| x)), mean(series.iter().map(|(_, y)| y)));
    let centred: Vec<_> = series.iter().map(|(x, y)| (x - &mean_x, y - &mean_y)).collect();
    let slope = match trend {
        true => {
            let spread: BigDecimal = centred.iter().map(|(x, _)| x.square()).sum();
            centred.iter().map(|(x, y)| x * y).sum::<BigDecimal>() / spread
        }
        false => BigDecimal::zero(),
    };
    let residuals: BigDecimal = centred.iter().map(|(x, y)| (y - x * &slope).square()).sum();
    let freedom = BigDecimal::from(series.len() as u64 - if trend { 2 } else { 1 });
    (mean_y - mean_x * slope, (residuals / freedom).sqrt().unwrap_or_default())
}
