//! Scripts that edit tables: their order, and running a date again.

use crate::support::{DAILY_FILE, Project};

const ADD: &str = "merge into total t using (select * from ods.sale) s on t.id = s.id
                   when matched then update set n = t.n + s.n when not matched then insert values (s.id, s.n);";

fn sales(script: &str) -> Project {
    let project = Project::new();
    project.write("ddl.sql", "create table total (id int, n int); create table ods.sale (id int, n int)");
    project.table("ods.sale", &format!("load: {{strategy: overwrite, {DAILY_FILE}}}")).write("job.sql", script);
    project.deliver("2024-03-01", "id,n\n1,1\n").deliver("2024-03-02", "id,n\n1,2\n2,2\n");
    project.load("2024-03-01 --to 2024-03-02");
    project
}

#[test]
fn the_last_date_starts_again_from_what_it_first_found() {
    let swap = "create table next as select id, cast(sum(n) as int) as n
                from (select * from total union all select * from ods.sale) u group by id;
                alter table total rename to old; alter table next rename to total; drop table old";
    for script in [ADD, swap] {
        let project = sales(script);
        project.load("2024-03-02");
        assert_eq!(project.rows("select * from total"), ["1|3", "2|2"]);
        project.deliver("2024-03-02", "id,n\n1,10\n").load("2024-03-02");
        assert_eq!(project.rows("select * from total"), ["1|11"]);
    }
}

#[test]
fn an_input_that_the_script_uses_up_comes_back_too() {
    let project = sales(&format!("{ADD} delete from ods.sale"));
    project.load("2024-03-02 --select job.sql");
    assert_eq!(project.rows("select * from total"), ["1|3", "2|2"]);
}

#[test]
fn an_earlier_date_is_refused_if_it_would_add_twice() {
    let project = sales(ADD);
    project.run("2024-03-01").exits(1).says(&["second time", "terrace restore"]);
    assert_eq!(project.rows("select * from total"), ["1|3", "2|2"]);

    let project = sales(
        "delete from total where id = day('${date}'); insert into total select day('${date}'), sum(n) from ods.sale",
    );
    project.deliver("2024-03-01", "id,n\n1,7\n").load("2024-03-01");
    assert_eq!(project.rows("select * from total"), ["1|7", "2|4"]);
}

#[test]
fn appended_rows_are_found_again_after_an_alter_and_never_doubled_after_an_update() {
    let project = sales("insert into total select * from ods.sale");
    project.write("more.sql", "alter table total rename column n to amount").load("2024-03-02");
    assert_eq!(project.rows("select id, amount from total"), ["1|1", "1|2", "2|2"]);
    project.execute("update total set amount = 0 where id = 2");
    project.run("2024-03-02").exits(1).says(&["second time", "rewritten"]);
}

#[test]
fn a_change_runs_after_the_tables_other_writers_and_before_its_readers() {
    let project = Project::new();
    project.write("ddl.sql", "create table t (n int)");
    project.write("d.sql", "insert overwrite table t values (1), (2)").write("c.sql", "insert into t values (3)");
    project.write("b.sql", "delete from t where n % 2 = 1").write("a.sql", "create table u as select * from t");
    project.load("2024-03-01 --jobs 1");
    assert_eq!(project.rows("select * from u"), ["2"]);
}
