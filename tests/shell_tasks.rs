//! Shell scripts as tasks.

use crate::support::{NO_ROWS, Project};

const SCRIPT: &str = r#"#!/bin/bash
day=${2:-$(date -d '-1 day' +%F)}
scratch="create temporary table t as select '$day' d;"
daily="$scratch insert overwrite table daily partition (dt='$day') select concat(d, ' 日') from t;"
case $1 in
  all) hive --database dw -e "$daily"; hive --database dw -e "$scratch" ;;
  *) echo "unknown: $1"; exit 1 ;;
esac
if [ $? -ne 0 ]; then exit 1; fi
if [ "$(date -d "$day" +%d)" = 02 ]; then
  hive --hivevar day=$day -f /opt/etl/sql/second.sql
fi
"#;

fn project(args: &str) -> Project {
    let project = Project::with_settings(&format!("tasks:\n  job.sh: {{args: {args}}}"));
    let ddl = "create table dw.daily (v string) partitioned by (dt string); create table dw.second (v string);";
    project.write("ddl.sql", ddl).write("job.sh", SCRIPT);
    project.write("sql/second.sql", "insert into dw.second select v from dw.daily where dt = '${hivevar:day}';");
    project.write("a.sql", "create table dw.copy as select v from dw.daily;");
    project
}

#[test]
fn a_script_runs_what_its_arguments_and_the_date_select() {
    let project = project("[all]");
    project.write("job.sh", encoding_rs::GBK.encode(&SCRIPT.replace('\n', "\r\n")).0);
    assert_eq!(project.load("2024-03-01").statuses(), ["a.sql|ok", "job.sh|ok"]);
    assert_eq!(project.rows("select * from dw.second"), NO_ROWS);
    project.load("2024-03-02");
    project.load("2024-03-02");
    assert_eq!(project.rows("select * from dw.copy"), ["2024-03-01 日", "2024-03-02 日"]);
    assert_eq!(project.rows("select * from dw.second"), ["2024-03-02 日"]);
    project.run("2024-03-02 --select sql/second.sql").exits(2).says(&["a shell task runs it"]);
}

#[test]
fn a_command_that_cannot_be_honoured_stops_the_task_and_holds_back_its_readers() {
    let project = project("[all, '${date}']");
    project.write("job.sh", format!("{SCRIPT}sqoop export --password hunter2\nhive -e \"insert into $t select 1\""));
    let run = project.run("2024-03-01").exits(1).says(&["job.sh:13", "`sqoop` cannot be honoured"]);
    assert_eq!(run.statuses(), ["a.sql|blocked", "job.sh|failed"]);
    assert!(!run.stdout.contains("hunter2") && !run.stderr.contains("hunter2"));
    assert_eq!(project.rows("select * from dw.daily"), NO_ROWS);
    project.text(&["run", "--dry-run"]).exits(1).says(&["job.sh:13"]);
}

#[test]
fn a_mistake_in_the_sql_is_shown_at_its_line_of_the_script() {
    let project = project("[all]");
    project.write("job.sh", SCRIPT.replace("concat(d,", "concat(colour,"));
    project.run("2024-03-01").exits(1).says(&["job.sh:4", "colour"]);
}

#[test]
fn a_script_that_is_not_listed_is_named_and_not_run() {
    let project = project("[all]");
    project.write("other.sh", "hive -e \"insert into dw.second values ('x')\"").write("tidy.sh", "rm -rf /tmp/x");
    let run = project.load("2024-03-01").says(&["are not run: other.sh"]);
    assert!(!run.stderr.contains("tidy.sh"));
    assert_eq!(project.rows("select * from dw.second"), NO_ROWS);
}

#[test]
fn a_script_that_runs_no_sql_on_a_date_succeeds() {
    let project = project("[]");
    project.write("job.sh", "[ $(date +%d) = 01 ] || exit 0\nhive -f sql/second.sql --hivevar day=x\n");
    assert_eq!(project.load("2024-03-01").statuses(), ["a.sql|ok", "job.sh|ok"]);
}
