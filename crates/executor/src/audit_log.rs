//! What is kept of an audit of published data.

use std::collections::{BTreeSet, HashSet};

use terrace_catalog::BatchDate;
use terrace_lineage::TaskGraph;
use terrace_quality::RuleResult;
use terrace_sql::TableName;
use terrace_store::{RunStatus, Store, TaskStatus};

use crate::concerns::concerns;
use crate::deadline::Watch;
use crate::journal::Journal;
use crate::{Result, Warehouse};

impl Warehouse {
    /// Records an audit of `tables`, and adds to its results their deadlines, if `date` is one that is judged.
    pub(crate) async fn record_audit(
        &self,
        graph: &TaskGraph,
        date: BatchDate,
        tables: &BTreeSet<TableName>,
        moved_on: &[&TableName],
        results: &mut Vec<RuleResult>,
    ) -> Result<()> {
        let (journal, text) = (Journal::open(self).await?, date.to_string());
        let run = journal.start_run(&format!("terrace quality --date {date}")).await?;
        keep_acceptances(&journal.store, &text, results).await?;
        // That a batch is missing must not hide the result that kept it out, nor be a fault before its time.
        let mut held_back = held_back(&journal.store, graph, &text).await?;
        // Nor may a later batch's rows rewrite what was found in this one.
        held_back.extend(moved_on.iter().copied());
        let is_news = |result: &&RuleResult| date <= self.today() && !held_back.contains(&result.table);
        let news: Vec<_> = results.iter().filter(is_news).cloned().collect();
        let concerns = concerns(&self.project, graph, &news);
        journal.store.record_results(&run.id, &text, &news, &concerns).await?;

        let deadlines = Watch::new(self, &journal, graph).look(Some((date, date)), None).await?.results;
        results.extend(deadlines.into_iter().map(|it| it.result).filter(|result| tables.contains(&result.table)));
        let status = if results.iter().any(|result| result.blocks) { RunStatus::Failed } else { RunStatus::Ok };
        journal.finish_run(run, status).await
    }
}

/// A verdict that was accepted stays so for as long as it comes out the same.
async fn keep_acceptances(store: &Store, date: &str, results: &mut [RuleResult]) -> Result<()> {
    if results.iter().all(|result| !result.blocks) {
        return Ok(());
    }
    let earlier = store.results(date, date).await?.into_iter().map(|it| it.result);
    for earlier in earlier.filter(|result| result.accepted.is_some()) {
        let verdict = |it: &RuleResult| (it.table.clone(), it.id.clone(), it.status, it.value);
        if let Some(same) = results.iter_mut().find(|result| verdict(result) == verdict(&earlier)) {
            (same.blocks, same.accepted) = (false, earlier.accepted);
        }
    }
    Ok(())
}

/// The tables whose task has failed or was blocked on the date, and has never published it.
async fn held_back<'a>(store: &Store, graph: &'a TaskGraph, date: &str) -> Result<HashSet<&'a TableName>> {
    let batches = store.batches(date, date).await?.into_iter();
    let stopped = batches.filter(|batch| batch.published_at.is_none() && batch.status != TaskStatus::Skipped);
    let stopped: HashSet<_> = stopped.map(|batch| batch.task).collect();
    Ok(graph.tasks().iter().filter(|task| stopped.contains(&task.name)).flat_map(|task| task.outputs()).collect())
}
