//! Reruns and replays whose input is no longer what it was. None may put other rows, or none, in a date's place.

use crate::support::{DAILY_FILE, Project};

const DAYS: [&str; 3] = ["2024-03-01", "2024-03-02", "2024-03-03"];
const ALL_DAYS: &str = "2024-03-01 --to 2024-03-03";

/// ods.o holds one row a day: (1, 10), (2, 20), (3, 30).
fn orders(strategy: &str) -> Project {
    let project = Project::new();
    project.table("ods.o", &format!("load: {{strategy: {strategy}, {DAILY_FILE}}}"));
    for (id, date) in (1..).zip(DAYS) {
        project.deliver(date, &format!("id,n\n{id},{id}0\n"));
    }
    project
}

#[test]
fn a_replay_does_not_fill_later_dates_from_a_file_that_has_moved_on() {
    let project = Project::new();
    project.table("dw.t", "load: {strategy: append, key: [id], from: {file: today.csv}}");
    for (id, date) in (1..).zip(DAYS) {
        project.write("today.csv", format!("id\n{id}\n")).load(date);
    }
    project.write("today.csv", "id\n9\n").load("2024-03-01 --replay").says(&["not run again", "today.csv"]);
    assert_eq!(project.rows("select dt, id from dw.t"), ["2024-03-01|9", "2024-03-02|2", "2024-03-03|3"]);
}

#[test]
fn a_replay_carries_a_correction_through_a_running_total() {
    let project = orders("increment");
    project.write(
        "total.sql",
        "create table dw.total (n bigint) partitioned by (dt string);
         insert overwrite table dw.total partition (dt = '${date}')
         select sum(n) from (select n from dw.total where dt = '${date-1}' union all select n from ods.o where dt = '${date}') t;",
    );
    project.load(ALL_DAYS);
    project.deliver(DAYS[0], "id,n\n1,1000\n").load("2024-03-01 --replay");
    assert_eq!(project.rows("select n from dw.total"), ["1000", "1020", "1050"]);
}

#[test]
fn a_dropped_source_partition_is_not_an_empty_batch() {
    let project = orders("increment");
    project.table("dw.m", "load: {strategy: merge, key: [id], from: {table: ods.o}}").load(ALL_DAYS);
    project.execute("alter table ods.o drop partition (dt = '2024-03-03')");
    project.run("2024-03-03 --select dw.m").exits(1).says(&["ods.o", "2024-03-03"]);
    assert_eq!(project.rows("select id from dw.m"), ["1", "2", "3"]);
}

#[test]
fn a_missing_folder_of_an_external_table_is_not_an_empty_batch() {
    let project = Project::new();
    project.write("raw/dt=2024-03-01/a.csv", "id\n1\n").table("src.t", "external: {path: raw}");
    project.table("dw.t", "load: {strategy: increment, from: {table: src.t}}").load(DAYS[0]);
    project.run(DAYS[1]).exits(1).says(&["src.t", "2024-03-02"]);
}

#[test]
fn an_earlier_date_is_not_rebuilt_from_a_table_that_holds_a_later_one() {
    let project = orders("overwrite");
    project.table("dw.t", "load: {strategy: increment, from: {table: ods.o}}").load(ALL_DAYS);
    project.run("2024-03-01 --select dw.t").exits(1).says(&["2024-03-03", "+dw.t"]);
    project.load("2024-03-01 --select +dw.t");
    assert_eq!(project.rows("select dt, id from dw.t"), ["2024-03-01|1", "2024-03-02|2", "2024-03-03|3"]);
}

#[test]
fn a_batch_of_changes_does_not_undo_adopted_rows_and_may_be_an_empty_file() {
    let project = Project::new();
    project.write("ddl.sql", "create table dim.z (id int, start_date string, end_date string, mark string);");
    let options = "strategy: zipper, key: [id], input: delta, deleted_when: \"op = 'D'\"";
    project.table("dim.z", &format!("load: {{{options}, {DAILY_FILE}}}"));
    project.execute("insert into dim.z values (1, '2024-03-01', '2999-12-31', 'I')");
    project.deliver(DAYS[0], "id,op\n2,I\n").run(DAYS[0]).exits(1).says(&["2024-03-02"]);
    project.deliver(DAYS[1], "").deliver(DAYS[2], "id,op\n2,I\n").load("2024-03-02 --to 2024-03-03");
    assert_eq!(project.rows("select id, start_date from dim.z"), ["1|2024-03-01", "2|2024-03-03"]);
}

#[test]
fn a_merge_replays_dates_from_before_a_column_was_declared() {
    let project = orders("merge, key: [id]");
    project.write("ddl.sql", "create table ods.o (id int, n int);").load("2024-03-01 --to 2024-03-02");
    project.write("ddl.sql", "create table ods.o (id int, n int, w int);");
    project.deliver(DAYS[2], "id,n,w\n3,30,7\n").load(DAYS[2]);
    for date in [DAYS[1], DAYS[0], DAYS[1]] {
        project.load(&format!("{date} --replay"));
    }
    project.run(DAYS[2]).exits(1).says(&["--replay"]);
    assert_eq!(project.rows("select * from ods.o"), ["1|10|NULL", "2|20|NULL", "3|30|7"]);
}

#[test]
fn insert_into_is_replaced_after_its_table_was_widened() {
    let project = orders("increment");
    project.write("log.sql", "insert into dw.log select n from ods.o where dt = '${date}'; select * from dw.log;");
    project.write("ddl.sql", "create table dw.log (n int);").load("2024-03-01 --to 2024-03-02");
    project.write("ddl.sql", "create table dw.log (n bigint);").load(DAYS[2]);
    project.load(DAYS[0]);
    assert_eq!(project.rows("select * from dw.log"), ["10", "20", "30"]);
}

#[test]
fn rows_that_a_script_puts_under_another_date_are_audited() {
    let project = Project::new();
    project.write(
        "late.sql",
        "create table dw.t (id int) partitioned by (dt string);
         insert overwrite table dw.t partition (dt) select 1, '${date}' union all select null, '${date-1}';",
    );
    project.table("dw.t", "rules:\n  - not_null: [id]").run(DAYS[1]).exits(1).says(&["2024-03-01", "not_null.id"]);
}

#[test]
fn a_changed_date_format_does_not_split_a_date_in_two() {
    let project = orders("snapshot");
    project.load(DAYS[0]);
    project.write("terrace.yaml", "name: test\ndate_format: yyyyMMdd\n").deliver("20240301", "id,n\n1,10\n");
    project.run(DAYS[0]).exits(1).says(&["date_format"]);
}

#[test]
fn neither_an_empty_partition_value_nor_a_widened_float_is_a_change() {
    let project = Project::new();
    project.table("dim.z", "load: {strategy: zipper, key: [id], from: {file: t.jsonl}}");
    project.write("t.jsonl", r#"{"id": 1, "rate": 0.1, "region": ""}"#);
    for (date, kind) in DAYS.into_iter().zip(["float", "float", "double"]) {
        let ddl = format!("create table dim.z (id int, rate {kind}) partitioned by (region string);");
        project.write("ddl.sql", ddl).load(date);
    }
    assert_eq!(project.rows("select rate, region, start_date from dim.z"), ["0.1|NULL|2024-03-01"]);
}
