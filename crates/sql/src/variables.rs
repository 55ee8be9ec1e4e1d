//! Variables, and filling them into text without losing the way back to the file.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use sqlparser::tokenizer::Span as TreeSpan;

use crate::dialect::{RUN, Syntax};
use crate::limits::MAX_STATEMENT_BYTES;
use crate::{Diagnostic, Source, Span, nearest};

type Compute = dyn Fn(&str) -> Option<String> + Send + Sync;

/// Gives values to `${x}`, `${hiveconf:x}`, `${hivevar:x}`, `{{ x }}` and `$x`.
#[derive(Clone, Default)]
pub struct Variables {
    values: BTreeMap<String, String>,
    compute: Option<Arc<Compute>>,
}

impl Variables {
    /// Variables that ask `compute` for any name that was not set, such as `date-1` or `env:HOME`.
    pub fn computed(compute: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        Self { values: BTreeMap::new(), compute: Some(Arc::new(compute)) }
    }

    /// The value is used as it is: variables in it are not filled.
    pub fn set(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.values.insert(name.into(), value.into());
    }

    /// As in Hive, `hiveconf:x` and `hivevar:x` may differ, and `x` prefers the second. Either falls back on `x`.
    pub fn get(&self, name: &str) -> Option<String> {
        let (bare, names) = match name.split_once(':') {
            Some(("hiveconf", bare)) => (bare, [name.to_owned(), bare.to_owned(), format!("hivevar:{bare}")]),
            Some(("hivevar", bare)) => (bare, [name.to_owned(), bare.to_owned(), format!("hiveconf:{bare}")]),
            _ => (name, [format!("hivevar:{name}"), name.to_owned(), format!("hiveconf:{name}")]),
        };
        let stored = |name: &String| self.values.get(name).cloned();
        let computed = || self.compute.as_ref().and_then(|compute| compute(bare));
        stored(&names[0]).or_else(|| stored(&names[1])).or_else(computed).or_else(|| stored(&names[2]))
    }

    /// Fills text that is not SQL, such as a path. A variable with no value is an error.
    pub fn fill(&self, text: &str) -> Result<String, Diagnostic> {
        let filled = fill(&Source::new("", text).whole(), self);
        match filled.problems.into_iter().next() {
            Some(problem) => Err(problem),
            None => Ok(filled.text),
        }
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        let known = self.values.keys().map(|known| without_namespace(known)).chain(["date"]);
        let name = without_namespace(name);
        let help = match nearest(name, known).filter(|near| *near != name) {
            Some(near) => format!("did you mean `{near}`? Values are given under `variables` in terrace.yaml"),
            None => "give it one under `variables` in terrace.yaml".to_owned(),
        };
        Diagnostic::new(format!("the variable `{name}` has no value")).at(span).help(help)
    }
}

fn without_namespace(name: &str) -> &str {
    ["hiveconf:", "hivevar:"].iter().find_map(|space| name.strip_prefix(space)).unwrap_or(name)
}

impl fmt::Debug for Variables {
    /// Values may be secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.values.keys()).finish()
    }
}

/// Text with its variables filled.
#[derive(Clone, Debug)]
pub struct Filled {
    pub text: String,
    /// One for each variable that has no value. It stays in the text as `${x}`.
    pub problems: Vec<Diagnostic>,
    /// Their names, in place of the problems, if the text is only read.
    pub(crate) unfilled: Vec<String>,
    origin: Span,
    /// Where each value is in `text`, and where its variable is in the file.
    values: Vec<(Range<usize>, Range<usize>)>,
}

impl Filled {
    /// Text in which nothing is taken for a variable.
    pub(crate) fn verbatim(span: &Span) -> Self {
        Self { text: span.text().to_owned(), ..Self::empty(span) }
    }

    fn empty(span: &Span) -> Self {
        let origin = span.clone();
        Self { text: String::new(), problems: Vec::new(), unfilled: Vec::new(), origin, values: Vec::new() }
    }

    /// Where a part of the filled text came from. Any part of a value maps to the whole of its variable.
    pub fn span(&self, range: Range<usize>) -> Span {
        self.source().span(self.original(range))
    }

    /// The same place, as a syntax tree holds it.
    pub(crate) fn position(&self, range: Range<usize>, near: &mut usize) -> TreeSpan {
        let Range { start, end } = self.original(range);
        TreeSpan::new(self.source().location_near(start, near), self.source().location_near(end, near))
    }

    pub(crate) fn source(&self) -> &Arc<Source> {
        &self.origin.source
    }

    fn original(&self, range: Range<usize>) -> Range<usize> {
        let original = |offset: usize, values_before: usize, edge: fn(&Range<usize>) -> usize| match values_before
            .checked_sub(1)
            .map(|index| &self.values[index])
        {
            None => self.origin.range.start + offset,
            Some((value, variable)) if offset < value.end => edge(variable),
            Some((value, variable)) => variable.end + (offset - value.end),
        };
        let before_start = self.values.partition_point(|(value, _)| value.start <= range.start);
        let before_end = self.values.partition_point(|(value, _)| value.start < range.end);
        let start = original(range.start, before_start, |variable| variable.start);
        start..original(range.end, before_end, |variable| variable.end)
    }
}

pub fn fill(span: &Span, variables: &Variables) -> Filled {
    fill_except(span, variables, &[], &RUN)
}

/// Leaves alone the ranges of the file in `comments`, which are in order.
pub(crate) fn fill_except(span: &Span, variables: &Variables, comments: &[Range<usize>], syntax: &Syntax) -> Filled {
    let (text, base) = (span.text(), span.range.start);
    let mut filled = Filled::empty(span);
    let mut copied = 0;
    for (at, _) in text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'$' | b'{')) {
        let comment = comments.get(comments.partition_point(|comment| comment.end <= base + at));
        if at < copied || comment.is_some_and(|comment| comment.start <= base + at) {
            continue;
        }
        let Some(reference) = Reference::starting(&text[at..]) else { continue };
        // Some reporting tools write `$x$`.
        let is_closed = syntax.extended
            && !syntax.dollar_quotes
            && reference.bare
            && is_lone_dollar(&text[at + reference.length..]);
        let reference = Reference { length: reference.length + usize::from(is_closed), ..reference };
        let place = base + at..base + at + reference.length;
        let value = match variables.get(reference.name) {
            _ if reference.bare && text[..at].ends_with('\\') => continue,
            Some(value) => value,
            None if reference.bare && !stands_alone(text, at..at + reference.length, syntax) => continue,
            None if syntax.extended => {
                let name = without_namespace(reference.name);
                filled.unfilled.push(name.to_owned());
                format!("${{{name}}}")
            }
            None => {
                filled.problems.push(variables.unknown(reference.name, span.source.span(place.clone())));
                format!("${{{}}}", reference.name)
            }
        };
        filled.text.push_str(&text[copied..at]);
        if filled.text.len() + value.len() > MAX_STATEMENT_BYTES {
            let message = format!("with this variable filled, the text is over {} MB", MAX_STATEMENT_BYTES >> 20);
            filled.problems.push(Diagnostic::new(message).at(span.source.span(place)).help("split the statement"));
            copied = at;
            break;
        }
        filled.values.push((filled.text.len()..filled.text.len() + value.len(), place));
        filled.text.push_str(&value);
        copied = at + reference.length;
    }
    filled.text.push_str(&text[copied..]);
    filled
}

fn is_lone_dollar(text: &str) -> bool {
    text.starts_with('$') && Reference::starting(text).is_none()
}

/// Whether a `$x` with no value is to be taken for a variable, and not for part of `v$session` or `$body$`.
fn stands_alone(text: &str, place: Range<usize>, syntax: &Syntax) -> bool {
    let in_name = syntax.signs_in_names && text[..place.start].ends_with(char::is_alphanumeric);
    let in_quote = syntax.dollar_quotes && (text[place.end..].starts_with('$') || text[..place.start].ends_with('$'));
    syntax.extended && !in_name && !in_quote
}

/// A variable as it is written.
pub(crate) struct Reference<'a> {
    pub name: &'a str,
    pub length: usize,
    /// `$x`, which may as well be part of a pattern or a JSON path.
    pub bare: bool,
}

impl<'a> Reference<'a> {
    /// Bounds the search for a closing brace, so that many unclosed ones cost linear time.
    const MAX_BYTES: usize = 256;

    pub fn starting(text: &'a str) -> Option<Self> {
        if !text.starts_with(['$', '{']) {
            return None;
        }
        let text = &text[..text.floor_char_boundary(Self::MAX_BYTES)];
        let is_name_start = |c: char| c.is_alphabetic() || c == '_';
        let braced = |open: &str, close: &str| {
            let (inner, _) = text.strip_prefix(open)?.split_once(close)?;
            let length = open.len() + inner.len() + close.len();
            (!inner.contains('\n')).then(|| Self { name: inner.trim(), length, bare: false })
        };
        let bare = || {
            let rest = text.strip_prefix('$').filter(|rest| rest.starts_with(is_name_start))?;
            let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
            (!name.is_empty()).then_some(Self { name, length: 1 + name.len(), bare: true })
        };
        // `{{1,2},{3,4}}` is data, and `${}` names nothing.
        let template = || braced("{{", "}}").filter(|it| it.name.starts_with(is_name_start) && !it.name.contains('}'));
        braced("${", "}").filter(|it| !it.name.is_empty()).or_else(template).or_else(bare)
    }
}
