//! The columns that a table should have, and which changes to a stored table are safe.

use terrace_catalog::{Merge, Strategy, Table};
use terrace_sql::{Column, Diagnostic, Schema, TableName, Type, quote_name};

use crate::Result;
use crate::context::Context;

/// The table's DDL, and after it the columns that its load fills.
pub fn declared_schema(table: &Table) -> Option<Schema> {
    table.schema.clone().map(|schema| with_filled_columns(table, schema))
}

pub fn with_filled_columns(table: &Table, mut schema: Schema) -> Schema {
    let Some(load) = &table.load else { return schema };
    let kept = if let Strategy::Merge(merge) = &load.strategy { &merge.previous[..] } else { &[] };
    for name in load.strategy.filled_columns() {
        let original = kept.iter().find(|column| Merge::previous_column(column) == name);
        let kind = original.and_then(|column| schema.column(column)).map_or(Type::String, |column| column.kind.clone());
        if schema.column(&name).is_none() {
            schema.columns.push(Column::new(&name, kind));
        }
    }
    if let Some(partition) = &table.partition
        && load.strategy.is_partitioned()
        && !schema.partitions.iter().any(|column| column.name == partition.name)
    {
        schema.columns.retain(|column| column.name != partition.name);
        schema.partitions.insert(0, partition.clone());
    }
    schema
}

/// A column of nothing but NULL is stored as text.
pub fn storable(kind: &Type) -> Type {
    let inner = |kind: &Type| Box::new(storable(kind));
    match kind {
        Type::Void => Type::String,
        Type::Array(element) => Type::Array(inner(element)),
        Type::Map(key, value) => Type::Map(inner(key), inner(value)),
        Type::Struct(fields) => {
            Type::Struct(fields.iter().map(|(name, kind)| (name.clone(), storable(kind))).collect())
        }
        kind => kind.clone(),
    }
}

impl Context<'_> {
    pub async fn has_values(&self, table: &TableName, column: &str) -> Result<bool> {
        self.any(&format!("{} WHERE {} IS NOT NULL", table.quoted(), quote_name(column))).await
    }

    /// Creates the table or brings it to `wanted`, unless that would lose or change a stored value.
    pub async fn reshape(&self, name: &TableName, wanted: &Schema) -> Result<()> {
        let stored = self.session.describe(name).await?;
        if stored.as_ref().is_some_and(|stored| stored.schema == *wanted) {
            return Ok(());
        }
        for old in stored.iter().filter(|stored| stored.rows > 0).flat_map(|stored| stored.schema.all()) {
            let problem = match wanted.column(&old.name) {
                Some(new) if old.kind.widens_to(&new.kind) => continue,
                _ if !self.has_values(name, &old.name).await? => continue,
                Some(new) => format!("is stored as {}, which does not widen to {}", old.kind, new.kind),
                None => "is stored, but is no longer declared".to_owned(),
            };
            return Err(Diagnostic::new(format!("column `{}` of {name} {problem}", old.name)).help(format!(
                "put the column back as it was; or, to start the table afresh, copy what you need from it and run \
                 `terrace query --write 'DROP TABLE {name}'`"
            )));
        }
        Ok(self.session.set_schema(name, wanted).await?)
    }
}
