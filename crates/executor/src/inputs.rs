//! Whether a table can still give the rows of a date.

use std::fmt;

use terrace_catalog::BatchDate;
use terrace_lineage::{Read, expand_views};
use terrace_sql::{Diagnostic, TableName, quote_name};

use crate::Result;
use crate::context::Context;

/// Input that is gone would read as empty, and input that has moved on as that of another date.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    Gone(String),
    MovedOn(String),
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Lack::Gone(cause) | Lack::MovedOn(cause)) = self;
        f.write_str(cause)
    }
}

impl Context<'_> {
    /// The worst lack among the tables read. `is_dated`: whether the reader's own SQL picks the rows of the date.
    pub async fn lack_in(&self, reads: &[Read], date: BatchDate, is_dated: bool) -> Result<Option<Lack>> {
        let mut lacks = Vec::new();
        for read in expand_views(self.project, reads)?.tables {
            lacks.extend(self.lack_of(&read.table, date, is_dated).await?);
        }
        Ok(lacks.into_iter().min())
    }

    pub async fn lack_of(&self, name: &TableName, date: BatchDate, is_dated: bool) -> Result<Option<Lack>> {
        let project = self.project;
        let (table, variables) = (project.tables.get(name), project.variables(date));
        let history = self.history(name).await?;
        if let Some(table) = table
            && let Err(problem) = self.bind_table(table, &variables).await
        {
            return Ok(Some(Lack::Gone(problem.message)));
        }
        let is_there = if table.is_some_and(|table| table.chain().is_some()) {
            history.latest().is_none_or(|latest| date <= latest)
        } else if let Some(column) = self.batch_partition(name).await? {
            let literal = project.calendar.literal(date, &column.kind).map_err(Diagnostic::new)?;
            let partition = format!("{} WHERE {} = {literal}", name.quoted(), quote_name(&column.name));
            history.empty.contains(&date) || self.any(&partition).await?
        } else {
            let mut external = table.iter().filter_map(|table| table.external.as_ref());
            let path_is_dated = external.any(|files| files.is_dated(project, date));
            let is_there = history.holds.map_or(is_dated || path_is_dated, |held| held == date);
            return Ok((!is_there).then(|| Lack::MovedOn(format!("{name} keeps the rows of one batch only"))));
        };
        Ok((!is_there).then(|| Lack::Gone(format!("{name} has no batch of that date"))))
    }
}
