//! Hive's column types.

use std::fmt;

use crate::quote_name;

/// `VARCHAR(n)` and `CHAR(n)` are `String`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of a bare `NULL`. No table stores it.
    Void,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    String,
    Binary,
    Date,
    /// A time on the clock of the project's zone, to the microsecond.
    Timestamp,
    Array(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Struct(Vec<(String, Type)>),
}

impl Type {
    /// Whether every value of `self` is, unchanged, a value of `other`. The fields of structs are matched by name.
    pub fn widens_to(&self, other: &Type) -> bool {
        use Type::*;
        match (self, other) {
            _ if self == other => true,
            (Void, _) | (Float, Double) | (TinyInt | SmallInt | Int, Double) => true,
            (TinyInt, SmallInt | Int | BigInt) | (SmallInt, Int | BigInt) | (Int, BigInt) => true,
            (_, Decimal { precision, scale }) => {
                self.exact_digits().is_some_and(|(whole, fraction)| whole <= precision - scale && fraction <= *scale)
            }
            (Array(element), Array(wider)) => element.widens_to(wider),
            (Map(key, value), Map(wider_key, wider_value)) => key.widens_to(wider_key) && value.widens_to(wider_value),
            (Struct(fields), Struct(wider)) => {
                fields.iter().all(|(name, kind)| wider.iter().any(|it| it.0 == *name && kind.widens_to(&it.1)))
            }
            _ => false,
        }
    }

    /// The digits before and after the point that an integer or decimal type can need.
    pub fn exact_digits(&self) -> Option<(u8, u8)> {
        match self {
            Type::TinyInt => Some((3, 0)),
            Type::SmallInt => Some((5, 0)),
            Type::Int => Some((10, 0)),
            Type::BigInt => Some((19, 0)),
            Type::Decimal { precision, scale } => Some((precision - scale, *scale)),
            _ => None,
        }
    }
}

/// Prints as it is written in DDL.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Type::Array(element) => write!(f, "array<{element}>"),
            Type::Map(key, value) => write!(f, "map<{key},{value}>"),
            Type::Struct(fields) => {
                let fields: Vec<_> = fields.iter().map(|(name, kind)| format!("{}:{kind}", quote_name(name))).collect();
                write!(f, "struct<{}>", fields.join(","))
            }
            plain => f.write_str(&format!("{plain:?}").to_lowercase()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    /// In lower case.
    pub name: String,
    pub kind: Type,
    pub comment: Option<String>,
}

impl Column {
    pub fn new(name: &str, kind: Type) -> Self {
        Self { name: name.to_lowercase(), kind, comment: None }
    }
}

/// A table's columns. Partition columns come after the others, as in Hive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    pub columns: Vec<Column>,
    pub partitions: Vec<Column>,
}

impl Schema {
    /// The columns of `SELECT *`.
    pub fn all(&self) -> impl Iterator<Item = &Column> + Clone {
        self.columns.iter().chain(&self.partitions)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.all().find(|column| column.name == name)
    }
}
