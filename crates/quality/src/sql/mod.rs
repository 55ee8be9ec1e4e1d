//! Pieces of Hive SQL that mean the same on every engine.

pub mod dates;
pub mod regex;

use itertools::Itertools;
use terrace_engine::{Reader, Value};
use terrace_sql::{Query, Type, quote_name};

/// The condition that keeps every row.
pub const ALWAYS: &str = "true";

pub async fn select(reader: &dyn Reader, sql: &str) -> Result<Vec<Vec<Value>>, String> {
    let query = Query::parse(sql).map_err(|problem| problem.message)?;
    Ok(reader.query(&query).await.map_err(|cause| cause.to_string())?.values())
}

/// Each side is in brackets, so an `OR` in one cannot reach the other.
pub fn both(left: &str, right: &str) -> String {
    match (left, right) {
        (ALWAYS, only) | (only, ALWAYS) => only.to_owned(),
        _ => format!("({left}) AND ({right})"),
    }
}

/// `value` in a form that can be grouped and compared: a map becomes its entries in order.
pub fn comparable(value: &str, kind: &Type) -> String {
    match kind {
        _ if !holds_map(kind) => value.to_owned(),
        Type::Map(_, inner) if !holds_map(inner) => format!("sort_array(map_entries({value}))"),
        Type::Map(key, inner) => {
            let entry = Type::Struct(vec![("key".into(), (**key).clone()), ("value".into(), (**inner).clone())]);
            format!("sort_array({})", comparable(&format!("map_entries({value})"), &Type::Array(Box::new(entry))))
        }
        Type::Array(element) => format!("transform({value}, item -> {})", comparable("item", element)),
        Type::Struct(fields) => {
            let mut fields =
                fields.iter().map(|(name, kind)| comparable(&format!("{value}.{}", quote_name(name)), kind));
            format!("CASE WHEN {value} IS NOT NULL THEN struct({}) END", fields.join(", "))
        }
        _ => value.to_owned(),
    }
}

fn holds_map(kind: &Type) -> bool {
    match kind {
        Type::Map(..) => true,
        Type::Array(element) => holds_map(element),
        Type::Struct(fields) => fields.iter().any(|(_, kind)| holds_map(kind)),
        _ => false,
    }
}
