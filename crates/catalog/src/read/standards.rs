//! The keys of `standards/*.yaml` and of the presets, but for the layers.

use std::collections::{BTreeMap, HashSet};

use ignore::gitignore::Gitignore;
use terrace_sql::Type;

use super::key::{Key, Shape, key, names};
use super::layers::LAYER;
use super::node::{Fields, Node, suggest};
use super::settings::exclude;
use super::table::{NOTE_KEYS, RULES, note};
use crate::template::Naming;
use crate::{Code, CodeList, Domain, Field, Level, Names, Root, RuleSetting, Standards, Template};

pub(super) const KEYS: &[Key] = &[
    key("layers", Shape::Named(&LAYER), "The layers (分层) by name, lowest first. null removes one of the preset's."),
    key("domains", Shape::Named(&Shape::Map(&DOMAIN_KEYS)), "The data domains (数据域), by name."),
    key("marts", Shape::TEXTS, "The names of the marts (集市)."),
    key("names", Shape::Map(&NAME_KEYS), "Templates for names. Those of tables belong to their layers."),
    key("roots", Shape::Named(&Shape::Map(&ROOT_KEYS)), "Word roots (词根): the one word for each meaning."),
    key("fields", Shape::Named(&Shape::Joined(field_keys)), "Field standards (字段标准), by column name."),
    key("codes", Shape::Named(&Shape::Named(&Shape::Text)), "Code lists (码表) by name: each code, with its label."),
    key(
        CHECK_RULES,
        Shape::Named(&RULE_SETTING),
        "The severity of each rule of `terrace check`, and what it leaves be.",
    ),
    key("rules_by_strategy", Shape::Named(&RULES), "Quality rules for every table that is loaded with a strategy."),
];
pub(super) const CHECK_RULES: &str = "rules";
const LABEL: Key = key("label", Shape::Text, "What people call it.");
const DOMAIN_KEYS: [Key; 2] =
    [LABEL, key("processes", Shape::Named(&Shape::Text), "Its business processes (业务过程), each with its label.")];
const NAME_KEYS: [Key; 3] = [
    key("task", Shape::Text, "A script's file name without its extension. {table} is a table that it writes."),
    key("column", Shape::Text, "A column's name, outside raw layers."),
    key("indicator", Shape::Text, "A derived indicator's name, such as \"{name}_{period}\"."),
];
const ROOT_KEYS: [Key; 2] = [LABEL, key("avoid", Shape::TEXTS, "Words that names should not use in its place.")];
const FIELD_KEYS: [Key; 3] = [
    key("type", Shape::Text, "The type that every column of this name has, such as bigint or \"decimal(16,2)\"."),
    key("avoid", Shape::TEXTS, "Names that columns should not have in its place."),
    key("codes", Shape::Text, "The code list that its values come from."),
];
const LEVEL: Shape = Shape::Choice(|| names(&LEVELS));
const RULE_SETTING: Shape = Shape::Either(&[LEVEL, Shape::Map(&RULE_KEYS)]);
const RULE_KEYS: [Key; 2] = [
    key("severity", LEVEL, "An error fails the check; a warning does not."),
    key("except", Shape::TEXTS, "Globs of files or tables that the rule leaves be, such as old/** or ods.*."),
];
const LEVELS: [(&str, Level); 3] = [("error", Level::Error), ("warning", Level::Warning), ("off", Level::Off)];

fn field_keys() -> Vec<Key> {
    [&FIELD_KEYS[..], &NOTE_KEYS].concat()
}

pub(super) fn standards(fields: &Fields<'_>) -> Standards {
    let codes = entries(fields.get("codes"), str::to_owned).into_iter();
    let codes = codes.filter_map(|(name, node)| Some((name, codes_in(node)?))).collect();
    let mut standards = Standards {
        domains: each(fields.get("domains"), domain),
        marts: words(fields.get("marts")),
        names: Names::default(),
        roots: each(fields.get("roots"), root),
        fields: each(fields.get("fields"), |node| field(node, &codes)),
        rules: named(fields.get(CHECK_RULES)).into_iter().filter_map(rule_setting).collect(),
        codes,
    };
    if let Some(names) = fields.read("names", |node| node.fields(&NAME_KEYS, &[])) {
        let read = |key, naming| names.read(key, |node| template(node, naming, &standards));
        standards.names = Names {
            task: read("task", Naming::Task),
            column: read("column", Naming::Object),
            indicator: read("indicator", Naming::Object),
        };
    }
    standards
}

pub(super) fn template(node: Node<'_>, naming: Naming, standards: &Standards) -> Option<Template> {
    node.accept(Template::new(node.text()?, naming, standards))
}

/// The list that a `codes: NAME` names.
pub(super) fn code_list<'a>(node: Node<'_>, lists: &'a BTreeMap<String, CodeList>) -> Option<&'a CodeList> {
    let name = node.text()?;
    lists.get(name).or_else(|| {
        let way_out = match lists.is_empty() {
            true => "declare it under `codes` in standards/*.yaml".to_owned(),
            false => suggest(name, &lists.keys().map(String::as_str).collect::<Vec<_>>()),
        };
        node.fail(format!("there is no code list `{name}`"), way_out)
    })
}

/// The entries of a map of names, in lower case, less those that a null removes.
pub(super) fn named(node: Option<Node<'_>>) -> Vec<(String, Node<'_>)> {
    entries(node, |name| name.trim().to_lowercase())
}

fn entries(node: Option<Node<'_>>, spell: fn(&str) -> String) -> Vec<(String, Node<'_>)> {
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for (name, value) in node.and_then(Node::entries).into_iter().flatten() {
        let name = spell(name);
        if !seen.insert(name.clone()) {
            value.key().reject(format!("`{name}` is listed twice"), "letter case does not count; keep one");
        } else if value.is_left_empty() {
            let way_out = "give it a label or its keys, even if only `{}`; to remove it, write `null`";
            value.key().reject(format!("nothing stands after `{name}`"), way_out);
        } else if !value.is_null() {
            kept.push((name, value));
        }
    }
    kept
}

fn each<'a, T>(node: Option<Node<'a>>, read: impl Fn(Node<'a>) -> Option<T>) -> BTreeMap<String, T> {
    named(node).into_iter().filter_map(|(name, value)| Some((name, read(value)?))).collect()
}

/// Parts of names, in lower case.
pub(super) fn words(node: Option<Node<'_>>) -> Vec<String> {
    node.into_iter().flat_map(Node::items).filter_map(word).collect()
}

pub(super) fn word(node: Node<'_>) -> Option<String> {
    let text = node.text()?.trim();
    let word = text.trim_matches('_').to_lowercase();
    if word.is_empty() || !word.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return node
            .fail(format!("`{text}` cannot be part of a name"), "use letters, digits and _; list several as [a, b]");
    }
    Some(word)
}

fn domain(node: Node<'_>) -> Option<Domain> {
    word(node.key());
    let fields = node.fields(&DOMAIN_KEYS, &[])?;
    let label = |node: Node<'_>| word(node.key()).and(label(node));
    Some(Domain { label: fields.text("label"), processes: each(fields.get("processes"), label) })
}

fn label(node: Node<'_>) -> Option<String> {
    node.text().map(str::to_owned)
}

fn root(node: Node<'_>) -> Option<Root> {
    let fields = node.fields(&ROOT_KEYS, &[])?;
    Some(Root { label: fields.text("label"), avoid: avoided(&fields)? })
}

fn avoided(fields: &Fields<'_>) -> Option<Vec<String>> {
    let (own, avoided) = (fields.node.key().text()?.to_lowercase(), words(fields.get("avoid")));
    if avoided.contains(&own) {
        return fields
            .get("avoid")?
            .fail(format!("`{own}` is both the standard and avoided"), "remove it from `avoid`");
    }
    Some(avoided)
}

fn field(node: Node<'_>, lists: &BTreeMap<String, CodeList>) -> Option<Field> {
    let fields = node.fields(&field_keys(), &[])?;
    let kind = fields.read("type", |node| {
        let text = node.text()?;
        let way_out = "write one as in DDL; inside { }, put quotes around \"decimal(16,2)\"";
        Type::parse(text).ok().or_else(|| node.fail(format!("`{text}` is not a type"), way_out))
    });
    let codes = fields.read("codes", |node| code_list(node, lists).and(label(node)));
    Some(Field { kind, codes, note: note(&fields, None), avoid: avoided(&fields)? })
}

fn codes_in(node: Node<'_>) -> Option<CodeList> {
    let code = |(value, node)| Some(Code { value, label: label(node)? });
    if node.entries()?.is_empty() {
        return node.key().fail("this code list has no code", "add each as `code: label`");
    }
    Some(CodeList { codes: entries(Some(node), str::to_owned).into_iter().filter_map(code).collect() })
}

fn rule_setting((rule, node): (String, Node<'_>)) -> Option<RuleSetting> {
    let level = |node: Node<'_>| node.choice(&LEVELS, &[]);
    let (level, except) = match node.is_map() {
        true => node.fields(&RULE_KEYS, &[]).map(|it| (it.read("severity", level), it.read("except", exclude)))?,
        false => (level(node), None),
    };
    Some(RuleSetting { rule, span: node.key().span(), level, except: except.unwrap_or_else(Gitignore::empty) })
}
