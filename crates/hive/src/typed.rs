//! An expression with its Hive type.

use std::sync::Arc;

use datafusion::common::{Column, ScalarValue};
use datafusion::logical_expr::{Expr, ScalarUDF, cast, lit};
use terrace_engine::arrow_type;
use terrace_sql::Type;

use crate::error::Result;

/// The Arrow type of `expr` is always exactly `arrow_type(kind)`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Typed {
    pub expr: Expr,
    pub kind: Type,
}

impl Typed {
    pub fn new(expr: Expr, kind: Type) -> Self {
        Self { expr, kind }
    }

    pub fn column(name: &str, kind: Type) -> Self {
        Self::new(Expr::Column(Column::new_unqualified(name)), kind)
    }

    pub fn null(kind: &Type) -> Result<Self> {
        Ok(Self::new(lit(ScalarValue::try_new_null(&arrow_type(kind))?), kind.clone()))
    }

    pub fn text(text: &str) -> Self {
        Self::new(lit(ScalarValue::Utf8View(Some(text.into()))), Type::String)
    }

    pub fn int(number: i32) -> Self {
        Self::new(lit(number), Type::Int)
    }

    pub fn boolean(expr: Expr) -> Self {
        Self::new(expr, Type::Boolean)
    }

    /// For an expression whose values Arrow's own cast turns into `kind` without changing them.
    pub fn conformed(expr: Expr, kind: Type) -> Self {
        Self::new(cast(expr, arrow_type(&kind)), kind)
    }

    /// A call of a library function that agrees with Spark.
    pub fn library(function: Arc<ScalarUDF>, args: Vec<Typed>, kind: Type) -> Self {
        Self::conformed(function.call(exprs(args)), kind)
    }

    pub fn constant(&self) -> Option<&ScalarValue> {
        self.expr.as_literal()
    }

    pub fn constant_text(&self) -> Option<&str> {
        self.constant()?.try_as_str()?
    }

    pub fn constant_integer(&self) -> Option<i64> {
        match *self.constant()? {
            ScalarValue::Int8(number) => number.map(i64::from),
            ScalarValue::Int16(number) => number.map(i64::from),
            ScalarValue::Int32(number) => number.map(i64::from),
            ScalarValue::Int64(number) => number,
            _ => None,
        }
    }

    pub fn constant_boolean(&self) -> Option<bool> {
        match *self.constant()? {
            ScalarValue::Boolean(flag) => flag,
            _ => None,
        }
    }
}

pub(crate) fn exprs(values: Vec<Typed>) -> Vec<Expr> {
    values.into_iter().map(|value| value.expr).collect()
}

/// The families that Hive's typing rules speak of.
pub(crate) trait Family {
    fn is_integer(&self) -> bool;
    fn is_float(&self) -> bool;
    fn is_decimal(&self) -> bool;
    fn is_number(&self) -> bool;
    fn is_time(&self) -> bool;
    fn is_nested(&self) -> bool;
    /// Whether this type, or one inside it, passes `test`.
    fn holds(&self, test: fn(&Type) -> bool) -> bool;
    fn rename_members(&self, rename: &dyn Fn(&str) -> String) -> Type;
}

impl Family for Type {
    fn is_integer(&self) -> bool {
        matches!(self, Type::TinyInt | Type::SmallInt | Type::Int | Type::BigInt)
    }

    fn is_float(&self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    fn is_decimal(&self) -> bool {
        matches!(self, Type::Decimal { .. })
    }

    fn is_number(&self) -> bool {
        self.is_integer() || self.is_float() || self.is_decimal()
    }

    fn is_time(&self) -> bool {
        matches!(self, Type::Date | Type::Timestamp)
    }

    fn is_nested(&self) -> bool {
        matches!(self, Type::Array(_) | Type::Map(..) | Type::Struct(_))
    }

    fn holds(&self, test: fn(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::Array(element) => element.holds(test),
                Type::Map(key, value) => key.holds(test) || value.holds(test),
                Type::Struct(fields) => fields.iter().any(|(_, kind)| kind.holds(test)),
                _ => false,
            }
    }

    fn rename_members(&self, rename: &dyn Fn(&str) -> String) -> Type {
        let inner = |kind: &Type| kind.rename_members(rename);
        match self {
            Type::Array(element) => array_of(inner(element)),
            Type::Map(key, value) => map_of(inner(key), inner(value)),
            Type::Struct(fields) => {
                Type::Struct(fields.iter().map(|(name, kind)| (rename(name), inner(kind))).collect())
            }
            plain => plain.clone(),
        }
    }
}

pub(crate) fn array_of(element: Type) -> Type {
    Type::Array(Box::new(element))
}

pub(crate) fn map_of(key: Type, value: Type) -> Type {
    Type::Map(Box::new(key), Box::new(value))
}
