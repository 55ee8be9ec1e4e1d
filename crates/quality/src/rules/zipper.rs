//! `zipper`: each version has a key and a valid day, no two of a key share a day, and two that touch differ.

use itertools::Itertools;
use terrace_catalog::{Calendar, Chain, ChainSql, Intervals, Period};
use terrace_sql::{Column, Type, quote_name};

use crate::measure::Scan;
use crate::plan::{Bad, Plan};
use crate::samples::Samples;
use crate::sql::{ALWAYS, both, comparable, dates};
use crate::subject::Subject;

/// Later than the number of any hour, day, month or year.
const NEVER: i32 = i32::MAX;

pub fn plan(subject: &Subject, chain: &Chain, versions: &Scan, seen: &str) -> Result<Plan, String> {
    let key = subject.columns(&chain.key)?;
    let is_value = |name: &str| {
        let aside = chain.key.iter().chain(&chain.ignore).map(String::as_str).chain(chain.columns());
        !aside.chain(subject.batch_partition()).contains(&name)
    };
    let values: Vec<&Column> = subject.columns.iter().filter(|column| is_value(&column.name)).collect();
    let rows = format!("{} WHERE {}", versions.relation, both(&versions.condition, seen));
    let validity = Validity::new(subject.calendar, &subject.chain_sql(chain)?, chain.intervals);
    let faults = format!("({}) faults", faults(&rows, &key, &values, chain, &validity));

    let shown = chain.key.iter().zip(aliases("key", &key));
    let shown = shown.chain([(&chain.start, "starts".to_owned()), (&chain.end, "ends".to_owned())]);
    Ok(Plan {
        scope: versions.rows(ALWAYS),
        tested: versions.rows(seen),
        bad: Bad::Counted(Scan::of(faults.clone()).rows(ALWAYS)),
        samples: Samples {
            source: faults,
            columns: shown.map(|(name, alias)| (name.clone(), alias)).collect(),
            remark: Some("fault".to_owned()),
        },
    })
}

/// A query for the bad versions among `rows`, each with its fault.
///
/// Only keys with several versions are sorted. Among versions in order, one overlaps another if an earlier one ends
/// after its start or the next starts before its end. If not, all earlier ones have ended by its start, so it touches
/// one with the same values exactly if the latest end among those is its start.
fn faults(rows: &str, key: &[&Column], values: &[&Column], chain: &Chain, validity: &Validity) -> String {
    let named = |prefix: &'static str, columns: &[&Column]| {
        let values = columns.iter().map(|column| comparable(&quote_name(&column.name), &column.kind));
        values.zip(aliases(prefix, columns)).map(|(value, alias)| format!("{value} AS {alias}")).collect_vec()
    };
    let columns = [named("key", key), named("value", values)].concat().join(", ");
    let (start, end) = (quote_name(&chain.start), quote_name(&chain.end));
    let Validity { first, after } = validity;
    let versions = format!(
        "(SELECT {columns}, {start} AS starts, {end} AS ends, {first} AS first_unit, {after} AS after_unit FROM {rows})"
    );

    let keys = aliases("key", key).join(", ");
    let keys_and_values = aliases("key", key).chain(aliases("value", values)).join(", ");
    let has_key = aliases("key", key).map(|alias| format!("{alias} IS NOT NULL")).join(" AND ");
    let same_key = aliases("key", key).map(|alias| format!("version.{alias} = repeated.{alias}")).join(" AND ");
    let in_order = "ORDER BY first_unit, after_unit";
    let earlier = format!("{in_order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING");
    format!(
        "SELECT {keys}, starts, ends,
                CASE WHEN NOT ({has_key}) THEN 'no key'
                     WHEN first_unit IS NULL OR after_unit IS NULL THEN 'a date is missing or unreadable'
                     ELSE 'never valid' END AS fault
         FROM {versions} version
         WHERE ({has_key} AND first_unit < after_unit) IS NOT TRUE
         UNION ALL
         SELECT {keys}, starts, ends,
                CASE WHEN earlier_end > first_unit OR next_start < after_unit THEN 'overlaps another'
                     ELSE 'same values as the version before' END AS fault
         FROM (SELECT {keys}, starts, ends, first_unit, after_unit,
                      max(after_unit) OVER (PARTITION BY {keys} {earlier}) AS earlier_end,
                      lead(first_unit) OVER (PARTITION BY {keys} {in_order}) AS next_start,
                      max(after_unit) OVER (PARTITION BY {keys_and_values} {earlier}) AS equal_end
               FROM {versions} version
               LEFT SEMI JOIN (SELECT {keys} FROM {versions} version GROUP BY {keys} HAVING count(*) > 1) repeated
                 ON {same_key}
               WHERE first_unit < after_unit) ordered
         WHERE earlier_end > first_unit OR next_start < after_unit OR equal_end = first_unit"
    )
}

/// Names of our own, which no column of the table can clash with.
fn aliases(prefix: &'static str, columns: &[&Column]) -> impl Iterator<Item = String> + use<> {
    (0..columns.len()).map(move |index| format!("{prefix}{index}"))
}

/// When a version is valid, as a half-open range of numbered days (or hours, months or years), whatever `intervals`
/// is. An end is NULL if its date cannot be read.
struct Validity {
    first: String,
    after: String,
}

impl Validity {
    fn new(calendar: &Calendar, chain: &ChainSql, intervals: Intervals) -> Self {
        let is_typed = |column: &Column| matches!(column.kind, Type::Date | Type::Timestamp);
        let digits = dates::digits_pattern(calendar);
        let unit = match digits {
            _ if calendar.period() == Period::Hour => Period::Hour,
            _ if is_typed(&chain.start) && is_typed(&chain.end) => Period::Day,
            "yyyy" => Period::Year,
            "yyyyMM" => Period::Month,
            _ => Period::Day,
        };
        let containing = |column: &Column| {
            let time = dates::read(calendar, column);
            match unit {
                Period::Hour => format!("datediff({time}, DATE '1970-01-01') * 24 + hour({time})"),
                Period::Day => format!("datediff({time}, DATE '1970-01-01')"),
                Period::Month => format!("year({time}) * 12 + month({time})"),
                Period::Year => format!("year({time})"),
            }
        };
        // A version is valid on a day if it is at that day's first moment.
        let at_or_after = |column: &Column| {
            if column.kind == Type::Timestamp || (column.kind != Type::Date && digits.contains('H')) {
                let time = dates::read(calendar, column);
                format!("{} + if({time} > date_trunc('{unit}', {time}), 1, 0)", containing(column))
            } else {
                containing(column)
            }
        };
        let after = match intervals {
            Intervals::HalfOpen => at_or_after(&chain.end),
            Intervals::Closed => format!("{} + 1", containing(&chain.end)),
        };
        let (start, open_end) = (quote_name(&chain.start.name), chain.open_end_literal());
        let starts_open = format!("CAST({start} AS STRING) = CAST({open_end} AS STRING)");
        Self {
            first: format!("if({starts_open}, {NEVER}, {})", at_or_after(&chain.start)),
            after: format!("if({}, {NEVER}, {after})", chain.is_open()),
        }
    }
}
