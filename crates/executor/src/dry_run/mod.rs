//! `run --dry-run`: each task's own code, in a session whose tables have no rows and that is never published.

mod findings;
mod no_rows;

use std::collections::{HashMap, HashSet};

use terrace_catalog::{BatchDate, When};
use terrace_engine::{Access, Session, StoredTable};
use terrace_lineage::{Task, TaskGraph};
use terrace_sql::{Diagnostic, TableName};

pub use self::findings::Findings;
use crate::attempt::{access, work};
use crate::context::Context;
use crate::{Error, Result, Warehouse};

#[derive(Debug)]
pub struct DryRun {
    pub date: BatchDate,
    /// In the order of the task graph.
    pub tasks: Vec<PlannedTask>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct PlannedTask {
    pub name: String,
    pub refused: Vec<Diagnostic>,
    /// What could not be planned, because only a missing file or a refused statement would give its columns.
    pub unchecked: Vec<Diagnostic>,
}

/// What the tasks so far would have made of the warehouse.
#[derive(Default)]
struct Aftermath {
    /// `None` for a table that was dropped.
    tables: HashMap<TableName, Option<StoredTable>>,
    unmade: HashSet<TableName>,
}

impl Warehouse {
    /// With nothing selected it plans every task, also those that are manual or not due.
    pub async fn dry_run(&self, date: BatchDate, select: &[String]) -> Result<DryRun, Error> {
        let graph = TaskGraph::build(&self.project, date).map_err(Error::Usage)?;
        let selected = match select {
            [] => (0..graph.tasks().len()).collect(),
            _ => graph.select(&self.project, select).map_err(Error::usage)?,
        };
        // Those upstream are planned too, for the tables that they make.
        let mut needed = selected.clone();
        for (position, task) in graph.tasks().iter().enumerate().rev() {
            if needed.contains(&position) {
                needed.extend(task.upstream.iter().chain(&task.follows));
            }
        }
        let (mut aftermath, mut tasks) = (Aftermath::default(), Vec::new());
        for position in needed {
            let planned = self.plan(&graph.tasks()[position], date, &mut aftermath).await?;
            tasks.extend(selected.contains(&position).then_some(planned));
        }
        Ok(DryRun { date, tasks, warnings: self.warnings(&graph, &selected, select).await? })
    }

    async fn plan(&self, task: &Task, date: BatchDate, aftermath: &mut Aftermath) -> Result<PlannedTask> {
        let statements = task.statements(&self.project.variables(date));
        let Access { reads, writes, temporary, .. } = access(task, &statements, String::new());
        let tables = [reads, writes].concat();
        // Given no names now, the engine refuses a faulty one at the statement that uses it.
        let session = self.engine.begin(Access { temporary, is_dry: true, ..Access::default() }).await?;
        let mut context = Context::new(self, session.as_ref());
        context.is_dry = true;
        *context.findings() = Findings::new(task.problems.clone(), std::mem::take(&mut aftermath.unmade));
        let planned = async {
            aftermath.apply(&tables, session.as_ref()).await?;
            work(&context, task, date, &statements, false, &mut Vec::new()).await
        };
        if let Err(problem) = planned.await {
            context.findings().add(problem, None, task.locks.iter().cloned());
        }
        let Findings { refused, unchecked, unmade, .. } = std::mem::take(&mut *context.findings());
        aftermath.unmade = unmade;
        aftermath.unmade.extend(task.locks.iter().filter(|_| !task.problems.is_empty()).cloned());
        for name in &task.locks {
            // A name that no table can have was refused where it is written.
            let Ok(table) = session.describe(name).await else { continue };
            // The scheduled tasks do not wait for a manual one, so they see only the tables that it alone makes.
            if task.when != When::Manual || table.is_some() && !self.project.tables.contains_key(name) {
                aftermath.tables.insert(name.clone(), table);
            }
        }
        Ok(PlannedTask { name: task.name.clone(), refused, unchecked })
    }
}

impl Aftermath {
    async fn apply(&self, names: &[TableName], session: &dyn Session) -> Result<()> {
        for (name, table) in names.iter().filter_map(|name| self.tables.get_key_value(name)) {
            session.drop_table(name).await?;
            let Some(StoredTable { schema, properties, .. }) = table else { continue };
            session.set_schema(name, schema).await?;
            for (key, value) in properties {
                session.set_property(name, key, value).await?;
            }
        }
        Ok(())
    }
}
