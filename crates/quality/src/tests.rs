//! Which queries an audit sends. What they count is tested on a real engine, in the end-to-end tests.

use std::fs;
use std::sync::{Arc, Mutex};

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use async_trait::async_trait;
use terrace_catalog::Project;
use terrace_engine::{Error, Reader, Result, Rows};
use terrace_sql::{Column, Query, Type};

use crate::{Batch, Status, audit};

/// Answers every count with 1, and fails a query that names `broken`.
#[derive(Default)]
struct Recorder {
    queries: Mutex<Vec<String>>,
}

#[async_trait]
impl Reader for Recorder {
    async fn query(&self, query: &Query) -> Result<Rows> {
        self.queries.lock().unwrap().push(query.to_string());
        if query.to_string().contains("broken") {
            return Err(Error::Sql("it is broken".into()));
        }
        let width = query.ast().body.as_select().unwrap().projection.len();
        let ones = (0..width).map(|index| (index.to_string(), Arc::new(Int64Array::from(vec![1])) as ArrayRef));
        Ok(Rows { columns: Vec::new(), batches: vec![RecordBatch::try_from_iter(ones).unwrap()] })
    }

    async fn columns(&self, query: &Query) -> Result<Vec<Column>> {
        self.queries.lock().unwrap().push(format!("columns of {query}"));
        Ok(["a", "b", "dt"].map(|name| Column::new(name, Type::String)).to_vec())
    }
}

/// The statuses of these rules, and how many queries read rows.
async fn audited(rules: &str) -> (Vec<Status>, usize) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("tables")).unwrap();
    fs::write(folder.path().join("terrace.yaml"), "name: test").unwrap();
    fs::write(folder.path().join("tables/t.yaml"), format!("{{table: d.t, partition: dt, rules: [{rules}]}}")).unwrap();
    let (project, reader) = (Project::open(folder.path()).unwrap(), Recorder::default());
    let (table, date) = (project.tables.values().next().unwrap(), project.calendar.parse("2024-03-04").unwrap());
    let results = audit(&reader, &project, table, date, Batch { loaded: true }).await;
    let queries = reader.queries.into_inner().unwrap();
    assert_eq!(queries.is_empty(), results.is_empty());
    let scans = queries.iter().filter(|query| query.starts_with("SELECT")).count();
    (results.iter().map(|result| result.status).collect(), scans)
}

#[tokio::test]
async fn a_table_without_rules_costs_nothing() {
    assert_eq!(audited("").await, (vec![], 0));
}

#[tokio::test]
async fn each_scope_and_each_key_is_one_query() {
    let one_scope = "{not_null: [a], tolerance: 1}, {row_count: {min: 1}, where: a = b}, \
                     {range: {column: b, min: 0}, where: a > b, tolerance: 1}";
    assert_eq!(audited(one_scope).await, (vec![Status::Pass; 3], 1));
    assert_eq!(audited(&format!("{one_scope}, {{row_count: {{min: 1}}, scope: table}}")).await.1, 2);
    assert_eq!(audited("{unique: [a, b]}, {unique: [b, a], where: a > b}, {unique: [a]}").await.1, 2);
}

#[tokio::test]
async fn samples_are_fetched_only_for_a_breach() {
    assert_eq!(audited("{not_null: [a]}, {not_null: [b], tolerance: 1}").await, (vec![Status::Fail, Status::Pass], 2));
    assert_eq!(audited("{not_null: [a], samples: 0}").await, (vec![Status::Fail], 1));
}

#[tokio::test]
async fn when_a_shared_query_fails_its_rules_run_alone() {
    let (statuses, _) = audited("{expression: broken}, {row_count: {min: 1}}, {not_null: [a]}").await;
    assert_eq!(statuses, [Status::Error, Status::Pass, Status::Fail]);
}
