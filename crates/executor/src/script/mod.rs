//! Runs resolved statements in a session: a task's script, or what `query` was given.

mod create;
mod insert;

use std::collections::HashSet;

use terrace_catalog::{BatchDate, Strategy};
use terrace_engine::{Relation, Rows};
use terrace_lineage::{Effect, ResolvedStatement, Task, Write, expand_views, is_temporary};
use terrace_sql::{Alteration, Diagnostic, Query, StatementKind, TableName, Variables};

use crate::Result;
use crate::audit::Step;
use crate::context::Context;
use crate::history::EDITED;

pub struct Runner<'a> {
    context: &'a Context<'a>,
    variables: Variables,
    /// `None` for statements given by hand.
    task: Option<&'a Task>,
    /// Marks the rows that a task appends on a date to tables that it does not read, so a rerun can replace them.
    label: String,
    /// The tables from which the task's writes take rows.
    inputs: HashSet<TableName>,
    /// Tables whose columns the script has settled, so that their DDL is not applied over them.
    shaped: HashSet<TableName>,
    inserted: u64,
}

pub fn temporary_tables(statements: &[ResolvedStatement]) -> Vec<TableName> {
    let created = statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::CreateTable(create) => Some(&create.table.name),
        _ => None,
    });
    created.filter(|name| is_temporary(name)).cloned().collect()
}

impl<'a> Runner<'a> {
    fn new(context: &'a Context<'a>, variables: Variables, task: Option<&'a Task>, label: String) -> Self {
        Self { context, variables, task, label, inputs: HashSet::new(), shaped: HashSet::new(), inserted: 0 }
    }

    pub async fn run_by_hand(
        context: &'a Context<'a>,
        variables: Variables,
        statements: &[ResolvedStatement],
    ) -> Result<Rows> {
        Self::new(context, variables, None, String::new()).run(statements).await
    }

    pub async fn run_task(
        context: &'a Context<'a>,
        task: &'a Task,
        date: BatchDate,
        statements: &[ResolvedStatement],
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let mut runner =
            Self::new(context, context.project.variables(date), Some(task), format!("{date} {}", task.name));
        let feeding = statements.iter().filter(|statement| !matches!(statement.kind, StatementKind::Query(_)));
        let feeding = expand_views(context.project, feeding.flat_map(|statement| &statement.reads))?.tables;
        runner.inputs = feeding.into_iter().map(|read| read.table).collect();
        for Write { table, effect, .. } in &task.writes {
            let is_rerun = context.history(table).await?.loaded.contains(&date);
            let is_appended = *effect == Effect::Append;
            match runner.label_for(table) {
                Some(label) if is_appended => _ = context.session.retract(table, label).await?,
                None if is_rerun && (is_appended || context.batch_partition(table).await?.is_none()) => {
                    context
                        .note(format!("it reads {table}, so it builds on what its earlier run of this date put there"));
                }
                _ => {}
            }
        }
        runner.run(statements).await?;
        context.conclude(&Vec::from_iter(task.outputs()), task.when, date, runner.inserted, steps).await
    }

    /// A script that reads the table it appends to decides for itself what a rerun adds.
    fn label_for(&self, table: &TableName) -> Option<&str> {
        (self.task.is_some() && !self.inputs.contains(table)).then_some(&self.label)
    }

    async fn run(&mut self, statements: &[ResolvedStatement]) -> Result<Rows> {
        let mut last = Rows::default();
        for statement in statements {
            last = self.execute(statement).await.map_err(|problem| match problem.span {
                Some(_) => problem,
                None => problem.at(statement.span.clone()),
            })?;
        }
        Ok(last)
    }

    async fn execute(&mut self, statement: &ResolvedStatement) -> Result<Rows> {
        let context = self.context;
        statement.writes.iter().try_for_each(|write| self.check_writable(&write.table))?;
        let chains = context.bind(&statement.reads, &self.variables).await?;
        let runnable = |query: &Query| context.runnable(query, &chains);
        match &statement.kind {
            StatementKind::Query(query) => {
                return context.session.query(&runnable(query)?).await.map_err(|error| context.explain(error));
            }
            StatementKind::Insert(inserts) => {
                let queries = inserts.iter().map(|insert| runnable(&insert.query)).collect::<Result<_>>()?;
                self.insert_all(inserts, queries).await?;
            }
            StatementKind::CreateTable(create) => {
                self.create_table(create, create.query.as_ref().map(runnable).transpose()?).await?;
            }
            StatementKind::CreateView(create) => self.create_view(create, runnable(&create.query)?).await?,
            StatementKind::DropTable { table, .. } => {
                self.shaped.remove(&table.name);
                context.session.drop_table(&table.name).await?;
            }
            StatementKind::DropView { view, .. } => context.session.define(&view.name, Relation::Absent).await?,
            StatementKind::Truncate { table, partition } => self.clear(&table.name, partition).await?,
            StatementKind::AlterTable { table, change: Alteration::AddColumns(columns) } => {
                self.add_columns(&table.name, columns).await?;
            }
            StatementKind::AlterTable { table, change: Alteration::DropPartitions { partitions, .. } } => {
                for partition in partitions {
                    self.clear(&table.name, partition).await?;
                }
            }
            StatementKind::Use(_) | StatementKind::Set { .. } | StatementKind::NoOp => {}
            StatementKind::Unsupported(refusal) | StatementKind::Invalid(refusal) => return Err(refusal.error.clone()),
            StatementKind::AlterTable { .. }
            | StatementKind::Update(_)
            | StatementKind::Delete(_)
            | StatementKind::Rename(_)
            | StatementKind::LoadFiles { .. } => {
                return Err(Diagnostic::new("this statement is read for lineage, and cannot be run"));
            }
        }
        for write in &statement.writes {
            self.mark_edited(&write.table).await?;
        }
        Ok(Rows::default())
    }

    fn check_writable(&self, name: &TableName) -> Result<()> {
        let project = self.context.project;
        let what = match project.tables.get(name) {
            Some(table) if table.external.is_some() => "an external table",
            _ if project.views.contains_key(name) => "a view",
            _ => return Ok(()),
        };
        Err(Diagnostic::new(format!("{name} is {what}, which is never written")).help("write to another table"))
    }

    /// The next load of a keyed table then checks its rows before it builds on them.
    async fn mark_edited(&self, name: &TableName) -> Result<()> {
        let load = self.context.project.tables.get(name).and_then(|table| table.load.as_ref());
        let is_keyed = load.is_some_and(|load| matches!(load.strategy, Strategy::Merge(_) | Strategy::Zipper(_)));
        if is_keyed && self.context.session.describe(name).await?.is_some() {
            let remember = self.context.remember(name, |history| {
                history.checked = EDITED.to_owned();
                history.revise();
            });
            remember.await?;
        }
        Ok(())
    }
}
