//! `accepted_values`: the column's value is in a list. The list is read as the column's type, never the other way.

use itertools::Itertools;
use terrace_sql::{Column, Type, quote_name, quote_text};

use super::row_test::{RowTest, unfit};

const MAX_NAMED: usize = 10;

pub fn test(column: &Column, values: &[String]) -> Result<RowTest, String> {
    if matches!(column.kind, Type::Array(_) | Type::Map(..) | Type::Struct(_)) {
        return Err(unfit(column, "a single value"));
    }
    let good = match values.iter().filter_map(|value| literal(value, &column.kind)).join(", ") {
        none if none.is_empty() => "false".to_owned(),
        list => format!("{} IN ({list})", quote_name(&column.name)),
    };
    Ok(RowTest::of(column, good))
}

/// `None` for a value that no column of this type can hold.
fn literal(value: &str, kind: &Type) -> Option<String> {
    match kind {
        Type::String | Type::Void => Some(quote_text(value)),
        // A cast would turn 1.5 into 1, and accept that.
        _ if kind.exact_digits().is_some() => {
            let text = value.strip_prefix('+').unwrap_or(value);
            let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
            Some(if text.contains(['e', 'E']) { number.to_string() } else { text.to_owned() })
        }
        _ => Some(format!("CAST({} AS {kind})", quote_text(value))),
    }
}

pub fn expectation(column: &str, values: &[String]) -> String {
    let named = values.iter().take(MAX_NAMED).join(", ");
    match values.len().saturating_sub(MAX_NAMED) {
        0 => format!("{column} in [{named}]"),
        more => format!("{column} in [{named} and {more} more]"),
    }
}
