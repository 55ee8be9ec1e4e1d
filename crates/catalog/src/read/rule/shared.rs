//! Rules that are written once for many tables: in terrace.yaml, in a layer's defaults, or for a strategy.

use std::collections::{BTreeMap, BTreeSet};

use globset::{GlobBuilder, GlobMatcher};
use terrace_sql::{Diagnostic, TableName};

use super::super::Context;
use super::super::columns::Columns;
use super::super::key::{Key, Shape, key};
use super::super::node::{Fields, Node, suggest};
use super::super::yaml::Mistakes;
use super::kind::{Subject, has_no_partitions};
use super::{keys, rule, same_id};
use crate::{Follow, Project, Rule, RuleKind, Table};

/// One item of `rules` in terrace.yaml.
pub(in crate::read) const SHARED_RULE: Shape = Shape::Joined(shared_keys);

pub(super) const SELECTORS: [Key; 2] = [
    key("tables", Shape::TEXTS, "The tables that get the rule, as `--select` takes them. The default is all."),
    key("except", Shape::TEXTS, "Those among them that do not."),
];

fn shared_keys() -> Vec<Key> {
    [&keys()[..], &SELECTORS].concat()
}

/// The last step of reading rules, once every table is known. `of_project` is `rules` in terrace.yaml.
pub(in crate::read) fn complete(
    project: &mut Project,
    of_project: Option<Node<'_>>,
    follow: Option<Follow>,
    context: &Context<'_>,
    mistakes: &Mistakes,
) {
    let mut given: BTreeMap<TableName, Vec<Rule>> = BTreeMap::new();
    for item in of_project.into_iter().flat_map(Node::items) {
        for (table, rule) in fitting(item, project, follow, context, mistakes) {
            let rules = given.entry(table.name.clone()).or_default();
            match rules.iter().find(|first| first.id == rule.id) {
                Some(first) => mistakes.add(same_id(table, first, &rule)),
                None => rules.push(rule),
            }
        }
    }
    let tables = &mut project.tables;
    for table in tables.values_mut() {
        let mut given = given.remove(&table.name).unwrap_or_default();
        given.extend(defaults(table, context));
        give(table, given, mistakes);
    }
    for rule in tables.values().flat_map(|table| &table.rules) {
        let Some((other, span)) = rule.kind.other_table() else { continue };
        let Some(columns) = tables.get(other).map(Columns::of) else { continue };
        rule.kind.other_columns().iter().for_each(|name| _ = mistakes.keep(columns.check(name, span.clone())));
    }
}

/// An item of terrace.yaml, as a rule of each table that it selects and fits.
fn fitting<'t>(
    item: Node<'_>,
    project: &'t Project,
    follow: Option<Follow>,
    context: &Context<'_>,
    mistakes: &Mistakes,
) -> Vec<(&'t Table, Rule)> {
    let Some(fields) = item.fields(&shared_keys(), &[]) else { return Vec::new() };
    let read = |key| fields.get(key).map(|list| selectors(list, project, follow, context));
    let (chosen, excepted) = (read("tables"), read("except"));
    let is_among = |table: &Table, selectors: &Vec<Selector>| selectors.iter().any(|it| it.matches(table));
    let selected = project.tables.values().filter(|table| {
        chosen.as_ref().is_none_or(|chosen| is_among(table, chosen))
            && !excepted.as_ref().is_some_and(|excepted| is_among(table, excepted))
    });
    let fitting: Vec<_> = selected.filter_map(|table| Some((table, rule_for(table, &fields, context)?))).collect();
    if fitting.is_empty() && mistakes.is_empty() {
        item.reject("this rule fits no table", "check `tables`, `except` and the names of its columns, or remove it");
    }
    fitting
}

/// Those of the table's layer, and then of its strategy.
pub(in crate::read) fn defaults(table: &Table, context: &Context<'_>) -> Vec<Rule> {
    let of_layer = table.layer.iter().flat_map(|layer| context.preset.layer_rules(layer));
    let of_strategy = table.load.iter().flat_map(|load| context.preset.rules(load.strategy.name()));
    of_layer.chain(of_strategy).filter_map(|item| rule_for(table, &item.fields(&keys(), &[])?, context)).collect()
}

/// `None` if the table is known to lack what the rule needs.
fn rule_for(table: &Table, fields: &Fields<'_>, context: &Context<'_>) -> Option<Rule> {
    let columns = Columns::of(table);
    let has = |name: &String| columns.check(name, table.span.clone()).is_ok();
    let names_no_key = |node: Node<'_>| node.entries().is_some_and(|keys| keys.iter().all(|(key, _)| *key != "key"));
    if fields.given("zipper").is_some_and(names_no_key) && table.chain().is_none() {
        return None;
    }
    // The rule is read as if nothing were known of the table, so that what the table lacks is no mistake.
    let mut unknown = Table::new(table.name.clone(), table.span.clone());
    if fields.given("zipper").is_some() {
        (unknown.load, unknown.rules) = (table.load.clone(), table.rules.clone());
    }
    let subject = Subject { table: &unknown, columns: Columns::unknown(&table.name), context, load_is_mistaken: false };
    let rule = rule(fields, &subject)?;
    let lacks_partitions = matches!(rule.kind, RuleKind::Partitions { .. }) && has_no_partitions(table);
    (rule.own_columns.iter().all(has) && !lacks_partitions).then_some(Rule { is_shared: true, ..rule })
}

/// Of rules with one id the first counts, and the table's own are first.
fn give(table: &mut Table, given: Vec<Rule>, mistakes: &Mistakes) {
    let ids: Vec<&str> = given.iter().map(|rule| rule.id.as_str()).collect();
    // Another mistake may be why the rule is missing.
    for skipped in table.skipped_rules.iter().filter(|it| !ids.contains(&it.id.as_str()) && mistakes.is_empty()) {
        let Some(span) = skipped.span.clone() else { continue };
        let way_out = if ids.is_empty() { "remove this line".to_owned() } else { suggest(&skipped.id, &ids) };
        let cause = format!("terrace.yaml and the preset give {} no rule `{}`", table.name, skipped.id);
        mistakes.add(Diagnostic::new(cause).at(span).help(way_out));
    }
    for rule in given {
        let mut taken = table.skipped_rules.iter().map(|it| &it.id).chain(table.rules.iter().map(|it| &it.id));
        if !taken.any(|id| *id == rule.id) {
            table.rules.push(rule);
        }
    }
}

enum Selector {
    Layer(String),
    Name(GlobMatcher),
    Followed(BTreeSet<TableName>),
}

impl Selector {
    fn matches(&self, table: &Table) -> bool {
        match self {
            Self::Layer(layer) => table.layer.as_ref() == Some(layer),
            Self::Name(glob) => glob.is_match(table.name.to_string()) || glob.is_match(&table.name.table),
            Self::Followed(names) => names.contains(&table.name),
        }
    }
}

fn selectors(list: Node<'_>, project: &Project, follow: Option<Follow>, context: &Context<'_>) -> Vec<Selector> {
    let tables = &project.tables;
    let selector = |node: Node<'_>| {
        let written = node.text()?.trim();
        let text = written.to_lowercase();
        if context.preset.layers.iter().any(|layer| layer.name == text) {
            return Some(Selector::Layer(text));
        } else if text.contains(['+', '/']) || project.scripts.iter().any(|file| file.source.path == written) {
            let Some(follow) = follow else {
                return node.fail("a rule cannot choose its tables by task or lineage", "name tables, layers or globs");
            };
            let report = |it: Diagnostic| node.report(if it.span.is_some() { it } else { it.at(node.span()) });
            let names = follow(project, written).map_err(|problems| problems.into_iter().for_each(report));
            return names.ok().map(Selector::Followed);
        }
        let glob = GlobBuilder::new(&text).build().map_err(|cause| format!("{cause}; write a glob such as 'dwd.*'"));
        let selector = Selector::Name(node.accept(glob)?.compile_matcher());
        if tables.values().any(|table| selector.matches(table)) {
            return Some(selector);
        }
        let names: Vec<String> = tables.keys().map(ToString::to_string).collect();
        let layers = context.preset.layers.iter().map(|layer| layer.name.as_str());
        let known: Vec<&str> = layers.chain(names.iter().map(String::as_str)).collect();
        node.fail(format!("no declared table or layer matches `{text}`"), suggest(&text, &known))
    };
    list.items().into_iter().filter_map(selector).collect()
}
