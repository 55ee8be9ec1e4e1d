//! Reports of real projects and stores. The runs are recorded by hand, so no engine is needed.

mod actions;
mod pages;
mod scores;

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::{DateTime, Utc};
use tempfile::TempDir;
use terrace_catalog::{Project, Severity};
use terrace_quality::{RuleResult, Status};
use terrace_sql::TableName;
use terrace_store::{Clock, Store, TaskRecord, TaskStatus};

use crate::{Report, Request, gather};

struct World {
    project: Project,
    store: Store,
    _folder: TempDir,
}

/// A table's YAML. It is loaded from `source`, or from a file if that is empty.
fn table(name: &str, source: &str, rest: &str) -> String {
    let from = if source.is_empty() { "file: in.csv".to_owned() } else { format!("table: {source}") };
    format!("table: {name}\nload: {{strategy: snapshot, from: {{{from}}}}}\n{rest}\n---\n")
}

/// `03-02 01:00` on the project's clock.
fn at(time: &str) -> DateTime<Utc> {
    format!("2024-{}:00+08:00", time.replace(' ', "T")).parse().unwrap()
}

impl World {
    async fn new(tables: &[String]) -> Self {
        let folder = TempDir::new().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        };
        write("terrace.yaml", "name: shop\ntimezone: Asia/Shanghai\n");
        write("standards/layers.yaml", "layers:\n  ods: {label: 贴源}\n  dwd: {after: ods}\n  ads: {after: dwd}\n");
        write("tables/all.yaml", &tables.concat());
        let project = Project::open(folder.path()).unwrap_or_else(|problems| panic!("{}", problems[0]));
        let store = Store::open(folder.path().join("terrace.db"), Clock::stopped_at(at("03-02 01:00"))).await.unwrap();
        Self { project, store, _folder: folder }
    }

    fn name(&self, table: &str) -> TableName {
        self.project.tables.keys().find(|name| name.to_string() == table).unwrap().clone()
    }

    /// The table's results. Each of its rules passes, unless `others` gives its id another status.
    fn results(&self, table: &str, others: &[(&str, Status)]) -> Vec<RuleResult> {
        let rules = &self.project.tables[&self.name(table)].rules;
        assert!(others.iter().all(|(id, _)| rules.iter().any(|rule| rule.id == *id)), "{others:?}");
        let results = rules.iter().map(|rule| {
            let status = others.iter().find(|(id, _)| *id == rule.id).map_or(Status::Pass, |(_, status)| *status);
            let bad_rows = if status == Status::Pass { 0 } else { 3 };
            RuleResult {
                status,
                severity: rule.severity,
                blocks: rule.severity == Severity::Fail && matches!(status, Status::Fail | Status::Error),
                value: Some(bad_rows as f64),
                bad_rows: Some(bad_rows),
                tested_rows: Some(1200),
                ..RuleResult::new(self.name(table), &rule.id, rule.kind.name(), rule.dimension)
            }
        });
        results.collect()
    }

    /// An attempt at the table's load, now. It publishes unless a result blocks.
    fn attempt(&self, table: &str, date: &str, results: Vec<RuleResult>) -> TaskRecord {
        static ATTEMPTS: AtomicUsize = AtomicUsize::new(0);
        let number = ATTEMPTS.fetch_add(1, Ordering::Relaxed);
        let is_stopped = results.iter().any(|result| result.blocks);
        TaskRecord {
            id: number.to_string(),
            task: table.to_owned(),
            date: format!("2024-{date}"),
            status: if is_stopped { TaskStatus::Failed } else { TaskStatus::Ok },
            started_at: self.store.clock().now(),
            written: if is_stopped { Vec::new() } else { vec![(self.name(table), number as u64)] },
            results,
            ..TaskRecord::default()
        }
    }

    async fn load(&self, table: &str, date: &str, others: &[(&str, Status)]) {
        self.store.record_task(&self.attempt(table, date, self.results(table, others))).await.unwrap();
    }

    async fn report_of(&self, date: &str, select: &[&str]) -> Report {
        let date = Some(self.project.calendar.parse(&format!("2024-{date}")).unwrap());
        let request = Request { date, select: select.iter().map(ToString::to_string).collect() };
        gather(&self.project, &self.store, &request).await.unwrap()
    }

    async fn report(&self, date: &str) -> Report {
        self.report_of(date, &[]).await
    }
}
