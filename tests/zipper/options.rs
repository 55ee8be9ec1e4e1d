//! Each option of a zipper load, and reading the table as of a day.

use super::Zipper;
use crate::support::{DAILY_FILE, NO_ROWS, Project};

const THREE_DAYS: [&str; 3] = ["1,a 2,b", "1,a2 2,b", "1,a3"];

#[test]
fn delta_input_leaves_absent_keys_and_takes_a_keys_last_change() {
    let zipper =
        Zipper::new("input: delta, deleted_when: \"op = 'D'\", order_by: seq, ignore: [op, seq]", "id,name,op,seq");
    zipper.load_days(&[
        "1,a,I,1 2,b,I,2 3,c,I,3 4,d,I,4",
        "1,last,U,10 1,first,U,9 2,b,D,11 3,c,U,12 9,never,D,13",
        "",
    ]);
    let expected = [
        "1|a|20240301|20240302|I",
        "1|last|20240302|29991231|I",
        "2|b|20240301|20240302|D",
        "3|c|20240301|29991231|I",
        "4|d|20240301|29991231|I",
    ];
    assert_eq!(zipper.project.rows("select id, name, start_date, end_date, mark from dim.t"), expected);
}

#[test]
fn order_by_may_descend() {
    let zipper = Zipper::new("input: delta, order_by: age desc", "id,name,age");
    assert_eq!(zipper.load(1, "1,newest,0 1,oldest,5").as_of(1, "name"), ["newest"]);
}

#[test]
fn an_ignored_column_alone_opens_no_version() {
    let zipper = Zipper::new("ignore: [etl_time]", "id,name,etl_time");
    zipper.load_days(&["1,a,mon 2,b,mon", "1,a,tue 2,b2,tue"]);
    let expected = ["1|a|mon|20240301|29991231|I", "2|b2|tue|20240302|29991231|I", "2|b|mon|20240301|20240302|I"];
    assert_eq!(zipper.rows(), expected);
}

#[test]
fn chain_columns_can_be_renamed_or_left_out() {
    let zipper = Zipper::new("columns: {start: 开始, end: valid_to, mark: null}", "id,name");
    let result = zipper.load_days(&THREE_DAYS).project.json(&["query", "select * from dim.t where id = 2"]).exits(0);
    assert_eq!(result.fields("columns", &["name"]), ["id", "name", "valid_to", "开始"]);
    assert_eq!(result.rows(), ["2|b|20240301|20240303"]);
}

#[test]
fn a_surrogate_key_is_distinct_and_survives_reruns_and_replays() {
    let zipper = Zipper::new("columns: {surrogate: sk}", "id,name");
    let before = zipper.load_days(&THREE_DAYS).rows();
    assert_eq!(zipper.project.rows("select count(distinct sk), count(*) from dim.t"), ["4|4"]);
    zipper.load(3, THREE_DAYS[2]).replay(1).exits(0);
    assert_eq!(zipper.rows(), before);
}

#[test]
fn the_open_end_need_not_be_a_date() {
    let zipper = Zipper::new("open_end: 9999-99-99", "id,name");
    zipper.load_days(&THREE_DAYS);
    assert_eq!(zipper.project.rows("select name from dim.t where end_date = '9999-99-99'"), ["a3"]);
    assert_eq!(zipper.as_of(9, "name"), ["a3"]);
}

#[test]
fn closed_intervals_end_on_the_last_valid_day() {
    let zipper = Zipper::new("intervals: closed", "id,name");
    let expected =
        ["1|a2|20240302|20240302|I", "1|a3|20240303|29991231|I", "1|a|20240301|20240301|I", "2|b|20240301|20240302|D"];
    assert_eq!(zipper.load_days(&THREE_DAYS).rows(), expected);
    assert_eq!(zipper.as_of(2, "name"), ["a2", "b"]);
}

#[test]
fn max_deleted_is_the_most_that_may_go() {
    let zipper = Zipper::new("max_deleted: 25%", "id,name");
    zipper.load(1, "1,a 2,b 3,c 4,d").attempt(2, "1,a 2,b").exits(1).says(&["max_deleted"]);
    assert_eq!(zipper.load(2, "1,x 2,y 3,z").as_of(2, "name"), ["x", "y", "z"]);
}

#[test]
fn an_empty_extract_closes_every_chain_when_that_is_allowed() {
    let zipper = Zipper::new("allow_empty: true, max_deleted: 100%", "id,name");
    assert_eq!(zipper.load_days(&["1,a", ""]).rows(), ["1|a|20240301|20240302|D"]);
}

#[test]
fn chain_columns_take_the_types_that_the_ddl_gives() {
    for (kind, expected) in [("date", "2|b|2024-03-01|2024-03-03|D"), ("int", "2|b|20240301|20240303|D")] {
        let zipper = Zipper::new("", "id,name");
        zipper.declare(&format!("id int, name string, start_date {kind}, end_date {kind}")).load_days(&THREE_DAYS);
        assert_eq!(zipper.project.rows("select * from dim.t where id = 2"), [expected]);
        assert_eq!(zipper.as_of(2, "name"), ["a2", "b"]);
    }
}

#[test]
fn a_key_may_have_several_columns() {
    let project = Project::new();
    project.table("dim.t", &format!("load: {{strategy: zipper, key: [a, b], {DAILY_FILE}}}"));
    project.deliver("2024-03-01", "a,b,v\nab,c,1\na,bc,2\n").deliver("2024-03-02", "a,b,v\nab,c,1\na,bc,3\n");
    project.load("2024-03-01 --to 2024-03-02");
    assert_eq!(project.rows("select v, end_date from dim.t"), ["1|2999-12-31", "2|2024-03-02", "3|2999-12-31"]);
}

#[test]
fn as_of_reads_a_day_in_queries_and_in_scripts() {
    let zipper = Zipper::new("", "id,name");
    zipper.project.write(
        "changed.sql",
        "create table ads.changed (was string, now string) partitioned by (dt string);
         insert overwrite table ads.changed partition (dt = '${date}')
         select a.name, b.name
         from dim.t for system_time as of '${date-1}' a join dim.t for system_time as of '${date}' b on a.id = b.id
         where a.name <> b.name;",
    );
    zipper.load_days(&THREE_DAYS);
    assert_eq!(zipper.project.rows("select * from ads.changed"), ["a2|a3|20240303", "a|a2|20240302"]);
    assert_eq!(zipper.project.rows("select * from dim.t for system_time as of '20240229'"), NO_ROWS);
    zipper.project.text(&["query", "select * from dim.t for system_time as of 'soon'"]).fails().says(&["soon"]);
    let not_a_zipper = "select * from ads.changed for system_time as of '2024-03-01'";
    zipper.project.text(&["query", not_a_zipper]).fails().says(&["ads.changed", "zipper"]);
}

#[test]
fn the_table_may_be_partitioned_by_its_end_date() {
    let zipper = Zipper::new("", "id,name");
    let ddl = "create table dim.t (id int, name string, start_date string) partitioned by (end_date string);";
    zipper.project.write("ddl.sql", ddl);
    zipper.load_days(&THREE_DAYS).load(3, "1,a2 2,b2");
    assert_eq!(zipper.project.rows("select name from dim.t where end_date = '29991231'"), ["a2", "b2"]);
    assert_eq!(zipper.as_of(1, "name"), ["a", "b"]);
}

#[test]
fn an_hourly_zipper_ends_versions_on_the_hour() {
    let project = Project::with_settings("every: hour\ndate_format: yyyyMMddHH");
    project.table("dim.t", &format!("load: {{strategy: zipper, key: [id], intervals: closed, {DAILY_FILE}}}"));
    project.deliver("2024022923", "id,name\n1,a\n").deliver("2024030100", "id,name\n1,b\n");
    project.load("2024-02-29T23 --to 2024-03-01T00");
    assert_eq!(project.rows("select name, end_date from dim.t where start_date = '2024022923'"), ["a|2024022923"]);
    assert_eq!(project.rows("select name from dim.t for system_time as of '2024-02-29 23:59:00'"), ["a"]);
}

#[test]
fn a_date_that_reaches_the_open_end_is_refused() {
    let zipper = Zipper::new("", "id,name");
    let before = zipper.load(1, "1,a").rows();
    zipper.project.deliver("29991231", "id,name\n1,b\n").run("29991231").exits(1).says(&["open_end"]);
    assert_eq!(zipper.rows(), before);
}
