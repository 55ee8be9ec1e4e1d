//! Arrow arrays as Rust values, for functions that work a row at a time.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, AsArray, BinaryArray, BooleanArray, ListBuilder, PrimitiveArray, StringViewArray, StringViewBuilder,
};
use arrow::datatypes::{
    Date32Type, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type, TimestampMicrosecondType,
};
use chrono::{DateTime, NaiveDate, NaiveDateTime};
use terrace_sql::Type;

use crate::error::Result;
use crate::nested::element_field;
use crate::typed::array_of;

pub(crate) trait Cell: Sized + 'static {
    /// How a value is lent out of an array.
    type Read<'a>;
    fn kind() -> Type;
    fn read(array: &ArrayRef) -> impl Iterator<Item = Option<Self::Read<'_>>>;
    fn write(values: impl Iterator<Item = Option<Self>>) -> ArrayRef;
}

/// NULL gives NULL.
pub(crate) fn map<A: Cell, R: Cell>(array: &ArrayRef, function: impl Fn(A::Read<'_>) -> Option<R>) -> ArrayRef {
    R::write(A::read(array).map(|value| function(value?)))
}

macro_rules! primitive_cell {
    ($rust:ty, $arrow:ty, $kind:ident, $read:expr, $write:expr) => {
        impl Cell for $rust {
            type Read<'a> = Self;

            fn kind() -> Type {
                Type::$kind
            }

            fn read(array: &ArrayRef) -> impl Iterator<Item = Option<Self>> {
                array.as_primitive::<$arrow>().iter().map(|value| value.and_then($read))
            }

            fn write(values: impl Iterator<Item = Option<Self>>) -> ArrayRef {
                Arc::new(values.map(|value| value.map($write)).collect::<PrimitiveArray<$arrow>>())
            }
        }
    };
}

primitive_cell!(i32, Int32Type, Int, Some, std::convert::identity);
primitive_cell!(i64, Int64Type, BigInt, Some, std::convert::identity);
primitive_cell!(f32, Float32Type, Float, Some, std::convert::identity);
primitive_cell!(f64, Float64Type, Double, Some, std::convert::identity);
primitive_cell!(NaiveDate, Date32Type, Date, NaiveDate::from_epoch_days, |date| date.to_epoch_days());
primitive_cell!(
    NaiveDateTime,
    TimestampMicrosecondType,
    Timestamp,
    |micros| DateTime::from_timestamp_micros(micros).map(|time| time.naive_utc()),
    |time| time.and_utc().timestamp_micros()
);

macro_rules! plain_cell {
    ($rust:ty, $read:ty, $array:ty, $kind:ident, $view:expr) => {
        impl Cell for $rust {
            type Read<'a> = $read;

            fn kind() -> Type {
                Type::$kind
            }

            fn read(array: &ArrayRef) -> impl Iterator<Item = Option<Self::Read<'_>>> {
                $view(array).iter()
            }

            fn write(values: impl Iterator<Item = Option<Self>>) -> ArrayRef {
                Arc::new(values.collect::<$array>())
            }
        }
    };
}

plain_cell!(bool, bool, BooleanArray, Boolean, AsArray::as_boolean);
plain_cell!(String, &'a str, StringViewArray, String, AsArray::as_string_view);
plain_cell!(Vec<u8>, &'a [u8], BinaryArray, Binary, AsArray::as_binary::<i32>);

impl Cell for Vec<String> {
    type Read<'a> = ArrayRef;

    fn kind() -> Type {
        array_of(Type::String)
    }

    fn read(array: &ArrayRef) -> impl Iterator<Item = Option<ArrayRef>> {
        array.as_list::<i32>().iter()
    }

    fn write(values: impl Iterator<Item = Option<Self>>) -> ArrayRef {
        let mut lists = ListBuilder::new(StringViewBuilder::new()).with_field(element_field(&Type::String));
        lists.extend(values.map(|list| list.map(|texts| texts.into_iter().map(Some))));
        Arc::new(lists.finish())
    }
}

/// `write` fills in a row's text, or gives `None` for a NULL.
pub(crate) fn write_texts(rows: usize, write: impl Fn(usize, &mut String) -> Option<()>) -> ArrayRef {
    let (mut texts, mut text) = (StringViewBuilder::with_capacity(rows), String::new());
    for row in 0..rows {
        text.clear();
        texts.append_option(write(row, &mut text).map(|()| &text));
    }
    Arc::new(texts.finish())
}

/// A decimal array's digits, without their point.
pub(crate) fn read_decimals(array: &ArrayRef) -> impl Iterator<Item = Option<i128>> {
    array.as_primitive::<Decimal128Type>().iter()
}

/// A value with more digits than `precision` becomes NULL.
pub(crate) fn write_decimals(values: impl Iterator<Item = Option<i128>>, precision: u8, scale: u8) -> Result<ArrayRef> {
    let limit = 10_u128.pow(precision.into());
    let fitting = values.map(|value| value.filter(|digits| digits.unsigned_abs() < limit));
    Ok(Arc::new(fitting.collect::<PrimitiveArray<Decimal128Type>>().with_precision_and_scale(precision, scale as i8)?))
}
