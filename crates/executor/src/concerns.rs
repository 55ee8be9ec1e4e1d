//! What an incident says besides its finding: who owns the table, and what is built on it.

use std::collections::BTreeSet;

use itertools::Itertools;
use terrace_catalog::Project;
use terrace_lineage::TaskGraph;
use terrace_quality::RuleResult;
use terrace_sql::TableName;
use terrace_store::Concern;

pub fn concern(project: &Project, graph: &TaskGraph, table: &TableName) -> Concern {
    let mut reached = BTreeSet::from([table]);
    // One pass is enough, because tasks are in order.
    for task in graph.tasks() {
        if task.reads.iter().any(|read| reached.contains(&read.table)) {
            reached.extend(task.outputs());
        }
    }
    reached.remove(table);
    let owner = project.tables.get(table).and_then(|table| table.owner.clone());
    Concern { table: table.clone(), owner, downstream: reached.into_iter().cloned().collect() }
}

/// One for each table that has a result which opens an incident.
pub fn concerns(project: &Project, graph: &TaskGraph, results: &[RuleResult]) -> Vec<Concern> {
    let tables = results.iter().filter(|result| result.is_trouble()).map(|result| &result.table);
    tables.unique().map(|table| concern(project, graph, table)).collect()
}
