//! Rounding. A double is rounded as it prints, so `round(1.005D, 2)` is 1.01.

use itertools::Itertools;
use terrace_sql::Type;

use super::Call;
use crate::cast::decimal_text;
use crate::coerce::MAX_PRECISION;
use crate::error::{Result, invalid};
use crate::kernel::kernel;
use crate::operators::decimal::{Rounding, rescale};
use crate::operators::number;
use crate::rows::{Cell, read_decimals, write_decimals};
use crate::typed::{Family, Typed};

/// Beyond this, more or fewer places change nothing.
const MOST_PLACES: i64 = 400;

pub(super) fn round(call: Call) -> Result<Typed> {
    let rounding = if call.name == "bround" { Rounding::HalfEven } else { Rounding::HalfUp };
    let mut call = call.or(1, Typed::int(0));
    call.args = vec![number(call.name, call.args[0].clone(), call.clock)?, call.arg(1, &Type::Int)?];
    let kind = call.args[0].kind.clone();
    let places = match call.args[1].constant_integer() {
        Some(places) => places.clamp(-MOST_PLACES, MOST_PLACES) as i32,
        None if call.args[1].constant().is_some() => return Typed::null(&kind),
        None => return invalid(format!("{} takes a constant number of places", call.name)),
    };
    let rounded = match kind {
        Type::Decimal { precision, scale } => {
            return Ok(round_decimal(call.name, call.args, (precision, scale), places, rounding));
        }
        _ if kind.is_float() => call.map2::<f64, i32, _>(move |number, _| round_double(number, places, rounding)),
        _ => call.map2::<i64, i32, _>(move |number, _| {
            Some(round_digits(number.into(), 0, places.min(0), rounding)? as i64)
        }),
    };
    rounded?.cast(&kind, call.clock)
}

/// The digits at `places`, or at the units if `places` is negative.
fn round_digits(digits: i128, scale: i32, places: i32, rounding: Rounding) -> Option<i128> {
    rescale(rescale(digits, scale, places, rounding)?, places, places.max(0), rounding)
}

fn round_decimal(name: &str, args: Vec<Typed>, (precision, from): (u8, u8), places: i32, rounding: Rounding) -> Typed {
    let places = places.min(from.into());
    let scale = places.max(0) as u8;
    let precision = (i32::from(precision - from + 1 + scale)).max(1 - places).min(MAX_PRECISION.into()) as u8;
    kernel(name, args, Type::Decimal { precision, scale }, move |args| {
        let rounded = read_decimals(&args[0]).map(|digits| round_digits(digits?, from.into(), places, rounding));
        write_decimals(rounded, precision, scale)
    })
}

fn round_double(number: f64, places: i32, rounding: Rounding) -> Option<f64> {
    let text = format!("{number:e}");
    let Some((mantissa, exponent)) = text.split_once('e') else { return Some(number) };
    let scale =
        mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32) - exponent.parse::<i32>().ok()?;
    if scale <= places {
        return Some(number + 0.0);
    }
    let digits = rescale(mantissa.replace('.', "").parse().ok()?, scale, places, rounding)?;
    format!("{digits}e{}", -places).parse().ok()
}

/// A decimal stays a decimal; any other number gives a BIGINT.
pub(super) fn floor_or_ceil(call: Call) -> Result<Typed> {
    let down = call.name == "floor";
    match call.args[0].kind {
        Type::Decimal { scale: 0, .. } | Type::BigInt => Ok(call.args[0].clone()),
        Type::Decimal { precision, scale } => {
            let rounding = if down { Rounding::Floor } else { Rounding::Ceiling };
            Ok(round_decimal(call.name, call.args, (precision, scale), 0, rounding))
        }
        _ => call.map1::<f64, _>(move |number| Some(if down { number.floor() } else { number.ceil() } as i64)),
    }
}

/// Like `1,234.50`. Halves go to the even digit.
pub(super) fn format_number(call: Call) -> Result<Typed> {
    if !call.args[1].kind.is_integer() {
        return call.wrong_type(1, "a number of places");
    }
    let places = |places: i32| (0..=MOST_PLACES as i32).contains(&places).then_some(places as usize);
    let Some((whole, scale)) = call.args[0].kind.exact_digits() else {
        return call.map2::<f64, i32, _>(move |number, count| {
            Some(grouped(&format!("{number:.*}", places(count)?).replace("inf", "∞")))
        });
    };
    let args = vec![call.arg(0, &Type::Decimal { precision: whole + scale, scale })?, call.arg(1, &Type::Int)?];
    Ok(kernel(call.name, args, Type::String, move |args| {
        Ok(String::write(read_decimals(&args[0]).zip(i32::read(&args[1])).map(|(digits, count)| {
            let (digits, places) = (digits?, places(count?)?);
            let kept = places.min(scale.into());
            let text = decimal_text(rescale(digits.abs(), scale.into(), kept as i32, Rounding::HalfEven)?, kept as u8);
            let (sign, point) = (if digits < 0 { "-" } else { "" }, if kept == 0 && places > 0 { "." } else { "" });
            Some(grouped(&format!("{sign}{text}{point}{}", "0".repeat(places - kept))))
        })))
    }))
}

fn grouped(number: &str) -> String {
    let (sign, unsigned) = number.split_at(number.starts_with('-').into());
    let (whole, rest) = unsigned.split_at(unsigned.bytes().take_while(u8::is_ascii_digit).count());
    format!("{sign}{}{rest}", whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(","))
}
