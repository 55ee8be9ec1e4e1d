//! Single values, for showing and for reading small results.

use std::fmt;

use arrow::array::{Array, AsArray};
use arrow::datatypes::*;
use arrow::temporal_conversions::as_datetime;
use arrow::util::display::array_value_to_string;
use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::Rows;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    /// A string, or a decimal, date, timestamp or binary value as Spark prints it.
    Text(String),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    Struct(Vec<(String, Value)>),
}

impl Value {
    pub fn at(array: &dyn Array, row: usize) -> Value {
        let all = |array: &dyn Array| (0..array.len()).map(|row| Value::at(array, row)).collect::<Vec<_>>();
        match array.data_type() {
            DataType::Null => Value::Null,
            _ if array.is_null(row) => Value::Null,
            DataType::Boolean => Value::Boolean(array.as_boolean().value(row)),
            DataType::Int8 => Value::Integer(array.as_primitive::<Int8Type>().value(row).into()),
            DataType::Int16 => Value::Integer(array.as_primitive::<Int16Type>().value(row).into()),
            DataType::Int32 => Value::Integer(array.as_primitive::<Int32Type>().value(row).into()),
            DataType::Int64 => Value::Integer(array.as_primitive::<Int64Type>().value(row)),
            DataType::Float32 => {
                // By way of its digits, or 0.1 would show as 0.10000000149011612.
                let single = array.as_primitive::<Float32Type>().value(row);
                Value::Float(single.to_string().parse().unwrap_or(single.into()))
            }
            DataType::Float64 => Value::Float(array.as_primitive::<Float64Type>().value(row)),
            DataType::Utf8View => Value::Text(array.as_string_view().value(row).to_owned()),
            DataType::Binary => {
                Value::Text(format!("[{:02X}]", array.as_binary::<i32>().value(row).iter().format(" ")))
            }
            DataType::Timestamp(unit, None) => Value::Text(match unit {
                TimeUnit::Second => timestamp_text::<TimestampSecondType>(array, row),
                TimeUnit::Millisecond => timestamp_text::<TimestampMillisecondType>(array, row),
                TimeUnit::Microsecond => timestamp_text::<TimestampMicrosecondType>(array, row),
                TimeUnit::Nanosecond => timestamp_text::<TimestampNanosecondType>(array, row),
            }),
            DataType::List(_) => Value::List(all(&array.as_list::<i32>().value(row))),
            DataType::Map(..) => {
                let entries = array.as_map().value(row);
                Value::Map(all(entries.column(0)).into_iter().zip(all(entries.column(1))).collect())
            }
            DataType::Struct(fields) => {
                let members = fields.iter().zip(array.as_struct().columns());
                Value::Struct(members.map(|(field, column)| (field.name().clone(), Value::at(column, row))).collect())
            }
            _ => Value::Text(array_value_to_string(array, row).unwrap_or_else(|error| error.to_string())),
        }
    }

    /// An integer, or text that is one, such as the sum of a decimal column without a fraction.
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Value::Integer(integer) => Some(*integer),
            Value::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub fn as_u64(&self) -> Option<u64> {
        self.as_i64()?.try_into().ok()
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}

fn timestamp_text<T: ArrowTimestampType>(array: &dyn Array, row: usize) -> String {
    let ticks = array.as_primitive::<T>().value(row);
    match as_datetime::<T>(ticks) {
        Some(time) => time.format("%F %T%.9f").to_string().trim_end_matches('0').trim_end_matches('.').to_owned(),
        None => ticks.to_string(),
    }
}

/// As Java prints a double: always with a point, and with an exponent outside 0.001 to 10,000,000.
fn write_float(f: &mut fmt::Formatter<'_>, float: f64) -> fmt::Result {
    if float.is_infinite() {
        f.write_str(if float > 0.0 { "Infinity" } else { "-Infinity" })
    } else if float.is_nan() || float == 0.0 || (1e-3..1e7).contains(&float.abs()) {
        write!(f, "{float:?}")
    } else {
        let text = format!("{float:E}");
        f.write_str(&if text.contains('.') { text } else { text.replace('E', ".0E") })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("NULL"),
            Value::Boolean(boolean) => write!(f, "{boolean}"),
            Value::Integer(integer) => write!(f, "{integer}"),
            Value::Float(float) => write_float(f, *float),
            Value::Text(text) => f.write_str(text),
            Value::List(elements) => write!(f, "[{}]", elements.iter().format(", ")),
            Value::Map(entries) => {
                write!(f, "{{{}}}", entries.iter().map(|(key, value)| format!("{key} -> {value}")).format(", "))
            }
            Value::Struct(members) => write!(f, "{{{}}}", members.iter().map(|(_, value)| value).format(", ")),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_none(),
            Value::Boolean(boolean) => serializer.serialize_bool(*boolean),
            Value::Integer(integer) => serializer.serialize_i64(*integer),
            Value::Float(float) if float.is_finite() => serializer.serialize_f64(*float),
            // JSON has no NaN or infinity, and null would say something else.
            Value::Float(_) | Value::Text(_) => serializer.collect_str(self),
            Value::List(elements) => serializer.collect_seq(elements),
            Value::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key.to_string(), value))),
            Value::Struct(members) => serializer.collect_map(members.iter().map(|(name, value)| (name, value))),
        }
    }
}

impl Rows {
    pub fn len(&self) -> usize {
        self.batches.iter().map(|batch| batch.num_rows()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Row by row.
    pub fn iter(&self) -> impl Iterator<Item = Vec<Value>> {
        self.batches.iter().flat_map(|batch| {
            (0..batch.num_rows()).map(|row| batch.columns().iter().map(|column| Value::at(column, row)).collect())
        })
    }

    pub fn values(&self) -> Vec<Vec<Value>> {
        self.iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::*;

    use super::*;

    fn shown(array: impl Array) -> (String, String) {
        let list = Value::List((0..array.len()).map(|row| Value::at(&array, row)).collect());
        (list.to_string(), serde_json::to_string(&list).unwrap())
    }

    #[test]
    fn floats_keep_their_own_digits() {
        let (text, json) = shown(Float32Array::from(vec![0.1, 2.0, 1e10, 1.5e-5, f32::NAN, f32::NEG_INFINITY]));
        assert_eq!(text, "[0.1, 2.0, 1.0E10, 1.5E-5, NaN, -Infinity]");
        assert_eq!(json, r#"[0.1,2.0,10000000000.0,0.000015,"NaN","-Infinity"]"#);
    }

    #[test]
    fn decimals_times_and_bytes_are_text() {
        let decimals = Decimal128Array::from(vec![Some(-50), None]).with_precision_and_scale(9, 2).unwrap();
        assert_eq!(shown(decimals).1, r#"["-0.50",null]"#);
        assert_eq!(shown(Date32Array::from(vec![19783])).1, r#"["2024-03-01"]"#);
        let times = TimestampMicrosecondArray::from(vec![0, 10_500_000]);
        assert_eq!(shown(times).0, "[1970-01-01 00:00:00, 1970-01-01 00:00:10.5]");
        assert_eq!(shown(BinaryArray::from(vec![b"a\n".as_slice()])).1, r#"["[61 0A]"]"#);
    }

    #[test]
    fn maps_are_json_objects() {
        let mut map = MapBuilder::new(None, Int32Builder::new(), StringViewBuilder::new());
        map.keys().append_value(1);
        map.values().append_value("甲");
        map.append(true).unwrap();
        assert_eq!(shown(map.finish()), ("[{1 -> 甲}]".into(), r#"[{"1":"甲"}]"#.into()));
    }
}
