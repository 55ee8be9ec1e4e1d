use super::{problem, script, statement};
use crate::{Alteration, CreateTable, Insert, StatementKind, TableRef};

#[track_caller]
fn inserts(text: &str) -> Vec<Insert> {
    let StatementKind::Insert(inserts) = statement(text) else { panic!("not an insert") };
    inserts
}

#[track_caller]
fn created(text: &str) -> CreateTable {
    let StatementKind::CreateTable(table) = statement(text) else { panic!("not a table") };
    *table
}

fn columns(table: &CreateTable) -> Vec<String> {
    table.schema.all().map(|column| format!("{} {}", column.name, column.kind)).collect()
}

fn names(tables: &[TableRef]) -> Vec<String> {
    tables.iter().map(|table| table.name.to_string()).collect()
}

#[test]
fn an_insert_has_its_target_partition_and_whole_query() {
    let insert =
        inserts("with c as (select 1) insert overwrite table DWD.T partition (DT='${date}', n=-1, h) select * from c")
            .remove(0);
    let partition: Vec<_> = insert.partition.iter().map(|it| (it.name.as_str(), it.value.as_deref())).collect();
    assert_eq!((insert.table.name.to_string().as_str(), insert.overwrite), ("dwd.t", true));
    assert_eq!(partition, [("dt", Some("2024-03-01")), ("n", Some("-1")), ("h", None)]);
    assert_eq!(insert.query.to_string(), "WITH c AS (SELECT 1) SELECT * FROM c");

    let insert = inserts("insert into `db.t` (A, b) values (1, \"x\")").remove(0);
    assert_eq!((insert.table.name.to_string().as_str(), insert.overwrite), ("db.t", false));
    assert_eq!((insert.columns, insert.query.to_string().as_str()), (vec!["a".into(), "b".into()], "VALUES (1, 'x')"));
    assert_eq!(inserts("insert into t (select 1)")[0].query.to_string(), "(SELECT 1)");
}

#[test]
fn each_insert_of_several_gets_the_shared_from() {
    let inserts = inserts(
        "with s as (select 1) from s lateral view explode(xs) v as x
         insert overwrite table a select x where x > 1
         insert into table b select count(*) group by x",
    );
    let queries: Vec<_> = inserts.iter().map(|insert| insert.query.to_string()).collect();
    assert_eq!(
        queries,
        [
            "WITH s AS (SELECT 1) SELECT x FROM s LATERAL VIEW explode(xs) v AS x WHERE x > 1",
            "WITH s AS (SELECT 1) SELECT count(*) FROM s LATERAL VIEW explode(xs) v AS x GROUP BY x"
        ]
    );
}

#[test]
fn create_table_keeps_the_schema_and_drops_the_storage() {
    let table = created(
        r#"CREATE EXTERNAL TABLE IF NOT EXISTS ods.骑行 (
             `ID` bigint not null comment '编号; 唯一', 7d_fee decimal(10,2), comment varchar(9),
             faults array<struct<Code:string comment 'c', at:map<int,date>>>,
             constraint pk primary key (id) disable novalidate
           ) COMMENT "流水" PARTITIONED BY (dt string comment '日期')
           CLUSTERED BY (id) SORTED BY (id desc) INTO 4 BUCKETS
           ROW FORMAT DELIMITED FIELDS TERMINATED BY '\001' NULL DEFINED AS ''
           STORED AS INPUTFORMAT 'a' OUTPUTFORMAT 'b' LOCATION '/lake/*' TBLPROPERTIES ("k"="v")"#,
    );
    let faults = "faults array<struct<`code`:string,`at`:map<int,date>>>";
    assert_eq!(columns(&table), ["id bigint", "7d_fee decimal(10,2)", "comment string", faults, "dt string"]);
    assert_eq!(table.schema.columns[0].comment.as_deref(), Some("编号; 唯一"));
    assert_eq!((table.comment.as_deref(), table.location.as_deref()), (Some("流水"), Some("/lake/*")));
    assert!(table.external && table.if_not_exists && !table.temporary);
}

#[test]
fn a_table_can_come_from_another_or_from_a_query() {
    assert_eq!(created("create table a like ods.b stored as orc").like.unwrap().name.to_string(), "ods.b");
    let table = created("create temporary table a partitioned by (dt) stored as orc as select 1 x, 2 dt");
    assert!(table.temporary && table.query.is_some());
    assert_eq!(table.partitioned_by, ["dt"]);
    let table = created("create table a (dt date, x int) using parquet partitioned by (dt)");
    assert_eq!((columns(&table), table.schema.partitions.len()), (vec!["x int".into(), "dt date".into()], 1));
}

#[test]
fn views_drops_and_alterations() {
    assert!(matches!(statement("create or replace temporary view v (A comment 'x') as select 1"),
        StatementKind::CreateView(view) if view.temporary && view.or_replace && view.columns == ["a"]));
    assert!(matches!(statement("cache table c as select 1"), StatementKind::CreateView(view) if view.temporary));
    assert!(matches!(statement("drop table if exists t purge"), StatementKind::DropTable { if_exists: true, .. }));
    assert!(matches!(statement("drop view v"), StatementKind::DropView { if_exists: false, .. }));
    assert!(matches!(statement("truncate table t partition (dt=1)"),
        StatementKind::Truncate { partition, .. } if partition == [("dt".into(), "1".into())]));
    assert!(matches!(statement("alter table t add columns (a int, b map<int,int>) cascade"),
        StatementKind::AlterTable { change: Alteration::AddColumns(columns), .. } if columns.len() == 2));
    assert!(matches!(statement("alter table t drop if exists partition (a=1), partition (a=2)"),
        StatementKind::AlterTable { change: Alteration::DropPartitions { partitions, if_exists: true }, .. }
            if partitions.len() == 2));
}

#[test]
fn harmless_statements_do_nothing() {
    for text in [
        "create database if not exists ods comment 'x'",
        "analyze table t partition (dt) compute statistics for columns",
        "msck repair table t",
        "alter table t add if not exists partition (dt='1')",
        "add jar hdfs:///lib/*.jar",
        "cache table db.t",
        "set -v",
    ] {
        assert!(matches!(statement(text), StatementKind::NoOp), "{text}");
    }
}

#[test]
fn other_statements_are_refused_by_name_with_what_they_write() {
    for (text, what, writes) in [
        ("with s as (select 1) delete from ods.a", "WITH before UPDATE, DELETE or MERGE", vec!["ods.a"]),
        (
            "alter table a exchange partition (dt='1') with table b",
            "ALTER TABLE … EXCHANGE",
            vec!["default.a", "default.b"],
        ),
        ("show locks", "SHOW LOCKS", vec![]),
        ("explain drop table a", "this form of EXPLAIN", vec![]),
        ("alter table a add partition (dt='1') location '/x'", "ADD PARTITION … LOCATION", vec!["default.a"]),
        ("create temporary function f as 'F'", "CREATE TEMPORARY FUNCTION", vec![]),
        ("set spark.sql.ansi.enabled=true", "changing `spark.sql.ansi.enabled`", vec![]),
        ("!rm /tmp/x", "running a shell command", vec![]),
    ] {
        let StatementKind::Unsupported(refusal) = statement(text) else { panic!("accepted: {text}") };
        assert_eq!(refusal.error.message, format!("{what} is not supported"));
        assert_eq!(names(&refusal.writes), writes, "{text}");
    }
}

#[test]
fn an_invalid_statement_still_shows_its_tables() {
    let script = script("use dws;\ninsert overwrite table `a` -- from note\nselect 'x, from ods.b join c");
    let StatementKind::Invalid(refusal) = &script.statements[1].kind else { panic!("accepted") };
    assert_eq!(names(&refusal.writes), ["dws.a"]);
    assert_eq!(names(&refusal.reads), ["ods.b", "dws.c"]);
}

#[test]
fn mistakes_in_statements_are_named() {
    for (text, expected) in [
        ("create table t (a int, A int)", "the column `a` is declared twice"),
        ("create table t (a int) partitioned by (dt)", "`dt` has no type"),
        ("create table t (a int default 1)", "DEFAULT is not supported"),
        ("create table t (a datetime)", "write `timestamp`"),
        ("insert into a.b.c select 1", "too many parts"),
        ("insert into t partition (dt=2024-03-01) select 1", "put it in quotes"),
        ("insert into t partition (dt='$do_date') select 1", "the variable `do_date` has no value"),
        ("selct 1", "did you mean SELECT?"),
        ("set a=b\ninsert into t select 1", "runs on into the next statement"),
        ("set a=b\nfrom s insert into t select 1", "runs on into the next statement"),
        ("msck repair table t\ninsert into t select 1", "missing comma, operator or `;`"),
    ] {
        let problem = problem(text);
        assert!(problem.contains(expected), "{problem}");
    }
}
