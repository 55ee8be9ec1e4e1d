//! `SHOW`, `DESCRIBE`, `EXPLAIN` and `SET name`, with the columns that Hive gives them.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSetBuilder};
use itertools::Itertools;
use terrace_engine::Rows;
use terrace_lineage::{is_temporary, with_columns};
use terrace_sql::{Aspect, Column, Diagnostic, Listed, Schema, Show, TableName, quote_name, quote_text};

use super::Runner;
use super::insert::within;
use crate::Result;
use crate::binding::Chains;

const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

impl Runner<'_> {
    pub(super) async fn show(&self, show: &Show, chains: &Chains) -> Result<Rows> {
        let context = self.context;
        match show {
            Show::Names { of, like } => self.names(of, like.as_deref().unwrap_or("*")).await,
            Show::Table(table, aspect) => self.show_table(&table.name, aspect).await,
            Show::Result(query) => {
                let columns = context.session.columns(&context.runnable(query, chains)?).await;
                Ok(described(&columns.map_err(|error| context.explain(error))?))
            }
            Show::Plan(queries) => {
                let mut lines = Vec::new();
                for query in queries {
                    let plan = context.session.explain(&context.runnable(query, chains)?).await;
                    lines.extend(plan.map_err(|error| context.explain(error))?.lines().map(str::to_owned));
                }
                Ok(list("plan", lines))
            }
            Show::Setting(name) => {
                Ok(Rows::of_text(["key", "value"], &[[Some(name.clone()), self.settings.get(name)]]))
            }
        }
    }

    async fn names(&self, of: &Listed, like: &str) -> Result<Rows> {
        let (project, session) = (self.context.project, self.context.session);
        let views = || project.views.keys().chain(self.views.keys()).cloned();
        let all = |stored: Vec<TableName>| {
            // Each table that the script has made has a format here, and so the temporary ones do.
            stored.into_iter().chain(project.tables.keys().chain(self.formats.keys()).cloned()).chain(views())
        };
        let inside =
            |database: &str, name: TableName| (name.database == database || is_temporary(&name)).then_some(name.table);
        let (heading, names): (_, BTreeSet<String>) = match of {
            Listed::Functions => ("function", session.functions().await?.into_iter().collect()),
            Listed::Databases => {
                let used = all(session.tables(None).await?).filter(|name| !is_temporary(name)).map(|it| it.database);
                ("database_name", used.chain([TableName::DEFAULT_DATABASE.to_owned()]).collect())
            }
            Listed::Tables(database) => {
                ("tab_name", all(session.tables(Some(database)).await?).filter_map(|it| inside(database, it)).collect())
            }
            Listed::Views(database) => ("tab_name", views().filter_map(|view| inside(database, view)).collect()),
        };
        let unreadable =
            |cause| Diagnostic::new(format!("'{like}' is no pattern: {cause}")).help("write one like 'dwd*'");
        let mut patterns = GlobSetBuilder::new();
        for pattern in like.split('|') {
            let pattern =
                pattern.split(['*', '%']).map(|part| globset::escape(part.trim())).join("*").replace("**", "*");
            patterns.add(GlobBuilder::new(&pattern).case_insensitive(true).build().map_err(unreadable)?);
        }
        let patterns = patterns.build().map_err(unreadable)?;
        Ok(list(heading, names.into_iter().filter(|name| patterns.is_match(name))))
    }

    async fn show_table(&self, name: &TableName, aspect: &Aspect) -> Result<Rows> {
        let schema = self.visible_schema(name).await?;
        match aspect {
            Aspect::ColumnNames => Ok(list("col_name", schema.all().map(|column| column.name.clone()))),
            Aspect::Columns(None) => Ok(described(schema.all())),
            Aspect::Columns(Some(column)) => schema.column(column).map(|column| described([column])).ok_or_else(|| {
                Diagnostic::new(format!("{name} has no column `{column}`")).help(format!("DESCRIBE {name} lists them"))
            }),
            Aspect::Definition => Ok(list("createtab_stmt", [self.definition(name, &schema).await?])),
            Aspect::Partitions(_) if schema.partitions.is_empty() => {
                Err(Diagnostic::new(format!("{name} has no partitions")).help("select from it to see its rows"))
            }
            Aspect::Partitions(given) => {
                let part = |column: &Column| {
                    let value = format!("nvl(CAST({} AS string), '{NULL_PARTITION}')", quote_name(&column.name));
                    format!("concat({}, {value})", quote_text(&format!("{}=", column.name)))
                };
                let (parts, rows) = (schema.partitions.iter().map(part).join(", "), within(name, &schema, given)?);
                let found = self.context.rows(&format!("SELECT DISTINCT concat_ws('/', {parts}) FROM {rows}")).await?;
                Ok(list("partition", found.iter().flatten().map(ToString::to_string).sorted()))
            }
        }
    }

    /// The columns that a query sees, with the comments and partitions of the table's definition.
    pub(super) async fn visible_schema(&self, name: &TableName) -> Result<Schema> {
        let context = self.context;
        let stored = context.session.describe(name).await?.map(|stored| stored.schema).unwrap_or_default();
        let table = context.project.tables.get(name);
        let definitions = table.and_then(|table| table.schema.as_ref()).into_iter().chain([&stored]).collect_vec();
        let commented = |column: Column| {
            let noted = table.and_then(|table| table.note(&column.name)?.comment.clone());
            let defined = definitions.iter().find_map(|schema| schema.column(&column.name)?.comment.clone());
            Column { comment: defined.or(noted), ..column }
        };
        let is_partition =
            |column: &Column| definitions.iter().flat_map(|it| &it.partitions).any(|it| it.name == column.name);
        let (partitions, columns) = context.columns(name).await?.into_iter().map(commented).partition(is_partition);
        Ok(Schema { columns, partitions })
    }

    async fn definition(&self, name: &TableName, schema: &Schema) -> Result<String> {
        let project = self.context.project;
        let shown = if is_temporary(name) { quote_name(&name.table) } else { name.quoted() };
        let declared = project.views.get(name).map(|view| {
            let resolved = terrace_lineage::resolve_query(&view.query, &view.database)?;
            with_columns(resolved.sql, &view.columns)
        });
        if let Some(query) = self.views.get(name).cloned().or(declared.transpose()?) {
            return Ok(format!("CREATE VIEW {shown} AS {query}"));
        }
        let comment = |text: &String| format!("COMMENT {}", quote_text(text));
        let bracketed = |columns: &[Column]| {
            let line = |it: &Column| {
                [quote_name(&it.name), it.kind.to_string()]
                    .into_iter()
                    .chain(it.comment.as_ref().map(comment))
                    .join(" ")
            };
            format!("(\n  {})", columns.iter().map(line).join(",\n  "))
        };
        let mut lines = vec![format!("CREATE TABLE {shown} {}", bracketed(&schema.columns))];
        lines.extend(project.tables.get(name).and_then(|table| table.comment.as_ref()).map(comment));
        if !schema.partitions.is_empty() {
            lines.push(format!("PARTITIONED BY {}", bracketed(&schema.partitions)));
        }
        lines.extend(self.format_of(name).await?.clauses());
        Ok(lines.join("\n"))
    }
}

fn list(heading: &str, values: impl IntoIterator<Item = String>) -> Rows {
    Rows::of_text([heading], &values.into_iter().map(|value| [Some(value)]).collect_vec())
}

fn described<'a>(columns: impl IntoIterator<Item = &'a Column>) -> Rows {
    let row = |it: &Column| [Some(it.name.clone()), Some(it.kind.to_string().replace('`', "")), it.comment.clone()];
    Rows::of_text(["col_name", "data_type", "comment"], &columns.into_iter().map(row).collect_vec())
}
