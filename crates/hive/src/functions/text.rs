//! Functions of a whole text.

use datafusion::functions::string;
use terrace_sql::Type;

use super::{Call, arrays};
use crate::error::{Result, invalid};
use crate::typed::Typed;

/// The most characters that one call may make out of a count.
const MAX_GENERATED: usize = 1 << 24;

pub(super) fn length(call: Call) -> Result<Typed> {
    if call.args[0].kind == Type::Binary {
        return octet_length(call);
    }
    call.map1::<String, _>(|text| Some(text.chars().count() as i32))
}

pub(super) fn octet_length(call: Call) -> Result<Typed> {
    if call.args[0].kind == Type::Binary {
        return call.map1::<Vec<u8>, _>(|bytes| Some(bytes.len() as i32));
    }
    call.map1::<String, _>(|text| Some(text.len() as i32))
}

pub(super) fn upper(call: Call) -> Result<Typed> {
    call.map1::<String, _>(|text| Some(text.to_uppercase()))
}

pub(super) fn lower(call: Call) -> Result<Typed> {
    call.map1::<String, _>(|text| Some(text.to_lowercase()))
}

/// Only a space starts a word.
pub(super) fn initcap(call: Call) -> Result<Typed> {
    call.map1::<String, String>(|text| {
        let capitalize = |word: &str| {
            let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
            first.to_uppercase() + rest
        };
        Some(text.to_lowercase().split_inclusive(' ').map(capitalize).collect())
    })
}

pub(super) fn reverse(call: Call) -> Result<Typed> {
    if matches!(call.args[0].kind, Type::Array(_)) {
        return arrays::rearrange(call, |row, _| row.rev().collect());
    }
    call.map1::<String, String>(|text| Some(text.chars().rev().collect()))
}

pub(super) fn repeat(call: Call) -> Result<Typed> {
    call.or(2, Typed::int(0)).map3::<String, i32, i32, _>(|text, times, _| {
        let times = times.max(0) as usize;
        within_limit(text.chars().count().saturating_mul(times)).map(|_| Some(text.repeat(times)))
    })
}

pub(super) fn space(mut call: Call) -> Result<Typed> {
    call.args = vec![Typed::text(" "), call.arg(0, &Type::Int)?];
    repeat(call)
}

/// Text that is longer than the width is cut.
pub(super) fn pad(call: Call) -> Result<Typed> {
    let on_left = call.name == "lpad";
    call.or(2, Typed::text(" ")).map3::<String, i32, String, String>(move |text, width, filler| {
        let width = within_limit(width.max(0) as usize)?;
        let (kept, padding) =
            (text.chars().take(width), filler.chars().cycle().take(width.saturating_sub(text.chars().count())));
        Ok(Some(if on_left { padding.chain(kept).collect() } else { kept.chain(padding).collect() }))
    })
}

fn within_limit(length: usize) -> Result<usize> {
    if length > MAX_GENERATED {
        return invalid(format!("repeat, space, lpad and rpad make at most {MAX_GENERATED} characters, not {length}"));
    }
    Ok(length)
}

pub(super) fn replace(call: Call) -> Result<Typed> {
    call.or(2, Typed::text("")).map3::<String, String, String, _>(|text, from, to| {
        Ok(Some(if from.is_empty() { text.into() } else { text.replace(from, to) }))
    })
}

/// A character with no partner in `to` is dropped.
pub(super) fn translate(call: Call) -> Result<Typed> {
    call.map3::<String, String, String, String>(|text, from, to| {
        let swap =
            |letter| from.chars().position(|known| known == letter).map_or(Some(letter), |at| to.chars().nth(at));
        Ok(Some(text.chars().filter_map(swap).collect()))
    })
}

pub(super) fn ascii(call: Call) -> Result<Typed> {
    call.map1::<String, _>(|text| Some(text.chars().next().map_or(0, |first| first as i32)))
}

pub(super) fn chr(call: Call) -> Result<Typed> {
    call.map1::<i64, _>(|code| Some(if code < 0 { String::new() } else { char::from(code as u8).into() }))
}

pub(super) fn levenshtein(call: Call) -> Result<Typed> {
    Ok(Typed::library(string::levenshtein(), call.all_as(&Type::String)?, Type::Int))
}

pub(super) fn uuid(_: Call) -> Result<Typed> {
    Ok(Typed::library(string::uuid(), Vec::new(), Type::String))
}
