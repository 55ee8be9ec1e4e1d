//! The commit that turns one version of a table into another.

use std::collections::{HashMap, HashSet};

use arrow::datatypes::{DataType, TimeUnit};
use chrono::Utc;
use deltalake_core::kernel::engine::arrow_conversion::TryFromArrow;
use deltalake_core::kernel::{Action, Add, DeletionVectorDescriptor, Remove, StructField, StructType};
use serde_json::{Value, json};
use terrace_engine::{Error, Result, arrow_schema};
use terrace_sql::Schema;
use uuid::Uuid;

use super::table::PROPERTY_PREFIX;
use super::{DataFile, Deleted, FileStatistics, Table};
use crate::internal;

pub(super) const COMMENT: &str = "comment";
pub(super) const DELETION_VECTORS: &str = "deletionVectors";
pub(super) const TIMESTAMPS: &str = "timestampNtz";

/// The lines of the commit. `after` gets the identity and features that they give it; its deletions must be stored.
pub fn commit_text(before: Option<&Table>, after: &mut Table, summary: &str) -> Result<String> {
    let now = Utc::now().timestamp_millis();
    let mut lines = vec![json!({"commitInfo": {
        "timestamp": now,
        "operation": "WRITE",
        "operationParameters": {},
        "engineInfo": concat!("terrace/", env!("CARGO_PKG_VERSION")),
        "userMetadata": summary,
        "terraceRows": after.rows(),
    }})];

    after.inherited = before.map(|before| before.inherited.clone()).unwrap_or_default();
    add_needed_features(after);
    let new_protocol = before.is_none_or(|before| before.inherited.features != after.inherited.features);
    if new_protocol {
        lines.push(protocol(after));
    }
    if new_protocol || before.is_none_or(|old| (&old.schema, &old.properties) != (&after.schema, &after.properties)) {
        lines.push(metadata(after)?);
    }

    if let Some(before) = before {
        for file in only_in(before, Some(after)) {
            lines.push(json!(Action::Remove(remove(file, &before.schema, now))));
        }
    }
    for file in only_in(after, before) {
        lines.push(json!(Action::Add(add(file, &after.schema, now))));
    }
    Ok(lines.iter().map(|line| format!("{line}\n")).collect())
}

/// A feature shuts out readers that lack it, so a table gets one only when it must.
fn add_needed_features(table: &mut Table) {
    let inherited = &mut table.inherited;
    if table.files.iter().any(|file| file.deleted.is_some()) {
        inherited.features.insert(DELETION_VECTORS.to_owned());
        inherited.configuration.insert("delta.enableDeletionVectors".to_owned(), "true".to_owned());
    }
    let timestamp = DataType::Timestamp(TimeUnit::Microsecond, None);
    if arrow_schema(table.schema.all()).flattened_fields().iter().any(|field| *field.data_type() == timestamp) {
        inherited.features.insert(TIMESTAMPS.to_owned());
    }
}

fn protocol(table: &Table) -> Value {
    let features = &table.inherited.features;
    if features.is_empty() {
        return json!({"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}});
    }
    let for_readers: Vec<_> =
        features.iter().filter(|name| [DELETION_VECTORS, TIMESTAMPS].contains(&&name[..])).collect();
    json!({"protocol": {
        "minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": for_readers, "writerFeatures": features,
    }})
}

fn metadata(table: &mut Table) -> Result<Value> {
    let mut configuration = table.inherited.configuration.clone();
    configuration
        .extend(table.properties.iter().map(|(key, value)| (format!("{PROPERTY_PREFIX}{key}"), value.clone())));
    Ok(json!({"metaData": {
        "id": table.inherited.id.get_or_insert_with(|| Uuid::new_v4().to_string()),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": schema_text(&table.schema)?,
        "partitionColumns": table.schema.partitions.iter().map(|column| &column.name).collect::<Vec<_>>(),
        "configuration": configuration,
    }}))
}

fn schema_text(schema: &Schema) -> Result<String> {
    let unstorable = |cause: &dyn std::fmt::Display| Error::Sql(format!("these columns cannot be stored: {cause}"));
    let mut fields = Vec::new();
    for (field, column) in arrow_schema(schema.all()).fields().iter().zip(schema.all()) {
        let field = StructField::try_from_arrow(field.as_ref()).map_err(|cause| unstorable(&cause))?;
        fields.push(field.with_metadata(column.comment.iter().map(|text| (COMMENT, text.clone()))));
    }
    serde_json::to_string(&StructType::try_new(fields).map_err(|cause| unstorable(&cause))?).map_err(internal)
}

fn deletion_vector(file: &DataFile) -> Option<&DeletionVectorDescriptor> {
    file.deleted.as_ref().and_then(Deleted::descriptor)
}

/// To the log, a file with another deletion vector is another file.
fn only_in<'a>(table: &'a Table, other: Option<&'a Table>) -> impl Iterator<Item = &'a DataFile> {
    let identity = |file: &'a DataFile| {
        (&file.name, deletion_vector(file).map(|vector| (&vector.path_or_inline_dv, vector.offset)))
    };
    let shared: HashSet<_> = other.iter().flat_map(|other| &other.files).map(identity).collect();
    table.files.iter().filter(move |file| !shared.contains(&identity(file)))
}

fn partition_values(file: &DataFile, schema: &Schema) -> HashMap<String, Option<String>> {
    schema.partitions.iter().map(|column| column.name.clone()).zip(file.partition.iter().cloned()).collect()
}

fn add(file: &DataFile, schema: &Schema, now: i64) -> Add {
    let mut statistics = FileStatistics::clone(&file.statistics);
    statistics.tight_bounds = file.deleted.as_ref().map(|_| false);
    Add {
        path: file.name.clone(),
        partition_values: partition_values(file, schema),
        size: file.bytes as i64,
        modification_time: now,
        data_change: true,
        stats: Some(json!(statistics).to_string()),
        deletion_vector: deletion_vector(file).cloned(),
        ..Add::default()
    }
}

fn remove(file: &DataFile, schema: &Schema, now: i64) -> Remove {
    Remove {
        path: file.name.clone(),
        data_change: true,
        deletion_timestamp: Some(now),
        extended_file_metadata: Some(true),
        partition_values: Some(partition_values(file, schema)),
        size: Some(file.bytes as i64),
        deletion_vector: deletion_vector(file).cloned(),
        ..Remove::default()
    }
}
