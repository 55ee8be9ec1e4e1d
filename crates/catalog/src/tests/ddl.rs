use super::{described, each_refused, open, refused, table};
use crate::Project;

fn columns(project: &Project, name: &str) -> String {
    let schema = table(project, name).schema.as_ref().unwrap();
    schema.all().map(|column| format!("{} {}", column.name, column.kind)).collect::<Vec<_>>().join(", ")
}

#[test]
fn ddl_and_yaml_merge_whatever_their_letter_case() {
    let ddl = "USE DB; DROP TABLE IF EXISTS T;\n\
        CREATE EXTERNAL TABLE T (ID bigint, Phone string) COMMENT '客户' PARTITIONED BY (Day int, city string) \
        LOCATION '/warehouse/t';";
    let table = described(ddl, "owner: me\nsla: 05:00\ncolumns: {PHONE: {sensitive: true}}");
    assert_eq!((table.comment.as_deref(), table.location.as_deref()), (Some("客户"), Some("/warehouse/t")));
    assert_eq!(table.partition.as_ref().map(|it| format!("{} {}", it.name, it.kind)).unwrap(), "day int");
    assert_eq!(table.sla.unwrap().to_string(), "05:00:00");
    assert!(table.is_sensitive("phone") && !table.is_sensitive("id"));
}

#[test]
fn alter_and_like_may_come_in_any_file() {
    let project = open(&[
        ("1.sql", "create table db.copy2 like db.copy; alter table db.t add columns (b int, a int);"),
        ("2.sql", "create table db.copy like db.t;"),
        ("3.hql", "create table db.t (a int) partitioned by (dt string);"),
        ("4.sql", "create table if not exists db.t (A INT COMMENT 'the same') partitioned by (dt string);"),
    ]);
    for name in ["db.t", "db.copy", "db.copy2"] {
        assert_eq!(columns(&project, name), "a int, b int, dt string");
    }
}

#[test]
fn two_definitions_that_disagree_are_both_shown() {
    let files = [("a.sql", "create table db.t (id int);"), ("b.sql", "-- new\ncreate table db.t (id string);")];
    refused(
        &files,
        &["b.sql:2: two definitions of db.t disagree: column 1 is `id string` here and `id int` in the other"],
    );
    assert!(super::try_open(&files).unwrap_err()[0].to_string().contains("a.sql:1"));
}

#[test]
fn scripts_keep_their_scratch_tables_to_themselves() {
    let script = |kind: &str| {
        format!(
            "create table db.tmp_a (x {kind}); create table db.work (x {kind}); create temporary table db.t (x {kind});
            alter table db.t add columns (y int); create table db.t_${{date:yyyy}} (x {kind});
            create table if not exists db.kept (x int); insert into db.kept select 1; drop table db.work;"
        )
    };
    let project =
        open(&[("a.sql", &script("int")), ("b.sql", &script("string")), ("c.sql", "create table db.t (z int)")]);
    assert_eq!(project.tables.keys().map(ToString::to_string).collect::<Vec<_>>(), ["db.kept", "db.t"]);
    assert_eq!(columns(&project, "db.t"), "z int");
}

#[test]
fn views_remember_their_database() {
    let settings = "name: a\nvariables: {app: mall}";
    let project = open(&[("terrace.yaml", settings), ("v.sql", "use ${app}; create view v (n) as select id from t;")]);
    let view = project.views.values().next().unwrap();
    assert_eq!((view.name.to_string().as_str(), view.database.as_str()), ("mall.v", "mall"));
    assert_eq!(view.columns, ["n"]);
}

#[test]
fn ddl_that_the_model_cannot_hold_is_refused() {
    let cases = [
        ("create table db.u (id int,, x int);", "a.sql:2"),
        ("alter table db.t unset tblproperties ('a');", "a.sql:2"),
        ("alter table db.t add columns (id string);", "`id` is added as string, but db.t has it as int"),
        ("alter table db.x add columns (a int);", "no CREATE TABLE gives the columns of db.x"),
        ("create table db.u like db.u;", "no CREATE TABLE gives the columns of db.u"),
        ("create view db.t as select 1;", "both a view and a table"),
        ("create view db.v as select 1; create view db.v as select 2;", "two definitions of the view"),
        ("create view db.v as select * from db.t where id = '$date';", "no fixed value"),
        ("create table ${app}.u (id int);", "no fixed value"),
    ];
    for (statement, expected) in cases {
        refused(&[("a.sql", &format!("create table db.t (id int);\n{statement}"))], &[expected]);
    }
}

#[test]
fn a_broken_task_does_not_stop_the_project_from_opening() {
    let project = open(&[("a.sql", "create table db.t (id int); insert into db.t select from where;")]);
    assert_eq!(columns(&project, "db.t"), "id int");
}

#[test]
fn the_batch_partition_follows_key_ddl_and_strategy() {
    let (plain, parted) =
        ("create table db.t (id int)", "create table db.t (id int) partitioned by (city string, day date)");
    let (snapshot, merge) =
        ("load: {strategy: snapshot, from: {table: a}}", "load: {strategy: merge, key: id, from: {table: a}}");
    let cases = [
        ("", snapshot, "dt string"),
        (plain, snapshot, "dt string"),
        (plain, "", ""),
        ("", "partition: ETL_DATE", "etl_date string"),
        (parted, "", "city string"),
        (parted, "partition: day", "day date"),
        (parted, "partition: null", ""),
        (parted, merge, ""),
    ];
    for (ddl, yaml, expected) in cases {
        let partition = described(ddl, yaml).partition.map(|it| format!("{} {}", it.name, it.kind));
        assert_eq!(partition.unwrap_or_default(), expected, "{ddl} {yaml}");
    }
    each_refused(
        parted,
        &[("partition: dya", "did you mean `day`?"), (&format!("partition: day\n{merge}"), "does not go with")],
    );
    each_refused("create table db.t (dt string)", &[(snapshot, "is an ordinary column")]);
    each_refused("create table db.t (a int) partitioned by (dt boolean)", &[(snapshot, "cannot hold the date")]);
}

#[test]
fn a_table_may_be_named_as_in_sql() {
    let names = ["DB.Order", "`db`.`date`", "db.7d_sales", "客户.余额", "plain"];
    let project = open(&[("tables/a.yaml", &names.map(|name| format!("table: '{name}'")).join("\n---\n"))]);
    let found: Vec<_> = project.tables.keys().map(ToString::to_string).collect();
    assert_eq!(found, ["db.7d_sales", "db.date", "db.order", "default.plain", "客户.余额"]);
}
