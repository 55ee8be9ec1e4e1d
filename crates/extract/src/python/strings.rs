//! String literals, and the ways of filling them.

use super::value::{Arguments, Value};
use crate::collector::is_secret;
use crate::text::{Text, c_escape, enclosed, is_name, unescape};

/// What stands between the quotes, or between two fields of an f-string. `prefix` holds the letters before the quotes.
pub fn content(raw: &Text, prefix: &str) -> Text {
    let text = if prefix.contains('r') {
        raw.clone()
    } else {
        // A continued line is dropped by way of a character that no text file has.
        let marked = unescape(raw, |c| if c == '\n' { Some('\0') } else { c_escape(c) });
        marked.mapped(|piece| piece.replace('\0', ""))
    };
    if prefix.contains('f') { text.mapped(|piece| piece.replace("{{", "{").replace("}}", "}")) } else { text }
}

pub fn pairs<'t>(dictionary: &Value<'t>) -> Vec<(String, Value<'t>)> {
    dictionary.entries().iter().filter_map(|(key, value)| Some((key.clone()?, value.clone()))).collect()
}

/// Only leading zeros, as in `02d`, can change a name.
pub fn padded(text: Text, specification: &str) -> Text {
    let width = specification.strip_prefix('0').and_then(|rest| rest.trim_end_matches('d').parse::<u8>().ok());
    match (width, text.parse::<u64>()) {
        (Some(width), Ok(number)) => Text::from(format!("{number:0width$}", width = usize::from(width)).as_str()),
        _ => text,
    }
}

fn named(args: &Arguments, name: &str) -> Text {
    let text = args.named(&[name]).map(|value| value.text(name)).filter(|text| !is_secret(name, text));
    text.unwrap_or_else(|| Text::unknown(if is_name(name) { name } else { "value()" }))
}

/// Replaces what `field` recognises at each of `markers`: it gives the length of that, and the new text.
fn fill(text: &Text, markers: &[char], mut field: impl FnMut(&str) -> Option<(usize, Text)>) -> Option<Text> {
    let (mut result, mut copied) = (Text::default(), 0);
    for (at, _) in text.match_indices(markers) {
        let Some((length, value)) = (at >= copied).then(|| field(&text[at..])).flatten() else { continue };
        result.push_slice(text, copied..at);
        result.push(&value);
        result.fits()?;
        copied = at + length;
    }
    result.push_slice(text, copied..text.len());
    Some(result)
}

/// `format % args`. `None` if the result would be too long.
pub fn percent(format: &Text, args: &Arguments) -> Option<Text> {
    let mut listed = args.listed.iter();
    fill(format, &['%'], |field| {
        let name = field.strip_prefix("%(").and_then(|rest| enclosed(rest, ")"));
        let start = name.map_or(1, |name| name.len() + 3);
        let end = start + field[start..].bytes().take(8).take_while(|byte| b"0123456789.-+".contains(byte)).count();
        let value = match (field.as_bytes().get(end)?, name) {
            (b'%', _) => Text::from("%"),
            (b's' | b'd' | b'i' | b'f' | b'r', Some(name)) => named(args, name),
            (b's' | b'd' | b'i' | b'f' | b'r', None) => listed.next().unwrap_or(&Value::Unknown).text("value()"),
            _ => return None,
        };
        Some((end + 1, padded(value, &field[start..end])))
    })
}

/// The names in the fields of a `format`.
pub fn field_names(format: &str) -> impl Iterator<Item = &str> {
    let fields = format.match_indices('{').filter_map(|(at, _)| enclosed(&format[at + 1..], "}"));
    fields.filter_map(|field| field.split([':', '!', '[', '.']).next()).filter(|name| is_name(name))
}

/// `format.format(args)`. `None` if the result would be too long.
pub fn format(format: &Text, args: &Arguments) -> Option<Text> {
    let mut listed = args.listed.iter();
    fill(format, &['{', '}'], |text| {
        if text.starts_with("{{") || text.starts_with("}}") {
            return Some((2, Text::from(&text[..1])));
        }
        let field = enclosed(text.strip_prefix('{')?, "}")?;
        let (name, specification) = field.split_once([':', '!']).unwrap_or((field, ""));
        let value = match (name.parse::<usize>(), name.split_once('[')) {
            _ if name.is_empty() => listed.next().unwrap_or(&Value::Unknown).text("value()"),
            (Ok(position), _) => args.listed.get(position).unwrap_or(&Value::Unknown).text("value()"),
            (_, Some((holder, key))) => {
                let key = key.trim_end_matches(']');
                let value = args.named(&[holder]).and_then(|holder| holder.get(key));
                value.unwrap_or(&Value::Unknown).text(if is_name(key) { key } else { "value()" })
            }
            _ => named(args, name.rsplit('.').next().unwrap_or(name)),
        };
        // `${x}` is an unknown value that an earlier step put in.
        let is_kept = value.unknown_name().is_some() && format[..format.len() - text.len()].ends_with('$');
        (!is_kept).then(|| (field.len() + 2, padded(value, specification)))
    })
}

/// `string.Template(template).substitute(args)`
pub fn substitute(template: &Text, args: &Arguments) -> Option<Text> {
    fill(template, &['$'], |text| {
        let braced = text.strip_prefix("${").and_then(|rest| enclosed(rest, "}"));
        let name = braced.or_else(|| text[1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next())?;
        args.named(&[name]).map(|_| (name.len() + if braced.is_some() { 3 } else { 1 }, named(args, name)))
    })
}
