//! The columns that a table should have, and which changes to a stored table are safe.

use itertools::Itertools;
use terrace_catalog::{Merge, Strategy, Table};
use terrace_engine::Relation;
use terrace_sql::{Column, Diagnostic, Query, Schema, TableName, Type, quote_name};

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

/// The new and the stored name of each column that the table's DDL has renamed since it was written.
fn renamed(table: Option<&Table>, stored: &Schema, wanted: &Schema) -> Vec<(String, String)> {
    let origin = |column: &Column| {
        let mut name = &column.name;
        for (old, new) in table?.renamed.iter().rev() {
            name = if new == name && stored.column(name).is_none() { old } else { name };
        }
        (*name != column.name && stored.column(name).is_some()).then(|| (column.name.clone(), name.clone()))
    };
    wanted.columns.iter().filter_map(origin).collect()
}

/// The column that takes the values of a stored one.
fn heir<'a>(old: &Column, wanted: &'a Schema, renamed: &[(String, String)]) -> Option<&'a Column> {
    wanted.column(renamed.iter().find(|(_, name)| *name == old.name).map_or(&old.name, |(new, _)| new))
}

impl Context<'_> {
    /// A table that was never written, or whose DDL has moved on since, as its next write would find it.
    pub async fn as_declared(&self, table: &Table) -> Result<Option<Relation>> {
        let Some(declared) = declared_schema(table) else { return Ok(None) };
        let columns = declared.all().cloned().collect_vec();
        let Some(stored) = self.session.describe(&table.name).await?.map(|stored| stored.schema) else {
            return Ok(Some(Relation::Empty(columns)));
        };
        let renamed = renamed(Some(table), &stored, &declared);
        let is_same = stored.all().map(|it| (&it.name, &it.kind)).eq(columns.iter().map(|it| (&it.name, &it.kind)));
        let fits = |old: &Column| heir(old, &declared, &renamed).is_some_and(|new| old.kind.widens_to(&new.kind));
        if is_same || self.shaped().contains(&table.name) || !stored.all().all(fits) {
            return Ok(None);
        }
        let value = |new: &Column| match stored.all().find(|old| heir(old, &declared, &renamed) == Some(new)) {
            // By its digits, as the write will.
            Some(old) if (&old.kind, &new.kind) == (&Type::Float, &Type::Double) => {
                format!("CAST({} AS string)", quote_name(&old.name))
            }
            Some(old) => quote_name(&old.name),
            None => format!("CAST(NULL AS {})", new.kind),
        };
        let values = columns.iter().map(value).join(", ");
        let rows = self.name(Relation::Stored(table.name.clone())).await?.quoted();
        Ok(Some(Relation::Checked(Query::parse(&format!("SELECT {values} FROM {rows}"))?, columns)))
    }

    pub async fn has_values(&self, table: &TableName, column: &str) -> Result<bool> {
        self.any(&format!("{} WHERE {} IS NOT NULL", table.quoted(), quote_name(column))).await
    }

    /// Creates the table or brings it to `wanted`, unless that would lose or change a stored value.
    pub async fn reshape(&self, name: &TableName, wanted: &Schema) -> Result<()> {
        let stored = self.session.describe(name).await?;
        if stored.as_ref().is_some_and(|stored| stored.schema == *wanted) {
            return Ok(());
        }
        let table = self.project.tables.get(name);
        let renamed = stored.as_ref().map(|stored| renamed(table, &stored.schema, wanted)).unwrap_or_default();
        for old in stored.iter().filter(|stored| stored.rows > 0).flat_map(|stored| stored.schema.all()) {
            let problem = match heir(old, wanted, &renamed) {
                Some(new) if old.kind.widens_to(&new.kind) => continue,
                _ if !self.has_values(name, &old.name).await? => continue,
                Some(new) => format!("is stored as {}, which does not widen to {}", old.kind, new.kind),
                None => "is stored, but is no longer declared".to_owned(),
            };
            return Err(Diagnostic::new(format!("column `{}` of {name} {problem}", old.name)).help(format!(
                "put the column back as it was; or change the stored one with `terrace query --write 'ALTER TABLE \
                 {name} …'`; or, to start afresh, with `terrace query --write 'DROP TABLE {name}'`"
            )));
        }
        Ok(self.session.alter_columns(name, wanted, &renamed).await?)
    }
}
