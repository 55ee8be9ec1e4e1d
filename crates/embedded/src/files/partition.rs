//! Partition values, which the log keeps as text.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringViewArray, UInt32Array};
use arrow::compute::{partition, take_record_batch};
use arrow::row::{RowConverter, SortField};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use chrono_tz::Tz;
use datafusion::common::ScalarValue;
use terrace_engine::{Error, Fit, PartitionValues, Result, arrow_type, convert};
use terrace_sql::Column;

use crate::internal;

/// The one spelling of a value that a statement names, so that `month = '01'` and `month = 1` are one partition.
pub fn canonical_partition(text: &str, column: &Column, zone: Tz) -> Result<String> {
    let array: ArrayRef = Arc::new(StringViewArray::from(vec![text]));
    let value = convert(&array, &column.kind, Fit::Exact, zone).ok().map(|typed| text_at(&typed, 0)).transpose()?;
    value.flatten().ok_or_else(|| {
        Error::Sql(format!("'{text}' cannot be a partition of `{}`; give a value of type {}", column.name, column.kind))
    })
}

pub fn partition_scalar(text: Option<&str>, column: &Column) -> Result<ScalarValue> {
    ScalarValue::Utf8(text.map(str::to_owned)).cast_to(&arrow_type(&column.kind)).map_err(internal)
}

/// An empty text is NULL, to Hive and to Delta alike.
fn text_at(values: &ArrayRef, row: usize) -> Result<Option<String>> {
    let options = FormatOptions::new().with_timestamp_format(Some("%Y-%m-%d %H:%M:%S%.f"));
    let text = ArrayFormatter::try_new(values, &options).and_then(|format| format.value(row).try_to_string());
    Ok(Some(text.map_err(internal)?).filter(|text| values.is_valid(row) && !text.is_empty()))
}

/// Groups rows by the values of the columns from `first` on.
pub(super) fn split(batch: &RecordBatch, first: usize) -> Result<Vec<(PartitionValues, RecordBatch)>> {
    let keys = &batch.columns()[first..];
    let values_at = |row| keys.iter().map(|key| text_at(key, row)).collect::<Result<PartitionValues>>();
    if keys.is_empty() || partition(keys).map_err(internal)?.len() == 1 {
        return Ok(vec![(values_at(0)?, batch.clone())]);
    }
    let fields = keys.iter().map(|key| SortField::new(key.data_type().clone())).collect();
    let encoded = RowConverter::new(fields).and_then(|rows| rows.convert_columns(keys)).map_err(internal)?;
    let mut groups = HashMap::<_, Vec<u32>>::new();
    for (row, key) in encoded.iter().enumerate() {
        groups.entry(key).or_default().push(row as u32);
    }
    let group = |rows: Vec<u32>| {
        let values = values_at(rows[0] as usize)?;
        Ok((values, release_unused_text(&take_record_batch(batch, &UInt32Array::from(rows)).map_err(internal)?)))
    };
    groups.into_values().map(group).collect()
}

/// A few rows picked from a batch still hold on to all its text. This copies what they use, so the rest can be freed.
fn release_unused_text(batch: &RecordBatch) -> RecordBatch {
    let release = |column: &ArrayRef| match column.as_string_view_opt() {
        Some(texts) => Arc::new(texts.gc()),
        None => column.clone(),
    };
    RecordBatch::try_new(batch.schema(), batch.columns().iter().map(release).collect())
        .unwrap_or_else(|_| batch.clone())
}
