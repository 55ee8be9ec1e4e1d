use super::with_table;

#[test]
fn names_are_those_stored_declared_and_made_by_the_script() {
    let project = with_table();
    project.write("ddl.sql", "create table dw.订单 (n int); create view dw.v as select * from dw.订单");
    assert_eq!(project.rows("show databases"), ["default", "dw"]);
    assert_eq!(project.rows("use dw; create temporary table x (n int); show tables"), ["v", "x", "订单"]);
    assert_eq!(project.rows("show tables in dw like 'V|*单'"), ["v", "订单"]);
    assert_eq!(project.rows("show views from dw"), ["v"]);
    assert_eq!(project.rows("show functions like 'nvl*'"), ["nvl", "nvl2"]);
    assert_eq!(project.rows("show create table dw.v"), ["CREATE VIEW `dw`.`v` AS SELECT * FROM `dw`.`订单`"]);
    assert_eq!(project.rows("set a.b = 1; set a.b"), ["a.b|1"]);
}

#[test]
fn a_table_shows_its_columns_and_partitions() {
    let project = with_table();
    project.execute("alter table t change id id int comment '编号'; insert into t values (4, '', null)");
    assert_eq!(project.rows("desc t"), ["dt|string|NULL", "id|int|编号", "name|string|NULL"]);
    assert_eq!(project.rows("show columns in t"), ["dt", "id", "name"]);
    assert_eq!(project.rows("describe select id / 2 as half from t"), ["half|double|NULL"]);
    assert_eq!(project.rows("show partitions t"), ["dt=__HIVE_DEFAULT_PARTITION__", "dt=a", "dt=b"]);
    assert_eq!(project.rows("show partitions t partition (dt = 'b')"), ["dt=b"]);
    project.text(&["query", "describe u"]).fails().says(&["no table default.u"]);
}

#[test]
fn the_definition_that_is_shown_makes_the_same_table() {
    let project = with_table();
    project.execute("create table u (`a b` map<string, int> comment 'it\\'s') partitioned by (d date) row format delimited fields terminated by '\\t'");
    let shown = project.rows("show create table u");
    project.execute(&format!("drop table u; {}", shown[0]));
    assert_eq!(project.rows("show create table u"), shown);
    assert!(shown[0].contains("PARTITIONED BY") && shown[0].contains("'field.delim'='\\u0009'"), "{}", shown[0]);
}

#[test]
fn explain_runs_nothing() {
    let project = with_table();
    assert!(project.rows("explain insert overwrite table t select * from t where id = 42").concat().contains("42"));
    assert_eq!(project.rows("select count(*) from t"), ["3"]);
}
