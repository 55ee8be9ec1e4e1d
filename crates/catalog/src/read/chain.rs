//! The keys that a zipper load and a zipper rule share.

use chrono::Datelike;
use itertools::Itertools;

use super::columns::Columns;
use super::key::{Key, Shape, key, names};
use super::node::{Fields, Node};
use crate::batch_date::TypedTime;
use crate::{Calendar, Chain, Intervals, Table};

pub(super) const CHAIN_KEYS: [Key; 5] = [
    key("key", Shape::TEXTS, "The columns that identify a row."),
    key("columns", Shape::Map(&COLUMN_KEYS), "zipper: the names of the chain's columns."),
    key("open_end", Shape::Text, "zipper: the end date of a version that is still valid, such as 9999-12-31."),
    key("intervals", Shape::Choice(|| names(&INTERVALS)), "zipper: closed if a version is valid on its end date too."),
    key("ignore", Shape::TEXTS, "zipper: columns whose change opens no new version."),
];
const COLUMN_KEYS: [Key; 4] = [
    key("start", Shape::Text, "The first date of a version (开链日期)."),
    key("end", Shape::Text, "The date at which it ends (闭链日期)."),
    key("mark", Shape::Text, "The column that holds I or D; null for none."),
    key("surrogate", Shape::Text, "A column that identifies each version."),
];
const INTERVALS: [(&str, Intervals); 2] = [("half_open", Intervals::HalfOpen), ("closed", Intervals::Closed)];
/// 1970-01-01 and 2038-01-19, the ends of Unix time, are in use as markers.
const BUSINESS_YEARS: std::ops::Range<i32> = 1971..2037;

/// What `fields` does not say is as in `base`, the chain of the table's load.
pub(super) fn chain(fields: &Fields<'_>, base: Option<&Chain>, table: &Table, calendar: &Calendar) -> Option<Chain> {
    let columns = Columns::of(table);
    let mut chain = base.cloned().unwrap_or_else(|| Chain::new(Vec::new()));
    if let Some(names) = fields.read("columns", |node| node.fields(&COLUMN_KEYS, &[])) {
        chain.start = names.read("start", Node::column).unwrap_or(chain.start);
        chain.end = names.read("end", Node::column).unwrap_or(chain.end);
        for (key, name) in [("mark", &mut chain.mark), ("surrogate", &mut chain.surrogate)] {
            if names.given(key).is_some() {
                *name = names.read(key, Node::column);
            }
        }
    }
    if let Some(node) = fields.given("open_end") {
        chain.open_end = open_end(node);
    }
    chain.intervals = fields.read("intervals", |node| node.choice(&INTERVALS, &[])).unwrap_or(chain.intervals);
    chain.ignore = fields.get("ignore").map_or(chain.ignore, |node| columns.list(node));
    if base.is_none() || fields.get("key").is_some() {
        chain.key = columns.some(fields.require("key", "[id]")?)?;
    }

    let place = |key| fields.get(key).unwrap_or(fields.node).key();
    let roles = chain.key.iter().chain(&chain.ignore).map(String::as_str).chain(chain.columns());
    if let Some(name) = roles.duplicates().next() {
        let way_out = "a column can be only one of: key, ignored, start, end, mark, surrogate";
        return place("columns").fail(format!("`{name}` has two roles in this zipper"), way_out);
    }
    let declared = table.schema.iter().flat_map(|schema| schema.all());
    place("open_end").accept(chain.sql(calendar, declared));
    Some(chain)
}

fn open_end(node: Node<'_>) -> Option<String> {
    match node.written() {
        Some(text) if node.is_null() || text.is_empty() => {
            node.fail("`open_end` cannot be NULL or empty", "write a date or a marker, such as 9999-12-31")
        }
        // A version that is closed on that date would look open.
        Some(text) if TypedTime::read(text).is_some_and(|typed| BUSINESS_YEARS.contains(&typed.time.year())) => {
            node.fail(format!("a batch may have the date `{text}`"), "write a date far ahead, such as 9999-12-31")
        }
        _ => node.text().map(str::to_owned),
    }
}
