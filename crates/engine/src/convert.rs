//! The strict conversion that loads use. Where Hive's `CAST` gives NULL, wraps or truncates, this names the value.

mod nested;
mod number;
#[cfg(test)]
mod tests;
mod time;

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, PrimitiveArray, StringViewArray, new_null_array};
use arrow::compute::cast;
use arrow::datatypes::*;
use chrono_tz::Tz;
pub use number::Numeral;
use terrace_sql::Type;

use crate::{Value, arrow_type, hive_type};

/// What becomes of digits for which a decimal, float or timestamp has no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The value is a misfit.
    Exact,
    /// They go as in Hive: a decimal rounds half up.
    Rounded,
}

/// The first value of an array that does not fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misfit {
    pub row: usize,
    pub value: String,
}

impl Misfit {
    fn at(array: &dyn Array, row: usize) -> Self {
        Self { row, value: Value::at(array, row).to_string() }
    }
}

type Converted = Result<ArrayRef, Misfit>;

/// Gives `array` the Arrow type of `to`. Times that carry a zone or an offset are put on the clock of `zone`.
pub fn convert(array: &ArrayRef, to: &Type, fit: Fit, zone: Tz) -> Result<ArrayRef, Misfit> {
    use DataType::*;
    let (from, target) = (array.data_type(), arrow_type(to));
    let by_way_of = |step: &DataType| convert(&checked_cast(array, step)?, to, fit, zone);
    match (from, to) {
        _ if *from == target => Ok(array.clone()),
        _ if array.logical_null_count() == array.len() => Ok(new_null_array(&target, array.len())),
        (Dictionary(_, values), _) => by_way_of(values),
        (Utf8 | LargeUtf8, _) => by_way_of(&Utf8View),
        (Utf8View, _) => parse(array.as_string_view(), to, fit, zone),
        (Binary, _) => by_way_of(&Utf8View),
        (LargeBinary | BinaryView | FixedSizeBinary(_), _) => by_way_of(&Binary),
        (LargeList(element) | FixedSizeList(element, _), _) => by_way_of(&List(element.clone())),
        (List(_), Type::Array(element)) => nested::list(array, element, fit, zone),
        (Map(..), Type::Map(key, value)) => nested::map(array, key, value, fit, zone),
        (Struct(_), Type::Struct(fields)) => nested::structure(array, fields, fit, zone),
        _ if from.is_nested() => Err(first_value(array)),
        (Timestamp(unit, Some(_)), _) => convert(&time::on_clock(array, *unit, zone)?, to, fit, zone),
        (Timestamp(unit, None), Type::Timestamp) => time::to_microseconds(array, *unit, fit),
        (Date64, _) => by_way_of(&Date32),
        _ if casts_faithfully(from, to, fit) => checked_cast(array, &target),
        // Digits say exactly what a value is, so every other pair of types is judged as its text would be.
        _ => {
            let text = |row| array.is_valid(row).then(|| Value::at(array, row).to_string());
            parse(&(0..array.len()).map(text).collect(), to, fit, zone)
        }
    }
}

/// Whether Arrow's own cast gives either the right value or NULL.
fn casts_faithfully(from: &DataType, to: &Type, fit: Fit) -> bool {
    let Some(from) = hive_type(from) else { return false };
    match (from.exact_digits(), to.exact_digits()) {
        _ if from.widens_to(to) => true,
        (Some((_, scale)), Some((_, room))) => {
            scale <= room || (fit == Fit::Rounded && matches!(to, Type::Decimal { .. }))
        }
        (Some((_, 0)), None) => {
            *to == Type::String || (fit == Fit::Rounded && matches!(to, Type::Float | Type::Double))
        }
        (None, Some(_)) => from == Type::Boolean && !matches!(to, Type::Decimal { .. }),
        _ => false,
    }
}

fn checked_cast(array: &ArrayRef, to: &DataType) -> Converted {
    without_new_nulls(array, cast(array, to).map_err(|_| first_value(array))?)
}

fn without_new_nulls(before: &ArrayRef, after: ArrayRef) -> Converted {
    if after.logical_null_count() == before.logical_null_count() {
        return Ok(after);
    }
    let lost = (0..before.len()).find(|&row| before.is_valid(row) && after.is_null(row));
    Err(Misfit::at(before, lost.unwrap_or(0)))
}

/// For an array of which no value can fit.
fn first_value(array: &dyn Array) -> Misfit {
    Misfit::at(array, (0..array.len()).find(|&row| array.is_valid(row)).unwrap_or(0))
}

fn parse(texts: &StringViewArray, to: &Type, fit: Fit, zone: Tz) -> Converted {
    match to {
        Type::String => Ok(Arc::new(texts.clone())),
        Type::Binary => cast(texts, &DataType::Binary).map_err(|_| first_value(texts)),
        Type::Boolean => Ok(Arc::new(BooleanArray::new(each(texts, boolean)?.into(), texts.nulls().cloned()))),
        Type::TinyInt => primitive::<Int8Type>(texts, to, number::integer),
        Type::SmallInt => primitive::<Int16Type>(texts, to, number::integer),
        Type::Int => primitive::<Int32Type>(texts, to, number::integer),
        Type::BigInt => primitive::<Int64Type>(texts, to, number::integer),
        Type::Float => primitive::<Float32Type>(texts, to, |text| number::float(text, f32::DIGITS, fit)),
        Type::Double => primitive::<Float64Type>(texts, to, |text| number::float(text, f64::DIGITS, fit)),
        Type::Decimal { precision, scale } => {
            primitive::<Decimal128Type>(texts, to, |text| number::decimal(text, *precision, *scale, fit))
        }
        Type::Date => primitive::<Date32Type>(texts, to, |text| time::days(text, zone)),
        Type::Timestamp => primitive::<TimestampMicrosecondType>(texts, to, |text| time::microseconds(text, fit, zone)),
        Type::Void | Type::Array(_) | Type::Map(..) | Type::Struct(_) => Err(first_value(texts)),
    }
}

fn primitive<T: ArrowPrimitiveType>(
    texts: &StringViewArray,
    to: &Type,
    read: impl Fn(&str) -> Option<T::Native>,
) -> Converted {
    let values = PrimitiveArray::<T>::new(each(texts, read)?.into(), texts.nulls().cloned());
    Ok(Arc::new(values.with_data_type(arrow_type(to))))
}

/// Reads each text without the spaces around it. A NULL gives a placeholder.
fn each<T: Default>(texts: &StringViewArray, read: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, Misfit> {
    let mut values = Vec::with_capacity(texts.len());
    for (row, text) in texts.iter().enumerate() {
        values.push(match text {
            Some(text) => {
                read(text.trim()).or_else(|| read(&half_width(text.trim()))).ok_or_else(|| Misfit::at(texts, row))?
            }
            None => T::default(),
        });
    }
    Ok(values)
}

/// Digits and signs as a Chinese input method types them, in ASCII.
fn half_width(text: &str) -> String {
    let narrow = |letter| match letter {
        '！'..='～' => char::from((u32::from(letter) - 0xFEE0) as u8),
        '−' => '-',
        other => other,
    };
    text.chars().map(narrow).collect()
}

fn boolean(text: &str) -> Option<bool> {
    let among = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match among(["true", "1", "t", "yes", "y", "是"]) {
        true => Some(true),
        false => among(["false", "0", "f", "no", "n", "否"]).then_some(false),
    }
}
