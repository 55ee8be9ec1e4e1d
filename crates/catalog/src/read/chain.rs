//! The keys that a zipper load and a zipper rule share.

use itertools::Itertools;
use terrace_sql::Type;

use super::columns::Columns;
use super::node::{Fields, Node};
use crate::{Calendar, Chain, Intervals, Table};

pub(super) const CHAIN_KEYS: [&str; 5] = ["key", "columns", "open_end", "intervals", "ignore"];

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
    let mark = declared.clone().find(|column| Some(&column.name) == chain.mark.as_ref());
    if let Some(mark) = mark.filter(|mark| mark.kind != Type::String) {
        let cause = format!("the zipper's mark `{}` holds I or D, but its type is {}", mark.name, mark.kind);
        place("columns").reject(cause, "declare it as string, or write `columns: {mark: null}` or another name");
    }
    place("open_end").accept(chain.sql(calendar, declared));
    Some(chain)
}

fn open_end(node: Node<'_>) -> Option<String> {
    match node.written() {
        Some(text) if node.is_null() || text.is_empty() => {
            node.fail("`open_end` cannot be NULL or empty", "write a date or a marker, such as 9999-12-31")
        }
        _ => node.text().map(str::to_owned),
    }
}
