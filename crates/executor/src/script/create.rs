//! Statements that make and drop tables and views.

use terrace_engine::{Error, Insert, Relation};
use terrace_lineage::{Read, is_temporary, with_columns};
use terrace_sql::{Column, CreateTable, CreateView, Diagnostic, Query, RowFormat, Schema, TableName, TableRef};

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
        if self.views.contains_key(name) {
            return Err(Diagnostic::new(format!("{name} is a view")).help("give the table another name"));
        }
        if create.or_replace {
            context.shaped().remove(name);
        }
        let exists = !create.or_replace && context.session.describe(name).await?.is_some();
        if exists && create.if_not_exists {
            return Ok(());
        }
        // A task runs on every date: its CREATE TABLE declares, and its CREATE TABLE … AS replaces its own last result.
        let task = self.task.filter(|_| !context.shaped().contains(name) && !is_temporary(name));
        let created_by = context.history(name).await?.created_by;
        if exists && !task.is_some_and(|task| query.is_none() || task.name == created_by) {
            return Err(Diagnostic::new(format!("{name} exists already")).help(format!(
                "write DROP TABLE IF EXISTS {name} before this to replace it, or IF NOT EXISTS to keep it"
            )));
        }
        let mut format = match &create.like {
            Some(like) => self.format_of(&like.name).await?,
            None => RowFormat::default(),
        };
        format.update(&create.format);
        match query {
            Some(query) => self.create_from(create, query).await?,
            // Its ALTER comes first, and the DDL after that.
            None if exists && self.altered.contains(name) => return Ok(()),
            None if exists => return self.shape(name).await.map(drop),
            None => {
                let table = context.project.tables.get(name).filter(|_| task.is_some() && !self.altered.contains(name));
                let declared = table.and_then(declared_schema);
                format = table.filter(|_| declared.is_some()).map_or(format, |table| table.format.clone());
                let schema = match &create.like {
                    Some(like) => self.model_schema(like).await?,
                    None => declared.unwrap_or_else(|| create.schema.clone()),
                };
                context.session.drop_table(name).await?;
                context.session.set_schema(name, &schema).await?;
            }
        }
        context.shaped().insert(name.clone());
        self.made.insert(name.clone());
        self.set_format(name, format).await
    }

    /// The columns that `LIKE` copies.
    async fn model_schema(&self, model: &TableRef) -> Result<Schema> {
        self.context.bind(&[Read::new(&model.name, &model.span)], &self.variables).await?;
        let mut schema = self.visible_schema(&model.name).await?;
        schema.columns.iter_mut().for_each(|column| column.kind = storable(&column.kind));
        Ok(schema)
    }

    async fn create_from(&mut self, create: &CreateTable, query: Query) -> Result<()> {
        let (context, name) = (self.context, &create.table.name);
        let reads_itself = create.or_replace || self.inputs.contains(name);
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
        // The query may read the table that it replaces.
        let rows = match context.session.describe(name).await? {
            Some(_) if reads_itself => self.kept(&rows).await?,
            _ => rows,
        };
        context.session.drop_table(name).await?;
        context.session.set_schema(name, &schema).await?;
        self.inserted += context.session.insert(Insert::append(name, &rows)).await?;
        let task = self.task.map(|task| task.name.clone()).unwrap_or_default();
        context.remember(name, |history| history.created_by = task).await
    }

    pub(super) async fn create_view(&mut self, create: &CreateView, query: Query) -> Result<()> {
        let (session, name) = (self.context.session, &create.view.name);
        if self.task.is_none() && self.context.project.views.contains_key(&create.view.name) {
            return Err(Diagnostic::new(format!("the project defines {} already", create.view.name))
                .help("change it in its .sql file, or choose another name"));
        }
        if session.describe(&create.view.name).await?.is_some() {
            return Err(Diagnostic::new(format!("{} is a table", create.view.name)).help("give the view another name"));
        }
        let is_own = self.views.contains_key(name);
        if is_own && create.if_not_exists {
            return Ok(());
        } else if is_own && !create.or_replace && !create.temporary {
            return Err(Diagnostic::new(format!("{name} exists already")).help("write CREATE OR REPLACE VIEW"));
        } else if create.is_alteration && !is_own && !self.context.project.views.contains_key(name) {
            return Err(Diagnostic::new(format!("there is no view {name}")).help("write CREATE VIEW"));
        }
        let query = with_columns(query, &create.columns)?;
        self.views.insert(name.clone(), query.clone());
        self.context.shaped().insert(name.clone());
        Ok(session.define(name, Relation::View(query)).await?)
    }

    pub(super) async fn drop_table(&mut self, name: &TableName) -> Result<()> {
        // Spark's DROP TABLE takes a temporary view too.
        if self.views.contains_key(name) && is_temporary(name) {
            return self.drop_view(name).await;
        } else if self.views.contains_key(name) {
            return Err(Diagnostic::new(format!("{name} is a view")).help("write DROP VIEW"));
        }
        self.context.shaped().remove(name);
        self.formats.remove(name);
        Ok(self.context.session.drop_table(name).await?)
    }

    pub(super) async fn drop_view(&mut self, name: &TableName) -> Result<()> {
        if self.context.session.describe(name).await?.is_some() {
            return Err(Diagnostic::new(format!("{name} is a table")).help("write DROP TABLE"));
        } else if self.views.remove(name).is_none()
            && self.task.is_none()
            && self.context.project.views.contains_key(name)
        {
            return Err(Diagnostic::new(format!("the project defines {name}")).help("remove it from its .sql file"));
        }
        Ok(self.context.session.define(name, Relation::Absent).await?)
    }

    /// Makes a table that is about to be written agree with its DDL, and returns its columns.
    pub(super) async fn shape(&mut self, name: &TableName) -> Result<Schema> {
        if self.views.contains_key(name) {
            return Err(Diagnostic::new(format!("`{}` is a view, which is never written", name.table))
                .help("write to a table; CREATE TEMPORARY TABLE makes one for this script alone"));
        }
        let declared = self.context.project.tables.get(name).and_then(declared_schema);
        if let Some(declared) = declared.filter(|_| self.context.shaped().insert(name.clone())) {
            self.context.reshape(name, &declared).await?;
        }
        let stored = self.context.session.describe(name).await?.map(|stored| stored.schema);
        stored.ok_or_else(|| self.context.explain(Error::NoSuchTable(name.clone())))
    }
}
