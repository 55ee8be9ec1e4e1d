//! The one Arrow type that stands for each Hive type.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Fields, Schema, SchemaRef, TimeUnit};
use terrace_sql::{Column, Type};

use crate::{Error, Result};

/// Inner fields are named as Parquet and Delta name them.
pub fn arrow_type(kind: &Type) -> DataType {
    let field = |name: &str, kind: &Type| Field::new(name, arrow_type(kind), true);
    match kind {
        Type::Void => DataType::Null,
        Type::Boolean => DataType::Boolean,
        Type::TinyInt => DataType::Int8,
        Type::SmallInt => DataType::Int16,
        Type::Int => DataType::Int32,
        Type::BigInt => DataType::Int64,
        Type::Float => DataType::Float32,
        Type::Double => DataType::Float64,
        Type::Decimal { precision, scale } => DataType::Decimal128(*precision, *scale as i8),
        Type::String => DataType::Utf8View,
        Type::Binary => DataType::Binary,
        Type::Date => DataType::Date32,
        Type::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, None),
        Type::Array(element) => DataType::List(Arc::new(field("element", element))),
        Type::Map(key, value) => {
            let entry = Fields::from(vec![field("key", key).with_nullable(false), field("value", value)]);
            DataType::Map(Arc::new(Field::new("key_value", DataType::Struct(entry), false)), false)
        }
        Type::Struct(fields) => DataType::Struct(fields.iter().map(|(name, kind)| field(name, kind)).collect()),
    }
}

/// The Hive type that holds every value of an Arrow type, if there is one.
pub fn hive_type(arrow: &DataType) -> Option<Type> {
    use DataType::*;
    let inner = |field: &Field| hive_type(field.data_type());
    Some(match arrow {
        Null => Type::Void,
        Boolean => Type::Boolean,
        Int8 => Type::TinyInt,
        Int16 | UInt8 => Type::SmallInt,
        Int32 | UInt16 => Type::Int,
        Int64 | UInt32 => Type::BigInt,
        UInt64 => Type::Decimal { precision: 20, scale: 0 },
        Float16 | Float32 => Type::Float,
        Float64 => Type::Double,
        Decimal32(precision, scale) | Decimal64(precision, scale) | Decimal128(precision, scale) => {
            Type::Decimal { precision: *precision, scale: u8::try_from(*scale).ok()? }
        }
        Utf8 | LargeUtf8 | Utf8View => Type::String,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Type::Binary,
        Date32 | Date64 => Type::Date,
        Timestamp(..) => Type::Timestamp,
        Dictionary(_, values) => hive_type(values)?,
        List(element) | LargeList(element) | FixedSizeList(element, _) => Type::Array(Box::new(inner(element)?)),
        Map(entry, _) => match entry.data_type() {
            Struct(pair) => Type::Map(Box::new(inner(pair.first()?)?), Box::new(inner(pair.get(1)?)?)),
            _ => return None,
        },
        Struct(fields) => Type::Struct(
            fields.iter().map(|field| Some((field.name().to_lowercase(), inner(field)?))).collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}

pub fn arrow_schema<'a>(columns: impl IntoIterator<Item = &'a Column>) -> SchemaRef {
    let fields = columns.into_iter().map(|column| Field::new(&column.name, arrow_type(&column.kind), true));
    Arc::new(Schema::new(fields.collect::<Fields>()))
}

pub fn columns_of(schema: &Schema) -> Result<Vec<Column>> {
    let column = |field: &Field| match hive_type(field.data_type()) {
        Some(kind) => Ok(Column::new(field.name(), kind)),
        None => Err(Error::Input(format!(
            "column `{}` is of type {}, which Hive does not have; cast it to a string or a number",
            field.name(),
            field.data_type()
        ))),
    };
    schema.fields().iter().map(|field| column(field)).collect()
}
