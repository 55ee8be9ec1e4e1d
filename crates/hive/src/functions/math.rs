//! Arithmetic functions.

use std::f64::consts::{E, LN_2, PI};

use datafusion::functions::math;
use datafusion::logical_expr::lit;
use terrace_sql::Type;

use super::Call;
use crate::error::{Result, refuse};
use crate::operators::{Arithmetic, arithmetic, negate, number};
use crate::typed::{Family, Typed};

pub(super) fn abs(call: Call) -> Result<Typed> {
    let value = number(call.name, call.args[0].clone(), call.clock)?;
    let kind = value.kind.clone();
    if kind.is_integer() {
        return call.map1::<i64, _>(|number| Some(number.wrapping_abs()))?.cast(&kind, call.clock);
    }
    Ok(Typed::library(math::abs(), vec![value], kind))
}

pub(super) fn signed(mut call: Call) -> Result<Typed> {
    let value = call.args.remove(0);
    if call.name == "negative" { negate(value, call.clock) } else { number(call.name, value, call.clock) }
}

pub(super) fn modulus(mut call: Call) -> Result<Typed> {
    let operator = if call.name == "pmod" { Arithmetic::Modulus } else { Arithmetic::Remainder };
    arithmetic(operator, call.args.remove(0), call.args.remove(0), call.clock)
}

pub(super) fn of_double(call: Call) -> Result<Typed> {
    let function: fn(f64) -> f64 = match call.name {
        "sqrt" => f64::sqrt,
        "cbrt" => f64::cbrt,
        "exp" => f64::exp,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "degrees" => f64::to_degrees,
        "radians" => f64::to_radians,
        _ => |number| if number == 0.0 { number } else { number.signum() },
    };
    call.map1::<f64, _>(move |number| Some(function(number)))
}

/// NULL for a number that is not positive.
pub(super) fn logarithm(call: Call) -> Result<Typed> {
    let positive = |number: f64| (number > 0.0 || number.is_nan()).then_some(number);
    match (call.name, call.args.len()) {
        (_, 2) => call.map2::<f64, f64, _>(move |base, number| Some(positive(number)?.ln() / positive(base)?.ln())),
        ("log10", _) => call.map1::<f64, _>(move |number| Some(positive(number)?.log10())),
        ("log2", _) => call.map1::<f64, _>(move |number| Some(positive(number)?.ln() / LN_2)),
        _ => call.map1::<f64, _>(move |number| Some(positive(number)?.ln())),
    }
}

pub(super) fn of_two_doubles(call: Call) -> Result<Typed> {
    match call.name {
        "atan2" => call.map2::<f64, f64, _>(|y, x| Some((y + 0.0).atan2(x + 0.0))),
        _ => call.map2::<f64, f64, _>(|base, exponent| Some(base.powf(exponent))),
    }
}

pub(super) fn constant(call: Call) -> Result<Typed> {
    Ok(Typed::new(lit(if call.name == "pi" { PI } else { E }), Type::Double))
}

pub(super) fn rand(call: Call) -> Result<Typed> {
    if !call.args.is_empty() {
        return refuse("rand with a seed, whose numbers depend on how a cluster splits the rows,");
    }
    Ok(Typed::library(math::random(), Vec::new(), Type::Double))
}

/// As in Java, the count is taken modulo the width.
pub(super) fn shift(call: Call) -> Result<Typed> {
    let (left, unsigned) = (call.name == "shiftleft", call.name == "shiftrightunsigned");
    let (kind, bits) = if call.args[0].kind == Type::BigInt { (Type::BigInt, 64) } else { (Type::Int, 32) };
    let shifted =
        Call::new(&format!("{}{bits}", call.name), vec![call.arg(0, &kind)?, call.args[1].clone()], call.clock)
            .map2::<i64, i32, _>(move |number, count| {
                let count = count & (bits - 1);
                Some(match (left, unsigned) {
                    (true, _) => number << count,
                    (_, true) => ((number as u64 & u64::MAX >> (64 - bits)) >> count) as i64,
                    _ => number >> count,
                })
            });
    shifted?.cast(&kind, call.clock)
}
