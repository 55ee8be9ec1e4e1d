//! A table's `rules`: what is common to every kind.

mod id;
mod join_kinds;
mod kind;
mod measure_kinds;
mod numbers;
mod pattern;
mod row_kinds;
mod shared;

use terrace_sql::Diagnostic;

use self::id::{default_id, own_id};
use self::kind::{Kind, Subject};
pub(super) use self::shared::{SHARED_RULE, complete, defaults};
use super::Context;
use super::columns::Columns;
use super::key::{Key, Shape, key, names};
use super::node::{Fields, Node};
use crate::{Allowance, Dimension, Nulls, Rule, Scope, Severity, SkippedRule, Table};

/// One item of a table's `rules`.
pub(super) const RULE: Shape = Shape::Joined(keys);

const DEFAULT_SAMPLES: usize = 20;
const MAX_SAMPLES: usize = 10_000;
const SEVERITIES: [(&str, Severity); 2] = [("fail", Severity::Fail), ("warn", Severity::Warn)];
const SCOPES: [(&str, Scope); 2] = [("batch", Scope::Batch), ("table", Scope::Table)];
const NULLS: [(&str, Nulls); 2] = [("skip", Nulls::Skip), ("bad", Nulls::Bad)];
const DIMENSIONS: [(&str, Dimension); 6] = [
    ("completeness", Dimension::Completeness),
    ("uniqueness", Dimension::Uniqueness),
    ("validity", Dimension::Validity),
    ("consistency", Dimension::Consistency),
    ("accuracy", Dimension::Accuracy),
    ("timeliness", Dimension::Timeliness),
];
const COMMON_KEYS: [Key; 9] = [
    key("id", Shape::Text, "Results are kept under it. The default is made from the kind and its columns."),
    key("severity", Shape::Choice(|| names(&SEVERITIES)), "`fail`, the default, keeps a batch from being published."),
    key("where", Shape::Text, "A SQL condition. The rule sees only the rows for which it is true."),
    key("tolerance", Shape::Text, "The bad rows allowed: a count, or a percent of those tested."),
    key("description", Shape::Text, "What the rule is for. It starts the result's message."),
    key("scope", Shape::Choice(|| names(&SCOPES)), "`table` takes in earlier partitions and every version."),
    key("nulls", Shape::Choice(|| names(&NULLS)), "Whether a NULL is left untested, or is bad."),
    key("dimension", Shape::Choice(|| names(&DIMENSIONS)), "What it is scored under. The default is by kind."),
    key("samples", Shape::Count, "How many bad rows a breach keeps. The default is 20."),
];

fn kinds() -> impl Iterator<Item = Kind> {
    row_kinds::ROW_KINDS.into_iter().chain(join_kinds::JOIN_KINDS).chain(measure_kinds::MEASURE_KINDS)
}

fn keys() -> Vec<Key> {
    kinds().map(|kind| kind.key).chain(COMMON_KEYS).collect()
}

/// Gives the table its own rules, and notes which of those that it may be given it skips.
pub(super) fn apply_rules(table: &mut Table, fields: &Fields<'_>, context: &Context<'_>) {
    // A mistaken load hides the columns that it adds and the chain that it has.
    let load_is_mistaken = fields.get("load").is_some() && table.load.is_none();
    let mut rules: Vec<Rule> = Vec::new();
    for node in fields.get("rules").into_iter().flat_map(Node::items) {
        let columns = if load_is_mistaken { Columns::unknown(&table.name) } else { Columns::of(table) };
        let subject = Subject { table, columns, context, load_is_mistaken };
        let Some(rule) = node.fields(&keys(), &[]).and_then(|fields| rule(&fields, &subject)) else { continue };
        match rules.iter().find(|first| first.id == rule.id) {
            Some(first) => node.report(same_id(table, first, &rule)),
            None => rules.push(rule),
        }
    }
    table.rules = rules;
    table.skipped_rules = fields.read("skip_rules", Node::entries).into_iter().flatten().map(skipped).collect();
}

fn same_id(table: &Table, first: &Rule, second: &Rule) -> Diagnostic {
    Diagnostic::new(format!("two rules of {} have the id `{}`", table.name, first.id))
        .at(second.span.clone())
        .also(first.span.clone(), "the first")
        .help("give one of them an `id` of its own")
}

fn skipped((id, reason): (&str, Node<'_>)) -> SkippedRule {
    if reason.is_null() || reason.text().is_some_and(|text| text.trim().is_empty()) {
        reason.key().reject(format!("`{id}` is skipped without a reason"), "say why, after the colon");
    }
    SkippedRule { id: id.to_owned(), span: (!reason.is_inherited()).then(|| reason.key().span()) }
}

fn rule(fields: &Fields<'_>, subject: &Subject<'_>) -> Option<Rule> {
    let (declared, options) = kind_of(fields)?;
    let name = declared.key.name;
    // The kind comes first, so that the columns named so far are its own.
    let kind = (declared.read)(options, subject);
    let filter = fields.read("where", |node| subject.columns.condition(node, &subject.context.variables));
    let id = fields.read("id", own_id);
    let severity = fields.read("severity", |node| node.choice(&SEVERITIES, &[]));
    let tolerance = fields.read("tolerance", |node| node.accept(node.text()?.parse()));
    let scope = fields.read("scope", |node| node.choice(&SCOPES, &[]));
    let nulls = fields.read("nulls", |node| node.choice(&NULLS, &[]));
    let dimension = fields.read("dimension", |node| node.choice(&DIMENSIONS, &[]));
    let samples = fields.read("samples", samples);
    fields.forbid(declared.refused.iter().copied(), &format!("`{name}`"), "remove it: it has no meaning here");
    if matches!(name, "not_null" | "zipper") && nulls == Some(Nulls::Skip) {
        fields.forbid(["nulls"], &format!("`{name}`, for which a NULL is bad"), "leave rows out with `where`");
    }

    let kind = kind.filter(|_| fields.get("where").is_none() || filter.is_some())?;
    kind.columns().iter().for_each(|column| subject.columns.note(column));
    Some(Rule {
        id: id.unwrap_or_else(|| default_id(&kind, filter.as_ref())),
        span: options.key().span(),
        kind,
        severity: severity.unwrap_or(Severity::Fail),
        filter,
        tolerance: tolerance.unwrap_or(Allowance::Count(0)),
        description: fields.text("description"),
        scope: scope.unwrap_or(Scope::Batch),
        nulls: nulls.unwrap_or(declared.nulls),
        dimension: dimension.unwrap_or(declared.dimension),
        samples: samples.unwrap_or(DEFAULT_SAMPLES),
        own_columns: subject.columns.named(),
        is_shared: false,
    })
}

/// The one kind that an item names, and its options.
fn kind_of<'a>(fields: &Fields<'a>) -> Option<(Kind, Node<'a>)> {
    let mut present = kinds().filter_map(|kind| Some((kind, fields.given(kind.key.name)?)));
    let Some((kind, options)) = present.next() else {
        // Any other key has been reported, and is likely a misspelt kind.
        let is_option = |name: &str| COMMON_KEYS.iter().chain(&shared::SELECTORS).any(|key| key.name == name);
        if fields.node.entries()?.iter().all(|(key, _)| is_option(key)) {
            let names: Vec<_> = kinds().map(|kind| kind.key.name).collect();
            let way_out = format!("add one of {}; a rule's options take no `-` of their own", names.join(", "));
            fields.node.reject("this rule does not say what to test", way_out);
        }
        return None;
    };
    for (other, options) in present {
        let cause = format!("one rule cannot be both `{}` and `{}`", kind.key.name, other.key.name);
        options.key().reject(cause, "start each rule with its own `-`");
    }
    Some((kind, options))
}

fn samples(node: Node<'_>) -> Option<usize> {
    let count = usize::try_from(node.count()?).ok().filter(|count| *count <= MAX_SAMPLES);
    count.or_else(|| node.fail("too many samples", format!("a rule keeps at most {MAX_SAMPLES}")))
}
