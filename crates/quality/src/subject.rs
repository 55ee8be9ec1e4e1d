//! The table being audited: the columns that it really has, and which of its rows a rule is about.

use terrace_catalog::{BatchDate, Calendar, Chain, ChainSql, Load, RuleKind, Scope, Strategy, Table};
use terrace_engine::{Error, Reader};
use terrace_sql::{Column, Query, quote_name};

use crate::measure::Scan;
use crate::sql::{ALWAYS, both, dates, find_column};

pub struct Subject<'a> {
    pub table: &'a Table,
    pub calendar: &'a Calendar,
    pub columns: Vec<Column>,
}

impl<'a> Subject<'a> {
    pub async fn find(reader: &dyn Reader, calendar: &'a Calendar, table: &'a Table) -> Result<Self, Error> {
        let query = Query::parse(&format!("SELECT * FROM {}", table.name.quoted()));
        let columns = reader.columns(&query.map_err(|problem| Error::Sql(problem.message))?).await?;
        Ok(Self { table, calendar, columns })
    }

    pub fn column(&self, name: &str) -> Result<&Column, String> {
        find_column(&self.table.name, &self.columns, name)
    }

    pub fn columns(&self, names: &[String]) -> Result<Vec<&Column>, String> {
        names.iter().map(|name| self.column(name)).collect()
    }

    pub fn chain_sql(&self, chain: &Chain) -> Result<ChainSql, String> {
        chain.sql(self.calendar, [self.column(&chain.start)?, self.column(&chain.end)?])
    }

    /// The columns by which people know a row: the key of the load, or else of a rule.
    pub fn key(&self) -> &[String] {
        match &self.table.load {
            Some(Load { strategy: Strategy::Append { key }, .. }) => key,
            Some(Load { strategy: Strategy::Merge(merge), .. }) => &merge.key,
            _ => {
                let unique = self.table.rules.iter().find(|rule| matches!(rule.kind, RuleKind::Unique { .. }));
                let key = self.table.chain().map(|chain| chain.key.as_slice());
                key.or(unique.map(|rule| rule.kind.columns())).unwrap_or_default()
            }
        }
    }

    /// The rows of a rule's scope.
    pub fn scope(&self, scope: Scope, date: BatchDate) -> Result<Scan, String> {
        let mut scan = self.versions(scope, date)?;
        if let (Scope::Batch, Some(chain)) = (scope, self.table.chain()) {
            scan.condition = both(&scan.condition, &self.chain_sql(chain)?.valid_on(date));
        }
        Ok(scan)
    }

    /// The rows of a scope's partitions, valid on the date or not.
    pub fn versions(&self, scope: Scope, date: BatchDate) -> Result<Scan, String> {
        let condition = match self.batch_partition() {
            Some(name) => self.partitions(self.column(name)?, scope, date)?,
            None => ALWAYS.to_owned(),
        };
        Ok(Scan { condition, ..Scan::of(self.table.name.quoted()) })
    }

    /// A zipper table that is partitioned by one of its own dates has no partition for each batch.
    pub fn batch_partition(&self) -> Option<&str> {
        let is_chain_date =
            |name: &str| self.table.chain().is_some_and(|chain| chain.start == name || chain.end == name);
        self.table.partition.as_ref().map(|column| column.name.as_str()).filter(|name| !is_chain_date(name))
    }

    fn partitions(&self, column: &Column, scope: Scope, date: BatchDate) -> Result<String, String> {
        let name = quote_name(&column.name);
        let batch = self.calendar.literal(date, &column.kind).map_err(|cause| format!("{name}: {cause}"))?;
        if scope == Scope::Batch {
            return Ok(format!("{name} = {batch}"));
        }
        // Open versions are often kept in a partition named `open_end`, which is no date.
        let open_end = self.table.chain().and_then(|chain| chain.open_end.clone());
        let by_partition =
            Chain { start: column.name.clone(), end: column.name.clone(), open_end, ..Chain::new(vec![]) };
        let is_open = by_partition.sql(self.calendar, [column]).map_or("false".to_owned(), |chain| chain.is_open());
        Ok(format!("({name} <= {batch} OR {is_open} OR {} IS NULL)", dates::read(self.calendar, column)))
    }
}
