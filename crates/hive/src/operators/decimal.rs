//! Decimal arithmetic: Spark's result types, rounding half away from zero, and NULL on overflow.

use std::cmp::Ordering;

use arrow::datatypes::i256;
use terrace_sql::Type;

use super::Arithmetic;
use crate::coerce::{MAX_PRECISION, as_decimal};
use crate::error::{Result, invalid};
use crate::kernel::kernel;
use crate::rows::{read_decimals, write_decimals};
use crate::time::Clock;
use crate::typed::{Family, Typed};

/// When a result needs more than 38 digits, its fraction is cut down to no fewer than this.
const KEPT_SCALE: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    HalfUp,
    HalfEven,
    Down,
    Floor,
    Ceiling,
}

impl Rounding {
    /// Whether an inexact quotient moves away from zero. `half` compares its dropped fraction with one half.
    fn moves(self, negative: bool, odd: bool, half: Ordering) -> bool {
        match self {
            Rounding::HalfUp => half.is_ge(),
            Rounding::HalfEven => half.is_gt() || half.is_eq() && odd,
            Rounding::Down => false,
            Rounding::Floor => negative,
            Rounding::Ceiling => !negative,
        }
    }
}

/// The same number with its point elsewhere; `None` if it overflows.
pub(crate) fn rescale(digits: i128, from: i32, to: i32, rounding: Rounding) -> Option<i128> {
    let power = 10_i128.checked_pow(from.abs_diff(to));
    if to >= from {
        return if digits == 0 { Some(0) } else { digits.checked_mul(power?) };
    }
    let (quotient, rest) = power.map_or((0, digits), |power| (digits / power, digits % power));
    let half = power.map_or(Ordering::Less, |power| rest.abs().cmp(&(power / 2)));
    let moves = rest != 0 && rounding.moves(digits < 0, quotient % 2 != 0, half);
    Some(if moves { quotient + digits.signum() } else { quotient })
}

pub(super) fn arithmetic(operator: Arithmetic, left: Typed, right: Typed, clock: Clock) -> Result<Typed> {
    let ((left, p1, s1), (right, p2, s2)) = (operand(left, clock)?, operand(right, clock)?);
    let (whole, scale) = match operator {
        Arithmetic::Add | Arithmetic::Subtract => ((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
        Arithmetic::Multiply => (p1 - s1 + p2 - s2 + 1, s1 + s2),
        Arithmetic::Divide => (p1 - s1 + s2, KEPT_SCALE.max(s1 + p2 + 1)),
        Arithmetic::Quotient => ((p1 - s1 + s2).max(1), 0),
        Arithmetic::Remainder | Arithmetic::Modulus => ((p1 - s1).min(p2 - s2), s1.max(s2)),
    };
    let scale = scale.min(MAX_PRECISION.saturating_sub(whole).max(KEPT_SCALE));
    let result = compute(operator, (left, s1), (right, s2), (whole + scale).min(MAX_PRECISION), scale);
    if operator == Arithmetic::Quotient { result.cast(&Type::BigInt, clock) } else { Ok(result) }
}

/// A sum over a count, rounded once to the given type.
pub(crate) fn average(sum: Typed, count: Typed, precision: u8, scale: u8, clock: Clock) -> Result<Typed> {
    let ((sum, _, sum_scale), (count, ..)) = (operand(sum, clock)?, operand(count, clock)?);
    Ok(compute(Arithmetic::Divide, (sum, sum_scale), (count, 0), precision, scale))
}

/// Beside a decimal, an integer literal has only as many digits as it is written with.
pub(crate) fn narrow_literal(literal: Typed, other: &Type, clock: Clock) -> Result<Typed> {
    match literal.constant_integer() {
        Some(number) if other.is_decimal() => {
            literal.cast(&Type::Decimal { precision: number.unsigned_abs().to_string().len() as u8, scale: 0 }, clock)
        }
        _ => Ok(literal),
    }
}

fn operand(value: Typed, clock: Clock) -> Result<(Typed, u8, u8)> {
    let Some((precision, scale)) = as_decimal(&value.kind) else {
        return invalid(format!("decimal arithmetic cannot take {}", value.kind));
    };
    Ok((value.cast(&Type::Decimal { precision, scale }, clock)?, precision, scale))
}

fn compute(operator: Arithmetic, left: (Typed, u8), right: (Typed, u8), precision: u8, scale: u8) -> Typed {
    let (s1, s2) = (left.1, right.1);
    let exact_scale = match operator {
        Arithmetic::Multiply => s1 + s2,
        Arithmetic::Divide | Arithmetic::Quotient => scale,
        _ => s1.max(s2),
    };
    let power = |exponent: u8| i256::from_i128(10).wrapping_pow(exponent.into());
    let (left_factor, right_factor) = match operator {
        Arithmetic::Multiply => (i256::ONE, i256::ONE),
        Arithmetic::Divide | Arithmetic::Quotient => {
            (power((scale + s2).saturating_sub(s1)), power(s1.saturating_sub(scale + s2)))
        }
        _ => (power(exact_scale - s1), power(exact_scale - s2)),
    };
    let dropped = power(exact_scale - scale);
    let one = move |a: i128, b: i128| {
        let (a, b) = (i256::from_i128(a).checked_mul(left_factor)?, i256::from_i128(b).wrapping_mul(right_factor));
        let exact = match operator {
            Arithmetic::Add => a.wrapping_add(b),
            Arithmetic::Subtract => a.wrapping_sub(b),
            Arithmetic::Multiply => a.wrapping_mul(b),
            Arithmetic::Divide => divide_half_up(a, b)?,
            Arithmetic::Quotient => a.checked_div(b)?,
            Arithmetic::Modulus if a.checked_rem(b)?.is_negative() => (a % b + b) % b,
            Arithmetic::Remainder | Arithmetic::Modulus => a.checked_rem(b)?,
        };
        if dropped == i256::ONE { exact } else { divide_half_up(exact, dropped)? }.to_i128()
    };
    let kind = Type::Decimal { precision, scale };
    kernel(&format!("{operator:?}_as_{kind}"), vec![left.0, right.0], kind, move |args| {
        let pairs = read_decimals(&args[0]).zip(read_decimals(&args[1]));
        write_decimals(pairs.map(|(a, b)| one(a?, b?)), precision, scale)
    })
}

fn divide_half_up(dividend: i256, divisor: i256) -> Option<i256> {
    let quotient = dividend.checked_div(divisor)?;
    let rest = dividend.wrapping_sub(quotient.wrapping_mul(divisor)).wrapping_abs();
    let rounds = rest >= divisor.wrapping_abs().wrapping_sub(rest);
    Some(if rounds { quotient + dividend.signum() * divisor.signum() } else { quotient })
}
