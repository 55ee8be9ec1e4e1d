//! Without DDL a batch shapes its table, so running a date again must take that back as well as the rows.

use terrace_catalog::Strategy;
use terrace_sql::quote_name;

use super::Loading;
use super::source::Source;
use crate::Result;

impl Loading<'_> {
    /// The first batch settles the columns, so its rerun settles them anew.
    pub(super) async fn forget_first_attempt(self) -> Result<()> {
        let (context, name) = (self.context, &self.table.name);
        let history = context.history(name).await?;
        let is_first = history.created_by == name.to_string() && history.loaded.iter().all(|date| *date == self.date);
        if self.table.schema.is_none() && is_first && !context.any(&self.rows_of_other_dates()?).await? {
            context.session.drop_table(name).await?;
        }
        Ok(())
    }

    /// Removes the columns that an earlier delivery of this date brought, and that nothing else has a value in.
    pub(super) async fn forget_stray_columns(self, source: &Source) -> Result<()> {
        let (context, name) = (self.context, &self.table.name);
        let stored = context.session.describe(name).await?.filter(|_| self.table.schema.is_none());
        let Some(mut schema) = stored.map(|stored| stored.schema) else { return Ok(()) };
        for (column, added) in context.history(name).await?.added {
            let is_stray = added == self.date && source.columns.iter().all(|given| given.name != column);
            let values = format!("{} AND {} IS NOT NULL", self.rows_of_other_dates()?, quote_name(&column));
            if is_stray && schema.column(&column).is_some() && !context.any(&values).await? {
                schema.columns.retain(|kept| kept.name != column);
                context.session.set_schema(name, &schema).await?;
                context.remember(name, |history| _ = history.added.remove(&column)).await?;
            }
        }
        Ok(())
    }

    /// What follows FROM to give the stored rows that this load will not replace. A keyed table is rewound by now.
    fn rows_of_other_dates(self) -> Result<String> {
        let condition = match self.load.strategy {
            Strategy::Merge(_) | Strategy::Zipper(_) => "true".to_owned(),
            _ => format!("NOT ({})", self.partition_is("<=>", self.date)?),
        };
        Ok(format!("{} WHERE {condition}", self.table.name.quoted()))
    }
}
