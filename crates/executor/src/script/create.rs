//! Statements that make tables and views, or add columns.

use terrace_engine::{Error, Insert, Relation};
use terrace_lineage::{is_temporary, with_columns};
use terrace_sql::{Column, CreateTable, CreateView, Diagnostic, Query, Schema, TableName};

use super::Runner;
use crate::Result;
use crate::context::name_list;
use crate::schema::{declared_schema, storable};

impl Runner<'_> {
    pub(super) async fn create_table(&mut self, create: &CreateTable, query: Option<Query>) -> Result<()> {
        let (context, name) = (self.context, &create.table.name);
        if create.location.is_some() && create.external && self.task.is_none() {
            return Err(Diagnostic::new(format!(
                "{name} would be empty: the embedded engine does not read a LOCATION"
            ))
            .help("declare the table in a .sql file, and give it `external: {path: …}` in its YAML"));
        }
        let exists = context.session.describe(name).await?.is_some();
        if exists && create.if_not_exists {
            return Ok(());
        }
        // A task runs on every date: its CREATE TABLE declares, and its CREATE TABLE … AS replaces its own last result.
        let task = self.task.filter(|_| !self.shaped.contains(name) && !is_temporary(name));
        let created_by = context.history(name).await?.created_by;
        if exists && !task.is_some_and(|task| query.is_none() || task.name == created_by) {
            return Err(Diagnostic::new(format!("{name} exists already")).help(format!(
                "write DROP TABLE IF EXISTS {name} before this to replace it, or IF NOT EXISTS to keep it"
            )));
        }
        match query {
            Some(query) => self.create_from(create, query).await?,
            None if exists => _ = self.shape(name).await?,
            None => {
                let declared = context.project.tables.get(name).filter(|_| task.is_some()).and_then(declared_schema);
                let schema = match &create.like {
                    Some(like) => self.schema_of(&like.name).await?,
                    None => declared.unwrap_or_else(|| create.schema.clone()),
                };
                context.session.set_schema(name, &schema).await?;
            }
        }
        self.shaped.insert(name.clone());
        Ok(())
    }

    async fn create_from(&mut self, create: &CreateTable, query: Query) -> Result<()> {
        let (context, name) = (self.context, &create.table.name);
        let found = context.session.columns(&query).await.map_err(|error| context.explain(error))?;
        let mut columns: Vec<_> =
            found.iter().map(|column| Column::new(&column.name, storable(&column.kind))).collect();
        let mut partitions = Vec::new();
        for partition in &create.partitioned_by {
            let at = columns.iter().position(|column| column.name == *partition).ok_or_else(|| {
                Diagnostic::new(format!("the query has no column `{partition}` to partition by"))
                    .help("add it to the select list")
            })?;
            partitions.push(columns.remove(at));
        }
        let (schema, rows) = if create.schema.columns.is_empty() {
            let (schema, rows) = (Schema { columns, partitions }, context.name(Relation::View(query)).await?.quoted());
            let rows = format!("SELECT {} FROM {rows}", name_list(schema.all().map(|column| &column.name)));
            (schema, Query::parse(&rows)?)
        } else {
            (create.schema.clone(), query)
        };
        context.session.drop_table(name).await?;
        context.session.set_schema(name, &schema).await?;
        self.inserted += context.session.insert(Insert::append(name, &rows)).await?;
        let task = self.task.map(|task| task.name.clone()).unwrap_or_default();
        context.remember(name, |history| history.created_by = task).await
    }

    pub(super) async fn create_view(&self, create: &CreateView, query: Query) -> Result<()> {
        let session = self.context.session;
        if self.task.is_none() && self.context.project.views.contains_key(&create.view.name) {
            return Err(Diagnostic::new(format!("the project defines {} already", create.view.name))
                .help("change it in its .sql file, or choose another name"));
        }
        if session.describe(&create.view.name).await?.is_some() {
            return Err(Diagnostic::new(format!("{} is a table", create.view.name)).help("give the view another name"));
        }
        let exists = self.context.columns(&create.view.name).await.is_ok();
        if exists && create.if_not_exists {
            return Ok(());
        }
        let query = with_columns(query, &create.columns)?;
        Ok(session.define(&create.view.name, Relation::View(query)).await?)
    }

    pub(super) async fn add_columns(&mut self, name: &TableName, columns: &[Column]) -> Result<()> {
        let mut schema = self.shape(name).await?;
        for column in columns {
            match schema.column(&column.name) {
                None => schema.columns.push(column.clone()),
                // A script's ALTER is part of the table's DDL, and runs again on every date.
                Some(present) if present.kind == column.kind => {}
                Some(present) => {
                    let message = format!("{name} has a column `{}` already, of type {}", column.name, present.kind);
                    return Err(Diagnostic::new(message).help("give the new column another name"));
                }
            }
        }
        self.context.reshape(name, &schema).await
    }

    /// Makes a table that is about to be written agree with its DDL, and returns its columns.
    pub(super) async fn shape(&mut self, name: &TableName) -> Result<Schema> {
        let declared = self.context.project.tables.get(name).and_then(declared_schema);
        if let Some(declared) = declared.filter(|_| self.shaped.insert(name.clone())) {
            self.context.reshape(name, &declared).await?;
        }
        self.schema_of(name).await
    }

    async fn schema_of(&self, name: &TableName) -> Result<Schema> {
        let stored = self.context.session.describe(name).await?.map(|stored| stored.schema);
        let schema = stored.or_else(|| self.context.project.tables.get(name).and_then(declared_schema));
        schema.ok_or_else(|| self.context.explain(Error::NoSuchTable(name.clone())))
    }
}
