//! Sensitive values reach neither the output nor the database.

use std::fs;

use super::{DAY, check, daily, declare, printed, table_of};
use crate::support::{Outcome, Project};

const SECRET: &str = "1390000";

#[track_caller]
fn assert_hidden(project: &Project, outcome: &Outcome) {
    for outcome in [outcome, &printed(project)] {
        assert!(!outcome.to_string().contains(SECRET), "{outcome}");
    }
    let files = fs::read_dir(project.path(".terrace")).unwrap().map(|entry| entry.unwrap().path());
    let stored: Vec<u8> = files.filter(|path| path.is_file()).flat_map(|path| fs::read(path).unwrap()).collect();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("r00") && !stored.contains(SECRET));
}

#[test]
fn no_result_holds_a_sensitive_value() {
    let rows = "('13900001111', 'a', '2024-03-01', '2999-12-31'), ('13900001111', 'b', '2024-03-02', '2999-12-31')";
    let project = table_of("", "(phone string, v string, start_date string, end_date string)", rows);
    let cases = [
        ("unique: [phone]", "fail|1|2"),
        ("pattern: {column: phone, format: email}", "fail|2|2"),
        ("expression: t.PHONE = v", "fail|2|2"),
        ("zipper: {key: [phone]}", "fail|2|2"),
        ("references: {columns: [phone], table: d.t, to: [v]}", "fail|2|2"),
        ("compare: {with: {table: d.t}, key: [phone]}", "fail|1|1"),
        ("reconcile: {with: {sql: \"select 'x' as phone\"}, by: [phone]}", "fail|2|2"),
        ("compare: {with: {sql: select phone as v from d.t}, key: [v]}", "fail|3|3"),
        ("sql: 'select * from ${rows}'", "fail|2|2"),
        ("sql: 'select v, concat(phone, v) as joined from ${rows}'", "fail|2|2"),
        ("sql: 'select v from ${rows} union all select phone from d.t'", "fail|4|2"),
    ];
    let outcome = check(&project, "columns: {phone: {sensitive: true}}", &cases);
    assert_hidden(&project, &outcome);
    printed(&project).says(&["phone=*** v=a", "phone=*** rows=2"]);
}

#[test]
fn what_lineage_derives_from_a_sensitive_column_is_masked_too() {
    let project = Project::new();
    project.table("d.raw", &format!("{}\ncolumns: {{phone: {{sensitive: true}}}}", daily("overwrite")));
    project.table("d.copy", "load: {strategy: overwrite, from: {table: d.raw}}");
    let head = "load: {strategy: snapshot, from: {sql: \"select id, concat('+86', phone) as contact from d.copy\"}}";
    declare(&project, head, ["length: {column: contact, max: 3}, severity: warn"]);
    assert_hidden(&project, &project.deliver(DAY, "id,phone\n7,13900001111\n").load(DAY));
    printed(&project).says(&["id=7 contact=***"]);
}

#[test]
fn the_shares_of_a_sensitive_column_are_compared_and_never_kept() {
    let project = Project::new();
    let head = format!("{}\ncolumns: {{phone: {{sensitive: true}}}}", daily("snapshot"));
    declare(&project, &head, ["distribution: {column: phone, max: 1}, severity: warn"]);
    project.deliver("2024-03-03", "id,phone\n1,13900001111\n").deliver(DAY, "id,phone\n1,13900002222\n");
    assert_hidden(&project, &project.load("2024-03-03 --to 2024-03-04"));
    printed(&project).says(&["warn", "phone=***"]);
}

#[test]
fn an_error_names_the_place_of_a_value_that_does_not_fit_and_not_the_value() {
    let project = Project::new();
    project.write("ddl.sql", "CREATE TABLE d.t (id int, phone int);").write("t.csv", "id,phone\n1,13900001111\n");
    let head = "columns: {phone: {sensitive: true}}";
    let cases = [("range: {column: phone, min: 0}", "error|NULL|NULL")];
    let outcome = check(&project, &format!("{head}\nexternal: {{path: t.csv}}"), &cases).says(&["t.csv", "`phone`"]);
    assert_hidden(&project, &outcome);

    declare(&project, &format!("{head}\nload: {{strategy: snapshot, from: {{file: t.csv}}}}"), ["not_null: [id]"]);
    assert_hidden(&project, &project.run(DAY).exits(1).says(&["t.csv", "`phone`"]));
}
