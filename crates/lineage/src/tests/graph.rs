use super::{build, project};
use crate::{Read, TaskGraph, expand_views};

/// Each task in order, with those that it waits for.
fn order(graph: &TaskGraph) -> Vec<String> {
    let tasks = graph.tasks();
    let line = |task: &crate::Task| {
        task.upstream.iter().fold(task.name.clone(), |line, &earlier| format!("{line} <{}", tasks[earlier].name))
    };
    tasks.iter().map(line).collect()
}

#[track_caller]
fn order_of(settings: &str, files: &[(&str, &str)]) -> Vec<String> {
    order(&build(&project(settings, files)).unwrap_or_else(|errors| panic!("{}", errors[0])))
}

#[track_caller]
fn error_of(files: &[(&str, &str)]) -> String {
    let errors = build(&project("", files)).unwrap_err();
    assert_eq!(errors.len(), 1);
    errors[0].to_string()
}

#[test]
fn loads_and_scripts_run_after_what_they_read() {
    let tables = "
table: ods.a
load: {strategy: snapshot, from: {file: a.csv}}
---
table: dim.z
load: {strategy: zipper, from: {table: ods.a}, key: [id]}
---
table: ads.r
load: {strategy: overwrite, from: {sql: select * from dws.v}}";
    let files = [
        ("tables/t.yaml", tables),
        (
            "ddl.sql",
            "drop table if exists dws.s; create table dws.s (id int); use dws; create view v as select * from s",
        ),
        ("look.sql", "select * from ads.r"),
        ("s.hql", "insert overwrite table dws.s select id from dim.z union all select id from dws.s, ods.never"),
    ];
    let graph = build(&project("", &files)).unwrap();
    assert_eq!(order(&graph), ["ods.a", "dim.z <ods.a", "s.hql <dim.z", "ads.r <s.hql"]);
    let unwritten = graph.tasks().iter().flat_map(|task| &task.unwritten_inputs);
    assert_eq!(unwritten.map(|read| read.table.to_string()).collect::<Vec<_>>(), ["ods.never"]);
}

#[test]
fn scratch_and_temporary_tables_give_no_edges() {
    let script = |target: &str| {
        format!(
            "drop table if exists tmp.s; create table tmp.s as select 1 x; create temporary table t as select * from tmp.s;
             insert overwrite table {target} select * from t; drop table tmp.s"
        )
    };
    let graph = build(&project("", &[("a.sql", script("d.a")), ("b.sql", script("d.b"))])).unwrap();
    assert_eq!(order(&graph), ["a.sql", "b.sql"]);
    let task = &graph.tasks()[0];
    assert_eq!((task.reads.len(), task.outputs().len(), task.locks.len()), (0, 1, 2));
}

#[test]
fn tasks_may_share_a_table_by_partition_or_by_adding() {
    let files = [
        ("a_add.sql", "insert into t partition (dt='${date}', src='x') select 1"),
        ("x.sql", "insert overwrite table t partition (dt='${date}', src='x') select n from t"),
        ("y.sql", "insert overwrite table t partition (dt='${date}', src='y') select 1"),
        ("z.sql", "insert overwrite table u select * from t"),
    ];
    assert_eq!(order_of("", &files), ["y.sql", "x.sql <y.sql", "a_add.sql <x.sql", "z.sql <y.sql <x.sql <a_add.sql"]);
}

#[test]
fn overwriting_one_partition_twice_names_both_places() {
    let daily = ("a.sql", "\ninsert overwrite table d.t partition (dt='${date}') select 1");
    for (other, place) in [
        (("b.sql", "insert overwrite table d.t partition (dt='2024-03-01') select 1"), "b.sql:1"),
        (("b.sql", "insert overwrite table d.t partition (dt) select 1, 2"), "b.sql:1"),
        (("tables/t.yaml", "table: d.t\nload: {strategy: snapshot, from: {file: t.csv}}"), "tables/t.yaml:2"),
    ] {
        let error = error_of(&[daily, other]);
        assert!(error.contains("both overwrite partition dt=2024-03-01 of d.t"), "{error}");
        assert!(error.contains("a.sql:2") && error.contains(place), "{error}");
    }
}

#[test]
fn a_cycle_names_its_tasks_and_places() {
    let error = error_of(&[
        ("a.sql", "insert overwrite table a select *\nfrom c"),
        ("b.sql", "insert overwrite table b select * from a"),
        ("c.sql", "insert overwrite table c select * from b"),
        ("d.sql", "insert overwrite table d select * from c"),
    ]);
    assert!(error.contains("a.sql → b.sql → c.sql → a.sql"), "{error}");
    assert!(error.contains("a.sql:2") && error.contains("reads default.c, which c.sql writes"), "{error}");
}

#[test]
fn a_manual_task_makes_no_clash_and_no_cycle() {
    let files = [
        ("a.sql", "insert overwrite table a select 1"),
        ("b.sql", "insert overwrite table b select * from a"),
        ("mend.sql", "insert overwrite table a select * from b"),
    ];
    let order = order_of("tasks: {mend.sql: {when: manual}}", &files);
    assert!(order.iter().any(|line| line.starts_with("b.sql <a.sql")), "{order:?}");
}

#[test]
fn a_script_that_cannot_run_is_a_task_and_holds_back_its_readers() {
    for broken in [
        "insert overwrite table d.a select count(x from y",
        "use d; insert overwrite a select 'x",
        "import table d.a from '/x'",
        "insert overwrite table ${db}.a select 1",
    ] {
        let files = [("z.sql", broken), ("b.sql", "insert overwrite table d.b select * from d.a")];
        let graph = build(&project("", &files)).unwrap();
        assert_eq!(order(&graph), ["z.sql", "b.sql <z.sql"], "{broken}");
        assert_eq!(graph.tasks()[0].problems.len(), 1, "{broken}");
    }
    assert_eq!(order_of("", &[("a.sql", "inser into t select 1"), ("b.sql", "source c.sql")]), ["a.sql", "b.sql"]);
}

#[test]
fn views_come_innermost_first_and_may_not_contain_themselves() {
    let ddl = "create view a (x) as select * from b, b; create view b as select 1 from t;
               create view c as select * from d; create view d as select * from c";
    let project = project("", &[("ddl.sql", ddl)]);
    let expand = |name: &str| {
        let view = project.views.values().find(|view| view.name.table == name).unwrap();
        expand_views(&project, [&Read::new(&view.name, &view.span)])
    };
    let expanded = expand("a").unwrap();
    assert_eq!(expanded.views.iter().map(|(name, _)| name.table.as_str()).collect::<Vec<_>>(), ["b", "a"]);
    assert!(expanded.views[1].1.to_string().ends_with("AS renamed (`x`)"));
    assert_eq!(expanded.tables.len(), 1);
    assert!(expand("c").unwrap_err().message.contains("in terms of itself"));
}

#[test]
fn any_warehouse_without_a_cycle_runs_in_an_order_that_respects_its_reads() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut ids: Vec<usize> = (0..300).collect();
    rng.shuffle(&mut ids);
    let inputs: Vec<Vec<usize>> = (0..ids.len()).map(|at| (0..3).map(|_| ids[rng.usize(..=at)]).collect()).collect();
    let script = |(id, inputs): (&usize, &Vec<usize>)| {
        let from: Vec<_> = inputs.iter().map(|input| format!("t{input}")).collect();
        (format!("{id}.sql"), format!("insert overwrite table t{id} select 1 from {}", from.join(", ")))
    };
    let graph = build(&project("", &ids.iter().zip(&inputs).map(script).collect::<Vec<_>>())).unwrap();
    let position = |id: &usize| graph.tasks().iter().position(|task| task.name == format!("{id}.sql")).unwrap();
    for (id, inputs) in ids.iter().zip(&inputs) {
        let expected: std::collections::BTreeSet<_> =
            inputs.iter().filter(|input| *input != id).map(position).collect();
        assert!(expected.iter().all(|&earlier| earlier < position(id)));
        assert_eq!(graph.tasks()[position(id)].upstream, Vec::from_iter(expected));
    }
}

#[test]
fn reading_only_earlier_dates_closes_no_cycle() {
    let files = |rows: &str| {
        let write = |table| format!("insert overwrite table {table} partition (dt = '${{date}}')");
        let sql = [format!("{} {rows}", write("a")), format!("{} select id from a where dt = '${{date}}'", write("b"))];
        build(&project("", &[("a.sql", &sql[0]), ("b.sql", &sql[1])])).map(|graph| order(&graph)).ok()
    };
    for earlier in [
        "select id from b where dt = '${date-1}'",
        "select s.id from s left join b on s.id = b.id and b.dt < '${date}'",
    ] {
        assert_eq!(files(earlier).unwrap(), ["a.sql", "b.sql <a.sql"]);
    }
    for uncertain in [
        "select id from b where dt <= '${date}'",
        "select id from b where dt = current_date",
        "select id from b where substr(dt, 1, 7) = substr('${date-1}', 1, 7)",
        "select b.id from b left join s on s.id = b.id and b.dt < '${date}'",
        "with c as (select * from b) select id from c where dt = '${date-1}' union all select id from c",
    ] {
        assert_eq!(files(uncertain), None, "{uncertain}");
    }
}
