//! `distribution`: the shares of a column's values are like those of an earlier batch, by the population stability
//! index.

use std::collections::BTreeMap;

use bigdecimal::BigDecimal;
use itertools::Itertools;
use terrace_catalog::{BatchDate, Distribution, Scope};
use terrace_engine::Value;
use terrace_sql::{Type, quote_name, quote_text};

use super::range::compare_number;
use crate::finding::{Finding, Size};
use crate::history::{Earlier, History, key};
use crate::measure::as_count;
use crate::number::{self, Judged, shown};
use crate::sql::comparable;
use crate::trial::Trial;
use crate::{MASK, Samples, Unit};

const MAX_VALUES: usize = 1_000;
/// A value that one batch lacks would make the index infinite.
const LEAST_SHARE: f64 = 0.0001;

/// How many rows have each value.
type Tally = Vec<(Option<String>, u64)>;

struct Values<'a> {
    rule: &'a Distribution,
    /// What the rows are grouped by.
    sql: String,
    is_number: bool,
    /// The values are personal, so they are neither kept nor shown.
    is_secret: bool,
}

pub async fn find(
    trial: &Trial<'_>,
    rule: &Distribution,
    size: Size,
    history: &History<'_>,
) -> Result<Finding, String> {
    let values = Values::of(trial, rule)?;
    let now = if size.seen == 0 { Tally::new() } else { values.tally(trial).await? };
    if !values.is_secret {
        history.keep_own(trial, &values.name(), size.scope > 0, &now);
    }
    let finding = Finding::open(size, Unit::Number, &rule.limits);
    if now.is_empty() {
        return Ok(finding.lacking("no row to measure"));
    }
    let date = rule.vs.before(trial.audit.date, trial.audit.batches.when, trial.subject.calendar);
    let before = values.earlier(&trial.on(date)?, history).await?;
    if before.is_empty() {
        return Ok(finding.lacking(format!("no rows of {date} to compare with")));
    }

    let shares = shares([now, before]);
    values.limit(shares.len())?;
    let index: f64 = shares.values().map(part_of_index).sum();
    let index = BigDecimal::try_from(index).map_err(|cause| cause.to_string())?;
    let mut finding =
        finding.judge(&Judged::Finite(index.clone()), &rule.limits, format!("{} against {date}", shown(&index)));
    if finding.is_breached() {
        finding.samples = values.most_moved(shares, date, trial.rule.samples);
    }
    Ok(finding)
}

fn shares(tallies: [Tally; 2]) -> BTreeMap<Option<String>, [f64; 2]> {
    let mut shares = BTreeMap::<_, [f64; 2]>::new();
    for (side, tally) in tallies.into_iter().enumerate() {
        let total: u64 = tally.iter().map(|(_, rows)| rows).sum();
        tally
            .into_iter()
            .for_each(|(value, rows)| shares.entry(value).or_default()[side] += rows as f64 / total as f64);
    }
    shares
}

fn part_of_index(shares: &[f64; 2]) -> f64 {
    let [now, before] = shares.map(|share| share.max(LEAST_SHARE));
    (now - before) * (now / before).ln()
}

impl<'a> Values<'a> {
    fn of(trial: &Trial, rule: &'a Distribution) -> Result<Self, String> {
        let column = trial.subject.column(&rule.column)?;
        let name = quote_name(&column.name);
        let edges: Vec<String> = rule.bins.iter().map(|edge| edge.normalized().to_plain_string()).collect();
        let Some(lowest) = edges.first() else {
            let is_number = column.kind.exact_digits().is_some() || matches!(column.kind, Type::Float | Type::Double);
            let is_secret = trial.is_sensitive(&column.name);
            return Ok(Self { rule, sql: comparable(&name, &column.kind), is_number, is_secret });
        };
        let bins = edges.iter().rev().map(|edge| (">=", edge, format!("from {edge}")));
        let bins = bins.chain([("<=", lowest, format!("below {lowest}"))]);
        let cases = bins.map(|(sign, edge, label)| {
            compare_number(column, sign, edge).map(|test| format!("WHEN {test} THEN {}", quote_text(&label)))
        });
        let cases = cases.collect::<Result<Vec<_>, _>>()?.join(" ");
        let sql = format!("CASE {cases} WHEN {name} IS NOT NULL THEN 'not a number' END");
        Ok(Self { rule, sql, is_number: false, is_secret: false })
    }

    /// What the tallies are kept under.
    fn name(&self) -> String {
        let edges = self.rule.bins.iter().map(|edge| edge.normalized().to_plain_string());
        format!("shares of {} [{}]", self.rule.column, edges.format(", "))
    }

    async fn tally(&self, trial: &Trial<'_>) -> Result<Tally, String> {
        let sql =
            format!("SELECT {0}, count(*) FROM {1} GROUP BY {0} LIMIT {2}", self.sql, trial.rows(), MAX_VALUES + 1);
        let rows = trial.select(&sql).await?;
        self.limit(rows.len())?;
        rows.iter().map(|row| Ok((self.spell(&row[0]), as_count(&row[1])?))).collect()
    }

    /// A number is spelled alike after its column is widened.
    fn spell(&self, value: &Value) -> Option<String> {
        match number::read(value) {
            Ok(Some(number)) if self.is_number => Some(number.normalized().to_plain_string()),
            _ => (*value != Value::Null).then(|| value.to_string()),
        }
    }

    fn limit(&self, values: usize) -> Result<(), String> {
        if values <= MAX_VALUES {
            return Ok(());
        }
        Err(format!("`{}` has over {MAX_VALUES} values; cut it with `bins`, or test another column", self.rule.column))
    }

    /// `trial` is on the earlier date.
    async fn earlier(&self, trial: &Trial<'_>, history: &History<'_>) -> Result<Tally, String> {
        let date = trial.audit.date;
        let stamp = match history.recall(&[date]).await?.earlier::<Tally>(trial, &self.name()) {
            Earlier::Known(tally) => return Ok(tally.unwrap_or_default()),
            Earlier::Rows(stamp) => stamp,
            Earlier::RowsOr(kept) => {
                let batch = trial.subject.scope(Scope::Batch, date)?;
                let any_row = format!("SELECT 1 FROM {} WHERE {} LIMIT 1", batch.relation, batch.condition);
                if trial.select(&any_row).await?.is_empty() {
                    return Ok(kept.unwrap_or_default());
                }
                String::new()
            }
        };
        let tally = self.tally(trial).await?;
        if !self.is_secret {
            history.keep(date, &key(trial, &self.name()), stamp, &tally);
        }
        Ok(tally)
    }

    fn most_moved(&self, shares: BTreeMap<Option<String>, [f64; 2]>, date: BatchDate, wanted: usize) -> Samples {
        let shares = shares.into_iter().sorted_by(|a, b| part_of_index(&b.1).total_cmp(&part_of_index(&a.1)));
        let row = |(value, shares): (Option<String>, [f64; 2])| {
            let value = value.map(|value| if self.is_secret { MASK.to_owned() } else { value });
            [value].into_iter().chain(shares.map(|share| Some(format!("{:.2}%", share * 100.0)))).collect()
        };
        let columns = vec![self.rule.column.clone(), "share".to_owned(), date.to_string()];
        Samples { columns, rows: shares.take(wanted).map(row).collect() }
    }
}
