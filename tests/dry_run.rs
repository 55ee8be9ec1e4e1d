//! `run --dry-run`.

use itertools::Itertools;

use crate::support::{DAILY_FILE, Outcome, Project};

const DDL: &str = "create table ods.orders (id int, amount int) partitioned by (dt string);
    create table dw.total (amount bigint) partitioned by (dt string);";

fn dry_run(project: &Project) -> Outcome {
    project.run("2024-03-01 --dry-run")
}

/// Each as `file:line`.
fn refused(outcome: &Outcome) -> Vec<String> {
    let json = outcome.json();
    let all = json["tasks"].as_array().unwrap().iter().flat_map(|task| task["refused"].as_array().unwrap());
    all.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])).sorted().collect()
}

fn warehouse() -> Project {
    let project = Project::new();
    project.write("ddl.sql", DDL).table("ods.orders", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}"));
    project
        .table("dw.chain", "load: {strategy: zipper, from: {table: ods.orders}, key: [id]}\nrules: [{unique: [id]}]");
    project.table("dw.latest", "load: {strategy: merge, from: {table: ods.orders}, key: [id]}");
    project.write("a.sql", "create table dw.big as select id, amount from dw.chain union all select 1, 2;");
    project
        .write("b.sql", "insert overwrite table dw.total partition (dt = '${date}') select sum(amount) from dw.big;");
    project
}

#[test]
fn a_project_that_never_ran_is_planned_through_and_nothing_is_written() {
    let project = warehouse();
    let planned = dry_run(&project).exits(0);
    assert_eq!(planned.statuses(), ["a.sql|ok", "b.sql|ok", "dw.chain|ok", "dw.latest|ok", "ods.orders|ok"]);
    assert_eq!(project.run("2024-03-01 --dry-run --select b.sql").exits(0).statuses(), ["b.sql|ok"]);
    project.text(&["run", "--dry-run"]).exits(0).says(&["planned 5 tasks, 5 ok"]);
    assert!(!project.root().join(".terrace").exists());
}

#[test]
fn a_project_that_has_run_is_planned_for_any_date_and_keeps_its_rows() {
    let project = warehouse();
    project.deliver("2024-03-01", "id,amount\n1,5\n").deliver("2024-03-02", "id,amount\n1,6\n");
    project.load("2024-03-01 --to 2024-03-02");
    let before = project.rows("select * from dw.total");
    for date in ["2024-03-01", "2024-03-02", "2024-03-03"] {
        assert!(project.run(&format!("{date} --dry-run")).exits(0).statuses().iter().all(|it| it.ends_with("|ok")));
    }
    assert_eq!(project.rows("select * from dw.total"), before);
}

#[test]
fn every_refusal_is_listed_once_and_what_follows_from_one_is_not() {
    let project = warehouse();
    let script = "create table dw.broken as select no_such_function(id) x from ods.orders;
        select colour from ods.orders;
        selec 1;
        select '${nowhere}';
        insert into dw.broken values (1);
        insert into dw.total partition (dt = 'x') select 1, 2;";
    project.write("c.sql", script).write("d.sql", "create table dw.later as select * from dw.broken;");
    project.table("dw.total", "rules:\n  - {sql: 'select colour from dw.total'}");
    let planned = dry_run(&project).exits(1);
    assert_eq!(
        refused(&planned),
        ["c.sql:1", "c.sql:2", "c.sql:3", "c.sql:4", "c.sql:6", "tables/dw.total.yaml:3", "tables/dw.total.yaml:3"]
    );
    assert!(planned.statuses().contains(&"d.sql|unchecked".to_owned()));
    project.text(&["run", "--dry-run"]).exits(1).says(&["c.sql:2", "colour", "no_such_function"]);
}

#[test]
fn a_load_without_ddl_is_unchecked_until_a_file_shows_its_columns() {
    let project = Project::new();
    project.table("ods.t", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}"));
    project.write("a.sql", "create table dw.t as select colour from ods.t;");
    assert_eq!(dry_run(&project).exits(0).statuses(), ["a.sql|unchecked", "ods.t|unchecked"]);
    project.deliver("2024-03-01", "id\n1\n");
    assert_eq!(dry_run(&project).exits(1).statuses(), ["a.sql|refused", "ods.t|ok"]);
}
