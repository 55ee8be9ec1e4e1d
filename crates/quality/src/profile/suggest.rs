//! Rules that hold for the profiled rows, with room for an ordinary day and none for a typical fault.
//!
//! Most follow from the profile's exact numbers. A pattern is a guess from the shapes, so it is tried on all rows.

use itertools::Itertools;
use serde_json::{Value as Json, json};
use terrace_catalog::{DateFormat, Pattern};
use terrace_engine::{Reader, Value};
use terrace_sql::{Column, Type};

use super::keys::is_identifier;
use super::tally::MAX_LISTED;
use super::totals::{MAX_COLUMNS, counts};
use super::{ColumnProfile, Lengths, Personal, Profile, Selection, is_among, is_number, is_time, words};
use crate::rules::pattern;
use crate::samples::MASK;
use crate::sql::{ALWAYS, count_if};

/// A list is taken for complete when its values have this many rows each, on average.
const MIN_ROWS_FOR_EACH_LISTED: u64 = 5;
/// A column with more NULLs is optional, and gets no `not_null`.
const MAX_NULL_PERCENT: u64 = 30;
const MAX_SHAPES_IN_PATTERN: usize = 3;
const YEARS_OF_ROOM: i32 = 10;
const CODE_WORDS: &str = "status state type kind flag level grade gender sex is has";
const DATE_SPELLINGS: [&str; 4] = ["yyyy-MM-dd", "yyyyMMdd", "yyyy/MM/dd", "yyyy-MM-dd HH:mm:ss"];

/// One item of a table's `rules`.
#[derive(Clone, Debug)]
pub struct Suggestion {
    pub kind: &'static str,
    pub options: Json,
    pub tolerance: Option<String>,
    columns: Vec<String>,
}

impl Suggestion {
    fn of(kind: &'static str, column: &ColumnProfile, options: Json) -> Self {
        let mut all = json!({"column": column.name});
        options.as_object().into_iter().flatten().for_each(|(key, value)| all[key] = value.clone());
        Self { kind, options: all, tolerance: None, columns: vec![column.name.clone()] }
    }
}

/// Leaves out those of a kind and columns for which the table already has a rule.
pub async fn suggest(
    reader: &dyn Reader,
    selection: &Selection<'_>,
    profile: &Profile,
) -> Result<Vec<Suggestion>, String> {
    if profile.rows == 0 {
        return Ok(Vec::new());
    }
    // What is true of each row of all dates is true of each date's, but a share or a count is not.
    let is_one_batch = selection.date.is_some() || !selection.is_dated;
    let least_rows = if is_one_batch { round_down(profile.rows as f64 / 2.0).max(1.0) as u64 } else { 1 };
    let mut rules =
        vec![Suggestion { kind: "row_count", options: json!({"min": least_rows}), tolerance: None, columns: vec![] }];
    let is_data = |name: &&String| !selection.dating.contains(name);
    if let Some(key) = profile.keys.first() {
        // Within one date, the partition is no part of the key.
        let is_part = |name: &&String| is_data(name) || selection.table.chain().is_some();
        let columns = key.iter().filter(is_part).cloned().collect_vec();
        let unique = Suggestion { kind: "unique", options: json!(columns), tolerance: None, columns };
        rules.extend(Some(unique).filter(|unique| !unique.columns.is_empty()));
    }
    let columns = profile.columns.iter().filter(|it| is_data(&&it.name) && it.totals.distinct > 0).collect_vec();
    let patterns = patterns_that_hold(reader, selection, profile.rows, &columns).await?;
    for (column, pattern) in columns.into_iter().zip(patterns) {
        rules.extend(not_null(column, profile.rows).filter(|rule| is_one_batch || rule.tolerance.is_none()));
        let is_dates =
            pattern.as_ref().is_some_and(|options| options["format"].as_str().is_some_and(|it| it.starts_with("date")));
        let is_key = profile.keys.first().is_some_and(|key| key[..] == [column.name.as_str()]);
        let listed = accepted_values(column, profile.rows).filter(|_| !is_dates);
        let pattern = pattern.map(|options| Suggestion::of("pattern", column, options));
        rules.extend(listed.or(pattern).or_else(|| range(column, is_key)).or_else(|| length(column)));
    }
    let is_declared = |new: &Suggestion| {
        let mut declared = selection.table.rules.iter().filter(|rule| rule.filter.is_none());
        declared.any(|rule| match (rule.kind.name(), rule.kind.columns()) {
            (kind, _) if kind != new.kind => false,
            ("not_null", columns) => new.columns.iter().all(|name| columns.contains(name)),
            (_, columns) => columns.iter().sorted().eq(new.columns.iter().sorted()),
        })
    };
    Ok(rules.into_iter().filter(|rule| !is_declared(rule)).collect())
}

/// A column that has some NULLs may have half as many again, and at least two rows in a hundred more.
fn not_null(column: &ColumnProfile, rows: u64) -> Option<Suggestion> {
    let columns = vec![column.name.clone()];
    let percent = (column.totals.nulls * 100).div_ceil(rows);
    (percent <= MAX_NULL_PERCENT).then(|| Suggestion {
        kind: "not_null",
        options: if column.totals.blanks == Some(0) {
            json!({"columns": columns, "blank": true})
        } else {
            json!(columns)
        },
        tolerance: (percent > 0).then(|| format!("{}%", percent + (percent / 2).max(2))),
        columns,
    })
}

fn accepted_values(column: &ColumnProfile, rows: u64) -> Option<Suggestion> {
    let is_integer = matches!(column.kind, Type::TinyInt | Type::SmallInt | Type::Int | Type::BigInt);
    let is_short_text = column.totals.length.is_some_and(|length| length.max <= 40);
    let holds_codes = is_short_text || is_integer && words(&column.name).any(|word| is_among(word, CODE_WORDS));
    let values = column.commonest.iter().map(|frequent| &frequent.value).collect_vec();
    let are_all_known = values.len() as u64 == column.totals.distinct
        && (2..=MAX_LISTED).contains(&values.len())
        && values.iter().all(|value| value.as_str() != Some(MASK));
    let is_settled = rows - column.totals.nulls >= column.totals.distinct * MIN_ROWS_FOR_EACH_LISTED;
    let is_reference = words(&column.name).next_back() == Some("id");
    (holds_codes && are_all_known && is_settled && !is_reference).then(|| {
        let values = values.into_iter().sorted_by_key(|value| (value.as_i64(), value.to_string())).collect_vec();
        Suggestion::of("accepted_values", column, json!({"values": values}))
    })
}

/// Twice today's reach lets growth pass, and stops a change of unit or sign. Keys, ids and times only grow.
fn range(column: &ColumnProfile, is_key: bool) -> Option<Suggestion> {
    if column.personal.is_some() {
        return None;
    }
    if is_time(&column.kind) {
        let year: i32 = column.totals.min.as_str()?.split_once('-')?.0.parse().ok()?;
        let year = Some(year - YEARS_OF_ROOM).filter(|year| (1000..=9999).contains(year))?;
        return Some(Suggestion::of("range", column, json!({"min": format!("{year}-01-01")})));
    }
    // Beyond this, doubling and rounding could leave the type or lose digits. NaN is the greatest value, and stops here.
    let number = |value: &Value| value.to_string().parse::<f64>().ok().filter(|number| number.abs() < 1e17);
    let (least, greatest) =
        number(&column.totals.min).zip(number(&column.totals.max)).filter(|_| is_number(&column.kind))?;
    let reach = |end: f64| if end > 0.0 { round_up(2.0 * end) as i64 } else { 0 };
    let bounds = match is_key || is_identifier(&column.name) || greatest == 0.0 {
        true => json!({"min": -reach(-least)}),
        false => json!({"min": -reach(-least), "max": reach(greatest)}),
    };
    Some(Suggestion::of("range", column, bounds))
}

fn length(column: &ColumnProfile) -> Option<Suggestion> {
    let Lengths { min, max } = column.totals.length?;
    Some(Suggestion::of("length", column, json!({"min": min.div_ceil(2), "max": round_up(2.0 * max as f64) as u64})))
}

/// The whole numbers 1, 2, 5, 10, 20 and so on.
fn round_numbers() -> impl DoubleEndedIterator<Item = f64> {
    (0..19).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)))
}

fn round_up(number: f64) -> f64 {
    round_numbers().find(|round| *round >= number).unwrap_or(number)
}

/// To its first digit.
fn round_down(number: f64) -> f64 {
    let unit = 10_f64.powi(number.max(1.0).log10() as i32);
    (number / unit).floor() * unit
}

/// For each column, the options of the strictest pattern that all its values match.
async fn patterns_that_hold(
    reader: &dyn Reader,
    selection: &Selection<'_>,
    rows: u64,
    columns: &[&ColumnProfile],
) -> Result<Vec<Option<Json>>, String> {
    let guesses = columns.iter().enumerate().flat_map(|(at, it)| guesses(it).into_iter().map(move |guess| (at, guess)));
    let mut found = vec![None; columns.len()];
    for guesses in guesses.collect_vec().chunks(MAX_COLUMNS) {
        let matching = |(at, (pattern, _)): &(usize, (Pattern, Json))| {
            pattern::test(&Column::new(&columns[*at].name, Type::String), pattern).map(|test| count_if(&test.good))
        };
        let matching: Vec<_> = guesses.iter().map(matching).try_collect()?;
        for ((at, (_, options)), good) in guesses.iter().zip(counts(reader, &selection.rows(ALWAYS), matching).await?) {
            if good == rows - columns[*at].totals.nulls {
                found[*at].get_or_insert_with(|| options.clone());
            }
        }
    }
    Ok(found)
}

/// The strictest first.
fn guesses(column: &ColumnProfile) -> Vec<(Pattern, Json)> {
    let Some(Lengths { min, max }) = column.totals.length else { return Vec::new() };
    let all_have = |length: usize| [min, max] == [length as u64; 2];
    let is = |personal| column.personal.is_some_and(|it| it == personal || it == Personal::Sensitive);
    let formats = [
        (is(Personal::IdNumber) && all_have(18), Pattern::CnId, "cn_id"),
        (all_have(18), Pattern::CnUscc, "cn_uscc"),
        (is(Personal::BankCard) && min >= 12 && max <= 19, Pattern::BankCard, "bank_card"),
        (is(Personal::Phone) && all_have(11), Pattern::CnMobile, "cn_mobile"),
        (is(Personal::Email), Pattern::Email, "email"),
    ];
    let formats = formats.into_iter().filter(|(fits, ..)| *fits).map(|(_, it, name)| (it, json!({"format": name})));
    let dates = DATE_SPELLINGS.into_iter().filter(|spelling| all_have(spelling.len())).filter_map(|spelling| {
        Some((Pattern::Date(DateFormat::new(spelling).ok()?), json!({"format": format!("date:{spelling}")})))
    });
    let shapes: Option<Vec<_>> = column.shapes.iter().map(|shape| shape.lenient.as_deref()).collect();
    let regex = shapes.filter(|shapes| (1..=MAX_SHAPES_IN_PATTERN).contains(&shapes.len())).map(|it| it.join("|"));
    let regex = regex.filter(|regex| !regex.is_empty()).map(|it| (Pattern::Regex(it.clone()), json!({"regex": it})));
    formats.chain(dates).chain(regex).collect()
}
