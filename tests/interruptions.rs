//! Two runs at once, Ctrl-C, and processes that are killed.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{DAILY_FILE, HeldRun, Outcome, Project, python, wait_until};

const SECOND_FILE: &str = "in/2024-03-02.csv";

/// After one day of dw.t → dw.last, and of dw.other on its own.
fn after_one_day() -> Project {
    let project = Project::new();
    project.table("dw.other", "load: {strategy: overwrite, from: {sql: select 1 as n}}");
    project.table("dw.t", &format!("load: {{strategy: overwrite, {DAILY_FILE}}}\nrules:\n  - not_null: [id]"));
    project.table("dw.last", "load: {strategy: overwrite, from: {table: dw.t}}");
    project.deliver("2024-03-01", "id,name\n1,ann\n").load("2024-03-01");
    project
}

fn run_log(project: &Project, sql: &str) -> Command {
    let mut command = python("run_log.py");
    command.arg(project.path(".terrace/terrace.db")).arg(sql);
    command
}

fn recorded(project: &Project, sql: &str) -> Vec<String> {
    Outcome::of(&mut run_log(project, sql)).exits(0).rows()
}

#[test]
fn a_second_writer_stops_and_names_the_first_while_readers_and_other_tables_go_on() {
    let project = after_one_day();
    let held = HeldRun::start(&project, "2024-03-02 --select dw.t", SECOND_FILE);
    project.deliver("2024-03-03", "id,name\n3,cy\n");
    let first = ["dw.t", "2024-03-02", &held.id().to_string()];
    project.run("2024-03-03 --select dw.t").exits(1).says(&first);
    project.text(&["restore", "dw.t", "--to", "0"]).exits(1).says(&first);
    project.text(&["query", "--write", "insert into dw.t select 9, 'x'"]).exits(1).says(&first);
    assert_eq!(project.rows("select * from dw.t"), ["1|ann"]);
    project.load("2024-03-03 --select dw.other");

    Outcome::awaiting(held.feed("id,name\n2,bob\n")).exits(0);
    assert_eq!(project.rows("select * from dw.t"), ["2|bob"]);
    assert_eq!(recorded(&project, "select count(*) from runs where status in ('running', 'interrupted')"), ["0"]);
}

#[test]
fn ctrl_c_keeps_what_was_published_and_starts_nothing_more() {
    let project = after_one_day();
    project.deliver("2024-03-02", "id,name\n2,bob\n");
    let run = HeldRun::start(&project, "2024-03-02 --to 2024-03-04 --select dw.t+ --jobs 1", "in/2024-03-03.csv")
        .press_ctrl_c();
    let run = run.exits(130).says(&["interrupted"]);
    assert_eq!(run.json()["interrupted"], true);
    assert_eq!(project.rows("select * from dw.t union all select * from dw.last"), ["2|bob", "2|bob"]);
    assert_eq!(recorded(&project, "select status from runs"), ["interrupted", "ok"]);
    project.deliver("2024-03-03", "id,name\n3,cy\n").load("2024-03-03");
}

#[test]
fn the_next_command_records_a_publish_that_a_crash_left_unrecorded() {
    let project = after_one_day();
    let held = HeldRun::start(&project, "2024-03-02 --select dw.t", SECOND_FILE);
    // While another program holds the run log, the run can publish but cannot record.
    let mut holder = run_log(&project, "begin immediate").stdin(Stdio::piped()).spawn().unwrap();
    BufReader::new(holder.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let commit = project.path(".terrace/warehouse/dw/t/_delta_log/00000000000000000001.json");
    let mut run = wait_until(held.feed("id,name\n2,bob\n"), "it published", || commit.exists());
    run.kill().unwrap();
    run.wait().unwrap();
    Outcome::awaiting(holder).exits(0);

    let task = "select task, status, row_count from tasks where date = '2024-03-02'";
    assert!(recorded(&project, task).is_empty());
    for _ in 0..2 {
        assert_eq!(project.rows("select * from dw.t"), ["2|bob"]);
        assert_eq!(recorded(&project, task), ["dw.t|ok|1"]);
    }
    let rules = "select rule_id, status from rule_results where date = '2024-03-02'";
    assert_eq!(recorded(&project, rules), ["not_null.id|pass"]);
    assert_eq!(project.load("2024-03-02 --select dw.last").statuses(), ["dw.last|ok"]);
    assert_eq!(recorded(&project, "select status from runs"), ["interrupted", "ok", "ok"]);
}

/// After one day of a script that writes its date to three tables, with the query that reads them all.
fn three_outputs() -> (Project, String) {
    let project = Project::new();
    let tables = ["dw.a", "dw.b", "dw.c"];
    project.write("ddl.sql", tables.map(|table| format!("create table {table} (day string);")).concat());
    project
        .write("job.sql", tables.map(|table| format!("insert overwrite table {table} select '${{date}}';")).concat());
    let read_all = tables.map(|table| format!("select day from {table}")).join(" union all ");
    project.load("2024-03-01");
    (project, read_all)
}

fn files_under(path: &Path) -> usize {
    fs::read_dir(path).map_or(1, |entries| entries.flatten().map(|entry| files_under(&entry.path())).sum())
}

/// Each run is killed when one file more has reached the warehouse, so the kills walk through the steps of publishing.
#[test]
fn a_kill_at_any_step_of_publishing_leaves_all_of_a_tasks_outputs_or_none() {
    let (project, read_all) = three_outputs();
    let warehouse = project.root().join(".terrace/warehouse");
    let mut before = project.rows(&read_all);
    for step in 1..=6 {
        let date = format!("2024-03-1{step}");
        let files = files_under(&warehouse);
        let run = project.run_command(&date).spawn().unwrap();
        let mut run = wait_until(run, "it wrote its files", || files_under(&warehouse) >= files + step);
        run.kill().unwrap();
        run.wait().unwrap();
        let seen = project.rows(&read_all);
        assert!(seen == before || seen == [date.as_str(); 3], "after a kill at file {step}: {seen:?}");
        before = seen;
    }
    project.load("2024-03-20");
    assert_eq!(project.rows(&read_all), ["2024-03-20"; 3]);
}

#[test]
fn first_runs_of_different_tables_work_side_by_side() {
    let project = Project::new();
    let tables = ["dw.a", "dw.b", "dw.c", "dw.d"];
    for table in tables {
        project.table(table, "load: {strategy: increment, from: {sql: select 1 as n}}");
    }
    let start = |table| project.run_command(&format!("2024-03-01 --to 2024-03-03 --select {table}")).spawn().unwrap();
    for run in tables.map(start) {
        Outcome::awaiting(run).exits(0);
    }
    assert_eq!(recorded(&project, "select status, count(*) from tasks group by 1"), ["ok|12"]);
    assert_eq!(recorded(&project, "select status, count(*) from runs group by 1"), ["ok|4"]);
}

#[test]
fn a_reader_during_a_run_sees_all_of_a_tasks_outputs_or_none() {
    let (project, read_all) = three_outputs();
    let mut run = project.run_command("2024-03-02 --to 2024-03-31").stdout(Stdio::null()).spawn().unwrap();
    while run.try_wait().unwrap().is_none() {
        let seen = project.rows(&read_all);
        assert_eq!(seen, [seen[0].as_str(); 3]);
    }
    Outcome::awaiting(run).exits(0);
    assert_eq!(project.rows(&read_all), ["2024-03-31"; 3]);
}

#[test]
fn a_batch_records_the_versions_that_it_read() {
    let project = after_one_day();
    project.deliver("2024-03-02", "id,name\n2,bob\n").load("2024-03-02");
    let read = "select date, table_name, version from tasks join task_versions on task_id = id
                where task = 'dw.last' and not written and table_name = 'dw.t'";
    assert_eq!(recorded(&project, read), ["2024-03-01|dw.t|0", "2024-03-02|dw.t|1"]);
}
