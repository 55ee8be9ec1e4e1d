//! YAML files as trees that remember where everything was written, and how.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Location, MessageFormatter, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};
use terrace_sql::{Diagnostic, Source, Span};

use super::node::Node;

/// Reading goes on after a mistake, so that one run shows them all.
#[derive(Default)]
pub(super) struct Mistakes(RefCell<Vec<Diagnostic>>);

impl Mistakes {
    pub fn add(&self, mistake: Diagnostic) {
        self.0.borrow_mut().push(mistake);
    }

    pub fn keep<T>(&self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|mistake| self.add(mistake)).ok()
    }

    pub fn move_to(&self, other: &Self) {
        other.0.borrow_mut().extend(self.0.take());
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// By file and position, each once: an anchor's mistake is found at every alias of it.
    pub fn into_sorted(self) -> Vec<Diagnostic> {
        let mut mistakes = self.0.into_inner();
        mistakes.sort_by_cached_key(|mistake| {
            let place = mistake.span.as_ref().map(|span| (span.source.path.clone(), span.line(), span.range.start));
            (place, mistake.message.clone())
        });
        mistakes.dedup();
        mistakes.into_iter().map(crate::secret::conceal).collect()
    }
}

/// Each value knows its file, so a tree may be put together from several.
#[derive(Clone)]
pub(super) struct Tree {
    pub value: Value<Tree>,
    /// It comes from the preset or from a layer's `defaults`, and not from the document that is being read.
    pub is_inherited: bool,
    pub source: Arc<Source>,
    location: Location,
}

impl Tree {
    fn new(source: &Arc<Source>, Parsed(parsed): Parsed) -> Self {
        let tree = |parsed| Self::new(source, parsed);
        let value = match parsed.value {
            Value::Null => Value::Null,
            Value::Bare => Value::Bare,
            Value::Text(text) => Value::Text(text),
            Value::List(items) => Value::List(items.into_iter().map(tree).collect()),
            Value::Map(entries) => Value::Map(entries.into_iter().map(|(key, it)| (tree(key), tree(it))).collect()),
        };
        Self { value, is_inherited: false, source: source.clone(), location: parsed.defined }
    }

    /// Another value in its place.
    pub fn with(&self, value: Value<Self>) -> Self {
        Self { value, source: self.source.clone(), ..*self }
    }

    pub fn span(&self) -> Span {
        span(&self.source, self.location)
    }

    /// A scalar's text, even if YAML reads that as null.
    pub fn written(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            Value::Bare | Value::Null => self.source.text.get(self.span().range),
            Value::List(_) | Value::Map(_) => None,
        }
    }
}

#[derive(serde::Deserialize)]
#[serde(transparent)]
struct Parsed(Spanned<Value<Parsed>>);

#[derive(Clone)]
pub(super) enum Value<Tree> {
    Null,
    /// What YAML takes for a number or a boolean. Only its text in the file counts, since `007` is not `7`.
    Bare,
    Text(String),
    List(Vec<Tree>),
    Map(Vec<(Tree, Tree)>),
}

pub(super) struct YamlFile<'a> {
    pub source: Arc<Source>,
    pub mistakes: &'a Mistakes,
    pub trees: Vec<Tree>,
}

impl<'a> YamlFile<'a> {
    pub fn parse(source: Arc<Source>, mistakes: &'a Mistakes) -> Option<Self> {
        // The library's other limits stay: 64 levels, and a million nodes.
        let options = serde_saphyr::options! {
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 100_000 },
            budget: serde_saphyr::budget! { max_documents: 100_000, enforce_alias_anchor_ratio: false },
            emit_comments: false,
            non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
            reject_unsupported_tags: true,
            with_snippet: false,
        };
        let documents = serde_saphyr::from_str_multiple_with_options(&source.text, options);
        let documents: Vec<Parsed> = mistakes.keep(documents.map_err(|error| unreadable(&source, &error)))?;
        let trees = documents.into_iter().map(|document| Tree::new(&source, document)).collect();
        Some(Self { source, mistakes, trees })
    }

    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> {
        self.trees.iter().map(|tree| Node::document(tree, self.mistakes))
    }
}

fn span(source: &Arc<Source>, location: Location) -> Span {
    let bytes = |count: Option<u64>| count.unwrap_or_default() as usize;
    let start = match location.span().byte_offset() {
        Some(start) => start as usize,
        None => source.text.char_indices().nth(location.span().offset() as usize).map_or(0, |(start, _)| start),
    };
    source.span(start..start + bytes(location.span().byte_len()))
}

fn unreadable(source: &Arc<Source>, error: &serde_saphyr::Error) -> Diagnostic {
    let place = span(source, error.location().unwrap_or(Location::UNKNOWN));
    let mut lines_near = source.text.lines().skip(place.line().saturating_sub(2)).take(2);
    let help = match error.original_error() {
        serde_saphyr::Error::DuplicateMappingKey { .. } => "keep one of the two; put `---` between two tables",
        _ if error.budget_breach().is_some() => "split the file, and use less nesting and fewer aliases",
        _ if lines_near.any(|line| line.contains(['\u{a0}', '\u{3000}'])) => {
            "there is a no-break or full-width space on this line or the one above; replace it with a plain space"
        }
        _ => "indent with spaces, and put 'single quotes' around text that holds any of : # { } [ ] , * ! \\",
    };
    let cause = UserMessageFormatter.format_message(error);
    Diagnostic::new(format!("this YAML cannot be read: {cause}")).at(place).help(help)
}

impl<'de> Deserialize<'de> for Value<Parsed> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

macro_rules! bare {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method<E: Error>(self, _: $kind) -> Result<Self::Value, E> {
            Ok(Value::Bare)
        })*
    };
}

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value<Parsed>;

    bare!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a list or a map")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Map)
    }
}
