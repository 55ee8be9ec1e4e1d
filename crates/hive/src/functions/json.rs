//! Values out of JSON text. Text that is not JSON gives NULL.

use std::fmt;

use itertools::Itertools;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Call;
use crate::cast::float_text;
use crate::error::{Result, refuse};
use crate::typed::Typed;

/// A value that is nested deeper gives NULL.
const MAX_DEPTH: usize = 128;

enum Step {
    Member(String),
    Element(usize),
    EveryElement,
}

pub(super) fn get_json_object(call: Call) -> Result<Typed> {
    call.with_pattern::<String, _, _>(path, |text, path| {
        let path = path.as_deref()?;
        read(text, |root| match path.iter().position(|step| matches!(step, Step::EveryElement)) {
            None => as_text(follow(root, path)?),
            Some(at) => {
                let all = elements(follow(root, &path[..at])?)?
                    .into_iter()
                    .filter_map(|element| follow(element, &path[at + 1..]));
                let found: Vec<_> = all.map(|value| compact(value, 0)).collect::<Option<_>>()?;
                if found.len() > 1 { Some(format!("[{}]", found.join(","))) } else { found.into_iter().next() }
            }
        })
    })
}

/// One column of `json_tuple`.
pub(super) fn member(call: Call) -> Result<Typed> {
    call.map2::<String, String, _>(|text, key| read(text, |root| as_text(named(&members(root)?, key).next_back()?)))
}

/// A path that is not well formed finds nothing.
fn path(text: &str) -> Result<Option<Vec<Step>>> {
    if text.matches("[*]").count() > 1 || text.contains("..") {
        return refuse(format!("the JSON path '{text}', with `..` or a second `[*]`,"));
    }
    let steps = || {
        let (mut rest, mut steps) = (text.strip_prefix('$')?, Vec::new());
        while !rest.is_empty() {
            let step;
            (step, rest) = if let Some(name) = rest.strip_prefix('.') {
                let (name, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
                (Step::Member(Some(name).filter(|name| !name.is_empty())?.into()), rest)
            } else if let Some(name) = rest.strip_prefix("['") {
                name.split_once("']").map(|(name, rest)| (Step::Member(name.into()), rest))?
            } else {
                let (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
                (if index == "*" { Step::EveryElement } else { Step::Element(index.parse().ok()?) }, rest)
            };
            steps.push(step);
        }
        Some(steps)
    };
    Ok(steps())
}

/// Whatever follows the first value is ignored.
pub(super) fn read<T>(text: &str, use_root: impl FnOnce(&RawValue) -> Option<T>) -> Option<T> {
    fn first(text: &str) -> Option<&RawValue> {
        serde_json::Deserializer::from_str(text).into_iter().next()?.ok()
    }
    match first(text) {
        Some(root) => use_root(root),
        None => use_root(first(&standardize(text))?),
    }
}

/// Spark also takes strings in single quotes, and control characters inside strings.
fn standardize(text: &str) -> String {
    let (mut letters, mut standard, mut quote) = (text.chars(), String::new(), None);
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (None, '"' | '\'') => (quote, _) = (Some(letter), standard.push('"')),
            (None, _) => standard.push(letter),
            (Some(open), _) if open == letter => (quote, _) = (None, standard.push('"')),
            (_, '\\') => standard.extend(
                letters.next().into_iter().flat_map(|next| [(next != '\'').then_some('\\'), Some(next)]).flatten(),
            ),
            (_, '"' | ..'\x20') => standard.push_str(&format!("\\u{:04x}", u32::from(letter))),
            _ => standard.push(letter),
        }
    }
    standard
}

/// In their order. A name can come twice.
pub(super) fn members(value: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    struct Members;

    impl<'a> Visitor<'a> for Members {
        type Value = Vec<(String, &'a RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| object.next_entry().transpose()).collect()
        }
    }

    serde_json::Deserializer::from_str(value.get()).deserialize_map(Members).ok()
}

/// The values that an object has under a name, less the nulls.
pub(super) fn named<'a>(
    object: &[(String, &'a RawValue)],
    name: &str,
) -> impl DoubleEndedIterator<Item = &'a RawValue> {
    object.iter().filter(move |(known, value)| known == name && value.get() != "null").map(|(_, value)| *value)
}

pub(super) fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn follow<'a>(value: &'a RawValue, path: &[Step]) -> Option<&'a RawValue> {
    path.iter().try_fold(value, |value, step| match step {
        Step::Member(name) => named(&members(value)?, name).next(),
        Step::Element(at) => elements(value)?.get(*at).copied(),
        Step::EveryElement => None,
    })
}

/// A string loses its quotes.
pub(super) fn as_text(value: &RawValue) -> Option<String> {
    if value.get().starts_with('"') { serde_json::from_str(value.get()).ok() } else { compact(value, 0) }
}

/// Without spaces, and with fractions as Java prints a double. Integers keep all their digits.
fn compact(value: &RawValue, depth: usize) -> Option<String> {
    let (text, inner) = (value.get(), |value| (depth < MAX_DEPTH).then(|| compact(value, depth + 1))?);
    match text.bytes().next()? {
        b'{' => {
            let entry = |(name, value)| Some(format!("{}:{}", serde_json::to_string(&name).ok()?, inner(value)?));
            Some(format!(
                "{{{}}}",
                members(value)?.into_iter().map(entry).collect::<Option<Vec<_>>>()?.iter().join(",")
            ))
        }
        b'[' => Some(format!("[{}]", elements(value)?.into_iter().map(inner).collect::<Option<Vec<_>>>()?.join(","))),
        b'"' => serde_json::to_string(&as_text(value)?).ok(),
        b'-' | b'0'..=b'9' if text.contains(['.', 'e', 'E']) => text.parse::<f64>().ok().map(float_text),
        _ => Some(text.into()),
    }
}
