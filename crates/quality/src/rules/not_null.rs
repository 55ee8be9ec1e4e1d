//! `not_null`: every one of the columns has a value. With `blank`, text of white space alone is no value.

use terrace_sql::{Column, Type, quote_name};

use super::row_test::RowTest;
use crate::sql::{ALWAYS, regex};

pub fn test(columns: &[&Column], blank: bool) -> Result<RowTest, String> {
    let filled = columns.iter().map(|column| match quote_name(&column.name) {
        name if blank && column.kind == Type::String => {
            Ok(format!("NOT ({})", regex::matches(&name, r"\p{White_Space}*")?))
        }
        name => Ok(format!("{name} IS NOT NULL")),
    });
    Ok(RowTest {
        known: ALWAYS.to_owned(),
        good: filled.collect::<Result<Vec<_>, String>>()?.join(" AND "),
        columns: columns.iter().map(|column| column.name.clone()).collect(),
    })
}

pub fn expectation(columns: &[String], blank: bool) -> String {
    format!("no NULL{} in {}", if blank { " or blank" } else { "" }, columns.join(", "))
}
