//! Statements that put rows in, or take whole partitions out.

use itertools::Itertools;
use terrace_engine::{Insert, WriteMode};
use terrace_sql::{Diagnostic, Query, Schema, TableName, quote_name, quote_text};

use super::Runner;
use crate::Result;
use crate::context::name_list;

impl Runner<'_> {
    /// The queries of `FROM t INSERT … INSERT …` all see the tables as they were before it, so the later ones run first.
    pub(super) async fn insert_all(&mut self, inserts: &[terrace_sql::Insert], mut queries: Vec<Query>) -> Result<()> {
        for query in queries.iter_mut().skip(1) {
            let width = self.context.session.columns(query).await.map_err(|error| self.context.explain(error))?.len();
            let kept = self.context.cache(&by_position("*", query, width)).await?;
            *query = Query::parse(&format!("SELECT * FROM {}", kept.quoted()))?;
        }
        for (insert, query) in inserts.iter().zip(queries) {
            self.insert(insert, query).await?;
        }
        Ok(())
    }

    async fn insert(&mut self, insert: &terrace_sql::Insert, mut query: Query) -> Result<()> {
        let (context, table) = (self.context, &insert.table.name);
        let schema = self.shape(table).await?;
        check_partition_clause(insert, &schema)?;
        let partition: Vec<_> =
            insert.partition.iter().filter_map(|it| Some((it.name.clone(), it.value.clone()?))).collect();
        if insert.if_not_exists {
            let given = partition.iter().map(|(name, value)| format!("{} = {}", quote_name(name), quote_text(value)));
            let condition = given.chain(["true".to_owned()]).join(" AND ");
            if context.any(&format!("{} WHERE {condition}", table.quoted())).await? {
                return Ok(());
            }
        }
        if !insert.columns.is_empty() {
            query = in_table_order(insert, &schema, &partition, &query)?;
        }
        let (mode, label) =
            if insert.overwrite { (WriteMode::Overwrite, None) } else { (WriteMode::Append, self.label_for(table)) };
        let written =
            context.session.insert(Insert { partition: &partition, mode, label, ..Insert::append(table, &query) });
        self.inserted += written.await.map_err(|error| context.explain(error))?;
        Ok(())
    }

    /// Removes every partition that has these values; with none, all rows.
    pub(super) async fn clear(&mut self, table: &TableName, partition: &[(String, String)]) -> Result<()> {
        let schema = self.shape(table).await?;
        let others =
            schema.all().map(|column| &column.name).filter(|name| partition.iter().all(|(given, _)| given != *name));
        let nothing = Query::parse(&format!("SELECT {} FROM {} WHERE false", name_list(others), table.quoted()))?;
        self.context
            .session
            .insert(Insert { partition, mode: WriteMode::Replace, ..Insert::append(table, &nothing) })
            .await?;
        Ok(())
    }
}

/// Dynamic values are taken by position, so a clause that names them in another order would swap them in silence.
fn check_partition_clause(insert: &terrace_sql::Insert, schema: &Schema) -> Result<()> {
    let declared: Vec<_> = schema.partitions.iter().map(|column| &column.name).collect();
    let named = insert.partition.iter().map(|column| &column.name);
    let dynamic: Vec<_> = insert.partition.iter().filter(|it| it.value.is_none()).map(|it| &it.name).collect();
    let is_whole = named.sorted().eq(declared.iter().copied().sorted());
    if insert.partition.is_empty() || is_whole && declared.iter().filter(|name| dynamic.contains(name)).eq(&dynamic) {
        return Ok(());
    }
    let table = &insert.table.name;
    Err(match &declared[..] {
        [] => Diagnostic::new(format!("{table} has no partitions")).help("leave out the PARTITION clause"),
        _ => Diagnostic::new(format!("the PARTITION clause does not match the partition columns of {table}"))
            .help(format!("name them all, in this order: {}", declared.iter().join(", "))),
    })
}

/// `INSERT INTO t (b, a)`: the columns that are not listed get NULL.
fn in_table_order(
    insert: &terrace_sql::Insert,
    schema: &Schema,
    fixed: &[(String, String)],
    query: &Query,
) -> Result<Query> {
    let wanted: Vec<_> =
        schema.all().map(|column| &column.name).filter(|name| fixed.iter().all(|(it, _)| it != *name)).collect();
    let dynamic = insert.partition.iter().filter(|it| it.value.is_none()).map(|it| &it.name);
    let given: Vec<_> = insert.columns.iter().chain(dynamic.filter(|name| !insert.columns.contains(name))).collect();
    if let Some(stray) = given.iter().find(|name| !wanted.contains(name)).or(given.iter().duplicates().next()) {
        return Err(Diagnostic::new(format!("`{stray}` cannot be listed here"))
            .help(format!("list each column once at most, from: {}", wanted.iter().join(", "))));
    }
    let value = |name| given.iter().position(|given| given == name).map_or("NULL".to_owned(), |at| format!("c{at}"));
    Query::parse(&by_position(&wanted.iter().map(value).join(", "), query, given.len()))
}

/// Selects from a query whose columns are called c0, c1 and so on.
fn by_position(select: &str, query: &Query, width: usize) -> String {
    format!("SELECT {select} FROM ({query}) AS given ({})", (0..width).map(|at| format!("c{at}")).join(", "))
}
