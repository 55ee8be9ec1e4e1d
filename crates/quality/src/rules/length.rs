//! `length`: the column's value has so many characters, counted as code points.

use itertools::Itertools;
use terrace_sql::Column;

use super::row_test::{RowTest, unfit};
use crate::sql::as_text;

pub fn test(column: &Column, min: Option<u64>, max: Option<u64>) -> Result<RowTest, String> {
    let text = as_text(column).ok_or_else(|| unfit(column, "text"))?;
    let bounds = [(">=", min), ("<=", max)].into_iter();
    let good = bounds.filter_map(|(sign, bound)| Some(format!("length({text}) {sign} {}", bound?))).join(" AND ");
    Ok(RowTest::of(column, good))
}
