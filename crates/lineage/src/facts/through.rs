//! Looking through scratch tables to what filled them.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use terrace_sql::Span;

use crate::{Analysis, Job, Statement, StatementId, TableFacts, TableId, Verb};

impl Analysis {
    /// The tables that a statement reads, with each scratch table replaced by those that filled it. Each comes once,
    /// with the place where the statement names it or what stands for it.
    pub fn through_scratch(&self, job: &Job, statement: &Statement) -> Vec<(TableId, Span)> {
        let place = |table| statement.scans.iter().find(|it| it.table == table).map_or(&statement.span, |it| &it.span);
        let mut waiting: VecDeque<_> = statement.sources.iter().map(|&it| (job, statement, it, place(it))).collect();
        let (mut lasting, mut tables, mut followed) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        while let Some((job, reader, table, span)) = waiting.pop_front() {
            if !self.table(table).is_scratch {
                lasting.extend(tables.insert(table).then(|| (table, span.clone())));
                continue;
            }
            for id in self.fillers_before(job, reader, table).into_iter().filter(|id| followed.insert(*id)) {
                let filler = self.statement(id);
                waiting.extend(filler.sources.iter().map(|&source| (&self.jobs[id.job], filler, source, span)));
            }
        }
        lasting
    }

    /// Those whose rows `reader` finds in a scratch table. Its script may fill the table anew for each use.
    pub(super) fn fillers_before(&self, job: &Job, reader: &Statement, table: TableId) -> Vec<StatementId> {
        let Some((at, end)) = self.jobs.element_offset(job).zip(job.statements.element_offset(reader)) else {
            return self.fillers(job, table).to_vec();
        };
        let mut fillers = Vec::new();
        for (position, statement) in job.statements[..end].iter().enumerate().rev() {
            let Some(target) = statement.target.as_ref().filter(|target| target.table == table) else { continue };
            let verb = statement.verb;
            if verb.writes_rows() || verb == Verb::CreateView {
                fillers.push(StatementId { job: at, statement: position });
            }
            let empties = matches!(verb, Verb::InsertOverwrite | Verb::Truncate) && target.partition.is_empty();
            if empties || matches!(verb, Verb::Create | Verb::CreateView | Verb::Rename | Verb::Drop) {
                return fillers;
            }
        }
        // Otherwise it may also hold what an earlier run left.
        self.fillers(job, table).to_vec()
    }

    /// The writers of a table as a job finds it. Scripts reuse the names of scratch tables, so if it fills one itself,
    /// no other counts.
    fn fillers(&self, job: &Job, table: TableId) -> &[StatementId] {
        let (TableFacts { writers, is_scratch, .. }, at) = (self.table(table), self.jobs.element_offset(job));
        let own =
            &writers[writers.partition_point(|id| Some(id.job) < at)..writers.partition_point(|id| Some(id.job) <= at)];
        if *is_scratch && !own.is_empty() { own } else { writers }
    }
}
