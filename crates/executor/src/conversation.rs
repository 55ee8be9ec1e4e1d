//! A prompt's session. Each input is a command of its own, so it holds no lock between inputs and sees the newest
//! data. What lasts is kept as the statements that set it, which are said again before each input.

use std::collections::BTreeMap;
use std::sync::Arc;

use terrace_engine::{Access, Rows};
use terrace_lineage::{ResolvedStatement, is_temporary};
use terrace_sql::{Diagnostic, Source, StatementKind, TableName};

use crate::schema::declared_schema;
use crate::{Error, QueryOptions, Result, Warehouse};

pub struct Conversation<'a> {
    warehouse: &'a Warehouse,
    options: QueryOptions,
    earlier: Vec<Arc<Source>>,
    database: String,
}

/// The names that can be typed.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub functions: Vec<String>,
    /// Each table and view, with the columns that are known of it.
    pub tables: BTreeMap<TableName, Vec<String>>,
}

impl<'a> Conversation<'a> {
    pub fn new(warehouse: &'a Warehouse, options: QueryOptions) -> Self {
        Self { warehouse, options, earlier: Vec::new(), database: TableName::DEFAULT_DATABASE.to_owned() }
    }

    /// The one in use.
    pub fn database(&self) -> &str {
        &self.database
    }

    /// As [`Warehouse::query`]. A text that fails, or is dropped, changes nothing.
    pub async fn say(&mut self, text: &str) -> Result<Rows, Error> {
        let source = Source::new("query", text);
        let parts = [&self.earlier[..], std::slice::from_ref(&source)].concat();
        let statements = self.warehouse.resolve(&parts, self.options)?;
        let own = || statements.iter().filter(|statement| Arc::ptr_eq(&statement.span.source, &source));
        if let Some(statement) = own().next_back().filter(|it| makes_temporary_table(it)) {
            let problem = Diagnostic::new("this temporary table would end with this input").at(statement.span.clone());
            return Err(Error::usage(problem.help("use CREATE TEMPORARY VIEW, which lasts for the session")));
        }
        let rows = self.warehouse.run_statements(&statements, self.options).await?;
        for statement in own().filter(|statement| lasts(statement)) {
            self.earlier.push(Source::new("an earlier statement", statement.span.text()));
            if let StatementKind::Use(database) = &statement.kind {
                self.database.clone_from(database);
            }
        }
        Ok(rows)
    }

    pub async fn vocabulary(&self) -> Result<Vocabulary> {
        let Warehouse { project, engine, .. } = self.warehouse;
        let session = engine.begin(Access::default()).await?;
        let mut schemas: BTreeMap<_, _> =
            project.tables.iter().map(|(name, table)| (name.clone(), declared_schema(table))).collect();
        for name in session.tables(None).await? {
            if schemas.get(&name).is_none_or(Option::is_none) {
                let stored = session.describe(&name).await?;
                schemas.insert(name, stored.map(|stored| stored.schema));
            }
        }
        let tables = schemas.into_iter().map(|(name, schema)| {
            (name, schema.iter().flat_map(|schema| schema.all()).map(|column| column.name.clone()).collect())
        });
        let views = project.views.iter().map(|(name, view)| (name.clone(), view.columns.clone()));
        Ok(Vocabulary { functions: session.functions().await?, tables: tables.chain(views).collect() })
    }
}

fn makes_temporary_table(statement: &ResolvedStatement) -> bool {
    matches!(&statement.kind, StatementKind::CreateTable(create) if is_temporary(&create.table.name))
}

fn lasts(statement: &ResolvedStatement) -> bool {
    match &statement.kind {
        StatementKind::Use(_) | StatementKind::Set { .. } => true,
        StatementKind::CreateView(create) => is_temporary(&create.view.name),
        StatementKind::DropView { view, .. } | StatementKind::DropTable { table: view, .. } => is_temporary(&view.name),
        _ => false,
    }
}
