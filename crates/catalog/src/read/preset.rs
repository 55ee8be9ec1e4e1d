//! The built-in presets of `rules/`.

use terrace_sql::Source;

use super::node::Node;
use super::yaml::{Mistakes, YamlFile};
use crate::Layer;

/// Names and texts. The first is the default.
pub(crate) const PRESETS: [(&str, &str); 4] = [
    ("none", include_str!("../../../../rules/none.yaml")),
    ("onedata", include_str!("../../../../rules/onedata.yaml")),
    ("inc-full-zip", include_str!("../../../../rules/inc-full-zip.yaml")),
    ("bank", include_str!("../../../../rules/bank.yaml")),
];

pub(super) const RETENTION_UNITS: &str = "dwh";

pub(super) struct Preset<'a> {
    pub layers: Vec<Layer>,
    rules_by_strategy: Vec<(&'a str, Node<'a>)>,
}

impl<'a> Preset<'a> {
    pub fn file((name, text): (&str, &str), mistakes: &'a Mistakes) -> Option<YamlFile<'a>> {
        YamlFile::parse(Source::new(format!("preset {name}"), text), mistakes)
    }

    pub fn read(file: &'a YamlFile<'a>) -> Option<Self> {
        let fields = file.documents().next()?.fields(&["layers", "rules_by_strategy"], &[])?;
        let entries = |key| fields.read(key, Node::entries).unwrap_or_default();
        let layers = entries("layers").into_iter().filter_map(layer).collect();
        Some(Self { layers, rules_by_strategy: entries("rules_by_strategy") })
    }

    /// The rules of every table that is loaded in this way.
    pub fn rules(&self, strategy: &str) -> impl Iterator<Item = Node<'a>> {
        self.rules_by_strategy.iter().filter(move |(name, _)| *name == strategy).flat_map(|(_, rules)| rules.items())
    }
}

pub(crate) fn preset_layers(preset: (&str, &str)) -> Option<Vec<Layer>> {
    let mistakes = Mistakes::default();
    Some(Preset::read(&Preset::file(preset, &mistakes)?)?.layers)
}

fn layer((name, node): (&str, Node<'_>)) -> Option<Layer> {
    let fields = node.fields(&["label", "name", "reads", "raw", "serving", "isolated", "defaults"], &[])?;
    let defaults = fields.read("defaults", |node| node.fields(&["retention"], &[]));
    let reads = fields.get("reads").into_iter().flat_map(Node::items).filter_map(Node::text);
    Some(Layer {
        name: name.to_owned(),
        label: fields.text("label")?,
        table_names: fields.text("name")?,
        reads: reads.map(str::to_owned).collect(),
        raw: fields.flag("raw"),
        serving: fields.flag("serving"),
        isolated: fields.flag("isolated"),
        retention: defaults.and_then(|defaults| defaults.read("retention", |node| node.duration(RETENTION_UNITS))),
    })
}
