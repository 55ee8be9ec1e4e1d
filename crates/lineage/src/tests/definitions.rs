use super::{build, check, check_files, lineage, project};
use crate::Statements;

#[test]
fn temporary_objects_are_looked_through_and_stored_ones_are_nodes() {
    check(
        "create temporary table w like b; insert into w select id, x from a where y > 0; insert into w select 1, v from p;
         create view v as select z from w; insert into t select * from v",
        "v <- a p; v.z = a.x p.v; v ~ a.y; t <- v; t.z = v.z",
    );
    check(
        "create temporary table w as select x from a; truncate table w; insert into w select z from b;
         alter table w rename to w2; insert into t select * from w2",
        "t <- b; t.x = b.z",
    );
}

#[test]
fn a_temporary_table_that_is_only_declared_serves_other_files() {
    let start = "create temporary table t (k int); create temporary table u (k int); create table u (j int)";
    let job = "insert into t select x from s; insert into u select x from s";
    check_files(&[("start.sql", start), ("job.sql", job)], "t <- s; u <- s; t.k = s.x; u.j = s.x");
}

#[test]
fn a_temporary_table_whose_statement_failed_gives_no_edges() {
    check(
        "create temporary table w as with c as (select 1), c as (select 2) select 1; insert into t select x from w",
        "invalid: this WITH defines `c` twice; unresolved: the statement that makes `w` was not understood",
    );
}

#[test]
fn a_table_with_no_ddl_may_be_filled_from_itself_by_way_of_temporary_ones() {
    check(
        "create temporary table w (k int); insert into w select k from t union all select x from a;
         create temporary view v as select * from w; insert overwrite table t select k from v",
        "t <- a t; t.k = a.x t.k",
    );
}

#[test]
fn rename_gives_edges_and_like_gives_only_columns() {
    check("alter table b rename to c", "c <- b; c.id = b.id; c.z = b.z");
    check("create table c like b; insert into c select x, y from a", "c <- a; c.id = a.x; c.z = a.y");
}

#[test]
fn a_star_expands_through_the_writer_in_any_file() {
    let files = [
        ("1.sql", "create table c as select * from b"),
        ("2.sql", "insert overwrite table b partition (dt = '1') select x from a"),
    ];
    check_files(&files, "c <- b; b <- a; c.x = b.x; c.dt = b.dt; b.x = a.x");
    let writers = "insert into b values (1); insert into b select * from b; insert into b select x from a";
    check_files(&[files[0], ("2.sql", writers)], "c <- b; b <- a b; c.x = b.x; b.x = a.x b.x");
    let ring = [("1.sql", "create table c as select * from d"), ("2.sql", "create table d as select *, w from c")];
    assert_eq!(lineage(&ring).table_edges.len(), 2);
}

#[test]
fn alterations_in_any_file_change_the_columns() {
    let files = [
        ("1.sql", "insert into t select p, q, r from s"),
        ("2.sql", "alter table t add columns (c int); alter table t change b first_one int first"),
        ("3.sql", "create table t (a int, b int)"),
    ];
    check_files(&files, "t <- s; t.first_one = s.p; t.a = s.q; t.c = s.r");
}

#[test]
fn a_script_sees_its_own_scratch_table_and_others_the_nearest() {
    let files = [
        ("one/job.sql", "create table w as select x from s; create table t as select * from w"),
        ("two/job.sql", "create table w as select y from s"),
        ("two/later.sql", "create table u as select * from w"),
    ];
    check_files(
        &files,
        "w <- s; t <- w; u <- w; w.x = s.x; w.y = s.y; t.x = w.x; u.y = w.y;
         doubt: definitions of w disagree, so each script is read with the nearest",
    );
}

#[test]
fn a_path_is_the_table_that_is_kept_there() {
    let import =
        |table, path| format!("sqoop import --connect jdbc:mysql://h/shop --table {table} --target-dir {path}\n");
    let imports = [("a", "hdfs://n:8020/lake/a/dt=1"), ("b", "/w/ods.db/b"), ("c", "/in/c/$1"), ("d", "/nowhere")];
    let imports = imports.map(|(table, path)| import(table, path)).concat();
    let sql = "create table a (x int) location '/lake/a/'; load data inpath '/in/c/${day}' into table c;
               load data inpath '/lake/a' into table e; insert overwrite directory '/out' select x from a";
    check_files(
        &[("import.sh", &imports), ("job.sql", sql)],
        "a <- shop.a; ods.b <- shop.b; c <- shop.c; e <- a; unresolved: no table is known to be kept at /nowhere",
    );
}

#[test]
fn loads_match_by_name_and_add_their_own_columns() {
    let loads = "
table: ods.a
load: {strategy: snapshot, from: {file: a.csv}}
---
table: dim.z
load: {strategy: zipper, from: {table: ods.a}, key: [id]}
---
table: dim.m
load: {strategy: merge, from: {sql: 'select id, x, start_date s from dim.z'}, key: [id], previous: [x]}";
    let ddl = "create table ods.a (id int, x int) partitioned by (ds string); create table dim.z (x int, id int)";
    check_files(
        &[("tables/t.yaml", loads), ("ddl.sql", ddl)],
        "dim.z <- ods.a; dim.z.id = ods.a.id; dim.z.x = ods.a.x; dim.m <- dim.z; dim.m.id = dim.z.id;
         dim.m.x = dim.z.x; dim.m.x_previous = dim.z.x; dim.m.s = dim.z.start_date",
    );
}

#[test]
fn a_statement_is_understood_only_with_all_its_edges() {
    let sql = "create table a (x int);\ninsert into t select (;\ninsert into t select y from a;\n\
               insert into u select * from nowhere;\ninsert into v select x from a";
    let lineage = lineage(&[("job.sql", sql)]);
    assert_eq!(lineage.statements, Statements { total: 5, understood: 3, tables_only: 1 });
    let lines: Vec<_> = lineage.problems.iter().map(|it| it.diagnostic.span.as_ref().unwrap().line()).collect();
    assert_eq!(lines, [2, 3, 4]);
}

#[test]
fn a_long_chain_of_stars_is_traced_and_agrees_with_the_order_of_tasks() {
    let mut numbers: Vec<usize> = (0..400).collect();
    fastrand::Rng::with_seed(3).shuffle(&mut numbers);
    let copy =
        |pair: &[usize]| (format!("{}.sql", pair[1]), format!("insert into t{} select * from t{}", pair[1], pair[0]));
    let mut files: Vec<_> = numbers.windows(2).map(copy).collect();
    files.push(("ddl.sql".into(), format!("create table t{} (x int, y int)", numbers[0])));
    let lineage = lineage(&files);
    assert_eq!((lineage.column_edges.len(), lineage.problems.len()), (2 * 399, 0));
    for task in build(&project("", &files)).unwrap().tasks() {
        let node = lineage.tasks.iter().find(|node| node.name == task.name).unwrap();
        assert!(node.reads.iter().map(|&it| &lineage[it].name).eq(task.reads.iter().map(|it| &it.table)));
        assert!(node.writes.iter().map(|&it| &lineage[it].name).eq(task.outputs()));
    }
}

#[test]
fn with_no_settings_a_plain_file_is_in_the_dialect_of_the_others() {
    let files =
        [("ddl.sql", "create table s (amount bigserial)"), ("load.sql", r#"insert into t select "amount" from s"#)];
    let folder = super::folder("", &files);
    let edges = || crate::Lineage::build(&terrace_catalog::Survey::open(&folder).unwrap()).column_edges.len();
    assert_eq!(edges(), 0);
    std::fs::remove_file(folder.path().join("terrace.yaml")).unwrap();
    assert_eq!(edges(), 1);
}
