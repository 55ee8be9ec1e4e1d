//! `terrace init`.

use std::fs;

use serde_json::json;

use crate::support::{Outcome, Project, terrace};

#[test]
fn init_writes_settings_that_can_be_completed_and_run() {
    let project = Project::bare();
    project.write("ddl.sql", "create table dwd_trade_order_inc (a string);");
    project.write(
        "a.hql",
        "set hivevar:own=1;\ninsert overwrite table dwd_trade_order_inc select '${hiveconf:do_date}-${own}'",
    );
    let written = project.json(&["init"]).exits(0).json();
    assert_eq!([&written["dialect"], &written["preset"]], ["hive", "inc-full-zip"]);
    assert_eq!(written["variables"], json!(["do_date"]));
    project.text(&["query", "select 1"]).exits(0);

    let settings = fs::read_to_string(project.path("terrace.yaml")).unwrap();
    project.write("terrace.yaml", settings.replace("# do_date: \"\"", "do_date: \"${date}\""));
    project.load("2024-03-01");
    assert_eq!(project.rows("select a from dwd_trade_order_inc"), ["2024-03-01-1"]);
}

#[test]
fn init_finds_the_dialect_whatever_the_folder_is_called() {
    let project = Project::bare();
    let ddl = "create table t (a int) engine=olap duplicate key(a) distributed by hash(a) buckets 1;";
    project.write("it's: #1 数仓/a.sql", ddl);
    let folder = project.path("it's: #1 数仓");
    let call = |command| Outcome::of(terrace().arg("-C").arg(&folder).arg(command)).exits(0);
    call("init").says(&["dialect doris", "preset none"]);
    call("lineage").says(&["it's: #1 数仓: 1 table"]);
}

#[test]
fn init_never_overwrites() {
    let project = Project::bare();
    project.write("terrace.yaml", "not even: [yaml").text(&["init"]).exits(2).says(&["already there"]);
    assert_eq!(fs::read_to_string(project.path("terrace.yaml")).unwrap(), "not even: [yaml");
}
