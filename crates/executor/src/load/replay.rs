//! When history may be rewound: only on request, and only if it can be built again.

use terrace_catalog::{BatchDate, Origin};
use terrace_lineage::{Read, expand_views};
use terrace_sql::{Diagnostic, TableName, quote_name};

use super::Loading;
use super::source::resolve;
use crate::Result;
use crate::history::History;

impl Loading<'_> {
    pub(super) fn require_replay(self, history: &History, replay: bool) -> Result<()> {
        match history.latest() {
            Some(latest) if self.date < latest && !replay => Err(self.stop(
                format!("{} is loaded up to {latest}, and {} is earlier", self.table.name, self.date),
                format!("add --replay to rewind it to {} and rerun every later date", self.date),
            )),
            _ => Ok(()),
        }
    }

    /// Input that is gone would read as empty, and input that has moved on as that of a later date.
    pub(super) async fn require_inputs(self, dates: &[BatchDate]) -> Result<()> {
        for &date in dates.iter().filter(|_| dates.len() > 1) {
            if let Some(cause) = self.missing_input(date).await? {
                let name = &self.table.name;
                return Err(self.stop(
                    format!("nothing was rewound, because the input of {date} is not there: {cause}"),
                    format!(
                        "bring it back; or choose a version with `terrace restore {name}` and run the dates after it"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// Why the input of a date cannot be had, if it cannot.
    pub(super) async fn missing_input(self, date: BatchDate) -> Result<Option<String>> {
        let project = self.context.project;
        let (variables, next) = (project.variables(date), project.variables(date.plus(1)));
        let (reads, is_dated) = match &self.load.from {
            Origin::File(files) => {
                let pattern = files.glob(&variables)?;
                if pattern == files.glob(&next)? && pattern == files.glob(&project.variables(date.plus(-1)))? {
                    return Ok(Some(format!("{pattern} has no date in its name, so it holds one delivery only")));
                }
                return Ok(terrace_connect::exists(&project.root, &pattern).err().map(|cause| cause.to_string()));
            }
            Origin::Table { name, span } => (vec![Read::new(name, span)], false),
            Origin::Sql(text) => {
                let (this, next) = (resolve(text, &variables)?, resolve(text, &next)?);
                if this.sql.to_string() == next.sql.to_string() {
                    return Ok(Some("the query does not use the date, so it gives today's rows only".to_owned()));
                }
                (this.reads, true)
            }
        };
        for read in expand_views(project, &reads)?.tables {
            if let Some(cause) = self.missing_from(&read.table, date, is_dated).await? {
                return Ok(Some(cause));
            }
        }
        Ok(None)
    }

    /// `is_dated`: whether the load's own query picks the rows of the date.
    async fn missing_from(self, name: &TableName, date: BatchDate, is_dated: bool) -> Result<Option<String>> {
        let (context, project) = (self.context, self.context.project);
        let table = project.tables.get(name);
        let history = context.history(name).await?;
        let variables = project.variables(date);
        if let Some(table) = table
            && let Err(problem) = context.bind_table(table, &variables).await
        {
            return Ok(Some(problem.message));
        }
        let is_there = if table.is_some_and(|table| table.chain().is_some()) {
            history.latest().is_none_or(|latest| date <= latest)
        } else if let Some(column) = context.batch_partition(name).await? {
            let literal = project.calendar.literal(date, &column.kind).map_err(Diagnostic::new)?;
            let partition = format!("{} WHERE {} = {literal}", name.quoted(), quote_name(&column.name));
            history.empty.contains(&date) || context.any(&partition).await?
        } else {
            let external = table.and_then(|table| table.external.as_ref());
            let path_is_dated =
                external.is_some_and(|it| it.glob(&variables) != it.glob(&project.variables(date.plus(1))));
            let is_there = history.loaded.is_empty() && (is_dated || path_is_dated);
            return Ok((!is_there).then(|| format!("{name} keeps its latest rows only")));
        };
        Ok((!is_there).then(|| format!("{name} has no batch of that date")))
    }
}
