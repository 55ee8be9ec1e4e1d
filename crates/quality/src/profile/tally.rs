//! A column's values in order, each with how often it occurs, and the distribution that they show.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use terrace_engine::{Reader, Value};
use terrace_sql::{Column, Type, quote_name};

use super::{Selection, Totals, is_number, is_plain};
use crate::sql::{ALWAYS, only_if, select};

/// A column with more distinct values than this is sampled down to about this many rows.
const MAX_VALUES: u64 = 50_000;
/// Longer texts are told apart, and shown, by their start.
pub const MAX_CHARACTERS: usize = 200;
const FRACTIONS: [f64; 7] = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99];
const BINS: usize = 10;
const COMMONEST: usize = 5;
/// A column with no more distinct values than this has them all listed.
pub const MAX_LISTED: usize = 20;
/// A value that a sample holds fewer times may be rare in the table.
const MIN_SAMPLED_COUNT: u64 = 10;

pub struct Tally {
    /// Without NULL.
    pub entries: Vec<Entry>,
    /// The sum of their counts.
    pub total: u64,
    /// The table's rows that have a value, if the entries are a sample of those.
    sampled_from: Option<u64>,
}

pub struct Entry {
    pub value: Value,
    pub count: u64,
    /// Where a number or time lies on a line; NaN and the infinities lie nowhere.
    place: Option<f64>,
}

/// The least value that at least this fraction of the values does not exceed.
#[derive(Clone, Debug, Serialize)]
pub struct Quantile {
    pub fraction: f64,
    pub value: Value,
}

/// The least and the greatest value in one of the equal parts of a column's range.
#[derive(Clone, Debug, Serialize)]
pub struct Bin {
    pub from: Value,
    pub to: Value,
    pub rows: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Frequent {
    pub value: Value,
    pub rows: u64,
}

impl Tally {
    /// One for each of the columns, which have one type. `rows` is the number of all rows.
    pub async fn take(
        reader: &dyn Reader,
        selection: &Selection<'_>,
        rows: u64,
        columns: &[(&Column, Totals)],
    ) -> Result<Vec<Self>, String> {
        let sampled_from = |totals: &Totals| (totals.distinct > MAX_VALUES).then_some(rows - totals.nulls);
        let empty =
            |(_, totals): &(_, Totals)| Self { entries: Vec::new(), total: 0, sampled_from: sampled_from(totals) };
        let mut tallies = columns.iter().map(empty).collect_vec();
        let place = match columns.first().map(|(column, _)| &column.kind).filter(|kind| is_plain(kind)) {
            None => return Ok(tallies),
            Some(Type::Date) => "CAST(datediff(col, DATE '1970-01-01') AS DOUBLE)",
            Some(kind) if is_number(kind) || *kind == Type::Timestamp => "CAST(col AS DOUBLE)",
            Some(_) => "NULL",
        };
        let value = |(column, totals): &(&Column, Totals)| {
            let mut value = quote_name(&column.name);
            if totals.length.is_some_and(|length| length.max > MAX_CHARACTERS as u64) {
                value = format!("substr({value}, 1, {MAX_CHARACTERS} + 1)");
            }
            match sampled_from(totals) {
                Some(filled) => only_if(&format!("rand() < {:e}", MAX_VALUES as f64 / filled as f64), &value),
                None => value,
            }
        };
        let values = match columns {
            [one] => format!("0 AS pos, {} AS col", value(one)),
            _ => format!("posexplode(array({}))", columns.iter().map(value).join(", ")),
        };
        let query = format!(
            "SELECT pos, col, count(*), {place} FROM (SELECT {values} FROM {}) cells
             WHERE col IS NOT NULL GROUP BY pos, col ORDER BY pos, col",
            selection.rows(ALWAYS)
        );
        for (position, value, count, place) in select(reader, &query).await?.into_iter().flatten().tuples() {
            let tally = position.as_u64().and_then(|position| tallies.get_mut(position as usize));
            let (tally, count) = tally.zip(count.as_u64()).ok_or("the engine did not answer with counts")?;
            let place = if let Value::Float(place) = place { Some(place).filter(|it| it.is_finite()) } else { None };
            tally.entries.push(Entry { value: shortened(value), count, place });
            tally.total += count;
        }
        Ok(tallies)
    }

    pub fn is_sample(&self) -> bool {
        self.sampled_from.is_some()
    }

    /// The rows of the table that a count of this tally stands for.
    pub fn rows(&self, count: u64) -> u64 {
        self.sampled_from.map_or(count, |filled| (count as f64 * filled as f64 / self.total as f64).round() as u64)
    }

    fn placed(&self) -> impl Iterator<Item = (f64, &Entry)> + Clone {
        self.entries.iter().filter_map(|entry| Some((entry.place?, entry)))
    }

    pub fn quantiles(&self) -> Vec<Quantile> {
        let mut total = 0;
        let running = self.placed().map(|(_, entry)| {
            total += entry.count;
            (total, &entry.value)
        });
        let running = running.collect_vec();
        let quantile = |fraction: f64| {
            // In whole percents, since 0.07 * 100.0 is above 7.
            let rank = ((fraction * 100.0).round() as u64 * total).div_ceil(100);
            let (_, value) = running.get(running.partition_point(|(up_to, _)| *up_to < rank))?;
            Some(Quantile { fraction, value: (*value).clone() })
        };
        FRACTIONS.into_iter().filter_map(quantile).collect()
    }

    /// Parts that hold no value are left out.
    pub fn histogram(&self) -> Vec<Bin> {
        let (Some((least, _)), Some((greatest, _))) = (self.placed().next(), self.placed().last()) else {
            return Vec::new();
        };
        // Halved, so that the range of the doubles does not overflow.
        let share = |place: f64| (place / 2.0 - least / 2.0) / (greatest / 2.0 - least / 2.0);
        let parts = self.placed().map(|(place, entry)| {
            let part = ((share(place) * BINS as f64) as usize).min(BINS - 1);
            (part, &entry.value, &entry.value, entry.count)
        });
        let joined = parts.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1, b.2, a.3 + b.3)) } else { Err((a, b)) });
        joined.map(|(_, from, to, count)| Bin { from: from.clone(), to: to.clone(), rows: self.rows(count) }).collect()
    }

    /// All values if they are few, else the first few that repeat.
    pub fn commonest(&self) -> Vec<Frequent> {
        let (least_count, most) = match self.is_sample() {
            true => (MIN_SAMPLED_COUNT, COMMONEST),
            false if self.entries.len() <= MAX_LISTED => (1, MAX_LISTED),
            false => (2, COMMONEST),
        };
        let repeated = self.entries.iter().filter(|entry| entry.count >= least_count);
        let first = repeated.sorted_by_key(|entry| Reverse(entry.count)).take(most);
        first.map(|entry| Frequent { value: entry.value.clone(), rows: self.rows(entry.count) }).collect()
    }
}

pub fn shortened(value: Value) -> Value {
    match value {
        Value::Text(text) if let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) => {
            Value::Text(format!("{}…", &text[..end]))
        }
        whole => whole,
    }
}
