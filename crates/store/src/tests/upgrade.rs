//! `first_release.sql` is a dump of what release 0.1.0 wrote for two dates, the second of which a rule blocked.

use sea_orm::{ConnectionTrait, Database};
use tempfile::TempDir;
use terrace_quality::Status;
use terrace_sql::TableName;

use super::DAY;
use crate::{Change, Clock, Incidents, Store, TaskRecord, TaskStatus};

#[tokio::test]
async fn a_database_of_the_first_release_opens_whole() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("terrace.db");
    let old = Database::connect(format!("sqlite://{}?mode=rwc", path.display())).await.unwrap();
    old.execute_unprepared("PRAGMA foreign_keys = OFF").await.unwrap();
    old.execute_unprepared(include_str!("first_release.sql")).await.unwrap();
    old.close().await.unwrap();

    let store = Store::open(path, Clock::default()).await.unwrap();
    let results = store.results(DAY, "2024-03-02").await.unwrap();
    let results: Vec<_> = results.iter().map(|it| (it.result.id.as_str(), it.result.status, it.result.value)).collect();
    assert_eq!(results, [("unique.id", Status::Pass, Some(0.0)), ("unique.id", Status::Fail, Some(1.0))]);
    let batches = store.batches(DAY, "2024-03-02").await.unwrap();
    let batches: Vec<_> = batches.iter().map(|batch| (batch.status, batch.published_at.is_some())).collect();
    use TaskStatus::{Blocked, Failed, Ok};
    assert_eq!(batches, [(Ok, true), (Ok, true), (Failed, false), (Blocked, false)]);
    assert_eq!(store.recent_run_times("ods.o", 7).await.unwrap()[0].num_milliseconds(), 90);
    assert_eq!(store.incidents(Incidents::All).await.unwrap(), []);

    assert_eq!(store.stale_batches().await.unwrap(), []);
    let table = TableName::new("ods", "o");
    store.record_changes(&[Change { table: table.clone(), date: DAY.into() }], &[(table, 1)]).await.unwrap();
    let stale = store.stale_batches().await.unwrap();
    assert_eq!(stale.iter().map(|it| (it.task.as_str(), it.date.as_str())).collect::<Vec<_>>(), [("sum.sql", DAY)]);
}

#[test]
fn a_receipt_of_the_first_release_is_read() {
    let receipt = r#"{"id": "1", "run": "r", "task": "ods.o", "date": "2024-03-01", "status": "ok", "rows": 1,
        "started_at": "2024-03-02T00:00:00Z", "seconds": 0.1, "error": null, "read": [], "written": [],
        "results": [{"table": "ods.o", "id": "unique.id", "status": "pass", "value": 0, "bad_rows": 0, "tested_rows": 1,
                     "dimension": "uniqueness", "severity": "fail", "blocks": false, "message": ""}]}"#;
    let record: TaskRecord = serde_json::from_str(receipt).unwrap();
    assert_eq!((record.rows, record.ended_at, record.results[0].value), (Some(1), None, Some(0.0)));
}
