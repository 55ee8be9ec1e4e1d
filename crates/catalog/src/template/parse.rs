//! From the text of a template to its parts. An error is "cause; way out".

use regex::Regex;
use terrace_sql::nearest;

use super::{Naming, Part};
use crate::Standards;

const MAX_LENGTH: usize = 1000;
/// Each doubles the forms among which the nearest name is sought.
const MAX_OPTIONAL_PARTS: usize = 8;
const PLACEHOLDERS: [&str; 6] = ["name", "period", "domain", "process", "mart", "table"];

/// It must match the whole name, unless its author has anchored one end and left the other open.
pub(super) fn regex(pattern: &str) -> Result<Regex, String> {
    let is_anchored = pattern.starts_with('^') || pattern.ends_with('$');
    let whole = |_| Regex::new(&format!("^(?:{pattern})$"));
    let regex = if is_anchored { Regex::new(pattern) } else { Regex::new(pattern).and_then(whole) };
    regex.map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("this regular expression cannot be used: {cause}; correct it")
    })
}

pub(super) fn parts(text: &str, naming: Naming, standards: &Standards) -> Result<Vec<Part>, String> {
    if text.is_empty() || text.len() > MAX_LENGTH || text.matches('[').count() > MAX_OPTIONAL_PARTS {
        let limits = format!("1 to {MAX_LENGTH} characters and up to {MAX_OPTIONAL_PARTS} optional parts");
        return Err(format!("a template has {limits}; write one like \"dwd_{{name}}\", or a /regular expression/"));
    }
    // Table and column names are read in lower case. The names of files are not.
    let text = if naming == Naming::Task { text.to_owned() } else { text.to_lowercase() };
    let (mut parts, mut outer, mut rest) = (Vec::new(), Vec::new(), text.as_str());
    let unpaired =
        |bracket: char| format!("the `{bracket}` in this template has no partner; add it, or remove this one");
    while let Some(first) = rest.chars().next() {
        let mut length = 1;
        match first {
            '_' => parts.push(Part::Joint),
            '[' => outer.push(std::mem::take(&mut parts)),
            ']' => {
                let optional = std::mem::replace(&mut parts, outer.pop().ok_or_else(|| unpaired(']'))?);
                parts.push(Part::Optional(optional));
            }
            '{' => {
                length = rest.find('}').ok_or_else(|| unpaired('{'))? + 1;
                parts.push(braced(&rest[1..length - 1], naming, standards)?);
            }
            '}' => return Err(unpaired('}')),
            _ => {
                length = rest.find(['_', '[', ']', '{', '}']).unwrap_or(rest.len());
                parts.push(Part::OneOf(vec![literal(&rest[..length], naming)?]));
            }
        }
        rest = &rest[length..];
    }
    if outer.is_empty() { Ok(parts) } else { Err(unpaired('[')) }
}

fn braced(inside: &str, naming: Naming, standards: &Standards) -> Result<Part, String> {
    let declared = |what, words: Vec<&str>| Part::Declared(what, words.into_iter().map(str::to_owned).collect());
    Ok(match inside.trim() {
        choices if choices.contains([',', '，']) => {
            let words = choices.split([',', '，']).map(|word| literal(word.trim(), naming));
            Part::OneOf(words.collect::<Result<_, _>>()?)
        }
        "name" => Part::Name,
        "period" => Part::Period,
        "domain" => declared("domain", standards.domains.keys().map(String::as_str).collect()),
        "process" => declared("process", standards.processes().collect()),
        "mart" => declared("mart", standards.marts.iter().map(String::as_str).collect()),
        "table" if naming == Naming::Task => Part::Table,
        "table" => return Err("{table} has a meaning only in the template of tasks; use {name}".to_owned()),
        other => {
            let known = || format!("use {{{}}}, or a choice such as {{di,df}}", PLACEHOLDERS.join("}, {"));
            let way_out = nearest(other, PLACEHOLDERS).map_or_else(known, |near| format!("did you mean {{{near}}}?"));
            return Err(format!("a template has no {{{other}}}; {way_out}"));
        }
    })
}

fn literal(text: &str, naming: Naming) -> Result<String, String> {
    let is_allowed = |c: char| c.is_alphanumeric() || c == '_' || (naming == Naming::Task && "-. ".contains(c));
    match text.chars().find(|c| !is_allowed(*c)) {
        Some(c) => Err(format!("`{c}` cannot stand here in a template; put a regular expression between slashes")),
        None if text.is_empty() => Err("a choice has an empty word; put what is optional in [ ]".to_owned()),
        None => Ok(text.to_owned()),
    }
}
