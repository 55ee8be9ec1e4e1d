//! Looking through scratch tables to what filled them.

use rustc_hash::FxHashSet;
use terrace_sql::Span;

use crate::{Analysis, Job, Statement, StatementId, TableId};

impl Analysis {
    /// The tables that a statement reads, with each scratch table replaced by those that filled it. Each comes once,
    /// with the place where the statement names it or what stands for it.
    pub fn through_scratch(&self, job: &Job, statement: &Statement) -> Vec<(TableId, Span)> {
        let place = |table| statement.scans.iter().find(|it| it.table == table).map_or(&statement.span, |it| &it.span);
        let mut sources: Vec<_> = statement.sources.iter().map(|&table| (table, place(table))).collect();
        let mut seen: FxHashSet<TableId> = statement.sources.iter().copied().collect();
        let mut next = 0;
        while let Some(&(table, span)) = sources.get(next) {
            next += 1;
            if self.table(table).is_scratch {
                let filled_from = self.fillers(job, table).flat_map(|id| &self.statement(id).sources);
                sources.extend(filled_from.filter(|source| seen.insert(**source)).map(|&source| (source, span)));
            }
        }
        let lasting = sources.into_iter().filter(|(table, _)| !self.table(*table).is_scratch);
        lasting.map(|(table, span)| (table, span.clone())).collect()
    }

    /// The writers of a table as a job finds it. Scripts reuse the names of scratch tables, so if it fills one itself,
    /// no other counts.
    pub(crate) fn fillers(&self, job: &Job, table: TableId) -> impl Iterator<Item = StatementId> {
        let facts = self.table(table);
        let is_own = move |id: &StatementId| std::ptr::eq(&self.jobs[id.job], job);
        let is_private = facts.is_scratch && facts.writers.iter().any(is_own);
        facts.writers.iter().copied().filter(move |id| !is_private || is_own(id))
    }
}
