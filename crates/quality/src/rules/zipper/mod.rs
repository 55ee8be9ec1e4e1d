//! `zipper`: each version has a key and a valid day, no two of a key share a day, and two that touch differ.
//!
//! Sorting each key's versions is slow. So grouping first clears the keys that are
//! surely sound, and only the others are sorted.

mod shortcut;
#[cfg(test)]
mod tests;
mod validity;

use itertools::Itertools;
use terrace_catalog::Chain;
use terrace_sql::{Column, Type, quote_name};

pub use self::shortcut::{checks_load, quickest_plan};
use self::validity::{NEVER, Validity};
use crate::measure::Scan;
use crate::plan::{Bad, Plan};
use crate::samples::SampleQuery;
use crate::sql::{ALWAYS, both, comparable};
use crate::subject::Subject;

pub fn plan(subject: &Subject, chain: &Chain, scope: &Scan, seen: &str) -> Result<Plan, String> {
    let is_value = |column: &&Column| {
        let aside = chain.key.iter().chain(&chain.ignore).map(String::as_str).chain(chain.columns());
        !aside.chain(subject.batch_partition()).contains(column.name.as_str())
    };
    let versions = Versions {
        rows: format!("{} WHERE {}", scope.relation, both(&scope.condition, seen)),
        key: subject.columns(&chain.key)?,
        values: subject.columns.iter().filter(is_value).collect(),
        dates: format!("{} AS starts, {} AS ends", quote_name(&chain.start), quote_name(&chain.end)),
        validity: Validity::new(subject.calendar, &subject.chain_sql(chain)?, chain.intervals),
    };
    let faults = format!("({} UNION ALL {}) faults", versions.without_key(), versions.misplaced());

    let shown = chain.key.iter().zip(versions.key_names());
    let shown = shown.chain([(&chain.start, "starts".to_owned()), (&chain.end, "ends".to_owned())]);
    Ok(Plan {
        scope: scope.rows(ALWAYS),
        tested: scope.rows(seen),
        bad: Bad::Counted(Scan::of(faults.clone()).rows(ALWAYS)),
        samples: SampleQuery {
            columns: shown.map(|(name, alias)| (name.clone(), alias)).collect(),
            source: faults,
            remark: Some(("fault", "fault".to_owned())),
        },
    })
}

struct Versions<'a> {
    /// What follows `FROM`.
    rows: String,
    key: Vec<&'a Column>,
    values: Vec<&'a Column>,
    /// The select list of the two dates as they are stored.
    dates: String,
    validity: Validity,
}

impl Versions<'_> {
    fn without_key(&self) -> String {
        let Self { rows, dates, .. } = self;
        let (keys, named_keys) = (self.key_names().join(", "), renamed("key", &self.key).join(", "));
        let has_no_key = self.key_names().map(|key| format!("{key} IS NULL")).join(" OR ");
        format!(
            "SELECT {keys}, starts, ends, 'no key' AS fault
             FROM (SELECT {named_keys}, {dates} FROM {rows}) version WHERE {has_no_key}"
        )
    }

    /// The versions that have a key and are bad, each with its fault.
    ///
    /// Among versions in order, one overlaps another if an earlier one ends after its start or the next starts before
    /// its end. If not, all earlier ones have ended by its start, so it touches one with the same values exactly if
    /// the latest end among those is its start.
    fn misplaced(&self) -> String {
        let Self { rows, dates, validity: Validity { first, after }, .. } = self;
        let (suspects, keys) = (self.suspect_keys(), self.key_names().join(", "));
        let columns = renamed("key", &self.key).chain(renamed("value", &self.values)).join(", ");
        let values = names("value", &self.values).map(|value| format!(", {value}")).join("");
        let same_key = self.key.iter().zip(self.key_names());
        let same_key =
            same_key.map(|(column, key)| format!("{} = suspect.`terrace_{key}`", value(column))).join(" AND ");
        let in_order = "ORDER BY first_unit, after_unit";
        let earlier = format!("{in_order} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING");
        let of_key = format!("PARTITION BY {keys}, first_unit < after_unit");
        // The few suspects come first, since an engine may hold a join's first side in memory.
        format!(
            "SELECT * FROM (
               SELECT {keys}, starts, ends,
                 CASE WHEN first_unit IS NULL OR after_unit IS NULL THEN 'a date is missing or unreadable'
                      WHEN first_unit >= after_unit THEN 'never valid'
                      WHEN max(after_unit) OVER ({of_key} {earlier}) > first_unit
                        OR lead(first_unit) OVER ({of_key} {in_order}) < after_unit THEN 'overlaps another'
                      WHEN max(after_unit) OVER ({of_key}{values} {earlier}) = first_unit
                        THEN 'same values as the version before' END AS fault
               FROM (SELECT {columns}, {dates}, {first} AS first_unit, {after} AS after_unit
                     FROM ({suspects}) suspect JOIN (SELECT * FROM {rows}) version ON {same_key}) version
             ) judged WHERE fault IS NOT NULL"
        )
    }

    /// Every key that has a bad version, and a few that do not: those with a gap, or with digests equal by chance.
    ///
    /// Each start adds one to the number of a key's valid versions, and each end takes one away. If that number rises
    /// just once, by one, then no two versions overlap, and those that touch meet in pairs.
    fn suspect_keys(&self) -> String {
        let Self { rows, validity: Validity { first, after }, .. } = self;
        let (keys, named_keys) = (self.key_names().join(", "), renamed("key", &self.key).join(", "));
        let results = self.key_names().map(|key| format!("{key} AS terrace_{key}")).join(", ");
        let digested = self.values.iter().filter_map(|column| digestible(column)).chain(["0".to_owned()]).join(", ");
        format!(
            "SELECT {results} FROM (
               SELECT {keys}, sum(CASE WHEN first_unit < after_unit THEN 1 - 2 * is_end ELSE 2 END) AS rise,
                      count(*) > 1 AND min(digest) = max(digest) AS unchanged
               FROM (SELECT {named_keys}, {first} AS first_unit, {after} AS after_unit, xxhash64({digested}) AS digest
                     FROM {rows}) version
               LATERAL VIEW posexplode(array(first_unit, after_unit)) edges AS is_end, unit
               WHERE is_end = 0 OR unit < {NEVER}
               GROUP BY {keys}, unit
             ) edge GROUP BY {keys} HAVING sum(if(unchanged, 2, greatest(rise, 0))) > 1"
        )
    }

    fn key_names(&self) -> impl Iterator<Item = String> + use<> {
        names("key", &self.key)
    }
}

/// Something to hash that is the same for equal values, such as 0.0 and -0.0. It may be the same for others too.
fn digestible(column: &Column) -> Option<String> {
    let name = quote_name(&column.name);
    match column.kind {
        Type::Array(_) | Type::Map(..) | Type::Struct(_) | Type::Void => None,
        Type::Float | Type::Double => Some(format!("if(isnan({name}), 0, abs({name}))")),
        _ => Some(name),
    }
}

fn value(column: &Column) -> String {
    comparable(&quote_name(&column.name), &column.kind)
}

/// Names of our own, so that no column of the table clashes with what the queries add.
fn names(prefix: &'static str, columns: &[&Column]) -> impl Iterator<Item = String> + use<> {
    (0..columns.len()).map(move |index| format!("{prefix}{index}"))
}

fn renamed(prefix: &'static str, columns: &[&Column]) -> impl Iterator<Item = String> {
    columns.iter().zip(names(prefix, columns)).map(|(column, name)| format!("{} AS {name}", value(column)))
}
