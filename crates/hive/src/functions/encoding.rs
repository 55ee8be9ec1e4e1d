//! Digests, and numbers in other bases.

use chrono::NaiveDateTime;
use datafusion::functions::{crypto, encoding};
use datafusion_spark::function::{hash, math};
use itertools::Itertools;
use terrace_sql::Type;

use super::Call;
use crate::error::Result;
use crate::kernel::kernel;
use crate::operators::comparable;
use crate::rows::{Cell, read_decimals};
use crate::typed::{Family, Typed};

/// Text is hashed as UTF-8.
fn bytes(call: &Call) -> Result<Typed> {
    call.arg(0, &Type::Binary)
}

pub(super) fn digest(call: Call) -> Result<Typed> {
    let function = if call.name == "md5" { crypto::md5() } else { hash::sha1() };
    Ok(Typed::library(function, vec![bytes(&call)?], Type::String))
}

pub(super) fn sha2(call: Call) -> Result<Typed> {
    Ok(Typed::library(hash::sha2(), vec![bytes(&call)?, call.arg(1, &Type::Int)?], Type::String))
}

pub(super) fn crc32(call: Call) -> Result<Typed> {
    Ok(Typed::library(hash::crc32(), vec![bytes(&call)?], Type::BigInt))
}

pub(super) fn xxhash64(call: Call) -> Result<Typed> {
    // The library knows no time zone, would tell one NaN from another, and has its own bytes for a wide decimal.
    let args = call.args.iter().enumerate().map(|(at, arg)| match &arg.kind {
        kind if kind.is_nested() || *kind == Type::Void => call.wrong_type(at, "a number, text, date or time"),
        Type::Timestamp => {
            let clock = call.clock;
            Call::new("micros", vec![arg.clone()], clock).map1::<NaiveDateTime, _>(move |time| clock.micros(time))
        }
        Type::Decimal { precision: 19.., .. } => Ok(kernel("java_bytes", vec![arg.clone()], Type::Binary, |args| {
            Ok(Vec::<u8>::write(read_decimals(&args[0]).map(|digits| digits.map(java_bytes))))
        })),
        _ => comparable(arg.clone()),
    });
    Ok(Typed::library(hash::xxhash64(), args.try_collect()?, Type::BigInt))
}

/// `BigInteger.toByteArray`: the fewest bytes that keep the sign.
fn java_bytes(number: i128) -> Vec<u8> {
    let sign_bits = number.leading_zeros().max(number.leading_ones());
    number.to_be_bytes()[(sign_bits as usize - 1) / 8..].to_vec()
}

pub(super) fn hex(call: Call) -> Result<Typed> {
    if call.args[0].kind.is_number() {
        return call.map1::<i64, _>(|number| Some(format!("{number:X}")));
    }
    Ok(Typed::library(math::hex(), vec![bytes(&call)?], Type::String))
}

pub(super) fn unhex(call: Call) -> Result<Typed> {
    Ok(Typed::library(math::unhex(), call.all_as(&Type::String)?, Type::Binary))
}

/// Lines are 76 characters long, as in MIME.
pub(super) fn base64(call: Call) -> Result<Typed> {
    let unpadded = Typed::library(encoding::encode(), vec![bytes(&call)?, Typed::text("base64")], Type::String);
    Call::new("mime_lines", vec![unpadded], call.clock).map1::<String, _>(|text| {
        let padded = format!("{text}{}", "=".repeat(text.len().next_multiple_of(4) - text.len()));
        Some(padded.as_bytes().chunks(76).map(String::from_utf8_lossy).join("\r\n"))
    })
}

/// Characters outside the alphabet are skipped.
pub(super) fn unbase64(call: Call) -> Result<Typed> {
    let is_digit = |letter: &char| letter.is_ascii_alphanumeric() || "+/".contains(*letter);
    let digits = call.map1::<String, String>(move |text| Some(text.chars().filter(is_digit).collect()))?;
    Ok(Typed::library(encoding::decode(), vec![digits, Typed::text("base64")], Type::Binary))
}

pub(super) fn bin(call: Call) -> Result<Typed> {
    call.map1::<i64, _>(|number| Some(format!("{number:b}")))
}

/// Works on 64 unsigned bits, and stops at the first character that is no digit. A negative `to` gives a signed result.
pub(super) fn conv(call: Call) -> Result<Typed> {
    call.map3::<String, i32, i32, _>(|text, from, to| {
        Ok(convert(text.trim_matches(' '), from.try_into().unwrap_or(0), to))
    })
}

fn convert(text: &str, from: u32, to: i32) -> Option<String> {
    let base = u64::from(to.unsigned_abs());
    if text.is_empty() || !(2..=36).contains(&from) || !(2..=36).contains(&base) {
        return None;
    }
    let mut negative = text.starts_with('-');
    let digits = text[usize::from(negative)..].chars().map_while(|digit| digit.to_digit(from));
    let mut number =
        digits.fold(0_u64, |number, digit| number.saturating_mul(from.into()).saturating_add(digit.into()));
    let high_bit = (number as i64) < 0;
    if to > 0 && negative {
        number = if high_bit { u64::MAX } else { number.wrapping_neg() };
    } else if to < 0 && high_bit {
        (number, negative) = (number.wrapping_neg(), true);
    }
    let rests = std::iter::successors(Some(number), |rest| Some(rest / base).filter(|rest| *rest > 0));
    let digits = rests.filter_map(|rest| char::from_digit((rest % base) as u32, base as u32));
    let backwards: String = digits.chain((negative && to < 0).then_some('-')).collect();
    Some(backwards.to_uppercase().chars().rev().collect())
}
