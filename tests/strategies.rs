//! The six strategies, from every kind of source, and what running a date again does.

use crate::support::{DAILY_FILE, NO_ROWS, Outcome, Project, python};

const DAYS: [&str; 2] = ["2024-03-01", "2024-03-02"];

/// One strategy fed three ways from the same files. It must give `expected` after two days, a rerun of the second
/// with the same input and another with corrected input.
#[track_caller]
fn check(options: &str, columns: &str, expected: &[&str]) {
    let project = Project::new();
    project.table("ods.t", &format!("load: {{strategy: snapshot, {DAILY_FILE}}}"));
    let sources = [
        ("file", DAILY_FILE),
        ("table", "from: {table: ods.t}"),
        ("query", "from: {sql: \"select id, name from ods.t where dt = '${date}'\"}"),
    ];
    for (source, from) in sources {
        project.table(&format!("dw.from_{source}"), &format!("load: {{{options}, {from}}}"));
    }
    project.deliver(DAYS[0], "id,name\n1,ann\n2,bob\n3,cy\n").deliver(DAYS[1], "id,name\n1,wrong\n2,bob\n5,stray\n");
    project.load("2024-03-01 --to 2024-03-02");
    project.deliver(DAYS[1], "id,name\n1,ann\n2,rob\n4,di\n").load(DAYS[1]);
    project.load(DAYS[1]);
    for (source, _) in sources {
        assert_eq!(project.rows(&format!("select {columns} from dw.from_{source}")), expected, "from a {source}");
    }
}

const BY_DAY: [&str; 6] = [
    "2024-03-01|1|ann",
    "2024-03-01|2|bob",
    "2024-03-01|3|cy",
    "2024-03-02|1|ann",
    "2024-03-02|2|rob",
    "2024-03-02|4|di",
];

#[test]
fn increment_holds_each_days_rows() {
    check("strategy: increment", "dt, id, name", &BY_DAY);
}

#[test]
fn snapshot_holds_all_rows_of_each_day() {
    check("strategy: snapshot", "dt, id, name", &BY_DAY);
}

#[test]
fn overwrite_holds_the_last_batch() {
    check("strategy: overwrite", "*", &["1|ann", "2|rob", "4|di"]);
}

#[test]
fn append_marks_keys_seen_before() {
    let expected = [
        "2024-03-01|1|insert",
        "2024-03-01|2|insert",
        "2024-03-01|3|insert",
        "2024-03-02|1|update",
        "2024-03-02|2|update",
        "2024-03-02|4|insert",
    ];
    check("strategy: append, key: [id]", "dt, id, update_type", &expected);
}

#[test]
fn merge_holds_the_newest_row_of_each_key() {
    check("strategy: merge, key: [id]", "*", &["1|ann", "2|rob", "3|cy", "4|di"]);
}

#[test]
fn merge_keeps_previous_values() {
    let expected = ["1|ann|NULL", "2|rob|bob", "3|cy|NULL", "4|di|NULL"];
    check("strategy: merge, key: [id], previous: [name]", "id, name, name_previous", &expected);
}

#[test]
fn zipper_holds_every_version() {
    let expected = [
        "1|ann|2024-03-01|2999-12-31|I",
        "2|bob|2024-03-01|2024-03-02|I",
        "2|rob|2024-03-02|2999-12-31|I",
        "3|cy|2024-03-01|2024-03-02|D",
        "4|di|2024-03-02|2999-12-31|I",
    ];
    check("strategy: zipper, key: [id]", "*", &expected);
}

fn loaded_by(options: &str) -> Project {
    let project = Project::new();
    project.table("dw.t", &format!("load: {{{options}, {DAILY_FILE}}}"));
    project
}

#[test]
fn an_empty_batch_stops_only_the_strategies_that_would_lose_rows() {
    let project = Project::new();
    let loads = [
        ("append", "append, key: [id]"),
        ("increment", "increment"),
        ("merge", "merge, key: [id]"),
        ("overwrite", "overwrite"),
        ("overwrite_allowed", "overwrite, allow_empty: true"),
        ("snapshot", "snapshot"),
        ("snapshot_allowed", "snapshot, allow_empty: true"),
    ];
    for (name, options) in loads {
        project.table(&format!("dw.{name}"), &format!("load: {{strategy: {options}, {DAILY_FILE}}}"));
    }
    project.deliver(DAYS[0], "id,name\n1,ann\n").load(DAYS[0]);
    let run = project.deliver(DAYS[1], "id,name\n").run(DAYS[1]).exits(1).says(&["allow_empty"]);
    let failed: Vec<_> = run.statuses().into_iter().filter(|task| !task.ends_with("|ok")).collect();
    assert_eq!(failed, ["dw.overwrite|failed", "dw.snapshot|failed"]);
    assert_eq!(project.rows("select * from dw.overwrite"), ["1|ann"]);
    assert_eq!(project.rows("select * from dw.merge"), ["1|ann"]);
    assert_eq!(project.rows("select * from dw.overwrite_allowed"), NO_ROWS);
}

#[test]
fn an_increment_corrected_to_nothing_empties_its_partition() {
    let project = loaded_by("strategy: increment");
    project.deliver(DAYS[0], "id,name\n1,ann\n").deliver(DAYS[1], "id,name\n2,bob\n");
    project.load("2024-03-01 --to 2024-03-02");
    project.deliver(DAYS[0], "id,name\n").load(DAYS[0]);
    assert_eq!(project.rows("select * from dw.t"), ["2|bob|2024-03-02"]);
}

#[test]
fn append_judges_an_earlier_date_by_the_days_before_it() {
    let project = loaded_by("strategy: append, key: [id]");
    project.deliver(DAYS[0], "id,name\n1,ann\n").deliver(DAYS[1], "id,name\n1,anna\n");
    project.load("2024-03-01 --to 2024-03-02");
    project.load("2024-03-01 --replay");
    assert_eq!(project.rows("select dt, update_type from dw.t"), ["2024-03-01|insert", "2024-03-02|update"]);
}

#[test]
fn merge_takes_whole_rows_in_order_and_deletes() {
    let project = loaded_by("strategy: merge, key: [id], order_by: seq, deleted_when: \"op = 'D'\"");
    project.deliver(DAYS[0], "id,name,op,seq\n1,ann,I,1\n2,bob,I,2\n3,cy,I,3\n");
    project.deliver(DAYS[1], "id,name,op,seq\n1,,U,10\n1,old,U,9\n2,bob,D,11\n3,cyd,I,13\n3,cy,D,12\n9,never,D,14\n");
    project.load("2024-03-01 --to 2024-03-02");
    assert_eq!(project.rows("select id, name from dw.t"), ["1|NULL", "3|cyd"]);
}

#[test]
fn merge_without_an_order_refuses_two_rows_of_a_key() {
    let project = loaded_by("strategy: merge, key: [id]");
    project.deliver(DAYS[0], "id,name\n4711,ann\n4711,bob\n").run(DAYS[0]).exits(1).says(&["4711", "order_by"]);
}

#[test]
fn columns_match_by_name_and_a_new_one_is_added_and_reported() {
    let project = loaded_by("strategy: snapshot");
    project.deliver(DAYS[0], "id,code\n1,007\n").load(DAYS[0]);
    project.deliver(DAYS[1], "City,CODE,ID\n北京,008,2\n").load(DAYS[1]).says(&["city"]);
    assert_eq!(project.rows("select id, code, city from dw.t"), ["1|007|NULL", "2|008|北京"]);
}

#[test]
fn a_missing_or_retyped_column_stops_the_load() {
    let project = loaded_by("strategy: snapshot");
    project.deliver(DAYS[0], "id,amount\n1,5\n").load(DAYS[0]);
    project.deliver(DAYS[1], "id\n1\n").run(DAYS[1]).exits(1).says(&["amount"]);
    project.deliver(DAYS[1], "id,amount\n1,five\n").run(DAYS[1]).exits(1).says(&["amount"]);
    assert_eq!(project.rows("select * from dw.t"), ["1|5|2024-03-01"]);
}

#[test]
fn a_zipper_as_a_source_gives_the_rows_valid_on_the_date() {
    let project = loaded_by("strategy: zipper, key: [id]");
    project.table("dw.daily", "load: {strategy: snapshot, from: {table: dw.t}}");
    project.deliver(DAYS[0], "id,name\n1,ann\n").deliver(DAYS[1], "id,name\n1,anna\n");
    project.load("2024-03-01 --to 2024-03-02");
    project.load("2024-03-01 --select dw.daily");
    assert_eq!(project.rows("select dt, id, name from dw.daily"), ["2024-03-01|1|ann", "2024-03-02|1|anna"]);
}

#[test]
fn drift_moves_rows_to_the_day_of_their_event_and_reports_late_ones() {
    let project = Project::new();
    project.write("ddl.sql", "create table ods.pay (id int, pay_time timestamp) partitioned by (dt string);");
    project.table("ods.pay", &format!("load: {{strategy: increment, {DAILY_FILE}}}"));
    let drift = "drift: {event_time: pay_time, margin: 15m}";
    project.table("dwd.pay", &format!("load: {{strategy: increment, from: {{table: ods.pay}}, {drift}}}"));
    let days = [
        ("2024-03-01", "1,2024-03-01 12:00:00\n2,2024-03-02 00:00:00\n"),
        ("2024-03-02", "3,2024-03-01 23:59:59\n4,2024-03-02 12:00:00\n5,2024-03-02 23:58:00\n"),
        ("2024-03-03", "5,2024-03-02 23:58:00\n6,2024-03-02 23:50:00\n7,2024-03-02 09:00:00\n8,2024-03-03 08:00:00\n"),
    ];
    for (date, rows) in days {
        project.deliver(date, &format!("id,pay_time\n{rows}"));
    }
    project.load("2024-03-01 --to 2024-03-03 --select ods.pay");
    project.load("2024-03-01 --to 2024-03-03 --select dwd.pay").says(&["margin"]);
    let expected = [
        "1|2024-03-01",
        "2|2024-03-02",
        "3|2024-03-01",
        "4|2024-03-02",
        "5|2024-03-02",
        "6|2024-03-02",
        "8|2024-03-03",
    ];
    assert_eq!(project.rows("select id, dt from dwd.pay"), expected);
}

#[test]
fn json_lines_and_parquet_load_like_delimited_text() {
    let project = Project::new();
    project.write("in/t.jsonl", "{\"id\": 1, \"name\": \"安\"}\n{\"name\": null, \"id\": 2}\n");
    Outcome::of(python("to_parquet.py").current_dir(project.path("in")).args(["t.jsonl", "t.parquet"])).exits(0);
    for format in ["jsonl", "parquet"] {
        project
            .table(&format!("dw.{format}_t"), &format!("load: {{strategy: overwrite, from: {{file: in/t.{format}}}}}"));
    }
    project.load(DAYS[0]);
    for format in ["jsonl", "parquet"] {
        assert_eq!(project.rows(&format!("select id, name from dw.{format}_t")), ["1|安", "2|NULL"]);
    }
}

#[test]
fn a_column_that_a_wrong_file_added_is_not_demanded_of_the_corrected_one() {
    for strategy in ["snapshot", "zipper, key: [id]"] {
        let project = loaded_by(&format!("strategy: {strategy}"));
        project.deliver(DAYS[0], "id,name\n1,ann\n").deliver(DAYS[1], "id,name,stray\n1,ann,x\n");
        project.load("2024-03-01 --to 2024-03-02");
        project.deliver(DAYS[1], "id,name\n1,anna\n").load(DAYS[1]);
        project.deliver("2024-03-03", "id,name\n1,anne\n").load("2024-03-03");
        assert_eq!(project.rows("select name from dw.t"), ["ann", "anna", "anne"], "{strategy}");
    }
}

#[test]
fn an_empty_first_batch_does_not_make_every_column_text() {
    let project = loaded_by("strategy: increment");
    project.table("dw.merged", "load: {strategy: merge, key: [id], order_by: seq, from: {table: dw.t}}");
    project.deliver(DAYS[0], "id,seq\n").deliver(DAYS[1], "id,seq\n1,10\n1,9\n");
    project.load("2024-03-01 --to 2024-03-02");
    assert_eq!(project.rows("select * from dw.merged"), ["1|10"]);
}
