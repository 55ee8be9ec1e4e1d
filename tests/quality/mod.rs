//! Quality rules: what each kind counts, what a verdict blocks, and the faults that users of other tools met.

mod baselines;
mod chains;
mod columns_and_time;
mod masking;
mod measures;
mod other_tables;
mod random_rows;
mod rows;
mod shared;
mod statuses;

use itertools::Itertools;

use crate::support::{DAILY_FILE, Outcome, Project};

const DAY: &str = "2024-03-04";

/// A table `d.t` with these columns and rows, the rows written as after `VALUES`.
fn table_of(settings: &str, columns: &str, rows: &str) -> Project {
    let project = Project::with_settings(settings);
    project.write("ddl.sql", format!("CREATE TABLE d.t {columns};"));
    project.execute(&format!("INSERT INTO d.t VALUES {rows}"));
    project
}

/// Gives `d.t` these rules, with the ids r00, r01 and so on. `head` is the rest of its YAML.
fn declare<'a>(project: &Project, head: &str, rules: impl IntoIterator<Item = &'a str>) {
    let mut items = rules.into_iter().enumerate().map(|(index, rule)| format!("  - {{id: r{index:02}, {rule}}}"));
    project.table("d.t", &format!("{head}\nrules:\n{}", items.join("\n")));
}

/// Audits `d.t`. Each rule is paired with the `status|bad_rows|tested_rows` that it must give.
#[track_caller]
fn check(project: &Project, head: &str, cases: &[(&str, &str)]) -> Outcome {
    expect(project, head, &["bad_rows", "tested_rows"], cases)
}

/// Like [`check`], with `status|value`.
#[track_caller]
fn check_values(project: &Project, head: &str, cases: &[(&str, &str)]) -> Outcome {
    expect(project, head, &["value"], cases)
}

#[track_caller]
fn expect(project: &Project, head: &str, fields: &[&str], cases: &[(&str, &str)]) -> Outcome {
    declare(project, head, cases.iter().map(|(rule, _)| *rule));
    let outcome = project.json(&["quality", "--date", DAY]);
    let results = outcome.fields("results", &[&["id", "status"], fields].concat());
    assert_eq!(results.len(), cases.len(), "{outcome}");
    for (result, (rule, expected)) in results.iter().zip(cases) {
        assert_eq!(result.split_once('|').unwrap().1, *expected, "for `{rule}` in {outcome}");
    }
    outcome
}

#[track_caller]
fn check_rows(columns: &str, rows: &str, cases: &[(&str, &str)]) -> Outcome {
    check(&table_of("", columns, rows), "", cases)
}

fn daily(strategy: &str) -> String {
    format!("load: {{strategy: {strategy}, {DAILY_FILE}}}")
}

/// What `quality` prints for people, samples included.
fn printed(project: &Project) -> Outcome {
    project.text(&["quality", "--date", DAY])
}

/// The `status|value` of each rule on a date.
#[track_caller]
fn values_on(project: &Project, date: &str) -> Vec<String> {
    let results = project.json(&["quality", "--date", date]).fields("results", &["id", "status", "value"]);
    results.iter().map(|result| result.split_once('|').unwrap().1.to_owned()).collect()
}
