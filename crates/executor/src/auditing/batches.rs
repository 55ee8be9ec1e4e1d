//! What a table's history and files tell of its batches.

use std::collections::BTreeMap;

use itertools::Itertools;
use terrace_catalog::{BatchDate, Files, Table, When};
use terrace_quality::{Batches, MeasureStore};
use terrace_sql::{Column, Diagnostic, Schema, Type};

use super::Stage;
use crate::Result;
use crate::context::Context;
use crate::history::History;
use crate::schema::declared_schema;

impl Context<'_> {
    /// `table` has the batch partition that it is stored with.
    pub(super) async fn batches(
        &self,
        table: &Table,
        when: When,
        date: BatchDate,
        stage: Stage<'_>,
    ) -> Result<Batches> {
        if let Some(files) = &table.external {
            let holds = self.holds_date(table, files, date).await?.then_some(date);
            return Ok(Batches { holds, schema: self.external_schema(table).await?, ..Batches::default() });
        }
        let History { mut loaded, holds, empty, added, untyped, revision, .. } = self.history(&table.name).await?;
        let stored = self.session.describe(&table.name).await?.map(|stored| stored.schema);
        let stamps = match &stored {
            Some(schema) if !table.rules.is_empty() => self.stamps(table, schema).await?,
            _ => None,
        };
        let mut schema = stored.or_else(|| declared_schema(table)).unwrap_or_default();
        schema.columns.retain(|column| added.get(&column.name).is_none_or(|added| *added <= date));
        schema.columns.iter_mut().filter(|it| untyped.contains(&it.name)).for_each(|it| it.kind = Type::Void);
        let is_staged = matches!(stage, Stage::Staged(_));
        // A script may write the partition of a date that it is not run for.
        loaded.extend(is_staged.then_some(date));
        Ok(Batches { is_staged, when, loaded: Some(loaded), empty, holds, stamps, revision, schema })
    }

    async fn stamps(&self, table: &Table, schema: &Schema) -> Result<Option<BTreeMap<BatchDate, String>>> {
        let is_batch = |column: &&Column| table.partition.as_ref().is_some_and(|batch| batch.name == column.name);
        let Some((at, column)) = schema.partitions.iter().find_position(is_batch) else { return Ok(None) };
        let mut stamps = BTreeMap::<_, String>::new();
        for (values, stamp) in self.session.stamps(&table.name).await? {
            if let Some(date) = values[at].as_ref().and_then(|it| self.project.calendar.read_value(it, &column.kind)) {
                *stamps.entry(date).or_default() += &stamp;
            }
        }
        Ok(Some(stamps))
    }

    /// Files that are replaced in place have moved on once the next date was audited.
    async fn holds_date(&self, table: &Table, files: &Files, date: BatchDate) -> Result<bool> {
        if files.is_dated(self.project, date) {
            return Ok(true);
        }
        let store = self.warehouse.store().await?;
        Ok(store.recall(&table.name, &[date.plus(1).to_string()]).await.map_err(Diagnostic::new)?.is_empty())
    }

    async fn external_schema(&self, table: &Table) -> Result<Schema> {
        let opened = self.externals().iter().find(|((name, _), _)| *name == table.name).map(|(_, it)| it.clone());
        let is_partition = |column: &Column| {
            opened.iter().any(|files| files.partitions().contains(&column.name))
                || table.schema.iter().flat_map(|ddl| &ddl.partitions).any(|it| it.name == column.name)
        };
        let (partitions, columns) = self.columns(&table.name).await?.into_iter().partition(is_partition);
        Ok(Schema { columns, partitions })
    }
}
