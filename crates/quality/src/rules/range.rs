//! `range`: the column's value lies within the bounds, ends included. NaN does not, nor text that cannot be read.

use terrace_catalog::{Bound, Calendar};
use terrace_sql::{Column, Type, quote_name};

use super::row_test::{RowTest, unfit};
use crate::sql::{dates, regex};

/// A cast alone would also take `1d` and `Infinity` for numbers.
const NUMBER: &str = r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*";

pub fn test(column: &Column, min: Option<&Bound>, max: Option<&Bound>, calendar: &Calendar) -> Result<RowTest, String> {
    let (name, mut conditions) = (quote_name(&column.name), Vec::new());
    for (bound, sign) in [(min, ">="), (max, "<=")] {
        conditions.extend(match bound {
            Some(Bound::Number(number)) => Some(compare_number(column, sign, number)?),
            Some(Bound::Date(date)) => Some(format!("{} {sign} DATE '{date}'", time(column, "DATE", calendar)?)),
            Some(Bound::Timestamp(at)) => {
                Some(format!("{} {sign} TIMESTAMP '{at}'", time(column, "TIMESTAMP", calendar)?))
            }
            None => None,
        });
    }
    match (&column.kind, min.or(max)) {
        (Type::Float | Type::Double, _) => conditions.push(format!("NOT isnan({name})")),
        (Type::String, Some(Bound::Number(_))) => conditions.push(regex::matches(&name, NUMBER)?),
        _ => {}
    }
    Ok(RowTest::of(column, conditions.join(" AND ")))
}

pub fn compare_number(column: &Column, sign: &str, number: &str) -> Result<String, String> {
    let name = quote_name(&column.name);
    match &column.kind {
        // As a double, the float 0.1 is above 0.1.
        kind @ (Type::Float | Type::Double) => Ok(format!("{name} {sign} CAST('{number}' AS {kind})")),
        // A double has the reach, and a decimal tells apart the long numbers that a double rounds together.
        Type::String => Ok(format!(
            "CAST({name} AS DOUBLE) {sign} CAST('{number}' AS DOUBLE) \
             AND (CAST({name} AS DECIMAL(38,12)) {sign} CAST('{number}' AS DECIMAL(38,12))) IS NOT FALSE"
        )),
        kind if kind.exact_digits().is_some() || *kind == Type::Void => Ok(format!("{name} {sign} {number}")),
        _ => Err(unfit(column, "a number")),
    }
}

/// The column as a `DATE` or a `TIMESTAMP`. So any time on the day of a date bound is within it.
fn time(column: &Column, kind: &str, calendar: &Calendar) -> Result<String, String> {
    let as_the_project_writes = format!("CAST({} AS {kind})", dates::read(calendar, column));
    match column.kind {
        Type::String => Ok(format!("coalesce({as_the_project_writes}, CAST({} AS {kind}))", quote_name(&column.name))),
        Type::Date | Type::Timestamp | Type::Int | Type::BigInt | Type::Decimal { scale: 0, .. } | Type::Void => {
            Ok(as_the_project_writes)
        }
        _ => Err(unfit(column, "a date")),
    }
}
