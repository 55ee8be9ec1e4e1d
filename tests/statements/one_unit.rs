//! Whatever a script has done before it fails, is blocked or is killed, readers see none of it.

use super::with_table;
use crate::support::{HeldRun, Project};

const STATEMENTS: [&str; 13] = [
    "truncate table t",
    "drop table t; create table t (other int)",
    "create or replace table t as select 1 as other",
    "create table t_next as select * from t where id = 1; alter table t rename to t_old",
    "create table t_next as select 1; alter table t rename to t_old; alter table t_next rename to t",
    "update t set name = 'changed'",
    "delete from t where id > 1",
    "merge into t using (select 1 as id) s on t.id = s.id when matched then delete",
    "load data inpath 'rows.txt' overwrite into table t partition (dt = 'a')",
    "alter table t change name title string first; alter table t drop column id",
    "alter table t partition (dt = 'a') rename to partition (dt = 'c')",
    "alter table t drop partition (dt >= 'a')",
    "insert overwrite directory 'out' select * from t",
];

fn seen(project: &Project) -> (Vec<String>, Vec<String>, bool) {
    (project.rows("select * from t"), project.rows("show tables"), project.root().join("out").exists())
}

#[test]
fn a_script_that_fails_or_is_killed_leaves_the_last_good_data() {
    let project = with_table();
    project.write("rows.txt", "9\x01nine\n").execute("create table last (n int)");
    let good = seen(&project);
    for statement in STATEMENTS {
        project.write("job.sql", format!("{statement};\nload data inpath 'late.txt' into table last"));
        project.run("2024-03-01").exits(1).says(&["job.sql:2", "late.txt"]);
        let held = HeldRun::start(&project, "2024-03-01", "late.txt");
        assert_eq!(project.rows("select * from t"), good.0, "{statement}");
        held.kill();
        project.remove("job.sql");
        assert_eq!(seen(&project), good, "{statement}");
    }
}

#[test]
fn rules_see_the_result_of_a_swap_and_hold_back_its_export() {
    let project = Project::new();
    project.write("ddl.sql", "create table dw.t (n int)").table("dw.t", "rules:\n  - range: {column: n, max: 1}");
    project.write(
        "swap.sql",
        "use dw; create table t_next as select day('${date}') as n;
         alter table t rename to t_old; alter table t_next rename to t; drop table t_old;
         insert overwrite directory 'out' select * from t",
    );
    project.write("a_reader.sql", "create table dw.copy as select * from dw.t");
    project.run("2024-03-01 --to 2024-03-02").exits(1).says(&["range.n"]);
    assert_eq!(project.rows("select * from dw.t union all select * from dw.copy"), ["1", "1"]);
    assert_eq!(std::fs::read_to_string(project.path("out/000000_0")).unwrap(), "1\n");
    assert_eq!(project.rows("show tables in dw"), ["copy", "t"]);
}
