//! One document of `tables/`, laid over what the DDL says.

use std::collections::BTreeMap;

use chrono::NaiveTime;
use terrace_sql::{Column, Type};

use super::columns::Columns;
use super::load::load;
use super::node::{Fields, Node};
use super::origin::external;
use super::preset::RETENTION_UNITS;
use super::rule::rules;
use super::{Context, Purpose};
use crate::layer::layer_by_name;
use crate::{ColumnNote, Layer, Table, When};

pub(super) const KEYS: [&str; 17] = [
    "table",
    "comment",
    "owner",
    "domain",
    "process",
    "mart",
    "layer",
    "partition",
    "retention",
    "sla",
    "columns",
    "allow_empty",
    "when",
    "external",
    "load",
    "rules",
    "skip_rules",
];

/// Gives a table what its name and DDL imply.
pub(super) fn apply_defaults(table: &mut Table, layers: &[Layer]) {
    set_layer(table, layer_by_name(layers, &table.name));
    table.partition = table.schema.as_ref().and_then(|schema| schema.partitions.first().cloned());
}

fn set_layer(table: &mut Table, layer: Option<&Layer>) {
    table.layer = layer.map(|layer| layer.name.clone());
    table.retention = layer.and_then(|layer| layer.retention);
}

pub(super) fn apply_yaml(table: &mut Table, fields: &Fields<'_>, context: &Context<'_>) {
    table.comment = fields.text("comment").or(table.comment.take());
    table.owner = fields.text("owner");
    table.domain = fields.text("domain");
    table.process = fields.text("process");
    table.mart = fields.text("mart");
    if fields.given("layer").is_some() {
        set_layer(table, fields.read("layer", |node| layer(node, &context.preset.layers)));
    }
    if fields.given("retention").is_some() {
        table.retention = fields.read("retention", |node| node.duration(RETENTION_UNITS));
    }
    table.sla = fields.read("sla", time_of_day);
    table.when = fields.read("when", |node| node.choice(&When::NAMES, &[])).unwrap_or(When::Always);
    table.allow_empty = fields.flag("allow_empty");
    table.external = fields.read("external", |node| external(node, &context.variables));
    table.load = fields.read("load", |node| load(node, table, context));
    table.allow_empty |= table.load.as_ref().is_some_and(|load| load.allow_empty);
    if fields.get("load").is_some() {
        fields.forbid(["external"], "`load`", "an external table is never written; load another table from it");
    } else {
        fields.forbid(["when"], "a table that has no `load`", "set it on the script, under `tasks` in terrace.yaml");
    }
    table.partition = partition(fields, table);
    if let Some(column) = &table.partition.as_ref().filter(|_| table.load.is_some()) {
        let usable = context.calendar.value(context.calendar.containing(Default::default()), &column.kind);
        let usable = usable.map_err(|cause| format!("the batch partition `{}`: {cause}", column.name));
        fields.get("partition").unwrap_or(fields.node).accept(usable);
    }
    table.notes = fields.read("columns", |node| notes(node, &Columns::of(table))).unwrap_or_default();
    if context.purpose == Purpose::Run {
        table.rules = rules(fields, table, context);
    }
}

fn layer<'a>(node: Node<'_>, layers: &'a [Layer]) -> Option<&'a Layer> {
    if layers.is_empty() {
        return node.fail("this project has no layers", "choose a `preset` in terrace.yaml, or remove `layer`");
    }
    node.choice(&layers.iter().map(|layer| (layer.name.as_str(), layer)).collect::<Vec<_>>(), &[])
}

fn time_of_day(node: Node<'_>) -> Option<NaiveTime> {
    let text = node.text()?;
    text.parse().ok().or_else(|| node.fail(format!("`{text}` is not a time of day"), "write it like \"05:00\""))
}

/// `table.partition` comes in as the DDL's first partition column.
fn partition(fields: &Fields<'_>, table: &Table) -> Option<Column> {
    let strategy = table.load.as_ref().map(|load| &load.strategy);
    if let Some(strategy) = strategy.filter(|strategy| !strategy.is_partitioned()) {
        let with = format!("the strategy {}, which keeps no partition for each date", strategy.name());
        fields.forbid(["partition"], &with, "remove it");
        return None;
    }
    let (name, place) = match (fields.given("partition"), &table.partition) {
        (Some(node), _) if node.is_null() && strategy.is_none() => return None,
        (Some(node), _) => (node.column()?, node),
        (None, Some(first)) => return Some(first.clone()),
        (None, None) => ("dt".to_owned(), strategy.and(fields.get("load"))?.key()),
    };
    let Some(schema) = &table.schema else { return Some(Column::new(&name, Type::String)) };
    match schema.column(&name) {
        Some(column) if strategy.is_some() && !schema.partitions.contains(column) => place.fail(
            format!("the batch partition `{name}` is an ordinary column in the DDL of {}", table.name),
            "move it to PARTITIONED BY, or name another with `partition`",
        ),
        Some(column) => Some(column.clone()),
        // A load appends the column, and the folders of an external table supply it.
        None if schema.partitions.is_empty() && fields.get("load").or(fields.get("external")).is_some() => {
            Some(Column::new(&name, Type::String))
        }
        None => place.keep(Columns::of(table).check(&name, place.span())).and(None),
    }
}

fn notes(node: Node<'_>, columns: &Columns) -> Option<BTreeMap<String, ColumnNote>> {
    let mut notes = BTreeMap::new();
    for (_, value) in node.entries()? {
        let (Some(name), Some(fields)) = (columns.one(value.key()), value.fields(&["comment", "sensitive"], &[]))
        else {
            continue;
        };
        let note = ColumnNote { comment: fields.text("comment"), sensitive: fields.flag("sensitive") };
        if notes.insert(name.clone(), note).is_some() {
            value.key().reject(format!("`{name}` is listed twice"), "letter case does not count; keep one");
        }
    }
    Some(notes)
}
