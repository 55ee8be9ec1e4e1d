//! The tables whose columns a change has touched.

use rustc_hash::FxHashMap;
use terrace_lineage::{KnownColumn, TableId};
use terrace_sql::{Span, TableName};

use crate::Model;

/// Of a table whose columns are known on both sides.
pub(super) struct Change<'a> {
    pub name: &'a TableName,
    pub before: &'a [KnownColumn],
    pub now: &'a [KnownColumn],
    /// Its DDL in the working tree.
    pub ddl: Option<&'a Span>,
}

pub(super) fn changes<'a>(model: &Model<'a>) -> Vec<Change<'a>> {
    let Some(base) = model.base else { return Vec::new() };
    let analysis = model.analysis;
    let change = |table: TableId| {
        let (name, facts) = (analysis.name(table), analysis.table(table));
        let before = base.analysis.table(base.analysis.find(name)?).columns.as_deref()?;
        let now = facts.columns.as_deref().filter(|now| *now != before)?;
        Some(Change { name, before, now, ddl: facts.ddl.first() })
    };
    (0..analysis.tables.len()).map(TableId::new).filter_map(change).collect()
}

impl<'a> Change<'a> {
    /// Each column that it had, with the one that has its name now.
    pub fn successors(&self) -> impl Iterator<Item = (&'a KnownColumn, Option<&'a KnownColumn>)> + use<'a> {
        let now = by_name(self.now);
        self.before.iter().map(move |old| (old, now.get(old.name.as_str()).copied()))
    }

    /// Each column that it lost, with the name that is new to the table and has its position and type, if one has.
    pub fn lost(&self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> + use<'a> {
        let (before, now) = (by_name(self.before), self.now);
        self.successors().enumerate().filter(|(_, (_, kept))| kept.is_none()).map(move |(at, (old, _))| {
            let heir = now.get(at).filter(|new| new.kind == old.kind && !before.contains_key(new.name.as_str()));
            (old.name.as_str(), heir.map(|new| new.name.as_str()))
        })
    }
}

fn by_name(columns: &[KnownColumn]) -> FxHashMap<&str, &KnownColumn> {
    columns.iter().map(|column| (column.name.as_str(), column)).collect()
}
