//! Counts, and the queries that take many of them at once.

use std::collections::HashMap;

use itertools::Itertools;
use terrace_engine::{Reader, Value};

use crate::sql::{ALWAYS, select};

/// One pass over some rows. Counts of equal scans share a query.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    /// What follows `FROM`.
    pub relation: String,
    pub condition: String,
    /// What the rows are grouped by; empty unless distinct keys are counted.
    pub key: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Count {
    scan: Scan,
    unit: Unit,
    condition: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Unit {
    Rows,
    Keys,
}

impl Scan {
    pub fn of(relation: String) -> Self {
        Self { relation, condition: ALWAYS.to_owned(), key: Vec::new() }
    }

    /// The rows for which `condition` is true.
    pub fn rows(&self, condition: &str) -> Count {
        Count { scan: self.clone(), unit: Unit::Rows, condition: condition.to_owned() }
    }

    /// The distinct keys among the rows for which `condition` is true.
    pub fn keys(&self, condition: &str) -> Count {
        Count { unit: Unit::Keys, ..self.rows(condition) }
    }

    fn query(&self, counts: &[&Count]) -> String {
        let source = format!("{} WHERE {}", self.relation, self.condition);
        let count_if = |condition: &str| match condition {
            ALWAYS => "count(*)".to_owned(),
            _ => format!("count(CASE WHEN {condition} THEN 1 END)"),
        };
        let conditions: Vec<&str> = counts.iter().map(|count| count.condition.as_str()).unique().collect();
        let name = |condition: &str| format!("n{}", conditions.iter().take_while(|it| **it != condition).count());
        let list =
            conditions.iter().map(|condition| format!("{} AS {}", count_if(condition), name(condition))).join(", ");
        if self.key.is_empty() {
            return format!("SELECT {list} FROM {source}");
        }
        let mut totals = counts.iter().enumerate().map(|(index, count)| match (count.unit, name(&count.condition)) {
            (Unit::Rows, rows) => format!("coalesce(sum({rows}), 0) AS total{index}"),
            (Unit::Keys, rows) => format!("{} AS total{index}", count_if(&format!("{rows} > 0"))),
        });
        format!(
            "SELECT {} FROM (SELECT {list} FROM {source} GROUP BY {}) by_key",
            totals.join(", "),
            self.key.join(", ")
        )
    }

    async fn take(&self, reader: &dyn Reader, counts: &[&Count]) -> Result<Vec<u64>, String> {
        let rows = select(reader, &self.query(counts)).await?;
        let numbers: Option<Vec<u64>> = rows.iter().flatten().map(Value::as_u64).collect();
        let numbers = numbers.filter(|numbers| numbers.len() == counts.len());
        numbers.ok_or_else(|| "the engine did not answer with one row of counts".to_owned())
    }
}

/// Each count that was asked for, or why it could not be taken.
#[derive(Default)]
pub struct Counts(HashMap<Count, Result<u64, String>>);

impl Counts {
    /// `wanted` holds the counts of each rule. If a shared query fails its rules run alone, so one fault stays one.
    pub async fn take(reader: &dyn Reader, wanted: Vec<Vec<&Count>>) -> Self {
        let mut taken = Self::default();
        let scans: Vec<&Scan> = wanted.iter().flatten().map(|count| &count.scan).unique().collect();
        for scan in scans {
            let shared = taken.lacking(scan, wanted.iter().flatten());
            if taken.keep(reader, scan, &shared).await.is_ok() {
                continue;
            }
            for rule in &wanted {
                let own = taken.lacking(scan, rule.iter());
                if let Err(cause) = taken.keep(reader, scan, &own).await {
                    taken.0.extend(own.into_iter().map(|count| (count.clone(), Err(cause.clone()))));
                }
            }
        }
        taken
    }

    pub fn get(&self, count: &Count) -> Result<u64, String> {
        self.0.get(count).cloned().unwrap_or_else(|| Err("a count was not taken".to_owned()))
    }

    /// A count that failed is tried again, since the fault may have been another's in its query.
    fn lacking<'a: 'b, 'b>(&self, scan: &Scan, counts: impl Iterator<Item = &'b &'a Count>) -> Vec<&'a Count> {
        let is_lacking = |count: &&Count| count.scan == *scan && !self.0.get(count).is_some_and(Result::is_ok);
        counts.copied().filter(is_lacking).unique().collect()
    }

    async fn keep(&mut self, reader: &dyn Reader, scan: &Scan, counts: &[&Count]) -> Result<(), String> {
        if !counts.is_empty() {
            let numbers = scan.take(reader, counts).await?;
            self.0.extend(counts.iter().zip(numbers).map(|(&count, number)| (count.clone(), Ok(number))));
        }
        Ok(())
    }
}
