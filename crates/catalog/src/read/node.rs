//! Typed reading of a YAML tree. A method that gives `None` has recorded why.

use chrono::TimeDelta;
use terrace_sql::{Diagnostic, Source, Span, TableName, nearest};

use super::key::Key;
use super::yaml::{Mistakes, Tree, Value};

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub mistakes: &'a Mistakes,
    pub tree: &'a Tree,
    /// The key that it, or the list that it is in, stands under.
    key: Option<&'a Tree>,
}

impl<'a> Node<'a> {
    pub fn document(tree: &'a Tree, mistakes: &'a Mistakes) -> Self {
        Self { mistakes, tree, key: None }
    }

    /// The same value, whose mistakes are kept apart.
    pub fn reporting_to(self, mistakes: &'a Mistakes) -> Self {
        Self { mistakes, ..self }
    }

    /// Whether it comes from the preset or a layer's `defaults`. It is then passed over where it does not fit.
    pub fn is_inherited(self) -> bool {
        self.tree.is_inherited
    }

    pub fn span(self) -> Span {
        self.tree.span()
    }

    pub fn key(self) -> Self {
        Self { tree: self.key.unwrap_or(self.tree), ..self }
    }

    /// What messages call it.
    fn label(self) -> String {
        self.key.and(self.key().written()).map_or("this document".to_owned(), |key| format!("`{key}`"))
    }

    pub fn report(self, mistake: Diagnostic) {
        self.mistakes.add(mistake);
    }

    pub fn keep<T>(self, result: Result<T, Diagnostic>) -> Option<T> {
        self.mistakes.keep(result)
    }

    pub fn reject(self, cause: impl Into<String>, way_out: impl Into<String>) {
        self.report(Diagnostic::new(cause).at(self.span()).help(way_out));
    }

    pub fn fail<T>(self, cause: impl Into<String>, way_out: impl Into<String>) -> Option<T> {
        self.reject(cause, way_out);
        None
    }

    /// Takes an error of the form "cause; way out".
    pub fn accept<T>(self, result: Result<T, String>) -> Option<T> {
        result.map(Some).unwrap_or_else(|error| {
            let (cause, way_out) = error.rsplit_once("; ").unwrap_or((&error, "correct it"));
            self.fail(cause, way_out)
        })
    }

    pub fn is_null(self) -> bool {
        matches!(self.tree.value, Value::Null)
    }

    /// Whether nothing at all is written, not even `null`.
    pub fn is_left_empty(self) -> bool {
        self.is_null() && !matches!(self.written(), Some("null" | "Null" | "NULL" | "~"))
    }

    pub fn is_map(self) -> bool {
        matches!(self.tree.value, Value::Map(_))
    }

    /// A scalar's text, even if YAML reads that as null. Records nothing.
    pub fn written(self) -> Option<&'a str> {
        self.tree.written()
    }

    pub fn text(self) -> Option<&'a str> {
        match self.written() {
            _ if self.is_null() => {
                self.fail(format!("{} needs a value here", self.label()), "write one; text such as 'null' needs quotes")
            }
            None => self.fail(
                format!("{} takes one value, not a list or a map", self.label()),
                "put quotes around text that starts with { or [, or holds `: `",
            ),
            text => text,
        }
    }

    /// A span whose text is exactly the scalar's, so that errors in it point into the file.
    pub fn text_span(self) -> Option<Span> {
        let (text, whole) = (self.text()?, self.span());
        let source = &whole.source;
        if source.text[..whole.range.start].trim_end_matches(' ').ends_with('!') {
            return self.fail("YAML drops the `!` before this text", "put quotes around all of it");
        }
        if let Some(offset) = whole.text().find(text) {
            let start = whole.range.start + offset;
            return Some(source.span(start..start + text.len()));
        }
        // Indentation or escapes make the file differ from the text, so only the line numbers can be kept.
        Some(Source::part(&source.path, text, whole.line() - 1).whole())
    }

    pub fn flag(self) -> Option<bool> {
        match self.text()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            other => self.fail(format!("{} cannot be `{other}`", self.label()), "write true or false"),
        }
    }

    pub fn count(self) -> Option<u64> {
        let text = self.text()?;
        let cause = || format!("{} cannot be `{text}`", self.label());
        text.parse().ok().or_else(|| self.fail(cause(), "write a whole number, 0 or more"))
    }

    /// A number and one of `units`, which are letters of `smhdw`.
    pub fn duration(self, units: &str) -> Option<TimeDelta> {
        let text = self.text()?;
        let sizes = [('s', 1), ('m', 60), ('h', 3_600), ('d', 86_400), ('w', 604_800)];
        let seconds = sizes.into_iter().filter(|(unit, _)| units.contains(*unit)).find_map(|(unit, seconds)| {
            let number: u16 = text.strip_suffix([unit, unit.to_ascii_uppercase()])?.trim().parse().ok()?;
            Some(i64::from(number) * seconds)
        });
        seconds.map(TimeDelta::seconds).or_else(|| {
            let examples: Vec<String> = units.chars().map(|unit| format!("15{unit}")).collect();
            self.fail(format!("`{text}` is not a length of time"), format!("write it like {}", examples.join(" or ")))
        })
    }

    /// One of `choices`, in any letter case. Those of `unbuilt` are refused by name.
    pub fn choice<T: Clone>(self, choices: &[(&str, T)], unbuilt: &[&str]) -> Option<T> {
        let text = self.text()?;
        let plain = |word: &str| word.to_lowercase().replace('-', "_");
        if let Some((_, chosen)) = choices.iter().find(|(name, _)| plain(name) == plain(text)) {
            return Some(chosen.clone());
        }
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        if unbuilt.contains(&plain(text).as_str()) {
            return self.fail(format!("{} `{text}` is not supported yet", self.label()), one_of(&names));
        }
        self.fail(format!("{} cannot be `{text}`", self.label()), suggest(text, &names))
    }

    /// A list's items. Anything else is a list of one.
    pub fn items(self) -> Vec<Self> {
        match &self.tree.value {
            Value::List(items) => items.iter().map(|tree| Self { tree, ..self }).collect(),
            _ => vec![self],
        }
    }

    /// A map's values with their keys. Null is an empty map.
    pub fn entries(self) -> Option<Vec<(&'a str, Self)>> {
        match &self.tree.value {
            Value::Map(entries) => {
                let values = entries.iter().map(|(key, tree)| Self { tree, key: Some(key), ..self });
                Some(values.map(|value| (value.key().written().unwrap_or_default(), value)).collect())
            }
            Value::Null => Some(Vec::new()),
            _ => self.fail(
                format!("{} must be a map of keys and values", self.label()),
                "write `key: value`, with an ASCII colon and a space after it",
            ),
        }
    }

    /// A map whose keys are among `known`. Those of `unbuilt` are refused by name.
    pub fn fields(self, known: &[Key], unbuilt: &[&str]) -> Option<Fields<'a>> {
        let known: &[&str] = &known.iter().map(|key| key.name).collect::<Vec<_>>();
        let entries = self.entries()?;
        let mut misspelt = Vec::new();
        for (key, value) in entries.iter().filter(|(key, _)| !known.contains(key)) {
            if unbuilt.contains(key) {
                value.key().reject(format!("`{key}` is not supported yet"), format!("remove it, or {}", one_of(known)));
            } else if value.is_null() && key.contains([' ', ':', '：']) {
                let way_out = "put a space after each ASCII colon, and quotes around text that holds a comma";
                value.key().reject(format!("`{key}` is read as a key with no value"), way_out);
            } else {
                misspelt.extend(nearest(key, known.iter().copied()).map(str::to_owned));
                value.key().reject(format!("unknown key `{key}` in {}", self.label()), suggest(key, known));
            }
        }
        Some(Fields { node: self, entries, misspelt })
    }

    pub fn column(self) -> Option<String> {
        let name = self.text()?.trim().trim_matches('`');
        if name.is_empty() || name.contains([',', '，']) {
            return self.fail(format!("`{name}` is not the name of one column"), "write several like this: [a, b]");
        }
        Some(name.to_lowercase())
    }

    /// `db.table`, or a table of the default database.
    pub fn table_name(self) -> Option<TableName> {
        let text = self.text()?;
        // SQL also allows variables and comments in a name.
        let is_plain = text.trim().chars().all(|c| c.is_alphanumeric() || "_.`".contains(c));
        TableName::parse(text).ok().filter(|_| is_plain).or_else(|| {
            self.fail(format!("`{text}` is not a table name"), "write database.table, in letters, digits and _")
        })
    }
}

pub(super) struct Fields<'a> {
    pub node: Node<'a>,
    entries: Vec<(&'a str, Node<'a>)>,
    /// Known keys that an unknown one seems to mean. They are not reported as missing too.
    misspelt: Vec<String>,
}

impl<'a> Fields<'a> {
    /// The key's value, even if that is null.
    pub fn given(&self, key: &str) -> Option<Node<'a>> {
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    pub fn get(&self, key: &str) -> Option<Node<'a>> {
        self.given(key).filter(|value| !value.is_null())
    }

    /// Its value, unless that is inherited.
    pub fn own(&self, key: &str) -> Option<Node<'a>> {
        self.get(key).filter(|value| !value.is_inherited())
    }

    /// The same fields, whose mistakes are kept apart.
    pub fn reporting_to(&self, mistakes: &'a Mistakes) -> Self {
        let entries = self.entries.iter().map(|(key, value)| (*key, value.reporting_to(mistakes))).collect();
        Self { node: self.node.reporting_to(mistakes), entries, misspelt: self.misspelt.clone() }
    }

    pub fn read<T>(&self, key: &str, read: impl FnOnce(Node<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(read)
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.read(key, Node::text).map(str::to_owned)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.read(key, Node::flag).unwrap_or(false)
    }

    pub fn require(&self, key: &str, example: &str) -> Option<Node<'a>> {
        self.get(key).or_else(|| self.lacks(&[key], &format!("add `{key}: {example}`")))
    }

    /// Reports that none of `keys` is there.
    pub fn lacks<T>(&self, keys: &[&str], way_out: &str) -> Option<T> {
        if self.misspelt.iter().any(|meant| keys.contains(&meant.as_str())) {
            return None;
        }
        self.node.key().fail(format!("{} needs `{}`", self.node.label(), keys.join("` or `")), way_out)
    }

    /// Reports each of `keys` that is there.
    pub fn forbid<'k>(&self, keys: impl IntoIterator<Item = &'k str>, with: &str, way_out: &str) {
        for (key, value) in keys.into_iter().filter_map(|key| Some((key, self.own(key)?))) {
            value.key().reject(format!("`{key}` does not go with {with}"), way_out);
        }
    }
}

pub(super) fn suggest(word: &str, known: &[&str]) -> String {
    nearest(word, known.iter().copied()).map_or_else(|| one_of(known), |near| format!("did you mean `{near}`?"))
}

fn one_of(known: &[&str]) -> String {
    const SHOWN: usize = 24;
    let more = if known.len() > SHOWN { ", …" } else { "" };
    format!("use one of: {}{more}", known[..known.len().min(SHOWN)].join(", "))
}
