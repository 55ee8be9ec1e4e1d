//! A table's `load`.

use itertools::Itertools;
use terrace_sql::{Diagnostic, Expression, SortKeys, Type, Variables};

use super::Context;
use super::chain::chain;
use super::columns::Columns;
use super::node::{Fields, Node};
use super::origin::origin;
use crate::{Allowance, Changes, Drift, Input, Load, Merge, Strategy, Table, Zipper};

type Read = fn(&Fields<'_>, &Table, &Context<'_>) -> Option<Strategy>;

#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    /// Endings of table names that choose it.
    suffixes: &'static [&'static str],
    options: &'static [&'static str],
    read: Read,
}

const KINDS: [Kind; 6] = [
    Kind { name: "increment", suffixes: &["di", "hi", "mi", "inc"], options: &["drift"], read: increment },
    Kind {
        name: "snapshot",
        suffixes: &["df", "hf", "mf", "full"],
        options: &[],
        read: |_, _, _| Some(Strategy::Snapshot),
    },
    Kind { name: "overwrite", suffixes: &[], options: &[], read: |_, _, _| Some(Strategy::Overwrite) },
    Kind { name: "append", suffixes: &[], options: &["key"], read: append },
    Kind { name: "merge", suffixes: &[], options: &["key", "deleted_when", "order_by", "previous"], read: merge },
    Kind {
        name: "zipper",
        suffixes: &["zip"],
        options: &[
            "key",
            "input",
            "deleted_when",
            "order_by",
            "ignore",
            "columns",
            "open_end",
            "intervals",
            "max_deleted",
        ],
        read: zipper,
    },
];

pub(super) fn load(node: Node<'_>, table: &Table, context: &Context<'_>) -> Option<Load> {
    let options: Vec<&str> = KINDS.iter().flat_map(|kind| kind.options).copied().unique().collect();
    let fields = node.fields(&[&["strategy", "from", "allow_empty"][..], &options].concat(), &[])?;
    let from = fields.require("from", "{table: db.t}").and_then(|node| origin(node, &context.variables));
    let allow_empty = fields.read("allow_empty", Node::flag);

    let kind = kind(&fields, table)?;
    for option in options.into_iter().filter(|option| !kind.options.contains(option)) {
        let owners: Vec<&str> = KINDS.iter().filter(|it| it.options.contains(&option)).map(|it| it.name).collect();
        let way_out = format!("remove it, or use the strategy {}", owners.join(" or "));
        fields.forbid([option], &format!("the strategy {}", kind.name), &way_out);
    }
    let strategy = (kind.read)(&fields, table, context)?;
    let stops_when_empty = matches!(
        strategy,
        Strategy::Snapshot | Strategy::Overwrite | Strategy::Zipper(Zipper { input: Input::Full, .. })
    );
    if allow_empty == Some(false) && !stops_when_empty {
        let with = format!("this {} load, which takes an empty batch", kind.name);
        fields.forbid(["allow_empty"], &with, "to stop an empty batch, add the rule `row_count: {min: 1}`");
    }
    let allow_empty = allow_empty.unwrap_or(table.allow_empty) || !stops_when_empty;
    Some(Load { span: node.key().span(), strategy, from: from?, allow_empty })
}

fn kind(fields: &Fields<'_>, table: &Table) -> Option<Kind> {
    if let Some(node) = fields.get("strategy") {
        return node.choice(&KINDS.map(|kind| (kind.name, kind)), &[]);
    }
    let suffix = table.name.table.rsplit_once('_').map_or("", |(_, suffix)| suffix);
    KINDS.into_iter().find(|kind| kind.suffixes.contains(&suffix)).or_else(|| {
        let names = KINDS.map(|kind| kind.name).join(", ");
        fields.lacks(&["strategy"], &format!("the table's name has no suffix such as _di, so choose from: {names}"))
    })
}

fn increment(fields: &Fields<'_>, table: &Table, _: &Context<'_>) -> Option<Strategy> {
    let drift = fields.read("drift", |node| {
        let drift = node.fields(&["event_time", "margin"], &[])?;
        let event_time = drift.require("event_time", "pay_time").and_then(|node| Columns::of(table).one(node));
        let margin = drift.require("margin", "15m").and_then(|node| node.duration("mhsd"));
        Some(Drift { event_time: event_time?, margin: margin? })
    });
    Some(Strategy::Increment { drift })
}

fn append(fields: &Fields<'_>, table: &Table, _: &Context<'_>) -> Option<Strategy> {
    Some(Strategy::Append { key: key(fields, table)? })
}

fn merge(fields: &Fields<'_>, table: &Table, _: &Context<'_>) -> Option<Strategy> {
    let changes = changes(fields);
    let previous = fields.get("previous").map(|node| Columns::of(table).list(node)).unwrap_or_default();
    let key = key(fields, table)?;
    if let Some(column) = previous.iter().find(|column| key.contains(column)) {
        let cause = format!("`{column}` is part of the key, so it has no previous value");
        fields.get("previous")?.reject(cause, "remove it from `previous`");
    }
    Some(Strategy::Merge(Merge { key, changes, previous }))
}

fn zipper(fields: &Fields<'_>, table: &Table, context: &Context<'_>) -> Option<Strategy> {
    let is_delta =
        fields.get("input").map_or(Some(false), |node| node.choice(&[("full", false), ("delta", true)], &[]));
    if is_delta == Some(false) {
        fields.forbid(["deleted_when", "order_by"], "full input", "add `input: delta` if a batch holds only changes");
    }
    let input = if is_delta == Some(true) { Input::Delta(changes(fields)) } else { Input::Full };
    let max_deleted = fields.read("max_deleted", |node| node.accept(node.text()?.parse()));
    let chain = chain(fields, None, table, context.calendar)?;
    let mark = table.schema.as_ref().zip(chain.mark.as_ref()).and_then(|(schema, mark)| schema.column(mark));
    if let Some(mark) = mark.filter(|mark| mark.kind != Type::String) {
        let cause = format!("the zipper's mark `{}` holds I or D, but its type is {}", mark.name, mark.kind);
        let way_out = "declare it as string, or write `columns: {mark: null}` or another name";
        fields.get("columns").unwrap_or(fields.node).key().reject(cause, way_out);
    }
    Some(Strategy::Zipper(Zipper {
        chain,
        input,
        max_deleted: max_deleted.unwrap_or(Allowance::Percent { digits: 50, scale: 0 }),
    }))
}

fn key(fields: &Fields<'_>, table: &Table) -> Option<Vec<String>> {
    Columns::of(table).some(fields.require("key", "[id]")?)
}

/// These name columns of the source, which the table need not keep.
fn changes(fields: &Fields<'_>) -> Changes {
    let variables = Variables::default();
    let no_variables = |mistake: Diagnostic| match mistake.span.as_ref().map(|span| span.text()) {
        Some(text) if text.starts_with("${") => mistake.help("variables are not filled here; use a `from: {sql: …}`"),
        _ => mistake,
    };
    let deleted_when = fields.read("deleted_when", |node| {
        node.keep(Expression::parse_filled(&node.text_span()?, &variables).map_err(no_variables))
    });
    let order_by = fields.read("order_by", |node| {
        let lists = node
            .items()
            .into_iter()
            .map(|item| item.keep(SortKeys::parse_filled(&item.text_span()?, &variables).map_err(no_variables)));
        let lists: Vec<SortKeys> = lists.collect::<Option<_>>()?;
        let keys = lists.iter().flat_map(|list| list.ast().clone()).collect();
        Some(SortKeys::from_ast(keys, lists.first()?.span().clone()))
    });
    Changes { deleted_when, order_by }
}
