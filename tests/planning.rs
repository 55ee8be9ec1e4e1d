//! Which tasks run, in what order, and what a failure blocks.

use crate::support::{DAILY_FILE, NO_ROWS, Project};

/// Two branches, named so that lineage order is not alphabetical: ods.z → dwd.m → ads.a, and ods.other.
fn branches() -> Project {
    let project = Project::new();
    project.table("ods.z", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}\nrules:\n  - not_null: [name]"));
    project.table("dwd.m", "load: {strategy: snapshot, from: {table: ods.z}}");
    project.table("ads.a", "load: {strategy: overwrite, from: {table: dwd.m}}");
    project.table("ods.other", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}"));
    project.deliver("2024-03-01", "id,name\n1,ann\n");
    project
}

#[test]
fn a_failed_rule_keeps_the_last_good_data_and_blocks_only_what_is_downstream() {
    let project = branches();
    project.load("2024-03-01 --jobs 1");
    let run = project.deliver("2024-03-02", "id,name\n1,\n2,bob\n").run("2024-03-02").exits(1).says(&["not_null.name"]);
    assert_eq!(run.statuses(), ["ads.a|blocked", "dwd.m|blocked", "ods.other|ok", "ods.z|failed"]);
    assert_eq!(project.rows("select * from ods.z"), ["1|ann|2024-03-01"]);
    assert_eq!(project.rows("select * from ads.a"), ["1|ann"]);

    project.deliver("2024-03-02", "id,name\n2,bob\n").load("2024-03-02 --jobs 8");
    assert_eq!(project.rows("select * from ads.a"), ["2|bob"]);
}

#[test]
fn select_takes_names_globs_and_what_is_up_or_down_stream() {
    let project = branches();
    let selected = |selection: &str| project.load(&format!("2024-03-01 {selection}")).fields("tasks", &["task"]);
    assert_eq!(selected("--select +dwd.m"), ["dwd.m", "ods.z"]);
    assert_eq!(selected("--select dwd.m+"), ["ads.a", "dwd.m"]);
    assert_eq!(selected("--select ods.*"), ["ods.other", "ods.z"]);
    assert_eq!(selected("--select ads.a --select ods.other"), ["ads.a", "ods.other"]);
    project.run("2024-03-01 --select ods.othr").exits(2).says(&["ods.othr"]);
}

#[test]
fn select_takes_a_layer() {
    let project = branches();
    project.write("terrace.yaml", "name: test\npreset: onedata\n");
    assert_eq!(project.load("2024-03-01 --select ods").statuses(), ["ods.other|ok", "ods.z|ok"]);
}

#[test]
fn a_selected_task_waits_for_upstream_unless_told_not_to() {
    let project = branches();
    project.table("ads.a", "load: {strategy: overwrite, from: {sql: select name from dwd.m}}").load("2024-03-01");
    let run = project.run("2024-03-02 --select ads.a").exits(1).says(&["dwd.m", "--ignore-upstream"]);
    assert_eq!(run.statuses(), ["ads.a|blocked"]);
    assert_eq!(project.load("2024-03-02 --select ads.a --ignore-upstream").statuses(), ["ads.a|ok"]);
}

#[test]
fn a_task_that_is_not_due_is_skipped_and_blocks_nothing() {
    let project = Project::with_settings("tasks: {monthly.sql: {when: month-end}, once.sql: {when: manual}}");
    project.write("ddl.sql", "create table dw.monthly (day string); create table dw.once (n int);");
    project.write("monthly.sql", "insert overwrite table dw.monthly select '${date}';");
    project.write("once.sql", "insert overwrite table dw.once select 1;");
    project.table("dw.daily", "load: {strategy: increment, from: {table: dw.monthly}}");
    let run = project.load("2024-02-28 --to 2024-02-29");
    let tasks = run.fields("tasks", &["date", "task", "status"]);
    for expected in ["2024-02-28|monthly.sql|skipped", "2024-02-28|dw.daily|ok", "2024-02-29|monthly.sql|ok"] {
        assert!(tasks.iter().any(|task| task == expected), "no {expected} in {tasks:?}");
    }
    assert_eq!(project.rows("select * from dw.daily"), ["2024-02-29|2024-02-29"]);
    assert_eq!(project.rows("select * from dw.once"), NO_ROWS);
    project.load("2024-02-29 --select once.sql");
    assert_eq!(project.rows("select * from dw.once"), ["1"]);
}

#[test]
fn a_cycle_or_two_writers_of_a_partition_stop_the_run_with_both_names() {
    let project = Project::new();
    project.write("ddl.sql", "create table dw.a (n int); create table dw.b (n int);");
    project.write("first.sql", "insert overwrite table dw.a select n from dw.b;");
    for second in ["insert overwrite table dw.b select n from dw.a;", "insert overwrite table dw.a select 2;"] {
        project.write("second.sql", second).run("2024-03-01").exits(2).says(&["first.sql", "second.sql"]);
    }
}

#[test]
fn an_input_that_nothing_writes_reads_as_empty_with_a_warning() {
    let project = Project::new();
    project.write("ddl.sql", "create table ods.forgotten (n int); create table dw.total (n bigint);");
    project.write("total.sql", "insert overwrite table dw.total select count(*) from ods.forgotten;");
    project.text(&["run", "--date", "2024-03-01"]).exits(0).says(&["warning", "ods.forgotten"]);
    assert_eq!(project.rows("select * from dw.total"), ["0"]);
}

#[test]
fn a_monthly_project_steps_by_months() {
    let project = Project::with_settings("every: month\ndate_format: yyyyMM");
    project.table("dw.t", "load: {strategy: increment, from: {sql: \"select '${date-1:yyyy-MM-dd}' as earlier\"}}");
    project.load("2023/12/1 --to 20240101");
    assert_eq!(project.rows("select * from dw.t"), ["2023-11-01|202312", "2023-12-01|202401"]);
}
