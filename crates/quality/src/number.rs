//! Measures as exact numbers. In floating point, 1.10 is more than 10% above 1.00.

use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};
use terrace_catalog::Limits;
use terrace_engine::Value;

use crate::Band;

/// Quotients and roots have a hundred digits. Rounding them here takes away their error and nothing else.
const EXACT_PLACES: i64 = 60;
const SHOWN_PLACES: i64 = 6;
/// More than a double has.
const MAX_PLACES: u64 = 400;

/// What a rule holds against its limits.
#[derive(Clone, Debug, PartialEq)]
pub enum Judged {
    Finite(BigDecimal),
    Infinite { is_positive: bool },
}

impl Judged {
    /// How far `measured` is from `expected`, in units of `divisor`. `size` is that of the numbers involved.
    pub fn distance(measured: &BigDecimal, expected: &BigDecimal, divisor: &BigDecimal, size: &BigDecimal) -> Self {
        let difference = measured - expected;
        // Sums of doubles differ in their last digits from one run to the next.
        let is_nothing = |number: &BigDecimal| {
            number.abs() * BigDecimal::from(1_000_000_000) <= if size.is_zero() { 1.into() } else { size.abs() }
        };
        if !divisor.is_zero() && (size.is_zero() || !is_nothing(divisor)) {
            Self::Finite(difference / divisor)
        } else if is_nothing(&difference) {
            Self::Finite(BigDecimal::zero())
        } else {
            Self::Infinite { is_positive: difference.is_positive() }
        }
    }

    pub fn is_outside(&self, Limits { min, max }: &Limits) -> bool {
        match self {
            Self::Finite(value) => {
                let value = value.with_scale_round(EXACT_PLACES, RoundingMode::HalfEven);
                min.as_ref().is_some_and(|min| value < *min) || max.as_ref().is_some_and(|max| value > *max)
            }
            Self::Infinite { is_positive } => if *is_positive { max } else { min }.is_some(),
        }
    }

    pub fn rounded(&self) -> Option<f64> {
        match self {
            Self::Finite(value) => Some(rounded(value)),
            Self::Infinite { .. } => None,
        }
    }
}

/// `None` for NULL, NaN and the infinities.
pub fn read(value: &Value) -> Result<Option<BigDecimal>, String> {
    let text = match value {
        Value::Null => return Ok(None),
        Value::Float(float) if !float.is_finite() => return Ok(None),
        other => other.to_string(),
    };
    let number = text.parse::<f64>().ok().and_then(|_| text.parse::<BigDecimal>().ok());
    let number = number.filter(|number| number.fractional_digit_count().unsigned_abs() <= MAX_PLACES);
    number.map(Some).ok_or_else(|| NOT_A_NUMBER.to_owned())
}

pub const NOT_A_NUMBER: &str = "its measure is not a number; cast it, or measure something else";

/// To six places, with no zeros at the end.
pub fn shown(number: &BigDecimal) -> String {
    number.with_scale_round(SHOWN_PLACES, RoundingMode::HalfUp).normalized().to_plain_string()
}

pub fn rounded(number: &BigDecimal) -> f64 {
    shown(number).parse().unwrap_or_default()
}

/// The limits, each turned into another unit.
pub fn band(limits: &Limits, convert: impl Fn(&BigDecimal) -> BigDecimal) -> Band {
    let end = |limit: &Option<BigDecimal>| limit.as_ref().map(|limit| rounded(&convert(limit)));
    Band { min: end(&limits.min), max: end(&limits.max) }
}

pub fn mean<'a>(numbers: impl ExactSizeIterator<Item = &'a BigDecimal>) -> BigDecimal {
    let count = BigDecimal::from(numbers.len() as u64);
    numbers.sum::<BigDecimal>() / count
}
