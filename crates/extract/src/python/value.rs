//! As much of a Python value as leads to SQL.

use std::rc::Rc;

use super::Code;
use super::spark::Frame;
use crate::text::Text;
use crate::ways::Content;

/// Lists inside lists. Deeper ones count as unknown.
const MAX_DEPTH: usize = 16;

/// Only the end of a long chain of calls is kept as an object's origin.
const MAX_ORIGIN_BYTES: usize = 256;

#[derive(Clone, Default, PartialEq)]
pub enum Value<'t> {
    /// A string or a number.
    Text(Text),
    Items(Items<'t>),
    /// A function or a class.
    Definition(Code<'t>),
    /// An object of one of the program's classes.
    Instance,
    Frame(Rc<Frame>),
    Foreign(Rc<Foreign>),
    None,
    #[default]
    Unknown,
}

/// What a library gave.
#[derive(Clone, Default, PartialEq)]
pub struct Foreign {
    /// The names that led to it, as in `pyhive.hive.connect.cursor`.
    pub origin: String,
    pub database: Option<String>,
}

/// A list, a tuple or, with keys, a dictionary.
#[derive(Clone)]
pub struct Items<'t> {
    pub entries: Rc<[(Option<String>, Value<'t>)]>,
    depth: usize,
}

impl PartialEq for Items<'_> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.entries, &other.entries)
    }
}

impl<'t> Value<'t> {
    pub fn items(entries: Vec<(Option<String>, Self)>) -> Self {
        let depths = entries.iter().map(|(_, value)| if let Self::Items(items) = value { items.depth } else { 0 });
        let depth = depths.max().unwrap_or(0) + 1;
        if depth > MAX_DEPTH { Self::Unknown } else { Self::Items(Items { entries: entries.into(), depth }) }
    }

    pub fn list(values: impl IntoIterator<Item = Self>) -> Self {
        Self::items(values.into_iter().map(|value| (None, value)).collect())
    }

    pub fn plain(text: &str) -> Self {
        Self::Text(Text::from(text))
    }

    pub fn foreign(origin: &str, database: Option<String>) -> Self {
        let origin = origin[origin.ceil_char_boundary(origin.len().saturating_sub(MAX_ORIGIN_BYTES))..].to_owned();
        Self::Foreign(Rc::new(Foreign { origin, database }))
    }

    pub fn entries(&self) -> &[(Option<String>, Self)] {
        if let Self::Items(items) = self { &items.entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().rfind(|(known, _)| known.as_deref() == Some(key)).map(|(_, value)| value)
    }

    /// What a `for` goes over: a list's values, or a dictionary's keys.
    pub fn elements(&self) -> Vec<Self> {
        self.entries().iter().map(|(key, value)| key.as_deref().map_or_else(|| value.clone(), Self::plain)).collect()
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn known(&self) -> Option<&str> {
        self.as_text().filter(|text| text.is_known()).map(|text| &**text)
    }

    /// As `str()` gives it. What is not known takes `name`.
    pub fn text(&self, name: &str) -> Text {
        self.as_text().filter(|text| !text.is_nameless()).cloned().unwrap_or_else(|| Text::unknown(name))
    }

    /// The bytes that working on it copies.
    pub fn weight(&self) -> usize {
        let own = |value: &Self| size_of::<Self>() + value.as_text().map_or(0, Text::weight);
        own(self)
            + self.entries().iter().map(|(key, value)| key.as_ref().map_or(0, String::len) + own(value)).sum::<usize>()
    }
}

impl Content for Value<'_> {
    fn is_blank(&self) -> bool {
        matches!(self, Self::None) || self.as_text().is_some_and(|text| text.trim().is_empty())
    }

    fn covers(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Text(own), Self::Text(other)) if own.extends(other))
    }
}

/// A call's arguments.
#[derive(Default)]
pub struct Arguments<'t> {
    pub listed: Vec<Value<'t>>,
    pub named: Vec<(String, Value<'t>)>,
}

impl<'t> Arguments<'t> {
    pub fn named(&self, names: &[&str]) -> Option<&Value<'t>> {
        self.named.iter().find(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value)
    }

    /// The first one, which may also be given by one of `names`.
    pub fn first(&self, names: &[&str]) -> Option<&Value<'t>> {
        self.listed.first().or_else(|| self.named(names))
    }

    pub fn into_dictionary(self) -> Value<'t> {
        let given = self.listed.first().map_or(&[][..], Value::entries).iter().cloned();
        Value::items(given.chain(self.named.into_iter().map(|(name, value)| (Some(name), value))).collect())
    }
}
