//! A table's `rules`: what is common to every kind.

use sha2::{Digest, Sha256};
use terrace_sql::{Diagnostic, Span};

use super::Context;
use super::columns::Columns;
use super::node::{Fields, Node, suggest};
use super::rule_kinds::{KINDS, Subject, UNBUILT_KINDS};
use crate::{Allowance, Dimension, Nulls, Rule, RuleKind, Scope, Severity, Table};

pub(super) const COMMON_KEYS: [&str; 9] =
    ["id", "severity", "where", "tolerance", "description", "scope", "nulls", "dimension", "samples"];
const DEFAULT_SAMPLES: usize = 20;
const MAX_SAMPLES: usize = 10_000;
const DIMENSIONS: [(&str, Dimension); 6] = [
    ("completeness", Dimension::Completeness),
    ("uniqueness", Dimension::Uniqueness),
    ("validity", Dimension::Validity),
    ("consistency", Dimension::Consistency),
    ("accuracy", Dimension::Accuracy),
    ("timeliness", Dimension::Timeliness),
];

/// The table's own rules, then those of the preset that it neither replaces nor skips.
pub(super) fn rules(fields: &Fields<'_>, table: &Table, context: &Context<'_>) -> Vec<Rule> {
    // A mistaken load hides the columns that it adds, the chain that it has and the rules that it brings.
    let load_is_mistaken = fields.get("load").is_some() && table.load.is_none();
    let columns = if load_is_mistaken { Columns::unknown(&table.name) } else { Columns::of(table) };
    let subject = Subject { table, columns, context, load_is_mistaken };

    let mut rules: Vec<Rule> = Vec::new();
    for node in fields.get("rules").into_iter().flat_map(Node::items) {
        let Some(rule) = rule(node, &subject) else { continue };
        match rules.iter().find(|first| first.id == rule.id) {
            Some(first) => node.report(
                Diagnostic::new(format!("two rules of {} have the id `{}`", table.name, rule.id))
                    .at(rule.span)
                    .also(first.span.clone(), "the first")
                    .help("give one of them an `id` of its own"),
            ),
            None => rules.push(rule),
        }
    }

    let preset = table.load.iter().flat_map(|load| context.preset.rules(load.strategy.name()));
    let preset = preset.chain(table.layer.iter().flat_map(|layer| context.preset.layer_rules(layer)));
    let mut given: Vec<Rule> = preset.filter_map(|node| rule(node, &subject)).collect();
    let skipped = fields.read("skip_rules", Node::entries).unwrap_or_default();
    let ids: Vec<&str> = given.iter().map(|rule| rule.id.as_str()).collect();
    for (id, reason) in &skipped {
        if !ids.contains(id) && !load_is_mistaken {
            let way_out = if ids.is_empty() { "remove this line".to_owned() } else { suggest(id, &ids) };
            reason.key().reject(format!("the preset gives {} no rule `{id}`", table.name), way_out);
        } else if reason.is_null() || reason.text().is_some_and(|text| text.trim().is_empty()) {
            reason.key().reject(format!("`{id}` is skipped without a reason"), "say why, after the colon");
        }
    }
    given.retain(|rule| !skipped.iter().any(|(id, _)| *id == rule.id) && !rules.iter().any(|own| own.id == rule.id));
    rules.extend(given);
    rules
}

fn rule(node: Node<'_>, subject: &Subject<'_>) -> Option<Rule> {
    let names = KINDS.map(|kind| kind.name);
    let fields = node.fields(&[&names[..], &COMMON_KEYS].concat(), &UNBUILT_KINDS)?;
    let mut present = KINDS.iter().filter_map(|kind| Some((kind, fields.given(kind.name)?)));
    let Some((kind, options)) = present.next() else {
        // Any key that is not a common one has been reported.
        if node.entries()?.iter().all(|(key, _)| COMMON_KEYS.contains(key)) {
            let way_out = format!("add one of {}; a rule's options take no `-` of their own", names.join(", "));
            node.reject("this rule does not say what to test", way_out);
        }
        return None;
    };
    for (other, options) in present {
        let cause = format!("one rule cannot be both `{}` and `{}`", kind.name, other.name);
        options.key().reject(cause, "start each rule with its own `-`");
    }

    let filter = fields.read("where", |node| subject.columns.condition(node, &subject.context.variables));
    let id = fields.read("id", own_id);
    let severity =
        fields.read("severity", |node| node.choice(&[("fail", Severity::Fail), ("warn", Severity::Warn)], &[]));
    let tolerance = fields.read("tolerance", |node| node.accept(node.text()?.parse()));
    let scope = fields.read("scope", |node| node.choice(&[("batch", Scope::Batch), ("table", Scope::Table)], &[]));
    let nulls = fields.read("nulls", |node| node.choice(&[("skip", Nulls::Skip), ("bad", Nulls::Bad)], &[]));
    let dimension = fields.read("dimension", |node| node.choice(&DIMENSIONS, &[])).unwrap_or(kind.dimension);
    let samples = fields.read("samples", samples).unwrap_or(DEFAULT_SAMPLES);
    if kind.name == "row_count" {
        fields.forbid(["tolerance", "nulls"], "`row_count`", "remove it: this rule has only `min` and `max`");
    } else if matches!(kind.name, "not_null" | "zipper") && nulls == Some(Nulls::Skip) {
        fields.forbid(["nulls"], &format!("`{}`, for which a NULL is bad", kind.name), "leave rows out with `where`");
    }

    let nulls = nulls.unwrap_or(kind.nulls);
    let kind = (kind.read)(options, subject)?;
    if fields.get("where").is_some() && filter.is_none() {
        return None;
    }
    Some(Rule {
        id: id.unwrap_or_else(|| default_id(&kind, filter.as_ref())),
        span: options.key().span(),
        kind,
        severity: severity.unwrap_or(Severity::Fail),
        filter,
        tolerance: tolerance.unwrap_or(Allowance::Count(0)),
        description: fields.text("description"),
        scope: scope.unwrap_or(Scope::Batch),
        nulls,
        dimension,
        samples,
    })
}

fn own_id(node: Node<'_>) -> Option<String> {
    match node.text()?.trim() {
        "" => node.fail("this id is empty", "write one, or leave `id` out"),
        id => Some(id.to_owned()),
    }
}

fn samples(node: Node<'_>) -> Option<usize> {
    let count = usize::try_from(node.count()?).ok().filter(|count| *count <= MAX_SAMPLES);
    count.or_else(|| node.fail("too many samples", format!("a rule keeps at most {MAX_SAMPLES}")))
}

/// Results are kept by id, so bounds, lists, severity and position have no part in it.
fn default_id(kind: &RuleKind, filter: Option<&Span>) -> String {
    let mut parts = kind.columns().to_vec();
    parts.sort();
    parts.insert(0, kind.name().to_owned());
    let own_text = if let RuleKind::Expression(text) = kind { Some(text) } else { None };
    let sql: String = own_text.into_iter().chain(filter).flat_map(|span| span.text().split_whitespace()).collect();
    if !sql.is_empty() {
        parts.push(Sha256::digest(sql.to_lowercase())[..4].iter().map(|byte| format!("{byte:02x}")).collect());
    }
    parts.join(".")
}
