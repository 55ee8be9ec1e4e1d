//! One-line scripts beside the same few tables, each of which a rule reports or does not.

use super::findings;

const TABLES: &str = "
    create table a (id bigint, x int, y string); create table b (id bigint, z int, code string);
    create table p (id bigint, v int) partitioned by (dt string, site string);
    create table q (id bigint, w int) partitioned by (dt string);
    create table n (s struct<f:int>, l array<int>);
    create table t (id bigint, x int, y string)";

/// A case is one script, or several files split by ` || `, each of which may start with `path: `.
fn is_reported(rule: &str, case: &str) -> bool {
    let paths: Vec<_> = (0..4).map(|at| format!("job{at}.sql")).collect();
    let mut files = vec![("terrace.yaml", "name: test\npreset: onedata\n"), ("tables.sql", TABLES)];
    for (text, path) in case.split(" || ").zip(&paths) {
        files.push(text.split_once(": ").filter(|(path, _)| !path.contains(' ')).unwrap_or((path, text)));
    }
    let found = findings(&files);
    let is_parsed = found.iter().all(|it| !["syntax-error", "not-understood"].contains(&it.rule.name));
    assert!(is_parsed || case.contains("oops"), "{case}");
    found.iter().any(|finding| finding.rule.name == rule && finding.severity == finding.rule.severity)
}

#[track_caller]
pub(super) fn check(rule: &str, reported: &[impl AsRef<str>], accepted: &[impl AsRef<str>]) {
    let missed: Vec<_> = reported.iter().map(AsRef::as_ref).filter(|case| !is_reported(rule, case)).collect();
    let wrong: Vec<_> = accepted.iter().map(AsRef::as_ref).filter(|case| is_reported(rule, case)).collect();
    assert!(missed.is_empty() && wrong.is_empty(), "{rule} missed {missed:#?} and wrongly reported {wrong:#?}");
}
