//! The rows and columns that are profiled.

use itertools::Itertools;
use terrace_catalog::{BatchDate, Calendar, Scope, Table};
use terrace_engine::Reader;
use terrace_sql::{Column, TableName, nearest, quote_name};

use crate::sql::{ALWAYS, both, select};
use crate::subject::Subject;

pub struct Selection<'a> {
    pub(super) table: &'a Table,
    /// `None` for all rows.
    pub(super) date: Option<BatchDate>,
    pub(super) columns: Vec<Column>,
    /// Whether the table has a partition or a valid version for each date, so that a rule sees only some of it.
    pub(super) is_dated: bool,
    /// The key of its load or its rules.
    pub(super) key: Vec<String>,
    /// The columns that say which date a row belongs to.
    pub(super) dating: Vec<String>,
    subject: Subject<'a>,
    relation: String,
    condition: String,
}

impl<'a> Selection<'a> {
    pub async fn whole(reader: &dyn Reader, calendar: &'a Calendar, table: &'a Table) -> terrace_engine::Result<Self> {
        let subject = Subject::find(reader, calendar, table).await?;
        let chain = table.chain().into_iter().flat_map(|chain| chain.columns());
        let dating = chain.chain(subject.batch_partition()).map(String::from).collect_vec();
        Ok(Self {
            table,
            date: None,
            columns: subject.columns.clone(),
            is_dated: !dating.is_empty(),
            key: subject.key().to_vec(),
            dating,
            relation: table.name.quoted(),
            condition: ALWAYS.to_owned(),
            subject,
        })
    }

    /// The latest date that has a partition.
    pub async fn latest_partition(&self, reader: &dyn Reader) -> Result<Option<BatchDate>, String> {
        let Some(name) = self.subject.batch_partition() else { return Ok(None) };
        let (kind, name) = (&self.subject.column(name)?.kind, quote_name(name));
        let values = select(reader, &format!("SELECT DISTINCT {name} FROM {}", self.relation)).await?;
        Ok(values.iter().flatten().filter_map(|value| self.subject.calendar.read_value(&value.to_string(), kind)).max())
    }

    /// Keeps the rows that a rule sees on that date.
    pub fn keep_date(&mut self, date: BatchDate) -> Result<(), String> {
        if self.is_dated {
            (self.date, self.condition) = (Some(date), self.subject.scope(Scope::Batch, date)?.condition);
        }
        Ok(())
    }

    pub fn keep_columns(&mut self, names: &[String]) -> Result<(), String> {
        let column = |name: String| {
            self.subject.column(&name).cloned().map_err(|_| {
                let near = nearest(&name, self.columns.iter().map(|column| column.name.as_str()));
                let way_out =
                    near.map_or("leave out --columns to see all".to_owned(), |it| format!("did you mean `{it}`?"));
                format!("{} has no column `{name}`; {way_out}", self.table.name)
            })
        };
        self.columns = names.iter().map(|name| name.trim().to_lowercase()).unique().map(column).try_collect()?;
        Ok(())
    }

    /// A query for all that is selected.
    pub fn query(&self) -> String {
        let names = self.columns.iter().map(|column| quote_name(&column.name)).join(", ");
        format!("SELECT {names} FROM {}", self.rows(ALWAYS))
    }

    /// From now on reads `copy`, which holds the result of [`Self::query`].
    pub fn read_from(&mut self, copy: &TableName) {
        (self.relation, self.condition) = (copy.quoted(), ALWAYS.to_owned());
    }

    /// What follows `FROM`, for the rows that also meet `condition`.
    pub(super) fn rows(&self, condition: &str) -> String {
        format!("{} WHERE {}", self.relation, both(&self.condition, condition))
    }
}
