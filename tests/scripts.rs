//! Hive scripts as tasks.

use crate::support::{DAILY_FILE, NO_ROWS, Project};

const DDL: &str = "
create table ods.sale (city string, amount int) partitioned by (dt string);
create table dw.total (amount bigint) partitioned by (dt string);
create table dw.by_city (amount bigint) partitioned by (dt string, city string);
create table dw.log (amount int);
";
const TOTAL: &str = "insert overwrite table dw.total partition (dt = '${date}')
                     select sum(amount) from ods.sale where dt = '${date}';";
const BY_CITY: &str = "insert overwrite table dw.by_city partition (dt = '${date}', city)
                       select sum(amount), city from ods.sale where dt = '${date}' group by city;";
const BOTH_DAYS: &str = "2024-03-01 --to 2024-03-02";

fn sales(script: &str) -> Project {
    let project = Project::with_settings("variables: {day: '${date}', source: ods}");
    project.write("ddl.sql", DDL).write("etl/job.hql", script);
    project.table("ods.sale", &format!("load: {{strategy: increment, {DAILY_FILE}}}"));
    project
        .deliver("2024-03-01", "city,amount\n北京,1\n北京,2\n上海,4\n")
        .deliver("2024-03-02", "city,amount\n上海,8\n");
    project
}

#[test]
fn a_static_partition_is_replaced_and_the_others_stay() {
    let project = sales(TOTAL);
    let run = project.load(BOTH_DAYS);
    let tasks =
        ["2024-03-01|etl/job.hql|1", "2024-03-01|ods.sale|3", "2024-03-02|etl/job.hql|1", "2024-03-02|ods.sale|1"];
    assert_eq!(run.fields("tasks", &["date", "task", "rows"]), tasks);
    project.deliver("2024-03-01", "city,amount\n北京,5\n").load("2024-03-01");
    assert_eq!(project.rows("select * from dw.total"), ["5|2024-03-01", "8|2024-03-02"]);
}

#[test]
fn dynamic_partitions_replace_only_those_that_receive_rows() {
    let project = sales(&format!("set hive.exec.dynamic.partition.mode=nonstrict;\n{BY_CITY}"));
    project.load(BOTH_DAYS);
    project.deliver("2024-03-01", "city,amount\n北京,5\na/b=c %,6\n,7\n").load("2024-03-01");
    let expected =
        ["4|2024-03-01|上海", "5|2024-03-01|北京", "6|2024-03-01|a/b=c %", "7|2024-03-01|NULL", "8|2024-03-02|上海"];
    assert_eq!(project.rows("select * from dw.by_city"), expected);
}

#[test]
fn insert_into_run_again_does_not_double_its_rows() {
    let project = sales("insert into dw.log select amount from ods.sale where dt = '${date}';");
    project.load(BOTH_DAYS);
    project.deliver("2024-03-02", "city,amount\n上海,9\n").load("2024-03-02");
    assert_eq!(project.rows("select * from dw.log"), ["1", "2", "4", "9"]);
}

#[test]
fn a_script_sees_what_its_earlier_statements_made() {
    let project = sales(
        "use dw;
         drop table if exists big;
         create table big as select city, amount from ${source}.sale where dt = '${hiveconf:day}' and amount > 1;
         create temporary view doubled as select amount * 2 as amount from big;
         insert overwrite table total partition (dt = '$day') select sum(amount) from doubled;",
    );
    project.load(BOTH_DAYS);
    assert_eq!(project.rows("select * from dw.big"), ["上海|8"]);
    assert_eq!(project.rows("select * from dw.total"), ["12|2024-03-01", "16|2024-03-02"]);
}

#[test]
fn one_from_feeds_several_inserts() {
    let project = sales(
        "from ods.sale
         insert overwrite table dw.total partition (dt = '${date}') select sum(amount) where dt = '${date}'
         insert overwrite table dw.log select amount where city = '北京';",
    );
    project.load("2024-03-01");
    assert_eq!(project.rows("select * from dw.total"), ["7|2024-03-01"]);
    assert_eq!(project.rows("select * from dw.log"), ["1", "2"]);
}

#[test]
fn several_outputs_appear_together_or_not_at_all() {
    let project = sales(&format!("{TOTAL}\n{BY_CITY}"));
    let dates = "select 'total', dt from dw.total union select 'by_city', dt from dw.by_city";
    project.table("dw.by_city", "rules:\n  - range: {column: amount, max: 5}");
    project.run(BOTH_DAYS).exits(1).says(&["range.amount"]);
    assert_eq!(project.rows(dates), ["by_city|2024-03-01", "total|2024-03-01"]);
    project.deliver("2024-03-02", "city,amount\n上海,5\n").load("2024-03-02");
    assert_eq!(
        project.rows(dates),
        ["by_city|2024-03-01", "by_city|2024-03-02", "total|2024-03-01", "total|2024-03-02"]
    );
}

#[test]
fn a_statement_that_fails_is_named_and_undoes_those_before_it() {
    let project =
        sales(&format!("{TOTAL}\ninsert overwrite table dw.log select no_such_function(amount) from ods.sale;"));
    project.run("2024-03-01").fails().says(&["etl/job.hql:3", "no_such_function"]);
    assert_eq!(project.rows("select * from dw.total"), NO_ROWS);
}

#[test]
fn a_variable_without_a_value_is_never_run_as_text() {
    let project = sales(&TOTAL.replace("${date}", "${bizdate}"));
    project.run("2024-03-01").fails().says(&["etl/job.hql:1", "bizdate"]);
    assert_eq!(project.rows("select * from dw.total"), NO_ROWS);
}

#[test]
fn drop_table_in_a_script_of_ddl_alone_is_never_run() {
    let project = sales(TOTAL);
    project.write("ddl.sql", format!("drop table if exists dw.total;{DDL}")).load(BOTH_DAYS);
    assert_eq!(project.rows("select * from dw.total"), ["7|2024-03-01", "8|2024-03-02"]);
}

#[test]
fn windows_and_grouping_sets_give_hives_answers() {
    let project = sales(
        "create table dw.ranked as
         select nvl(city, '全部') as city, sum(amount) / 2 as half, rank() over (order by sum(amount) desc) as place
         from ods.sale group by city with rollup;",
    );
    project.load("2024-03-01");
    assert_eq!(project.rows("select * from dw.ranked"), ["上海|2.0|2", "全部|3.5|1", "北京|1.5|3"]);
}

#[test]
fn scripts_and_data_saved_on_chinese_windows_load_like_clean_ones() {
    let gbk = |text: &str| encoding_rs::GBK.encode(&text.replace('\n', "\r\n")).0.into_owned();
    let project = sales("");
    let script = TOTAL.replace("where", "-- 只算北京；其余不算\nwhere city = '北京' and");
    project
        .write("etl/job.hql", gbk(&script))
        .write("in/2024-03-01.csv", gbk("CITY,Amount\n北京,1\n北京,2\n\n上海,4\n"));
    project.write("ddl.sql", format!("\u{feff}{DDL}")).load("2024-03-01");
    assert_eq!(project.rows("select * from dw.total"), ["3|2024-03-01"]);
}

#[test]
fn a_view_and_an_external_table_are_read_where_they_lie() {
    let project = sales("insert overwrite table dw.log select amount from dw.southern where dt = '${date}';");
    project.table("ref.city", "external: {path: 'ref/*/*.csv'}");
    project.write("ref/half=south/a.csv", "name,code\n上海,31\n").write("ref/half=north/a.csv", "name,code\n北京,11\n");
    let view =
        "create view dw.southern as select s.* from ods.sale s join ref.city c on s.city = c.name and half = 'south';";
    project.write("view.sql", view).load("2024-03-01");
    assert_eq!(project.rows("select * from dw.log"), ["4"]);
    project.text(&["query", "--write", "insert into ref.city select 'x', 1, 'south'"]).fails().says(&["ref.city"]);
}

#[test]
fn insert_into_a_table_that_the_script_reads_keeps_earlier_rows_and_says_so() {
    let project = sales("insert into dw.log select count(*) from dw.log;");
    project.load("2024-03-01");
    project.load("2024-03-01").says(&["note", "dw.log", "earlier run"]);
    assert_eq!(project.rows("select * from dw.log"), ["0", "1"]);
}
