//! Hive's delimited text, as `ROW FORMAT DELIMITED` describes it: cutting a line into values, and making one.

use chrono::{NaiveDate, NaiveDateTime};
use serde_json::{Map, Value as Json};
use terrace_engine::{Error, Numeral, Result, Value};
use terrace_sql::{RowFormat, Type};

/// Hive's separators for what is nested deeper than DDL can say.
const DEEPER: [&str; 5] = ["\u{4}", "\u{5}", "\u{6}", "\u{7}", "\u{8}"];

#[derive(Clone, Debug)]
pub(crate) struct Delimiters {
    /// Between fields, then between items, then between a key and its value, and so on inwards.
    levels: Vec<String>,
    escape: Option<char>,
    null: String,
}

/// Hive takes a number for a character's code, and of other text the first character.
fn character(text: &str) -> Option<char> {
    text.parse::<u8>().ok().filter(u8::is_ascii).map(char::from).or_else(|| text.chars().next())
}

impl Delimiters {
    pub fn of<'a>(format: &RowFormat, kinds: impl IntoIterator<Item = &'a Type>) -> Result<Self> {
        if format.get(RowFormat::LINES).is_some_and(|end| character(end) != Some('\n')) {
            return Err(Error::Sql("lines can be terminated only by '\\n', as in Hive; remove that clause".into()));
        }
        if format.get("serialization.last.column.takes.rest") == Some("true") {
            return Err(Error::Sql("serialization.last.column.takes.rest is not supported; remove it".into()));
        }
        let given = |keys: &[&str], default: char| {
            keys.iter().find_map(|key| character(format.get(key)?)).unwrap_or(default).to_string()
        };
        let fields = match format.get(RowFormat::FIELDS) {
            Some(whole) if format.serde_name() == Some("MultiDelimitSerDe") && !whole.is_empty() => whole.to_owned(),
            _ => given(&[RowFormat::FIELDS, "serialization.format"], '\u{1}'),
        };
        // Hive misspelled the key for years.
        let (items, keys) =
            (given(&[RowFormat::ITEMS, "colelction.delim"], '\u{2}'), given(&[RowFormat::KEYS], '\u{3}'));
        let levels: Vec<_> = [fields, items, keys].into_iter().chain(DEEPER.map(String::from)).collect();
        for kind in kinds {
            if has_binary(kind) {
                return Err(Error::Sql(
                    "binary in delimited text is not supported; use base64 strings, or Parquet".into(),
                ));
            } else if levels_needed(kind) >= levels.len() {
                return Err(Error::Sql(format!("{kind} is nested too deeply for delimited text; use Parquet")));
            }
        }
        let escape = format.get(RowFormat::ESCAPE).and_then(character);
        Ok(Self { levels, escape, null: format.get(RowFormat::NULL).unwrap_or("\\N").to_owned() })
    }

    pub fn split<'t>(&self, text: &'t str, level: usize) -> Vec<&'t str> {
        let separator = self.levels[level].as_str();
        let Some(escape) = self.escape.filter(|escape| text.contains(*escape)) else {
            return text.split(separator).collect();
        };
        let (mut parts, mut start, mut letters) = (Vec::new(), 0, text.char_indices());
        while let Some((at, letter)) = letters.next() {
            if at >= start && text[at..].starts_with(separator) {
                parts.push(&text[start..at]);
                start = at + separator.len();
            } else if letter == escape {
                letters.next();
            }
        }
        parts.push(&text[start..]);
        parts
    }

    /// A field as JSON whose leaves are text that casts to their types. `misfits` counts what Hive reads as NULL.
    pub fn read(&self, text: &str, kind: &Type, level: usize, misfits: &mut u64) -> Json {
        let items = || if text.is_empty() { Vec::new() } else { self.split(text, level) };
        match kind {
            _ if text == self.null => Json::Null,
            Type::Array(element) => items().iter().map(|item| self.read(item, element, level + 1, misfits)).collect(),
            Type::Map(key_kind, value_kind) => {
                let mut entries = Map::new();
                for entry in items() {
                    let key = self.split(entry, level + 1)[0];
                    let value = entry.get(key.len() + self.levels[level + 1].len()..);
                    let value = value.map(|value| self.read(value, value_kind, level + 2, misfits));
                    if let Json::String(key) = self.read(key, key_kind, level + 2, misfits) {
                        entries.entry(key).or_insert(value.into());
                    }
                }
                entries.into()
            }
            Type::Struct(fields) => {
                let given = fields.iter().zip(self.split(text, level));
                given.map(|((name, kind), text)| (name.clone(), self.read(text, kind, level + 1, misfits))).collect()
            }
            Type::String => self.unescaped(text).into(),
            _ => scalar(text, kind, misfits),
        }
    }

    fn unescaped(&self, text: &str) -> String {
        let Some(escape) = self.escape else { return text.to_owned() };
        let mut letters = text.chars();
        let next = || match letters.next()? {
            letter if letter != escape => Some(letter),
            _ => Some(match letters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                escaped => escaped.unwrap_or(escape),
            }),
        };
        std::iter::from_fn(next).collect()
    }

    pub fn write_all<'v>(&self, values: impl IntoIterator<Item = &'v Value>, level: usize, line: &mut String) {
        for (position, value) in values.into_iter().enumerate() {
            line.push_str(if position > 0 { &self.levels[level] } else { "" });
            self.write(value, level + 1, line);
        }
    }

    fn write(&self, value: &Value, level: usize, line: &mut String) {
        match value {
            Value::Null => line.push_str(&self.null),
            Value::List(items) => self.write_all(items, level, line),
            Value::Struct(members) => self.write_all(members.iter().map(|(_, value)| value), level, line),
            Value::Map(entries) => {
                for (position, (key, value)) in entries.iter().enumerate() {
                    line.push_str(if position > 0 { &self.levels[level] } else { "" });
                    self.write_all([key, value], level + 1, line);
                }
            }
            Value::Text(text) if let Some(escape) = self.escape => {
                for letter in text.chars() {
                    let is_special = letter == escape || self.levels.iter().any(|it| it.starts_with(letter));
                    line.extend(is_special.then_some(escape).into_iter().chain([letter]));
                }
            }
            plain => line.push_str(&plain.to_string()),
        }
    }
}

fn has_binary(kind: &Type) -> bool {
    match kind {
        Type::Array(element) => has_binary(element),
        Type::Map(key, value) => has_binary(key) || has_binary(value),
        Type::Struct(fields) => fields.iter().any(|(_, kind)| has_binary(kind)),
        kind => *kind == Type::Binary,
    }
}

fn levels_needed(kind: &Type) -> usize {
    match kind {
        Type::Array(element) => 1 + levels_needed(element),
        Type::Map(key, value) => 2 + levels_needed(key).max(levels_needed(value)),
        Type::Struct(fields) => 1 + fields.iter().map(|(_, kind)| levels_needed(kind)).max().unwrap_or(0),
        _ => 0,
    }
}

/// Hive's reader is stricter than its `CAST`: ` 1` is no integer, and `yes` no boolean.
pub(super) fn scalar(text: &str, kind: &Type, misfits: &mut u64) -> Json {
    let keep = |fits: bool| fits.then(|| text.to_owned());
    let read = match kind {
        Type::TinyInt => integer::<i8>(text),
        Type::SmallInt => integer::<i16>(text),
        Type::Int => integer::<i32>(text),
        Type::BigInt => integer::<i64>(text),
        Type::Boolean => keep(["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text))),
        Type::Float | Type::Double => {
            let digits = text.trim().strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text.trim());
            keep(Numeral::parse(digits).is_some() || matches!(text, "NaN" | "Infinity" | "-Infinity"))
        }
        Type::Decimal { .. } => keep(text == text.trim() && Numeral::parse(text).is_some()),
        Type::Date => keep(text == text.trim() && NaiveDate::parse_from_str(text, "%Y-%m-%d").is_ok()),
        Type::Timestamp => keep(NaiveDateTime::parse_from_str(text.trim(), "%Y-%m-%d %H:%M:%S%.f").is_ok()),
        _ => keep(true),
    };
    *misfits += u64::from(read.is_none() && !text.is_empty());
    read.into()
}

/// A fraction is cut off.
fn integer<T: std::str::FromStr + ToString>(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let whole = if matches!(whole, "" | "-" | "+") && !fraction.is_empty() { "0" } else { whole };
    whole.parse::<T>().ok().filter(|_| fraction.bytes().all(|digit| digit.is_ascii_digit())).map(|it| it.to_string())
}
