//! Candidate keys: columns, or two or three together, that tell all rows apart.

use itertools::Itertools;
use terrace_engine::Reader;
use terrace_sql::{Type, quote_name};

use super::totals::{MAX_CELLS, columns_at_once, counts};
use super::{ColumnProfile, Selection, is_among, is_time, words};
use crate::sql::ALWAYS;

const MAX_KEYS: usize = 5;
/// Only the likeliest columns are combined, which bounds the sets of two and three at 28 and 56.
const MAX_COMBINED: usize = 8;
/// Most sets repeat within the first rows, and need no look at the others.
const TRIAL_ROWS: u64 = 20_000;
/// The sets of each size that are tried on all rows.
const MAX_VERIFIED: usize = 6;

type Key<'a> = Vec<&'a ColumnProfile>;

pub async fn find(
    reader: &dyn Reader,
    selection: &Selection<'_>,
    rows: u64,
    columns: &[ColumnProfile],
) -> Result<Vec<Vec<String>>, String> {
    // Lower is likelier. Among the rows of all dates, a key needs its date.
    let rank = |column: &ColumnProfile| match &column.name {
        name if selection.key.contains(name) => 0,
        name if selection.dating.contains(name) || is_identifier(name) => 1,
        _ => 2,
    };
    // Columns with many values tell rows apart by chance, so of two sets the one with fewer combinations is likelier.
    let order = |key: &Key| {
        let ranks = key.iter().map(|column| rank(column));
        (ranks.clone().max() != Some(0), ranks.min() == Some(2), key.len(), combinations(key))
    };
    let usable = columns.iter().filter(|it| it.totals.nulls == 0 && it.totals.distinct > 1 && can_identify(&it.kind));
    let (single, parts): (Key, Key) = usable.sorted_by_key(|it| rank(it)).partition(|it| it.totals.distinct == rows);
    let mut keys: Vec<Key> = single.into_iter().map(|column| vec![column]).collect();
    for size in [2, 3] {
        if keys.iter().any(|key| key.iter().any(|column| rank(column) < 2)) {
            break;
        }
        let sets = parts.iter().copied().take(MAX_COMBINED).combinations(size).filter(|set| {
            combinations(set) >= rows && !keys.iter().any(|key| key.iter().all(|it| names(set).contains(&it.name)))
        });
        let sets = sets.sorted_by_key(order).collect_vec();
        keys.extend(verified(reader, selection, rows, sets).await?);
    }
    keys.sort_by_key(order);
    Ok(keys.iter().take(MAX_KEYS).map(|key| names(key).cloned().collect()).collect())
}

/// Whether the name is that of an id or a serial number.
pub fn is_identifier(name: &str) -> bool {
    words(name).next_back().is_some_and(|word| is_among(word, "id no key sk code cd sn seq uuid guid number"))
        || ["编号", "编码", "单号", "序号"].iter().any(|end| name.ends_with(end))
}

/// Amounts are distinct only by chance.
fn can_identify(kind: &Type) -> bool {
    *kind == Type::String || is_time(kind) || kind.exact_digits().is_some_and(|(_, scale)| scale == 0)
}

fn combinations(key: &Key) -> u64 {
    key.iter().fold(1, |all, column| all.saturating_mul(column.totals.distinct))
}

fn names<'a>(key: &Key<'a>) -> impl Iterator<Item = &'a String> {
    key.iter().map(|column| &column.name)
}

async fn verified<'a>(
    reader: &dyn Reader,
    selection: &Selection<'_>,
    rows: u64,
    mut sets: Vec<Key<'a>>,
) -> Result<Vec<Key<'a>>, String> {
    let all_rows = selection.rows(ALWAYS);
    if rows > TRIAL_ROWS {
        let first_rows = format!("(SELECT * FROM {all_rows} LIMIT {TRIAL_ROWS}) first_rows");
        sets = distinct_in(reader, &first_rows, TRIAL_ROWS, sets).await?;
        sets.truncate(MAX_VERIFIED);
    }
    distinct_in(reader, &all_rows, rows, sets).await
}

/// The sets that have a distinct value in each of the `rows` of `source`.
async fn distinct_in<'a>(
    reader: &dyn Reader,
    source: &str,
    rows: u64,
    sets: Vec<Key<'a>>,
) -> Result<Vec<Key<'a>>, String> {
    let mut kept = Vec::new();
    for sets in sets.chunks(columns_at_once(MAX_CELLS, rows * 3)) {
        let count = |set: &Key| format!("count(DISTINCT {})", names(set).map(|name| quote_name(name)).join(", "));
        let counts = counts(reader, source, sets.iter().map(count).collect_vec()).await?;
        kept.extend(sets.iter().zip(counts).filter(|(_, distinct)| *distinct == rows).map(|(set, _)| set.clone()));
    }
    Ok(kept)
}
