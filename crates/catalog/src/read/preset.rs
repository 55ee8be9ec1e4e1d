//! A built-in preset of `rules/`, with the project's own standards merged into it.

use std::collections::BTreeMap;
use std::sync::Arc;

use terrace_sql::Source;

use super::node::Node;
use super::standards::{KEYS, named, standards};
use super::table::RULES;
use super::yaml::{Mistakes, Tree, Value, YamlFile};
use super::{layers, merge};
use crate::{ColumnNote, Layer, Standards};

/// Names and texts. The first is the default.
pub(crate) const PRESETS: [(&str, &str); 4] = [
    ("none", include_str!("../../../../rules/none.yaml")),
    ("onedata", include_str!("../../../../rules/onedata.yaml")),
    ("inc-full-zip", include_str!("../../../../rules/inc-full-zip.yaml")),
    ("bank", include_str!("../../../../rules/bank.yaml")),
];

pub(super) struct Preset<'a> {
    pub layers: Vec<Layer>,
    pub standards: Standards,
    /// What `fields` say of columns.
    pub standard_notes: Arc<BTreeMap<String, ColumnNote>>,
    defaults: BTreeMap<String, Node<'a>>,
    rules_by_strategy: Vec<(String, Node<'a>)>,
}

/// The one document that a preset and the files of `standards/` come to.
pub(super) fn merged((name, text): (&str, &str), files: &[Arc<Source>], mistakes: &Mistakes) -> Option<Tree> {
    let preset = YamlFile::parse(Source::new(format!("preset {name}"), text), mistakes)?.trees.pop()?;
    let mut own: Option<Tree> = None;
    for file in files.iter().filter_map(|source| YamlFile::parse(source.clone(), mistakes)) {
        for fields in file.documents().filter(|it| !it.is_null()).filter_map(|it| it.fields(KEYS, &[])) {
            // A heading with nothing under it, as when its lines are commented out, does not mean to remove anything.
            let is_set = |key: &str| fields.given(key).is_some_and(|node| !node.is_left_empty());
            let tree = merge::only(fields.node.tree, |key| KEYS.iter().any(|it| it.name == key) && is_set(key));
            match &mut own {
                Some(own) => merge::beside(own, &tree, mistakes),
                None => own = Some(tree),
            }
        }
    }
    Some(merge::under(preset, own.as_ref()))
}

/// A folder that is no project may have a `standards/` for some other purpose.
pub(super) fn looks_like_standards(source: &Arc<Source>) -> bool {
    let is_known = |(key, _): &(Tree, Tree)| KEYS.iter().any(|known| key.written() == Some(known.name));
    let is_ours = |tree: &Tree| matches!(&tree.value, Value::Map(entries) if entries.iter().any(is_known));
    YamlFile::parse(source.clone(), &Mistakes::default()).is_some_and(|file| file.trees.iter().any(is_ours))
}

impl<'a> Preset<'a> {
    pub fn read(merged: &'a Tree, mistakes: &'a Mistakes) -> Option<Self> {
        let fields = Node::document(merged, mistakes).fields(KEYS, &[])?;
        let standards = standards(&fields);
        let (layers, defaults) = layers::layers(fields.get("layers"), &standards);
        let notes = standards.fields.iter().map(|(name, field)| (name.clone(), field.note.clone()));
        let rules_by_strategy = named(fields.get("rules_by_strategy"));
        for (_, rules) in &rules_by_strategy {
            super::load::strategy_name(rules.key());
            RULES.check_keys(*rules);
        }
        Some(Self { layers, standard_notes: Arc::new(notes.collect()), standards, defaults, rules_by_strategy })
    }

    /// The keys that the tables of a layer have unless they set them.
    pub fn defaults(&self, layer: &str) -> Option<Node<'a>> {
        self.defaults.get(layer).copied()
    }

    /// The rules of every table that is loaded in this way.
    pub fn rules(&self, strategy: &str) -> impl Iterator<Item = Node<'a>> {
        self.rules_by_strategy.iter().filter(move |(name, _)| name == strategy).flat_map(|(_, rules)| rules.items())
    }

    /// The rules of every table of a layer.
    pub fn layer_rules(&self, layer: &str) -> Vec<Node<'a>> {
        let defaults = self.defaults(layer).and_then(Node::entries).into_iter().flatten();
        defaults.filter(|(key, rules)| *key == "rules" && !rules.is_null()).flat_map(|it| it.1.items()).collect()
    }
}

pub(crate) fn preset_layers(preset: (&str, &str)) -> Option<Vec<Layer>> {
    let mistakes = Mistakes::default();
    Some(Preset::read(&merged(preset, &[], &mistakes)?, &mistakes)?.layers)
}
