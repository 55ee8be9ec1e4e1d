//! Whether a read takes the batch that its table's writers make for the same date.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use terrace_catalog::Project;
use terrace_sql::TableName;

use super::query::Limit;
use crate::outline::Moment;
use crate::{Analysis, Job, Scan, Statement, TableId, Verb};

/// Later is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Only dates before the one that is written.
    Earlier,
    Unknown,
    Batch,
}

impl Analysis {
    /// Each table that a job reads, views looked through, with the read that names it or its view.
    pub(super) fn reaches<'a>(&'a self, job: &'a Job, project: &Project) -> Vec<(TableId, &'a Scan, Reach)> {
        // A stored view is run by its readers.
        let run = job.statements.iter().filter(|it| it.verb != Verb::CreateView || it.target.is_none());
        let mut reaches = Vec::new();
        for scan in run.flat_map(|statement| &statement.scans) {
            let (mut pending, mut seen) = (vec![scan], FxHashSet::default());
            while let Some(next) = pending.pop() {
                if self.lineage[next.table].is_view {
                    let queries = self.table(next.table).writers.iter().filter(|id| seen.insert(**id));
                    pending.extend(queries.flat_map(|&id| &self.statement(id).scans));
                } else {
                    // A view's column need not be the table's of the same name.
                    let outer = self.reach(scan, next.table, project).max(Reach::Unknown);
                    reaches.push((next.table, scan, outer.min(self.reach(next, next.table, project))));
                }
            }
        }
        reaches
    }

    /// The tables of which a job certainly reads only dates before the batch's.
    pub(crate) fn read_earlier(&self, job: &Job, project: &Project) -> BTreeSet<&TableName> {
        let (earlier, others): (Vec<_>, Vec<_>) =
            self.reaches(job, project).into_iter().partition(|it| it.2 == Reach::Earlier);
        let mut tables: BTreeSet<_> = earlier.into_iter().map(|(table, ..)| self.name(table)).collect();
        others.into_iter().for_each(|(table, ..)| _ = tables.remove(self.name(table)));
        tables
    }

    fn reach(&self, scan: &Scan, table: TableId, project: &Project) -> Reach {
        let facts = self.table(table);
        let writers = || facts.writers.iter().map(|&id| self.statement(id));
        let described = project.tables.get(self.name(table));
        let loaded = |column: Option<&str>| {
            let dates =
                described.and_then(|table| Some(&table.chain()?.start).or(table.partition.as_ref().map(|it| &it.name)));
            column.is_none_or(|column| {
                dates.is_some_and(|it| it == column)
                    || facts.batch_partition.as_ref().or(facts.partitions.first()).is_some_and(|it| it == column)
            })
        };
        let reach = |Limit { column, moment, is_certain }: &Limit| {
            let column = column.as_deref();
            // The date that each writer gives the column, where it is known.
            let written = |writer: &Statement| match writer.verb {
                Verb::Load | Verb::LoadSql => loaded(column).then(|| Moment::After(Moment::DATE.into(), 0)),
                _ => Moment::of_text(writer.target.as_ref()?.values().find(|it| Some(it.0) == column)?.1),
            };
            let named =
                || writers().flat_map(|it| &it.target).flat_map(|it| &it.partition).map(|it| it.column.as_str());
            let is_dated = loaded(column)
                || facts.partitions.iter().map(|it| it.as_str()).chain(named()).any(|it| Some(it) == column);
            let Moment::After(variable, read) = moment else {
                return if is_dated { Reach::Unknown } else { Reach::Batch };
            };
            let of_writer = |writer| match written(writer) {
                Some(Moment::After(own, shift)) if own == *variable && *read >= shift => Reach::Batch,
                Some(Moment::After(own, 0..)) if own == *variable && *is_certain => Reach::Earlier,
                None if variable == Moment::DATE && *read >= 0 => Reach::Batch,
                _ => Reach::Unknown,
            };
            writers().map(of_writer).max().filter(|_| is_dated).unwrap_or(Reach::Batch)
        };
        scan.limits.iter().map(reach).min().unwrap_or(Reach::Batch)
    }
}
