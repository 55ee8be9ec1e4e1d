//! Pieces of Hive SQL that mean the same on every engine.

pub mod dates;
pub mod regex;

use std::fmt::Display;

use itertools::Itertools;
use terrace_engine::{Error, Reader, Value};
use terrace_sql::{Column, Query, Type, nearest, quote_name};

use crate::conceal;

/// The condition that keeps every row.
pub const ALWAYS: &str = "true";

pub async fn select(reader: &dyn Reader, sql: &str) -> Result<Vec<Vec<Value>>, String> {
    let query = Query::parse(sql).map_err(|problem| problem.message)?;
    let in_words = |cause| match cause {
        // A result's message is sent out, and a file's fault is told with the value or row that has it.
        Error::Input(cause) => conceal(&cause),
        other => other.to_string(),
    };
    Ok(reader.query(&query).await.map_err(in_words)?.values())
}

pub async fn columns_of(reader: &dyn Reader, sql: &str) -> Result<Vec<Column>, String> {
    let query = Query::parse(sql).map_err(|problem| problem.message)?;
    reader.columns(&query).await.map_err(|cause| cause.to_string())
}

pub fn find_column<'c>(owner: &dyn Display, columns: &'c [Column], name: &str) -> Result<&'c Column, String> {
    columns.iter().find(|column| column.name == name).ok_or_else(|| {
        let way_out = match nearest(name, columns.iter().map(|column| column.name.as_str())) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "correct the rule, or load that column".to_owned(),
        };
        format!("{owner} has no column `{name}`; {way_out}")
    })
}

pub fn count_if(condition: &str) -> String {
    match condition {
        ALWAYS => "count(*)".to_owned(),
        _ => format!("count({})", only_if(condition, "1")),
    }
}

/// `value` in the rows for which `condition` is true, and NULL in the others.
pub fn only_if(condition: &str, value: &str) -> String {
    match condition {
        ALWAYS => value.to_owned(),
        _ => format!("CASE WHEN {condition} THEN {value} END"),
    }
}

/// The column as text, if it holds single values.
pub fn as_text(column: &Column) -> Option<String> {
    match (&column.kind, quote_name(&column.name)) {
        (Type::String, name) => Some(name),
        (Type::Array(_) | Type::Map(..) | Type::Struct(_), _) => None,
        (_, name) => Some(format!("CAST({name} AS STRING)")),
    }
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
