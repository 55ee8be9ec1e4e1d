//! The keys that a zipper load and a zipper rule share.

use chrono::Datelike;
use itertools::Itertools;

use super::columns::Columns;
use super::node::{Fields, Node};
use crate::batch_date::TypedTime;
use crate::{Calendar, Chain, Intervals, Table};

pub(super) const CHAIN_KEYS: [&str; 5] = ["key", "columns", "open_end", "intervals", "ignore"];
/// 1970-01-01 and 2038-01-19, the ends of Unix time, are in use as markers.
const BUSINESS_YEARS: std::ops::Range<i32> = 1971..2037;

/// What `fields` does not say is as in `base`, the chain of the table's load.
pub(super) fn chain(fields: &Fields<'_>, base: Option<&Chain>, table: &Table, calendar: &Calendar) -> Option<Chain> {
    let columns = Columns::of(table);
    let mut chain = base.cloned().unwrap_or_else(|| Chain::new(Vec::new()));
    if let Some(names) = fields.read("columns", |node| node.fields(&["start", "end", "mark", "surrogate"], &[])) {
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
    let intervals = [("half_open", Intervals::HalfOpen), ("closed", Intervals::Closed)];
    chain.intervals = fields.read("intervals", |node| node.choice(&intervals, &[])).unwrap_or(chain.intervals);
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
