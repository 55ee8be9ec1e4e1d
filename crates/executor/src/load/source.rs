//! The rows that a load's `from` gives for a date.

use terrace_catalog::{BatchDate, Origin};
use terrace_engine::Relation;
use terrace_lineage::{Read, Resolved, resolve_query};
use terrace_sql::{Column, Diagnostic, Query, Span, TableName, Variables, quote_name};

use super::Loading;
use crate::Result;
use crate::context::name_list;
use crate::files;

pub struct Source {
    pub rows: TableName,
    pub columns: Vec<Column>,
}

impl Loading<'_> {
    pub(super) async fn source(self, date: BatchDate) -> Result<Source> {
        let context = self.context;
        let variables = context.project.variables(date);
        let (query, span) = match &self.load.from {
            Origin::File(origin) => {
                let opened = files::open(context.project, origin, &variables, self.expected().await?).await?;
                let columns = opened.columns().to_vec();
                return Ok(Source { rows: context.name(Relation::Batches(opened)).await?, columns });
            }
            Origin::Table { name, span } => (self.batch_of(name, span, date, &variables).await, span),
            Origin::Sql(text) => {
                let Resolved { sql, reads } = resolve(text, &variables)?;
                (context.runnable(&sql, &context.bind(&reads, &variables).await?), text)
            }
        };
        let source = async {
            let rows = context.name(Relation::View(query?)).await?;
            Ok(Source { columns: context.columns(&rows).await?, rows })
        };
        source
            .await
            .map_err(|problem: Diagnostic| if problem.span.is_some() { problem } else { problem.at(span.clone()) })
    }

    /// A table's partition of the date, its rows valid on it, or else all of it.
    async fn batch_of(self, name: &TableName, span: &Span, date: BatchDate, variables: &Variables) -> Result<Query> {
        let context = self.context;
        context.bind(&[Read::new(name, span)], variables).await?;
        let upstream = context.project.tables.get(name);
        let mut bookkeeping = Vec::new();
        let condition = if let Some(chain) = context.chain(name).await? {
            let wanted = self.expected().await?.columns;
            let chain_columns = upstream.and_then(|table| table.chain()).into_iter().flat_map(|chain| chain.columns());
            bookkeeping
                .extend(chain_columns.filter(|name| wanted.iter().all(|it| it.name != *name)).map(str::to_owned));
            chain.valid_on(date)
        } else if let Some(Column { name, kind, .. }) = context.batch_partition(name).await? {
            let literal = context.project.calendar.literal(date, &kind).map_err(Diagnostic::new)?;
            let condition = format!("{} = {literal}", quote_name(&name));
            bookkeeping.push(name);
            condition
        } else {
            "true".to_owned()
        };
        let own = self.load.strategy.filled_columns();
        let theirs = upstream.and_then(|table| table.load.as_ref()).map(|load| load.strategy.filled_columns());
        bookkeeping.extend(theirs.into_iter().flatten().filter(|name| own.contains(name)));

        let columns = context.columns(name).await?.into_iter().map(|column| column.name);
        let columns = name_list(columns.filter(|name| !bookkeeping.contains(name)));
        Query::parse(&format!("SELECT {columns} FROM {} WHERE {condition}", name.quoted()))
    }
}

pub fn resolve(text: &Span, variables: &Variables) -> Result<Resolved> {
    resolve_query(&Query::parse_filled(text, variables)?, TableName::DEFAULT_DATABASE)
}
