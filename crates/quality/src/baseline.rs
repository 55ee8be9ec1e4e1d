//! The measures of earlier batches: those that were kept, and in one more scan those that were not.

use std::collections::{BTreeMap, HashMap, HashSet};

use bigdecimal::BigDecimal;
use itertools::Itertools;
use terrace_catalog::{BatchDate, Scope, filter_aggregates};
use terrace_sql::Expression;

use crate::finding::Size;
use crate::history::{Earlier, History, Recalled, key};
use crate::measure::{Count, Counts, Scan};
use crate::sql::{ALWAYS, both};
use crate::trial::{Trial, in_one_line};
use crate::{number, rules};

/// Each row of a scan is tried against each of its dates.
const DATES_IN_A_SCAN: usize = 32;

/// A rule's measure on each earlier date that has one.
pub type Points = BTreeMap<BatchDate, BigDecimal>;

/// By rule id.
#[derive(Default)]
pub struct Baselines {
    pub points: HashMap<String, Result<Points, String>>,
    /// The rules with a point that shows one row's sensitive value.
    pub revealing: HashSet<String>,
}

/// A measure as it is kept: its digits, or `None` if it was no number.
type Digits = Option<String>;

/// A rule on an earlier date whose rows must be read.
struct Gap<'a> {
    trial: Trial<'a>,
    source: Earlier<Digits>,
}

/// The rule's measure over those rows of `scan` that meet `condition`.
pub fn measure(trial: &Trial, scan: &Scan, condition: &str) -> Result<Count, String> {
    if trial.rule.kind.measure().is_none() {
        return Ok(scan.rows(condition));
    }
    let measure = match condition {
        ALWAYS => trial.measure()?,
        _ => filter_aggregates(&trial.measure()?, &Expression::parse(condition).map_err(in_one_line)?),
    };
    Ok(scan.aggregate(measure.to_string()))
}

pub fn keep_own(history: &History, trial: &Trial, size: Size, measure: Option<&BigDecimal>) -> Result<(), String> {
    if !trial.reveals(size.seen == 1)? {
        let has_rows = size.scope > 0;
        history.keep_own(trial, &trial.measure()?.to_string(), has_rows, &measure.map(BigDecimal::to_plain_string));
    }
    Ok(())
}

pub async fn gather<'a>(history: &History<'_>, trials: &[&Trial<'a>]) -> Baselines {
    let wanted: Vec<_> = trials.iter().map(|trial| (*trial, rules::earlier_dates(trial))).collect();
    let dates: Vec<BatchDate> = wanted.iter().flat_map(|(_, dates)| dates.clone()).collect();
    let recalled = history.recall(&dates).await;

    let (mut baselines, mut gaps) = (Baselines::default(), Vec::new());
    for (trial, dates) in wanted.iter().filter(|(_, dates)| !dates.is_empty()) {
        let points = recalled.as_ref().map_err(String::clone).and_then(|kept| look_up(kept, trial, dates, &mut gaps));
        baselines.points.insert(trial.rule.id.clone(), points);
    }
    for scope in [Scope::Batch, Scope::Table] {
        let of_scope: Vec<&Gap> = gaps.iter().filter(|gap| gap.trial.rule.scope == scope).collect();
        let dates: Vec<BatchDate> = of_scope.iter().map(|gap| gap.trial.audit.date).sorted().dedup().collect();
        for dates in dates.chunks(DATES_IN_A_SCAN) {
            let gaps: Vec<&Gap> = of_scope.iter().copied().filter(|it| dates.contains(&it.trial.audit.date)).collect();
            fill(history, &gaps, &mut baselines).await;
        }
    }
    baselines
}

fn look_up<'a>(
    kept: &Recalled,
    trial: &Trial<'a>,
    dates: &[BatchDate],
    gaps: &mut Vec<Gap<'a>>,
) -> Result<Points, String> {
    let mut points = Points::new();
    for &date in dates {
        let trial = trial.on(date)?;
        match kept.earlier::<Digits>(&trial, &trial.measure()?.to_string()) {
            Earlier::Known(digits) => points.extend(read(digits.flatten()).map(|number| (date, number))),
            source => gaps.push(Gap { trial, source }),
        }
    }
    Ok(points)
}

/// Measures them all in one scan of their partitions.
async fn fill(history: &History<'_>, gaps: &[&Gap<'_>], baselines: &mut Baselines) {
    let conditions = gaps.iter().map(|gap| format!("({})", gap.trial.scope.condition)).unique().join(" OR ");
    let scan = Scan { condition: conditions, ..Scan::of(history.audit.table.name.quoted()) };
    let wanted: Vec<_> = gaps.iter().map(|gap| gap.counts(&scan)).collect();
    let by_rule = gaps.iter().zip(&wanted).into_group_map_by(|(gap, _)| gap.trial.rule.id.clone());
    let by_rule = by_rule.into_values().map(|gaps| gaps.into_iter().flat_map(|(_, it)| it.iter().flatten()).collect());
    let by_rule: Vec<Vec<&Count>> = by_rule.collect();
    let counts = Counts::take(history.audit.reader, by_rule).await;
    for (gap, wanted) in gaps.iter().zip(wanted) {
        let Some(baseline) = baselines.points.get_mut(&gap.trial.rule.id) else { continue };
        match (wanted.and_then(|wanted| gap.measured(history, &wanted, &counts, &mut baselines.revealing)), baseline) {
            (Ok(number), Ok(points)) => points.extend(number.map(|number| (gap.trial.audit.date, number))),
            (Err(cause), baseline) => *baseline = Err(cause),
            (Ok(_), Err(_)) => {}
        }
    }
}

impl Gap<'_> {
    /// The rows of the date's batch, those that the rule sees, and its measure.
    fn counts(&self, scan: &Scan) -> Result<[Count; 3], String> {
        let Trial { subject, audit, scope, seen, .. } = &self.trial;
        let batch = subject.scope(Scope::Batch, audit.date)?;
        let seen = both(&scope.condition, seen);
        Ok([scan.rows(&batch.condition), scan.rows(&seen), measure(&self.trial, scan, &seen)?])
    }

    fn measured(
        &self,
        history: &History,
        [rows, seen, measure]: &[Count; 3],
        counts: &Counts,
        revealing: &mut HashSet<String>,
    ) -> Result<Option<BigDecimal>, String> {
        let number = number::read(&counts.value(measure)?)?;
        let digits = number.as_ref().map(BigDecimal::to_plain_string);
        let reveals = self.trial.reveals(counts.get(seen)? == 1)?;
        revealing.extend(reveals.then(|| self.trial.rule.id.clone()));
        let stamp = match &self.source {
            Earlier::RowsOr(kept) if counts.get(rows)? == 0 || kept.as_ref() == Some(&digits) => {
                return Ok(read(kept.clone().flatten()));
            }
            Earlier::Rows(stamp) => stamp.clone(),
            _ => String::new(),
        };
        if !reveals {
            history.keep(self.trial.audit.date, &key(&self.trial, &self.trial.measure()?.to_string()), stamp, &digits);
        }
        Ok(number)
    }
}

fn read(digits: Digits) -> Option<BigDecimal> {
    digits?.parse().ok()
}
