//! Arguments, exit codes and output formats.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{DAILY_FILE, Outcome, Project, python, terrace};

const MIXED: &str = "select 1 as id, '北京市' as `城市`, cast(12.5 as decimal(6,2)) as amount
                     union all select 20, 'a,\"b\"', null union all select 300, '', 0 order by id";

#[test]
fn a_table_lines_up_chinese_text_and_numbers() {
    let expected = r#"
  id   城市     amount
----- -------- --------
   1   北京市    12.50
  20   a,"b"      NULL
 300              0.00
"#;
    assert_eq!(Project::new().text(&["query", MIXED]).exits(0).stdout, expected[1..]);
}

#[test]
fn csv_is_quoted_where_it_must_be() {
    let csv = Project::new().text(&["query", MIXED, "--format", "csv"]).exits(0).stdout;
    assert_eq!(csv, "id,城市,amount\n1,北京市,12.50\n20,\"a,\"\"b\"\"\",\n300,,0.00\n");
}

#[test]
fn json_keeps_numbers_exact() {
    let sql =
        "select 9223372036854775807 a, 0.5D b, true c, 1.10 d, date '2024-03-01' e, timestamp '2024-03-01 05:00:00' f";
    let result = Project::new().json(&["query", sql]).exits(0);
    assert_eq!(result.json()["rows"], json!([[i64::MAX, 0.5, true, "1.10", "2024-03-01", "2024-03-01 05:00:00"]]));
    let columns = ["a|bigint", "b|double", "c|boolean", "d|decimal(3,2)", "e|date", "f|timestamp"];
    assert_eq!(result.fields("columns", &["name", "type"]), columns);
}

#[test]
fn control_characters_in_data_are_shown_escaped() {
    let project = Project::new();
    project.write("ddl.sql", "create table dw.t (n int, text string);");
    project.table("dw.t", &format!("load: {{strategy: overwrite, {DAILY_FILE}}}"));
    project.deliver("2024-03-01", "n,text\n1,\"\x1b[2J\u{9b}\ttwo\nlines\"\n").load("2024-03-01");
    project.text(&["query", "select text from dw.t"]).exits(0).says(&[r"\u{1b}[2J\u{9b}\ttwo\nlines"]);
    assert_eq!(project.rows("select text from dw.t"), ["\x1b[2J\u{9b}\ttwo\nlines"]);

    let run = project.deliver("2024-03-02", "n,text\n\x1b[2J,x\n").text(&["run", "--date", "2024-03-02"]).exits(1);
    assert!(!run.stdout.contains('\x1b') && !run.stderr.contains('\x1b'), "{run}");
}

#[test]
fn statements_come_from_standard_input_in_gbk_too() {
    let project = Project::new();
    let mut child = project.command(&["query", "-", "--format", "json"]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"select 1;\r\nselect '\xb1\xb1\xbe\xa9';").unwrap();
    assert_eq!(Outcome::awaiting(child).exits(0).rows(), ["北京"]);
}

#[test]
fn a_query_may_start_with_a_comment_and_use_the_date() {
    let query = Project::new().json(&["query", "-- yesterday\nselect '${date-1}'", "--date", "2024/3/1"]);
    assert_eq!(query.exits(0).rows(), ["2024-02-29"]);
}

#[test]
fn a_query_writes_only_when_allowed() {
    let project = Project::new();
    project.text(&["query", "create table dw.t as select 1 n"]).exits(2).says(&["--write"]);
    project.text(&["query", "select * from dw.t"]).fails().says(&["dw.t"]);
    assert_eq!(project.execute("create table dw.t as select 1 n").rows("select * from dw.t"), ["1"]);
}

#[test]
fn folder_and_format_may_stand_before_or_after_the_command() {
    let project = Project::new();
    let root = project.root().to_str().unwrap();
    for args in
        [["-C", root, "--format", "csv", "query", "select 1 n"], ["query", "select 1 n", "-C", root, "--format", "csv"]]
    {
        assert_eq!(Outcome::of(terrace().args(args)).exits(0).stdout, "n\n1\n");
    }
}

#[test]
fn what_cannot_start_is_exit_2() {
    let project = Project::new();
    project.text(&["run"]).exits(2).says(&["--date"]);
    project.run("2024-02-30").exits(2).says(&["--date", "2024-02-30"]);
    project.run("2024-03-02 --to 2024-03-01").exits(2).says(&["2024-03-02", "2024-03-01"]);
    project.run("2024-03-01 --jobs 0").exits(2).says(&["--jobs"]);
    project.text(&["run", "--date", "2024-03-01", "--format", "csv"]).exits(2).says(&["csv", "query"]);
    project.remove("terrace.yaml").run("2024-03-01").exits(2).says(&["terrace.yaml"]);
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let project = Project::new();
    for format in ["text", "json", "csv"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut query = project.command(&["query", "select repeat('x', 100000)", "--format", format]);
        assert!(!Outcome::of(query.stdout(writer)).exits(0).stderr.contains("error"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_saved_is_an_error() {
    let project = Project::new();
    let full = File::options().write(true).open("/dev/full").unwrap();
    Outcome::of(project.command(&["query", "select 1"]).stdout(full)).exits(1).says(&["No space left"]);
}

#[test]
fn the_summary_of_a_long_run_is_short_and_shows_what_went_wrong() {
    let project = Project::new();
    project.table(
        "ods.t",
        &format!("load: {{strategy: snapshot, {DAILY_FILE}}}\nrules:\n  - {{row_count: {{min: 2}}, severity: warn}}"),
    );
    project.table("dw.t", "load: {strategy: snapshot, from: {table: ods.t}}");
    for day in 1..=9 {
        project.deliver(&format!("2024-03-0{day}"), "id,name\n1,ann\n");
    }
    let run = project.text(&["run", "--date", "2024-03-01", "--to", "2024-03-20"]).exits(1);
    let run = run.says(&["18 ok", "11 failed", "11 blocked", "in/2024-03-10.csv", "row_count"]);
    assert!(run.stdout.lines().count() + run.stderr.lines().count() < 30, "{run}");
}

#[test]
fn the_summary_of_many_tasks_lists_only_those_that_went_wrong() {
    let project = Project::new();
    for number in 0..30 {
        project.table(&format!("dw.good_{number}"), "load: {strategy: overwrite, from: {sql: select 1 as n}}");
    }
    project.table("dw.bad", &format!("load: {{strategy: overwrite, {DAILY_FILE}}}"));
    let run = project.text(&["run", "--date", "2024-03-01"]).exits(1).says(&["30 tasks not listed", "30 ok, 1 failed"]);
    assert!(run.stdout.contains("dw.bad") && !run.stdout.contains("dw.good"), "{run}");
}

#[test]
fn strict_makes_a_warning_exit_1() {
    let project = Project::new();
    project.table(
        "dw.t",
        &format!("load: {{strategy: snapshot, {DAILY_FILE}}}\nrules:\n  - {{unique: [name], severity: warn}}"),
    );
    project.deliver("2024-03-01", "id,name\n1,ann\n2,ann\n").load("2024-03-01");
    project.text(&["quality"]).exits(0).says(&["dw.t", "unique.name", "warn"]);
    project.text(&["quality", "--strict"]).exits(1);
}

fn on_terminal(project: &Project, args: &[&str]) -> String {
    let command = project.command(args);
    let mut terminal = python("on_terminal.py");
    terminal.arg(command.get_program()).args(command.get_args()).env("TERM", "xterm").env_remove("TERRACE_STATE");
    Outcome::of(&mut terminal).exits(0).stdout
}

#[test]
fn only_a_terminal_gets_progress_and_it_gets_no_raw_control_characters() {
    let project = Project::new();
    project.table("dw.t", &format!("load: {{strategy: overwrite, {DAILY_FILE}}}"));
    project.deliver("2024-03-01", "n,text\n1,\x1b[2J\u{9b}\n");
    assert!(on_terminal(&project, &["run", "--date", "2024-03-01"]).contains("0/1"));
    assert_eq!(project.text(&["run", "--date", "2024-03-01"]).exits(0).stderr, "");
    for format in ["json", "csv"] {
        let shown = on_terminal(&project, &["query", "select text from dw.t", "--format", format]);
        assert!(shown.contains("[2J") && !shown.contains(['\x1b', '\u{9b}']), "{shown:?}");
    }
}

#[test]
fn a_very_long_or_deep_query_is_answered_or_refused_without_a_crash() {
    let project = Project::new();
    let chain = (0..900).map(|n| format!("n = {n}")).collect::<Vec<_>>().join(" or ");
    assert_eq!(project.rows(&format!("select n from (select 899 n) t where {chain}")), ["899"]);
    let nested = format!("select {}1{}", "(".repeat(20_000), ")".repeat(20_000));
    project.text(&["query", &nested]).exits(2);
}

#[test]
fn state_lies_where_it_is_told_to_and_reading_makes_none() {
    let project = Project::new();
    project.table("dw.t", "load: {strategy: overwrite, from: {sql: select 1 as n}}").rows("select 1");
    let trial = project.path("elsewhere/trial");
    Outcome::of(project.run_command("2024-03-01").env("TERRACE_STATE", &trial)).exits(0);
    assert!(trial.join("warehouse/dw/t").is_dir() && trial.join(".gitignore").is_file());
    assert!(!project.root().join(".terrace").exists());
}
