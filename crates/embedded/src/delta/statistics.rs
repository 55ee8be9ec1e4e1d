//! What the log says about the values in a data file.

use arrow::temporal_conversions::date32_to_datetime;
use chrono::Datelike;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::statistics::Statistics;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use terrace_engine::{Extent, arrow_type, has_exact_bounds};
use terrace_sql::{Column, Type};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileStatistics {
    pub num_records: u64,
    #[serde(default)]
    min_values: Map<String, Value>,
    #[serde(default)]
    max_values: Map<String, Value>,
    #[serde(default)]
    null_count: Map<String, Value>,
    /// False once rows are deleted: the bounds still hold, but may not be reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tight_bounds: Option<bool>,
}

impl FileStatistics {
    pub fn unknown(rows: u64) -> Self {
        Self { num_records: rows, ..Self::default() }
    }

    pub fn of(group: &RowGroupMetaData, columns: &[Column]) -> Self {
        let mut found = Self::unknown(group.num_rows() as u64);
        for column in columns.iter().filter(|column| !arrow_type(&column.kind).is_nested()) {
            let chunk = group.columns().iter().find(|chunk| chunk.column_path().parts() == [column.name.as_str()]);
            let Some(statistics) = chunk.and_then(|chunk| chunk.statistics()) else { continue };
            found.null_count.extend(statistics.null_count_opt().map(|nulls| (column.name.clone(), nulls.into())));
            if let Some([min, max]) = bounds(statistics, &column.kind).filter(|_| has_exact_bounds(&column.kind)) {
                found.min_values.insert(column.name.clone(), min);
                found.max_values.insert(column.name.clone(), max);
            }
        }
        found
    }

    /// The least and greatest value, as text.
    fn bounds(&self, column: &Column) -> Option<[String; 2]> {
        let text = |values: &Map<String, Value>| match values.get(&column.name)? {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        has_exact_bounds(&column.kind).then(|| Some([text(&self.min_values)?, text(&self.max_values)?]))?
    }

    pub fn extent(&self, column: &Column) -> Extent {
        let nulls = self.null_count.get(&column.name).and_then(Value::as_u64);
        Extent::counted(self.num_records, nulls, self.bounds(column))
    }
}

fn bounds(statistics: &Statistics, kind: &Type) -> Option<[Value; 2]> {
    if !statistics.min_is_exact() || !statistics.max_is_exact() {
        return None;
    }
    let date = |days: &i32| {
        let date = date32_to_datetime(*days)?.date();
        (1..=9999).contains(&date.year()).then(|| Value::from(date.to_string()))
    };
    Some(match statistics {
        Statistics::Int32(days) if *kind == Type::Date => [date(days.min_opt()?)?, date(days.max_opt()?)?],
        Statistics::Int32(numbers) => [*numbers.min_opt()?, *numbers.max_opt()?].map(Value::from),
        Statistics::Int64(numbers) => [*numbers.min_opt()?, *numbers.max_opt()?].map(Value::from),
        Statistics::ByteArray(texts) => {
            [texts.min_opt()?.as_utf8().ok()?, texts.max_opt()?.as_utf8().ok()?].map(Value::from)
        }
        _ => return None,
    })
}
