//! On which dates a table is expected to get a batch.

use itertools::Itertools;
use terrace_catalog::{BatchDate, When};
use terrace_lineage::{Task, TaskGraph};
use terrace_sql::TableName;

/// The tasks that write the table without being asked for by name, with their positions in the graph.
pub fn scheduled_writers<'a>(graph: &'a TaskGraph, table: &TableName) -> Vec<(usize, &'a Task)> {
    let writes_it = |task: &Task| task.when != When::Manual && task.writes.iter().any(|write| write.table == *table);
    graph.tasks().iter().enumerate().filter(|(_, task)| writes_it(task)).collect()
}

/// A table that no scheduled task writes is loaded by something else, and expected on every date.
pub fn is_due(graph: &TaskGraph, table: &TableName, date: BatchDate) -> bool {
    any_is_due(&scheduled_writers(graph, table), date)
}

/// The dates on which the table gets a batch, if its writers agree on them.
pub fn when_due(graph: &TaskGraph, table: &TableName) -> When {
    scheduled_writers(graph, table).iter().map(|(_, task)| task.when).all_equal_value().unwrap_or_default()
}

pub fn any_is_due(writers: &[(usize, &Task)], date: BatchDate) -> bool {
    writers.is_empty() || writers.iter().any(|(_, task)| task.when.is_due(date))
}
