//! A project's tables by number: who owns each, what writes it, and what is built on it.

use std::collections::{BTreeSet, HashMap};

use chrono::{DateTime, Utc};
use itertools::Itertools;
use terrace_catalog::{BatchDate, Project, Rule, Table, is_scratch_name};
use terrace_lineage::{Task, TaskGraph};
use terrace_sql::TableName;
use terrace_store::Store;

use super::Error;
use crate::model::Time;

pub struct Atlas<'a> {
    pub project: &'a Project,
    pub tasks: &'a [Task],
    /// In order of name. A table's number is its position here.
    pub tables: Vec<Place<'a>>,
    /// The tables that each task writes.
    pub outputs: Vec<Vec<usize>>,
    /// The first date at which each task was attempted.
    starts: Vec<Option<BatchDate>>,
    numbers: HashMap<String, usize>,
    /// Whether nothing was selected, and so everything is.
    pub is_whole: bool,
}

pub struct Place<'a> {
    pub name: &'a TableName,
    pub definition: Option<&'a Table>,
    pub owner: Option<String>,
    /// Whether the report is about it. A scratch table is so only if it has rules.
    pub is_selected: bool,
    pub writers: Vec<usize>,
    /// The tables that are written by the tasks that read it.
    next: Vec<usize>,
    /// The first date of its writers, or with none, of its results.
    pub start: Option<BatchDate>,
}

impl Place<'_> {
    pub fn rules(&self) -> &[Rule] {
        self.definition.map_or(&[], |table| &table.rules)
    }

    pub fn has_sla(&self) -> bool {
        self.definition.is_some_and(|table| table.sla.is_some())
    }

    pub fn comment(&self) -> Option<String> {
        self.definition?.comment.clone()
    }
}

impl<'a> Atlas<'a> {
    pub async fn read(
        project: &'a Project,
        graph: &'a TaskGraph,
        select: &[String],
        store: &Store,
    ) -> Result<Self, Error> {
        let selected = graph.select_tables(project, select).map_err(|problem| Error::Usage(vec![problem]))?;
        let tasks = graph.tasks();
        let names: BTreeSet<_> = project.tables.keys().chain(tasks.iter().flat_map(Task::outputs)).collect();
        let place = |name: &'a TableName| {
            let definition = project.tables.get(name);
            let matters = !is_scratch_name(name) || definition.is_some_and(|table| !table.rules.is_empty());
            let (owner, is_selected) = (project.owner_of(name).map(str::to_owned), matters && selected.contains(name));
            Place { name, definition, owner, is_selected, writers: Vec::new(), next: Vec::new(), start: None }
        };
        let mut tables: Vec<Place> = names.into_iter().map(place).collect();
        let numbers: HashMap<_, _> = tables.iter().map(|place| place.name.to_string()).zip(0..).collect();
        let number = |name: &TableName| numbers.get(&name.to_string()).copied();
        let outputs: Vec<Vec<usize>> =
            tasks.iter().map(|task| task.outputs().into_iter().filter_map(number).collect()).collect();
        for (position, (task, written)) in tasks.iter().zip(&outputs).enumerate() {
            written.iter().for_each(|&table| tables[table].writers.push(position));
            task.reads
                .iter()
                .filter_map(|read| number(&read.table))
                .for_each(|table| tables[table].next.extend(written));
        }

        let firsts = store.first_dates().await?;
        let parse = |date: &String| project.calendar.parse(date).ok();
        let starts: Vec<_> = tasks.iter().map(|task| firsts.get(&task.name).and_then(parse)).collect();
        for place in &mut tables {
            place.start = match place.writers.is_empty() && !place.rules().is_empty() {
                true => store.first_audit(&place.name.to_string()).await?.as_ref().and_then(parse),
                false => place.writers.iter().filter_map(|&task| starts[task]).min(),
            };
        }
        Ok(Self { project, tasks, tables, outputs, starts, numbers, is_whole: select.is_empty() })
    }

    pub fn number(&self, table: &str) -> Option<usize> {
        self.numbers.get(table).copied()
    }

    pub fn selected(&self) -> impl Iterator<Item = (usize, &Place<'a>)> {
        self.tables.iter().enumerate().filter(|(_, place)| place.is_selected)
    }

    pub fn is_task_selected(&self, task: usize) -> bool {
        self.is_whole || self.outputs[task].iter().any(|&table| self.tables[table].is_selected)
    }

    /// Nothing is missed on the dates before a task's first, so a new task leaves old reports as they were.
    pub fn is_task_due(&self, task: usize, date: BatchDate) -> bool {
        self.tasks[task].when.is_due(date) && self.starts[task].is_none_or(|start| start <= date)
    }

    pub fn is_due(&self, place: &Place, date: BatchDate) -> bool {
        match place.writers.is_empty() {
            true => place.definition.is_some_and(|it| it.when.is_due(date)) && place.start.is_none_or(|it| it <= date),
            false => place.writers.iter().any(|&task| self.is_task_due(task, date)),
        }
    }

    /// What is built on these tables, directly or not, the nearest first.
    pub fn downstream(&self, tables: &[usize]) -> Vec<usize> {
        let (mut seen, mut reached) = (vec![false; self.tables.len()], tables.to_vec());
        tables.iter().for_each(|&table| seen[table] = true);
        let mut visited = 0;
        while let Some(&table) = reached.get(visited) {
            reached.extend(self.tables[table].next.iter().filter(|&&next| !std::mem::replace(&mut seen[next], true)));
            visited += 1;
        }
        reached.split_off(tables.len())
    }

    pub fn names(&self, tables: &[usize]) -> Vec<String> {
        tables.iter().map(|&table| self.tables[table].name.to_string()).collect()
    }

    pub fn owners(&self, tables: &[usize]) -> Vec<String> {
        tables.iter().filter_map(|&table| self.tables[table].owner.as_ref()).dedup().unique().cloned().collect()
    }

    pub fn local(&self, time: DateTime<Utc>) -> Time {
        time.with_timezone(&self.project.timezone)
    }
}
