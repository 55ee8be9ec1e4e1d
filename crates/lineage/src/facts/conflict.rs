//! The tasks that cannot be put in order, found as a run would find them.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_catalog::Project;
use terrace_sql::Span;

use super::wait::Reach;
use crate::order::Waits;
use crate::outline::Moment;
use crate::{Analysis, Effect, Job, Read, Statement, TableId, Target, Task, Verb, Work, Write, is_unfilled};

/// A task's own wait, then that of the task which it waits for, and so on back to it.
#[derive(Debug)]
pub struct Cycle(pub Vec<Wait>);

/// Jobs are positions in [`Analysis::jobs`].
#[derive(Debug)]
pub struct Wait {
    pub job: usize,
    pub table: TableId,
    /// Where it reads the table, or adds to it.
    pub span: Span,
    pub adds: bool,
    pub writer: usize,
}

/// Two tasks that overwrite the same static partition, or the same table with no partitions.
#[derive(Debug)]
pub struct Clash {
    pub table: TableId,
    /// Empty if the table has none.
    pub partition: Vec<(String, String)>,
    pub span: Span,
    /// The other job, and its place.
    pub other: (usize, Span),
    /// Whether the table or partition has a variable that could have another value in each.
    pub has_unknown_variable: bool,
}

impl Analysis {
    /// One for each task that is in a cycle.
    pub fn cycles(&self, project: &Project) -> Vec<Cycle> {
        let (jobs, tasks) = self.scheduled(project);
        let waits = Waits::of(&tasks);
        let cycle = |task| {
            let waits = waits.cycle(task)?.into_iter().rev().map(|(first, then, reason)| {
                let (table, span) = (self.find(reason.table)?, reason.span.clone());
                Some(Wait { job: jobs[then], table, span, adds: reason.adds, writer: jobs[first] })
            });
            waits.collect::<Option<_>>().map(Cycle)
        };
        waits.knots().flatten().filter_map(cycle).collect()
    }

    /// One for each task and table.
    pub fn clashes(&self, project: &Project) -> Vec<Clash> {
        let (jobs, tasks) = self.scheduled(project);
        let mut clashes = BTreeMap::new();
        let mut chosen_by_rows = FxHashMap::default();
        for ((task, own), (rival, other)) in Waits::of(&tasks).clashes() {
            // Two scripts that call one file may each choose another part of it.
            let is_same = own.partition == other.partition && own.span != other.span;
            let Some(table) = is_same.then(|| self.find(&own.table)).flatten() else { continue };
            let mut is_chosen = |write| {
                *chosen_by_rows
                    .entry(std::ptr::from_ref(write))
                    .or_insert_with(|| self.may_be_partitioned(table, write))
            };
            if clashes.contains_key(&(task, table)) || is_chosen(own) || is_chosen(other) {
                continue;
            }
            let is_unknown =
                |value: &str| matches!(Moment::of_text(value), Some(Moment::After(name, _)) if name != Moment::DATE);
            clashes.insert(
                (task, table),
                Clash {
                    table,
                    partition: own.partition.clone(),
                    span: own.span.clone(),
                    other: (jobs[rival], other.span.clone()),
                    has_unknown_variable: is_unfilled(&own.table) || own.partition.iter().any(|it| is_unknown(&it.1)),
                },
            );
        }
        clashes.into_values().collect()
    }

    /// Each task, and its position among the jobs.
    fn scheduled(&self, project: &Project) -> (Vec<usize>, Vec<Task>) {
        let jobs = self.jobs.iter().enumerate().filter(|(_, job)| job.is_scheduled());
        jobs.filter_map(|(at, job)| Some((at, self.task(job, project)?))).unzip()
    }

    /// Whether the rows may choose some of the partition that they go to.
    fn may_be_partitioned(&self, table: TableId, write: &Write) -> bool {
        let facts = self.table(table);
        let targets = facts.writers.iter().filter_map(|&id| self.statement(id).target.as_ref());
        let named =
            targets.filter(|target| target.span == write.span).flat_map(|it| &it.partition).map(|it| &it.column);
        facts.partitions.iter().chain(named).any(|column| write.partition.iter().all(|(given, _)| column != given))
    }

    /// With only the reads that wait for the day's batch, and only the writes that put rows in.
    fn task(&self, job: &Job, project: &Project) -> Option<Task> {
        let mut task = Task::new(job.name.clone(), Work::Script(job.statements.first()?.span.source.clone()), job.when);
        let mut seen = FxHashSet::default();
        let awaited = self.reaches(job, project).into_iter().filter(|it| it.2 == Reach::Batch && seen.insert(it.0));
        task.reads = awaited.map(|(table, scan, _)| Read::new(self.name(table), &scan.span)).collect();
        let mut emptied: Vec<&Target> = Vec::new();
        for statement in &job.statements {
            let Some(target) = &statement.target else { continue };
            let name = self.name(target.table);
            match statement.verb {
                Verb::Drop if self.table(target.table).is_scratch => {
                    task.writes.retain(|write| write.table != *name);
                    task.reads.retain(|read| read.table != *name);
                }
                Verb::Drop | Verb::Truncate | Verb::DropPartition => emptied.push(target),
                // A script that is given its table's name is many tasks in one.
                _ if name.table.starts_with("${") => {}
                verb if verb.writes_rows() => {
                    let adds = matches!(verb, Verb::InsertInto | Verb::Update | Verb::Copy);
                    let replaces = !adds || emptied.iter().any(|it| it.overlaps(target));
                    let effect = if replaces { Effect::Overwrite } else { Effect::Append };
                    emptied.extend((!adds).then_some(target));
                    let partition = self.partition(statement, target, project);
                    task.writes.push(Write { table: name.clone(), span: target.span.clone(), effect, partition });
                }
                _ => {}
            }
        }
        Some(task)
    }

    /// Its static values, in order of column. A load's is the batch's date.
    fn partition(&self, statement: &Statement, target: &Target, project: &Project) -> Vec<(String, String)> {
        let mut values: Vec<_> = target.values().map(|(column, value)| (column.to_owned(), value.to_owned())).collect();
        if let (Verb::Load | Verb::LoadSql, Some(table)) = (statement.verb, project.tables.get(self.name(target.table)))
            && table.load.as_ref().is_some_and(|load| load.strategy.is_partitioned())
        {
            let facts = self.table(target.table);
            let declared = facts.batch_partition.as_ref().or(facts.partitions.first()).map(ToString::to_string);
            let column = declared.or_else(|| Some(table.partition.as_ref()?.name.clone()));
            values.extend(column.map(|column| (column, "${date}".to_owned())));
        }
        values.sort();
        values
    }
}
