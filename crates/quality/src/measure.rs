//! Aggregates, and the queries that take many of them at once.

use std::collections::HashMap;

use itertools::Itertools;
use terrace_engine::{Reader, Value};

use crate::sql::{ALWAYS, count_if, select};

/// One pass over some rows. Counts of equal scans share a query.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    /// What follows `FROM`.
    pub relation: String,
    pub condition: String,
}

/// One aggregate of a scan. Most are counts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Count {
    scan: Scan,
    sql: String,
}

impl Scan {
    pub fn of(relation: String) -> Self {
        Self { relation, condition: ALWAYS.to_owned() }
    }

    /// The rows for which `condition` is true.
    pub fn rows(&self, condition: &str) -> Count {
        self.aggregate(count_if(condition))
    }

    pub fn aggregate(&self, sql: String) -> Count {
        Count { scan: self.clone(), sql }
    }

    async fn take(&self, reader: &dyn Reader, counts: &[&Count]) -> Result<Vec<Value>, String> {
        let list = counts.iter().enumerate().map(|(index, count)| format!("{} AS n{index}", count.sql)).join(", ");
        let rows = select(reader, &format!("SELECT {list} FROM {} WHERE {}", self.relation, self.condition)).await?;
        let row = rows.into_iter().exactly_one().ok().filter(|row| row.len() == counts.len());
        row.ok_or_else(|| "the engine did not answer with one row of measures".to_owned())
    }
}

/// Each aggregate that was asked for, or why it could not be taken.
#[derive(Default)]
pub struct Counts(HashMap<Count, Result<Value, String>>);

impl Counts {
    /// `wanted` holds the counts of each rule. If a shared query fails its rules run alone, so one fault stays one.
    pub async fn take(reader: &dyn Reader, wanted: Vec<Vec<&Count>>) -> Self {
        let mut taken = Self::default();
        let scans: Vec<&Scan> = wanted.iter().flatten().map(|count| &count.scan).unique().collect();
        for scan in scans {
            let shared = taken.lacking(scan, wanted.iter().flatten());
            let Err(shared_cause) = taken.keep(reader, scan, &shared).await else { continue };
            for rule in &wanted {
                let own = taken.lacking(scan, rule.iter());
                let kept = if own == shared { Err(shared_cause.clone()) } else { taken.keep(reader, scan, &own).await };
                if let Err(cause) = kept {
                    taken.0.extend(own.into_iter().map(|count| (count.clone(), Err(cause.clone()))));
                }
            }
        }
        taken
    }

    pub fn value(&self, count: &Count) -> Result<Value, String> {
        self.0.get(count).cloned().unwrap_or_else(|| Err("a measure was not taken".to_owned()))
    }

    pub fn get(&self, count: &Count) -> Result<u64, String> {
        as_count(&self.value(count)?)
    }

    /// A count that failed is tried again, since the fault may have been another's in its query.
    fn lacking<'a: 'b, 'b>(&self, scan: &Scan, counts: impl Iterator<Item = &'b &'a Count>) -> Vec<&'a Count> {
        let is_lacking = |count: &&Count| count.scan == *scan && !self.0.get(count).is_some_and(Result::is_ok);
        counts.copied().filter(is_lacking).unique().collect()
    }

    async fn keep(&mut self, reader: &dyn Reader, scan: &Scan, counts: &[&Count]) -> Result<(), String> {
        if !counts.is_empty() {
            let values = scan.take(reader, counts).await?;
            self.0.extend(counts.iter().zip(values).map(|(&count, value)| (count.clone(), Ok(value))));
        }
        Ok(())
    }
}

pub fn as_count(value: &Value) -> Result<u64, String> {
    value.as_u64().ok_or_else(|| "the engine did not answer with a count".to_owned())
}
