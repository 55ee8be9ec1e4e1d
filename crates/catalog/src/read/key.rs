//! The keys of the YAML files. A map is read against its keys, and the JSON Schemas are made from the same ones.

use super::node::Node;

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// One or two sentences, which an editor shows.
    pub about: &'static str,
    pub is_required: bool,
}

/// What may stand under a key. Null may, wherever the key is not required.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// Any scalar: a number is read as the text that was written.
    Text,
    Flag,
    Count,
    /// A number and one of these letters, as for `Node::duration`.
    Duration(&'static str),
    /// The names that are given to `Node::choice`: `Choice(|| names(&SEVERITIES))`.
    Choice(fn() -> Vec<&'static str>),
    /// A list, or one item alone.
    List(&'static Shape),
    Map(&'static [Key]),
    /// A map whose keys are put together from several lists.
    Joined(fn() -> Vec<Key>),
    /// A map whose keys the user chooses.
    Named(&'static Shape),
    Either(&'static [Shape]),
}

impl Shape {
    pub const TEXTS: Self = Self::List(&Self::Text);

    /// Reports unknown keys at any depth. It is for what is not read until some table has a use for it.
    pub fn check_keys(self, node: Node<'_>) {
        let check_map = |keys: &[Key]| {
            let Some(fields) = node.fields(keys, &[]) else { return };
            keys.iter()
                .filter_map(|key| Some((key, fields.get(key.name)?)))
                .for_each(|(key, it)| key.shape.check_keys(it));
        };
        match self {
            Self::Map(keys) => check_map(keys),
            Self::Joined(keys) => check_map(&keys()),
            Self::List(item) => node.items().into_iter().for_each(|it| item.check_keys(it)),
            Self::Named(value) => node.entries().into_iter().flatten().for_each(|(_, it)| value.check_keys(it)),
            Self::Either(shapes) if node.is_map() => shapes.iter().for_each(|shape| shape.check_keys(node)),
            Self::Either(_) | Self::Text | Self::Flag | Self::Count | Self::Duration(_) | Self::Choice(_) => {}
        }
    }
}

pub(super) const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about, is_required: false }
}

impl Key {
    /// For the schema. The reader still calls `Fields::require`, which has the example to show.
    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }
}

pub(super) fn names<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
    choices.iter().map(|(name, _)| *name).collect()
}
