mod columns;
mod definitions;
mod facts;
mod graph;
mod questions;
mod resolve;
mod select;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use tempfile::TempDir;
use terrace_catalog::{Project, Survey};
use terrace_sql::Diagnostic;

use crate::{Lineage, Node, TaskGraph};

/// A folder of these files. `settings` are added to its terrace.yaml.
fn folder(settings: &str, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("terrace.yaml"), format!("name: test\npreset: onedata\n{settings}")).unwrap();
    for (path, text) in files {
        let path = folder.path().join(path.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.as_ref()).unwrap();
    }
    folder
}

fn project(settings: &str, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Project {
    Project::open(folder(settings, files)).unwrap_or_else(|problems| panic!("{}", problems[0]))
}

fn build(project: &Project) -> Result<TaskGraph, Vec<Diagnostic>> {
    TaskGraph::build(project, project.calendar.parse("2024-03-01").unwrap())
}

fn lineage(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Lineage {
    Lineage::build(&Survey::open(folder("", files)).unwrap_or_else(|problems| panic!("{}", problems[0])))
}

fn short_name(lineage: &Lineage, node: Node) -> String {
    lineage.name(node).replace("default.", "")
}

/// `expected` has, in any order and split by `;`: `table <- sources`, `column = sources`, `target ~ influences`, and
/// `kind: message` for each problem.
#[track_caller]
fn check_files(files: &[(&str, &str)], expected: &str) {
    let lineage = lineage(files);
    let tables = lineage.table_edges.iter().map(|it| (Node::Table(it.target), "<-", Node::Table(it.source)));
    let values = lineage.column_edges.iter().map(|it| (Node::Column(it.target), "=", Node::Column(it.source)));
    let influences = lineage.influences.iter().map(|it| (it.target, "~", Node::Column(it.source)));
    let mut sources: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (target, sign, source) in tables.chain(values).chain(influences) {
        let head = format!("{} {sign}", short_name(&lineage, target));
        sources.entry(head).or_default().insert(short_name(&lineage, source));
    }
    let edges = sources.into_iter().map(|(head, sources)| format!("{head} {}", Vec::from_iter(sources).join(" ")));
    let problems = lineage.problems.iter().map(|it| format!("{}: {}", it.kind.name(), it.diagnostic.message));
    let found: BTreeSet<String> = edges.chain(problems).map(|line| line.replace("default.", "")).collect();
    assert_eq!(found, expected.split(';').map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect());
}

/// One script, beside the DDL of `a`, `b`, `p` and `n`.
#[track_caller]
fn check(sql: &str, expected: &str) {
    let ddl = "create table a (id int, x int, y int); create table b (id int, z int);
               create table p (v int) partitioned by (dt string, h string);
               create table n (s struct<f:int, g:int>, m map<string, int>, l array<struct<e:int>>)";
    check_files(&[("job.sql", sql), ("tables.sql", ddl)], expected);
}
