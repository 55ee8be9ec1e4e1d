//! `UPDATE`, `DELETE` and `MERGE`: the partitions that have a changed row are written anew.

use itertools::Itertools;
use terrace_engine::{Insert, Relation, Value};
use terrace_sql::{Change, Column, Diagnostic, Matching, Query, Schema, TableName, Values, When, quote_name};

use super::Runner;
use super::insert::typed;
use crate::Result;
use crate::binding::Chains;
use crate::context::row_count;

/// A column beside the source's, which is NULL for a row of the target that nothing matched.
const MATCHED: &str = "`_terrace_matched`";

/// The SQL for one statement.
struct Plan<'a> {
    change: &'a Change,
    schema: Schema,
    /// What qualifies the target's columns.
    alias: String,
    /// The target as it follows FROM.
    target: String,
    /// Where the source's rows are kept.
    source: Option<TableName>,
}

impl Runner<'_> {
    pub(super) async fn change(&mut self, change: &Change, chains: &Chains) -> Result<()> {
        let (context, table) = (self.context, &change.table.name);
        let schema = self.shape(table).await?;
        let query = |sql: &str| context.runnable(&Query::parse(sql)?, chains);
        let source = match &change.source {
            Some(source) => Some(self.keep(context.runnable(&source.rows, chains)?).await?),
            None => None,
        };
        let plan = Plan::new(change, schema, source);
        if let Some(sql) = plan.extra_matches()
            && let Some(extra @ 1..) = self.ask(&query(&sql)?).await?.concat().first().and_then(Value::as_u64)
        {
            let extra = row_count(extra);
            return Err(Diagnostic::new(format!(
                "a row of {table} is matched by more than one row of the source, which has {extra} too many"
            ))
            .help("keep one source row for each key, as row_number() does, or make ON more exact"));
        }

        // Everything is computed before anything is written, so that all clauses see the table as it was.
        let added = match plan.added()? {
            Some(sql) => Some(self.keep(query(&sql)?).await?),
            None => None,
        };
        if let Some(sql) = plan.touched() {
            let touched = self.ask(&query(&sql)?).await?;
            let values: Option<Vec<_>> = touched.iter().map(|row| row[0].as_str().map(str::to_owned)).collect();
            let scope = plan.schema.partitions.first().zip(values);
            let remaining = query(&plan.remaining(scope.as_ref())?)?;
            if touched.is_empty() {
                context.session.columns(&remaining).await.map_err(|error| context.explain(error))?;
            } else {
                let remaining = self.keep(remaining).await?;
                let parts = scope.map_or(vec![Vec::new()], |(column, values)| {
                    values.into_iter().map(|value| vec![(column.name.clone(), value)]).collect()
                });
                for partition in parts {
                    self.clear(table, &partition).await?;
                }
                self.put_back(table, &[], &all_of(&remaining)?).await?;
                self.inserted += touched.iter().filter_map(|row| row[1].as_u64()).sum::<u64>();
            }
        }
        if let Some(added) = added {
            self.inserted += context.session.insert(Insert::append(table, &all_of(&added)?)).await?;
        }
        Ok(())
    }

    async fn keep(&self, rows: Query) -> Result<TableName> {
        let (context, name) = (self.context, self.context.fresh_name());
        context.session.define(&name, Relation::Cached(rows)).await.map_err(|error| context.explain(error))?;
        Ok(name)
    }

    async fn ask(&self, query: &Query) -> Result<Vec<Vec<Value>>> {
        Ok(self.context.session.query(query).await.map_err(|error| self.context.explain(error))?.values())
    }
}

fn all_of(name: &TableName) -> Result<Query> {
    Query::parse(&format!("SELECT * FROM {}", name.quoted()))
}

impl<'a> Plan<'a> {
    fn new(change: &'a Change, schema: Schema, source: Option<TableName>) -> Self {
        let table = &change.table.name;
        let alias = quote_name(change.alias.as_ref().unwrap_or(&table.table));
        let target = if change.alias.is_some() { format!("{} AS {alias}", table.quoted()) } else { table.quoted() };
        Self { change, schema, alias, target, source }
    }

    /// The source as it follows JOIN, and the ON condition.
    fn joined(&self) -> Option<(String, String)> {
        let (source, rows) = self.change.source.as_ref().zip(self.source.as_ref())?;
        let alias = quote_name(&source.alias);
        Some((format!("(SELECT *, true AS {MATCHED} FROM {}) AS {alias}", rows.quoted()), source.on.to_string()))
    }

    fn clauses(&self, adding: bool) -> Vec<&'a When> {
        self.change.clauses.iter().filter(|when| (when.rows == Matching::SourceOnly) == adding).collect()
    }

    /// By how many the matches outnumber the matched rows of the target.
    fn extra_matches(&self) -> Option<String> {
        let (source, on) = self.joined().filter(|_| !self.clauses(false).is_empty())?;
        let count = |sign, join| format!("SELECT {sign}count(*) AS n FROM {} {join} {source} ON {on}", self.target);
        Some(format!("SELECT sum(n) FROM ({} UNION ALL {}) AS counts", count("", "JOIN"), count("-", "LEFT SEMI JOIN")))
    }

    /// Each row of the target once, with its match if it has one.
    fn stored_rows(&self) -> String {
        self.joined().map_or(self.target.clone(), |(source, on)| format!("{} LEFT JOIN {source} ON {on}", self.target))
    }

    fn test(&self, when: &When) -> String {
        let side = match when.rows {
            Matching::Both if self.source.is_some() => format!("{MATCHED} IS NOT NULL"),
            Matching::TargetOnly => format!("{MATCHED} IS NULL"),
            Matching::Both | Matching::SourceOnly => "true".to_owned(),
        };
        when.condition.as_ref().map_or(side.clone(), |condition| format!("{side} AND ({condition})"))
    }

    fn stored(&self, column: &Column) -> String {
        format!("{}.{}", self.alias, quote_name(&column.name))
    }

    /// How many rows change under each value of the first partition column, which is NULL if there is none.
    fn touched(&self) -> Option<String> {
        let tests = self.clauses(false).into_iter().map(|when| self.test(when)).reduce(|a, b| format!("{a} OR {b}"))?;
        let value = self.schema.partitions.first().map_or("NULL".to_owned(), |column| self.stored(column));
        let rows = format!("SELECT CAST({value} AS string) AS part FROM {} WHERE {tests}", self.stored_rows());
        Some(format!("SELECT part, count(*) FROM ({rows}) AS touched GROUP BY part"))
    }

    /// What becomes of the rows under these partition values, or of all.
    fn remaining(&self, scope: Option<&(&Column, Vec<String>)>) -> Result<String> {
        let filter = scope.filter(|(_, values)| !values.is_empty()).map(|(column, values)| {
            format!(" WHERE {} IN ({})", self.stored(column), values.iter().map(|it| typed(it, column)).join(", "))
        });
        self.outcome(&(self.stored_rows() + &filter.unwrap_or_default()), false)
    }

    fn added(&self) -> Result<Option<String>> {
        let joined = self.joined().filter(|_| !self.clauses(true).is_empty());
        joined
            .map(|(source, on)| self.outcome(&format!("{source} LEFT ANTI JOIN {} ON {on}", self.target), true))
            .transpose()
    }

    /// The table's columns for each of `rows` that is not deleted, by the first clause that fits it.
    fn outcome(&self, rows: &str, adding: bool) -> Result<String> {
        let clauses = self.clauses(adding);
        // The clause's number, or -1 if the row is to go.
        let choice = |(number, when): (usize, &&When)| {
            format!("WHEN {} THEN {}", self.test(when), if when.values.is_some() { number as i64 + 1 } else { -1 })
        };
        let choices = clauses.iter().enumerate().map(choice).join(" ");
        let mut inner = vec![format!("CASE {choices} ELSE {} END AS chosen", if adding { -1 } else { 0 })];
        let assigned: Vec<_> = clauses.iter().map(|when| self.assigned(when)).try_collect()?;
        let mut outer = Vec::new();
        for (at, column) in self.schema.all().enumerate() {
            let otherwise = if adding { format!("CAST(NULL AS {})", column.kind) } else { self.stored(column) };
            inner.push(format!("{otherwise} AS v{at}"));
            let mut branches = String::new();
            for (number, value) in (1..).zip(&assigned).filter_map(|(number, all)| Some((number, all[at].as_ref()?))) {
                inner.push(format!("CAST({value} AS {}) AS v{at}_{number}", column.kind));
                branches += &format!("WHEN chosen = {number} THEN v{at}_{number} ");
            }
            let value = if branches.is_empty() { format!("v{at}") } else { format!("CASE {branches}ELSE v{at} END") };
            outer.push(format!("{value} AS c{at}"));
        }
        Ok(format!(
            "SELECT {} FROM (SELECT {} FROM {rows}) AS both_ways WHERE chosen >= 0",
            outer.join(", "),
            inner.join(", ")
        ))
    }

    /// For each column of the table, the value that the clause gives it.
    fn assigned(&self, when: &When) -> Result<Vec<Option<String>>> {
        let (table, names) = (&self.change.table.name, self.schema.all().map(|column| &column.name).collect_vec());
        let refuse =
            |message| Err(Diagnostic::new(message).help(format!("its columns are {}", names.iter().join(", "))));
        match &when.values {
            None => Ok(vec![None; names.len()]),
            Some(Values::OfSource) => {
                let source = self.change.source.iter().map(|source| quote_name(&source.alias)).join("");
                Ok(names.iter().map(|name| Some(format!("{source}.{}", quote_name(name)))).collect())
            }
            Some(Values::InOrder(values)) if values.len() != names.len() => {
                refuse(format!("INSERT gives {} values, but {table} takes {}", values.len(), names.len()))
            }
            Some(Values::InOrder(values)) => Ok(values.iter().map(|value| Some(value.to_string())).collect()),
            Some(Values::Named(pairs)) => {
                let named = || pairs.iter().map(|(name, _)| name);
                if let Some(stray) = named().find(|name| !names.contains(name)) {
                    return refuse(format!("{table} has no column `{stray}`"));
                } else if let Some(twice) = named().duplicates().next() {
                    return refuse(format!("`{twice}` of {table} is given two values"));
                }
                let value = |name: &&String| pairs.iter().find(|pair| pair.0 == **name).map(|pair| pair.1.to_string());
                Ok(names.iter().map(value).collect())
            }
        }
    }
}
