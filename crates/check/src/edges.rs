//! The edges of lineage that a change adds and removes.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use terrace_lineage::{ColumnId, Lineage};
use terrace_sql::TableName;

pub(crate) struct EdgeChanges {
    pub tables: Difference,
    pub columns: Difference,
}

/// Each edge is its source and its target. Sorted by target.
pub(crate) struct Difference {
    pub added: Vec<[String; 2]>,
    pub removed: Vec<[String; 2]>,
}

/// A table, and one of its columns or none.
type End<'a> = (&'a TableName, Option<&'a str>);

impl EdgeChanges {
    pub fn between(before: &Lineage, now: &Lineage) -> Self {
        Self {
            tables: Difference::between(table_edges(before), table_edges(now)),
            columns: Difference::between(column_edges(before), column_edges(now)),
        }
    }
}

fn table_edges(lineage: &Lineage) -> FxHashSet<[End<'_>; 2]> {
    lineage.table_edges.iter().map(|edge| [edge.source, edge.target].map(|end| (&lineage[end].name, None))).collect()
}

fn column_edges(lineage: &Lineage) -> FxHashSet<[End<'_>; 2]> {
    let end = |column: ColumnId| (&lineage[lineage[column].table].name, Some(lineage[column].name.as_str()));
    lineage.column_edges.iter().map(|edge| [edge.source, edge.target].map(end)).collect()
}

impl Difference {
    fn between<'a>(before: FxHashSet<[End<'a>; 2]>, now: FxHashSet<[End<'a>; 2]>) -> Self {
        let name = |(table, column): End| column.map_or_else(|| table.to_string(), |it| format!("{table}.{it}"));
        let only_in = |one: &FxHashSet<[End<'a>; 2]>, other| {
            let edges = one.difference(other).sorted_by_key(|[source, target]| (*target, *source));
            edges.map(|edge| edge.map(name)).collect()
        };
        Self { added: only_in(&now, &before), removed: only_in(&before, &now) }
    }
}
