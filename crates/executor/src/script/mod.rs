//! Runs resolved statements in a session: a task's script, or what `query` was given.

mod alter;
mod change;
mod create;
mod files;
mod insert;
mod rerun;
mod show;

use std::collections::{HashMap, HashSet};

use terrace_catalog::{BatchDate, Strategy};
use terrace_engine::Rows;
use terrace_lineage::{Effect, ResolvedStatement, Task, expand_views, is_temporary};
use terrace_sql::{Alteration, Diagnostic, Query, RowFormat, StatementKind, TableName, Variables};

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
    /// The tables that the script alters, other than by adding columns.
    altered: HashSet<TableName>,
    /// Those that it renames and then fills again.
    refilled: HashSet<TableName>,
    /// Those that it has created so far.
    made: HashSet<TableName>,
    views: HashMap<TableName, Query>,
    formats: HashMap<TableName, RowFormat>,
    /// The variables with what `SET` has given so far.
    settings: Variables,
    inserted: u64,
}

pub fn temporary_tables(statements: &[ResolvedStatement]) -> Vec<TableName> {
    let created = statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::CreateTable(create) => Some(&create.table.name),
        StatementKind::Rename(pairs) => pairs.first().map(|(_, new)| &new.name),
        _ => None,
    });
    created.filter(|name| is_temporary(name)).cloned().collect()
}

fn only_for_lineage() -> Diagnostic {
    Diagnostic::new("this statement is read for lineage, and cannot be run")
}

impl<'a> Runner<'a> {
    fn new(context: &'a Context<'a>, variables: Variables, task: Option<&'a Task>, label: String) -> Self {
        let (inputs, altered, refilled, made, views, formats, inserted) = Default::default();
        let settings = variables.clone();
        Self { context, variables, task, label, inputs, altered, refilled, made, views, formats, settings, inserted }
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
        let feeding = statements
            .iter()
            .filter(|statement| !matches!(statement.kind, StatementKind::Query(_) | StatementKind::Show(_)));
        let feeding = expand_views(context.project, feeding.flat_map(|statement| &statement.reads))?.tables;
        runner.inputs = feeding.into_iter().map(|read| read.table).collect();
        let edited = runner.undo_earlier_run(task, date, statements).await?;
        runner.run(statements).await?;
        runner.remember_edits(task, edited).await?;
        context.conclude(&Vec::from_iter(task.outputs()), task.when, date, runner.inserted, steps).await
    }

    /// A script that reads the table it appends to decides for itself what a rerun adds.
    fn label_for(&self, table: &TableName) -> Option<&str> {
        (self.task.is_some() && !self.inputs.contains(table)).then_some(&self.label)
    }

    fn look_ahead(&mut self, statements: &[ResolvedStatement]) {
        let mut moved = HashSet::new();
        for statement in statements {
            if let StatementKind::AlterTable { table, change } = &statement.kind
                && matches!(
                    change,
                    Alteration::ChangeColumn { .. }
                        | Alteration::DropColumns(_)
                        | Alteration::ReplaceColumns(_)
                        | Alteration::SetFormat(_)
                )
            {
                self.altered.insert(table.name.clone());
            }
            for write in &statement.writes {
                match write.effect {
                    Effect::Move => _ = moved.insert(&write.table),
                    Effect::Overwrite | Effect::Append if moved.contains(&write.table) => {
                        self.refilled.insert(write.table.clone());
                    }
                    _ => {}
                }
            }
        }
    }

    async fn run(&mut self, statements: &[ResolvedStatement]) -> Result<Rows> {
        self.look_ahead(statements);
        let mut last = Rows::default();
        for statement in statements {
            let outcome = self.execute(statement).await.map_err(|problem| match problem.span {
                Some(_) => problem,
                None => problem.at(statement.span.clone()),
            });
            if self.context.is_dry {
                self.context.findings().add_statement(statement, outcome.map(drop));
            } else {
                last = outcome?;
            }
        }
        Ok(last)
    }

    async fn execute(&mut self, statement: &ResolvedStatement) -> Result<Rows> {
        let context = self.context;
        statement.writes.iter().try_for_each(|write| self.check_writable(&write.table))?;
        let chains = context.bind(&statement.reads, &self.variables).await?;
        let runnable = |query: &Query| context.runnable(query, &chains);
        match &statement.kind {
            // Run on no rows, a check such as `assert_true(count(*) > 0)` would fail.
            StatementKind::Query(query) if context.is_dry => {
                context.session.columns(&runnable(query)?).await.map_err(|error| context.explain(error))?;
            }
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
            StatementKind::DropTable { table, .. } => self.drop_table(&table.name).await?,
            StatementKind::DropView { view, .. } => self.drop_view(&view.name).await?,
            StatementKind::Truncate { table, partition } => self.clear(&table.name, partition).await?,
            StatementKind::AlterTable { table, change } => self.alter(&table.name, change).await?,
            StatementKind::Rename(pairs) => {
                for (old, new) in pairs {
                    self.rename(&old.name, &new.name).await?;
                }
            }
            StatementKind::Change(change) => self.change(change, &chains).await?,
            StatementKind::LoadData(load) => self.load_data(load).await?,
            StatementKind::Show(show) => return self.show(show, &chains).await,
            StatementKind::Set { name, value } => self.settings.set(name, value),
            StatementKind::Use(_) | StatementKind::NoOp => {}
            StatementKind::Unsupported(refusal) | StatementKind::Invalid(refusal) => return Err(refusal.error.clone()),
            StatementKind::Update(_) | StatementKind::Delete(_) | StatementKind::LoadFiles { .. } => {
                return Err(only_for_lineage());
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
