//! The `layers` of the standards, and their order.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::key::{Key, Shape, key};
use super::node::{Fields, Node, suggest};
use super::standards::{named, template, word, words};
use super::table::SHARED_KEYS;
use crate::template::Naming;
use crate::{Layer, Standards};

pub(super) const LAYER: Shape = Shape::Map(&KEYS);

const KEYS: [Key; 10] = [
    key("label", Shape::Text, "What people call it."),
    key("after", Shape::Text, "The layer just below it. A new layer without this is the highest."),
    key("prefixes", Shape::TEXTS, "The first words of its tables' names. By default its own name."),
    key("databases", Shape::TEXTS, "More databases whose tables are in it: their names, or first or last words."),
    key("name", Shape::Text, "The template of its tables' names, such as \"dwd_{domain}_{name}_{di,df}\"."),
    key("reads", Shape::TEXTS, "The other layers that it may read."),
    key("raw", Shape::Flag, "Its columns mirror the source: they need no comment and follow no naming rule."),
    key("serving", Shape::Flag, "Its tables are marts, which no sensitive value may reach whole."),
    key("isolated", Shape::Flag, "Its marts may not read each other."),
    key("defaults", Shape::Map(SHARED_KEYS), "Keys that its tables have unless they set them."),
];
const MAX_LAYERS: usize = 100;

struct Declared<'a> {
    name: String,
    fields: Fields<'a>,
}

/// Lowest first, and the `defaults` of those that have any.
pub(super) fn layers<'a>(node: Option<Node<'a>>, standards: &Standards) -> (Vec<Layer>, BTreeMap<String, Node<'a>>) {
    let declare =
        |(_, node): (String, Node<'a>)| Some(Declared { name: word(node.key())?, fields: node.fields(&KEYS, &[])? });
    let mut declared: Vec<Declared<'a>> = named(node).into_iter().filter_map(declare).collect();
    if let Some(surplus) = declared.get(MAX_LAYERS) {
        surplus.fields.node.key().reject(format!("there are more than {MAX_LAYERS} layers"), "use domains or marts");
        declared.truncate(MAX_LAYERS);
    }
    let mut layers: Vec<Layer> = order(&declared).into_iter().map(|it| layer(it, &declared, standards)).collect();
    for key in ["prefixes", "databases"] {
        refuse_shared_words(&declared, key);
    }
    add_own_databases(&mut layers);
    let defaults = |Declared { name, fields }: Declared<'a>| {
        let defaults = fields.get("defaults")?;
        Shape::Map(SHARED_KEYS).check_keys(defaults);
        defaults.is_map().then_some((name, defaults))
    };
    (layers, declared.into_iter().filter_map(defaults).collect())
}

fn layer(own: &Declared<'_>, all: &[Declared<'_>], standards: &Standards) -> Layer {
    let Declared { name, fields } = own;
    let reads = fields.get("reads").into_iter().flat_map(Node::items).filter_map(|node| position(node, all));
    Layer {
        name: name.clone(),
        label: fields.text("label").unwrap_or_else(|| name.to_uppercase()),
        prefixes: listed(own, "prefixes"),
        databases: listed(own, "databases"),
        table_names: fields.read("name", |node| template(node, Naming::Object, standards)),
        reads: reads.map(|at| all[at].name.clone()).filter(|read| read != name).unique().collect(),
        raw: fields.flag("raw"),
        serving: fields.flag("serving"),
        isolated: fields.flag("isolated"),
        defaults: None,
    }
}

fn listed(Declared { name, fields }: &Declared<'_>, key: &str) -> Vec<String> {
    match fields.get(key) {
        None if key == "prefixes" => vec![name.clone()],
        list => words(list),
    }
}

/// A layer's name and prefixes show it in a database's name too, unless another layer lists that word.
fn add_own_databases(layers: &mut [Layer]) {
    let mut taken: Vec<String> = layers.iter().flat_map(|layer| layer.databases.clone()).collect();
    let prefixes = layers.iter().enumerate().flat_map(|(at, layer)| layer.prefixes.iter().map(move |it| (at, it)));
    let names = layers.iter().map(|layer| &layer.name).enumerate();
    for (at, word) in prefixes.chain(names).map(|(at, word)| (at, word.clone())).collect::<Vec<_>>() {
        if !taken.contains(&word) {
            layers[at].databases.push(word.clone());
            taken.push(word);
        }
    }
}

fn refuse_shared_words(declared: &[Declared<'_>], key: &str) {
    let mut owners: HashMap<String, &Declared<'_>> = HashMap::new();
    for layer in declared {
        for word in listed(layer, key) {
            if let Some(first) = owners.insert(word.clone(), layer).filter(|first| first.name != layer.name) {
                let place = layer.fields.get(key).or(first.fields.get(key)).unwrap_or(layer.fields.node);
                let cause = format!("`{word}` is among the {key} of both {} and {}", first.name, layer.name);
                place.reject(cause, "keep it in one of them");
            }
        }
    }
}

/// The preset may name a layer that the project has removed.
fn position(node: Node<'_>, all: &[Declared<'_>]) -> Option<usize> {
    let name = word(node)?;
    let position = all.iter().position(|layer| layer.name == name);
    if position.is_none() && !node.is_inherited() {
        let names: Vec<&str> = all.iter().map(|layer| layer.name.as_str()).collect();
        node.reject(format!("there is no layer `{name}`"), suggest(&name, &names));
    }
    position
}

/// As listed, except that a layer with `after` comes straight after that one.
fn order<'d, 'a>(all: &'d [Declared<'a>]) -> Vec<&'d Declared<'a>> {
    let after: Vec<Option<usize>> = all.iter().map(|it| it.fields.read("after", |node| position(node, all))).collect();
    let chain = |first: usize| {
        let (mut chain, mut waiting) = (Vec::new(), vec![first]);
        while let Some(at) = waiting.pop() {
            chain.push(at);
            waiting.extend((0..all.len()).rev().filter(|&next| after[next] == Some(at)));
        }
        chain
    };
    let mut chains: Vec<Vec<usize>> = (0..all.len()).filter(|&at| after[at].is_none()).map(chain).collect();
    // `ods: {after: stg}` puts a new layer below one of the preset's, which stays where it was.
    let is_preset = |at: &usize| KEYS.iter().any(|key| all[*at].fields.given(key.name).is_some_and(Node::is_inherited));
    chains.sort_by_key(|chain| chain.iter().copied().find(is_preset).unwrap_or(chain[0]));
    let mut ordered = chains.concat();
    for at in (0..all.len()).filter(|at| !ordered.contains(at)).collect::<Vec<_>>() {
        let cause = format!("the layer {} has no place, because `after` goes round in a circle", all[at].name);
        all[at].fields.get("after").into_iter().for_each(|node| node.reject(&cause, "remove one `after`"));
        ordered.push(at);
    }
    ordered.into_iter().map(|at| &all[at]).collect()
}
