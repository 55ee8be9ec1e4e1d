//! The exact numbers of each column.

use itertools::Itertools;
use serde::Serialize;
use terrace_engine::{Reader, Value};
use terrace_sql::{Column, Type, quote_name};

use super::tally::shortened;
use super::{Selection, is_number, is_plain};
use crate::rules::not_null;
use crate::sql::{ALWAYS, comparable, count_if, select};

/// A query holds the distinct values of all its columns, so a large table is read a few columns at a time.
pub const MAX_CELLS: u64 = 20_000_000;
pub const MAX_COLUMNS: usize = 50;

#[derive(Clone, Debug, Serialize)]
pub struct Totals {
    pub nulls: u64,
    /// NULL is not among them.
    pub distinct: u64,
    pub min: Value,
    pub max: Value,
    pub mean: Option<f64>,
    /// Texts that are empty or all white space.
    pub blanks: Option<u64>,
    pub length: Option<Lengths>,
}

/// In characters.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Lengths {
    pub min: u64,
    pub max: u64,
}

/// The number of rows, and the totals of each column.
pub async fn take(reader: &dyn Reader, selection: &Selection<'_>) -> Result<(u64, Vec<Totals>), String> {
    let rows = counts(reader, &selection.rows(ALWAYS), [count_if(ALWAYS)]).await?.into_iter().sum::<u64>();
    let mut totals = Vec::new();
    for columns in selection.columns.chunks(columns_at_once(MAX_CELLS, rows)) {
        let list: Vec<_> = columns.iter().map(aggregates).flatten_ok().try_collect()?;
        let values = one_row(reader, &selection.rows(ALWAYS), list).await?;
        for (filled, distinct, min, max, mean, not_blank, shortest, longest) in values.into_iter().tuples() {
            let filled = filled.as_u64().unwrap_or_default();
            totals.push(Totals {
                nulls: rows.saturating_sub(filled),
                distinct: distinct.as_u64().unwrap_or_default(),
                min: shortened(min),
                max: shortened(max),
                mean: if let Value::Float(mean) = mean { Some(mean).filter(|it| it.is_finite()) } else { None },
                blanks: not_blank.as_u64().map(|not_blank| filled.saturating_sub(not_blank)),
                length: shortest.as_u64().zip(longest.as_u64()).map(|(min, max)| Lengths { min, max }),
            });
        }
    }
    Ok((rows, totals))
}

fn aggregates(column: &Column) -> Result<[String; 8], String> {
    let (name, kind) = (quote_name(&column.name), &column.kind);
    let only = |applies: bool, aggregate: String| if applies { aggregate } else { "NULL".to_owned() };
    let is_text = *kind == Type::String;
    Ok([
        format!("count({name})"),
        format!("count(DISTINCT {})", comparable(&name, kind)),
        only(is_plain(kind), format!("min({name})")),
        only(is_plain(kind), format!("max({name})")),
        only(is_number(kind), format!("avg(CAST({name} AS DOUBLE))")),
        only(is_text, count_if(&not_null::test(&[column], true)?.good)),
        only(is_text, format!("min(length({name}))")),
        only(is_text, format!("max(length({name}))")),
    ])
}

pub fn columns_at_once(cells: u64, rows: u64) -> usize {
    ((cells / rows.max(1)) as usize).clamp(1, MAX_COLUMNS)
}

/// `rows` is what follows `FROM`.
pub async fn counts(
    reader: &dyn Reader,
    rows: &str,
    aggregates: impl IntoIterator<Item = String>,
) -> Result<Vec<u64>, String> {
    let values = one_row(reader, rows, aggregates.into_iter().collect()).await?;
    let counts = values.iter().map(Value::as_u64).collect::<Option<_>>();
    counts.ok_or_else(|| "the engine did not answer with counts".to_owned())
}

async fn one_row(reader: &dyn Reader, rows: &str, aggregates: Vec<String>) -> Result<Vec<Value>, String> {
    if aggregates.is_empty() {
        return Ok(Vec::new());
    }
    let list = aggregates.iter().enumerate().map(|(at, aggregate)| format!("{aggregate} AS total{at}")).join(", ");
    Ok(select(reader, &format!("SELECT {list} FROM {rows}")).await?.concat())
}
