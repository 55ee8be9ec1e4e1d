//! What is declared of each kind of rule, and what their readers share.

use terrace_sql::{Expression, Span};

use super::super::Context;
use super::super::columns::Columns;
use super::super::key::{Key, Shape, key};
use super::super::node::{Fields, Node};
use super::COMMON_KEYS;
use crate::rule::check_aggregate;
use crate::{Dimension, Nulls, RuleKind, Table};

pub(super) const COLUMN: Key = key("column", Shape::Text, "The column that is tested.").required();
pub(super) const COLUMNS: Key = key("columns", Shape::TEXTS, "The columns that are tested.").required();
pub(super) const MEASURE: Key = key("measure", Shape::Text, "A SQL aggregate. The default is count(*).");

type Read = fn(Node<'_>, &Subject<'_>) -> Option<RuleKind>;

#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub key: Key,
    pub dimension: Dimension,
    pub nulls: Nulls,
    /// The common options that have no meaning for it.
    pub refused: &'static [&'static str],
    pub read: Read,
}

impl Kind {
    pub const fn new(name: &'static str, dimension: Dimension, read: Read) -> Self {
        Self { key: key(name, Shape::Text, ""), dimension, nulls: Nulls::Skip, refused: &[], read }
    }

    pub const fn takes(self, shape: Shape, about: &'static str) -> Self {
        Self { key: key(self.key.name, shape, about), ..self }
    }

    pub const fn nulls_are_bad(self) -> Self {
        Self { nulls: Nulls::Bad, ..self }
    }

    pub const fn refuses(self, refused: &'static [&'static str]) -> Self {
        Self { refused, ..self }
    }

    pub const fn judges_a_number(self) -> Self {
        self.refuses(&["tolerance", "nulls"])
    }
}

/// The table of the rule that is being read.
pub(super) struct Subject<'a> {
    pub table: &'a Table,
    pub columns: Columns,
    pub context: &'a Context<'a>,
    pub load_is_mistaken: bool,
}

impl Subject<'_> {
    pub fn column(&self, fields: &Fields<'_>) -> Option<String> {
        self.columns.one(fields.require("column", "amount")?)
    }

    pub fn column_list(&self, fields: &Fields<'_>) -> Option<Vec<String>> {
        self.columns.some(fields.require("columns", "[id]")?)
    }

    /// The outer `None` is a mistake, and the inner one the default.
    pub fn measure(&self, fields: &Fields<'_>) -> Option<Option<Span>> {
        let Some(node) = fields.get("measure") else { return Some(None) };
        let text = self.columns.condition(node, &self.context.variables)?;
        let measure = Expression::parse_filled(&text, &self.context.variables).ok()?;
        node.accept(check_aggregate(&measure, &self.columns.named()))?;
        Some(Some(text))
    }
}

/// A kind's own options. A common one among them is a slip of indentation, and is named as such.
pub(super) fn options<'a>(node: Node<'a>, known: &[Key]) -> Option<Fields<'a>> {
    let is_common = |name: &str| COMMON_KEYS.iter().any(|common| common.name == name);
    if let Some((key, value)) = node.entries()?.into_iter().find(|(key, _)| is_common(key)) {
        let kind = node.key().written().unwrap_or_default();
        return value.key().fail(format!("`{key}` is not an option of `{kind}`"), format!("put it beside `{kind}`"));
    }
    node.fields(known, &[])
}

/// Without DDL or a load, only the stored table can tell.
pub(super) fn has_no_partitions(table: &Table) -> bool {
    table.partition.is_none() && (table.schema.is_some() || table.load.is_some())
}
