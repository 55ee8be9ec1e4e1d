//! `profile`: what a table's published rows are like.

use terrace_catalog::{BatchDate, Table};
use terrace_engine::Access;
use terrace_lineage::{Read, expand_views};
use terrace_quality::profile::{Profile, Selection, Suggestion, profile, suggest};
use terrace_sql::{Diagnostic, Source, TableName};

use crate::context::Context;
use crate::{Error, Result, Warehouse};

#[derive(Clone, Debug)]
pub struct ProfileRequest {
    /// A table or a view.
    pub table: TableName,
    pub rows: ProfiledRows,
    /// None for all.
    pub columns: Vec<String>,
    pub suggest: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProfiledRows {
    Latest,
    On(BatchDate),
    All,
}

impl Warehouse {
    /// The suggestions are empty unless they were asked for.
    pub async fn profile(&self, request: &ProfileRequest) -> Result<(Profile, Vec<Suggestion>), Error> {
        let (project, name) = (&*self.project, &request.table);
        let span = Source::new("profile", name.to_string()).whole();
        let reads = [Read::new(name, &span)];
        let tables = expand_views(project, &reads)?.tables.into_iter().map(|read| read.table).collect();
        let session = self.engine.begin(Access { reads: tables, ..Access::default() }).await?;
        let (context, reader) = (Context::new(self, session.as_ref()), session.as_ref());

        let date = match request.rows {
            ProfiledRows::On(date) => Some(date),
            _ => context.history(name).await?.latest(),
        };
        context.bind(&reads, &project.variables(date.unwrap_or_else(|| self.today()))).await?;
        let mut table = project.tables.get(name).cloned().unwrap_or_else(|| Table::new(name.clone(), span));
        table.partition = context.batch_partition(name).await?;
        let selection = Selection::whole(reader, &project.calendar, &table).await;
        let mut selection = selection.map_err(|error| match error {
            terrace_engine::Error::NoSuchTable(_) => Error::usage(context.explain(error)),
            other => other.into(),
        })?;
        if !request.columns.is_empty() {
            selection.keep_columns(&request.columns).map_err(|cause| Error::usage(Diagnostic::new(cause)))?;
        }
        let date = match (request.rows, date) {
            (ProfiledRows::All, _) => None,
            (_, None) => selection
                .latest_partition(reader)
                .await
                .map_err(Diagnostic::new)?
                .or(table.chain().map(|_| self.today())),
            (_, date) => date,
        };
        date.map_or(Ok(()), |date| selection.keep_date(date)).map_err(Diagnostic::new)?;
        // The columns are read one by one, and each reading would compute a view or parse a text file whole.
        let is_costly =
            project.views.contains_key(name) || context.externals().values().any(|files| !files.is_columnar());
        if is_costly {
            selection.read_from(&context.cache(&selection.query()).await?);
        }

        let is_sensitive = |column: &str| self.is_sensitive(name, column);
        let found = profile(reader, project, &selection, &is_sensitive).await.map_err(Diagnostic::new)?;
        let suggestions = match request.suggest {
            true => suggest(reader, &selection, &found).await.map_err(Diagnostic::new)?,
            false => Vec::new(),
        };
        Ok((found, suggestions))
    }
}
