use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::{refused, with_table};
use crate::support::Project;

const ALL: &str = "select * from t";

#[test]
fn update_computes_from_the_old_row_and_casts_to_the_column() {
    let project = with_table();
    project.execute("update t set id = concat(id, 0), name = id where name <> '张三'");
    assert_eq!(project.rows(ALL), ["10|1|a", "2|NULL|a", "3|张三|b"]);
    project.execute("update t as x set x.dt = 'c' where x.id in (select max(id) from t) or id = 3");
    assert_eq!(project.rows(ALL), ["10|1|c", "2|NULL|a", "3|张三|c"]);
    project.execute("update t set name = (select max(o.id) from t o where o.dt = t.dt)");
    assert_eq!(project.rows(ALL), ["10|10|c", "2|2|a", "3|10|c"]);
}

#[test]
fn delete_keeps_rows_for_which_the_condition_is_null() {
    let project = with_table();
    project.execute("insert into t values (4, 'dee', null), (5, 'eve', null); delete from t where name < 'e'");
    assert_eq!(project.rows(ALL), ["2|NULL|a", "3|张三|b", "5|eve|NULL"]);
    project.execute("delete from t where exists (select 1 from t o where o.id = t.id + 1)");
    assert_eq!(project.rows(ALL), ["3|张三|b", "5|eve|NULL"]);
    project.execute("delete from t");
    assert_eq!(project.rows("select count(*) from t"), ["0"]);
}

#[test]
fn merge_applies_the_first_clause_that_fits() {
    let project = with_table();
    project.execute(
        "merge into t using (values (1, 'x', 'D'), (2, 'bob', 'U'), (4, 'dee', 'I'), (5, 'eve', 'D'), (null, 'nobody', 'I'))
           as s (id, name, op) on t.id = s.id
         when matched and op = 'D' then delete
         when matched then update set name = s.name
         when not matched and op <> 'D' then insert (dt, id, name) values ('c', id, name)
         when not matched by source then update set name = concat(t.name, '?')",
    );
    assert_eq!(project.rows(ALL), ["2|bob|a", "3|张三?|b", "4|dee|c", "NULL|nobody|c"]);
    project.execute(
        "create temporary table s as select 'd' as dt, 'z' as name, id from values (4), (6) as v (id);
         merge into t a using s on a.id = s.id when matched then update set * when not matched then insert *",
    );
    assert_eq!(project.rows("select * from t where id > 3"), ["4|z|d", "6|z|d"]);
}

#[test]
fn a_row_matched_twice_and_other_mistakes_change_nothing() {
    let project = with_table();
    let twice = "merge into t using (values (1), (1), (9), (9)) as s (id) on t.id = s.id";
    refused(&project, &format!("{twice} when matched then delete"), &["more than one row", "default.t"]);
    refused(&project, "update t set nmae = 1 where false", &["no column `nmae`"]);
    refused(&project, "update t set id = 1, id = 2", &["two values"]);
    refused(&project, "update t set id = nothing where false", &["nothing"]);
    refused(&project, "delete from t where id = 1 limit 1", &["limit"]);
    refused(&project, &format!("{twice} when not matched then insert values (1)"), &["takes 3"]);
    project.text(&["query", "delete from t"]).exits(2).says(&["--write"]);
    project.execute(&format!("{twice} when not matched then insert values (id, 'new', 'b')"));
    assert_eq!(project.rows("select id from t"), ["1", "2", "3", "9", "9"]);
}

#[test]
fn random_changes_agree_with_a_map() {
    let (mut rng, project) = (Rng::with_seed(6), Project::new());
    project.execute("create table t (k int, v int) partitioned by (p int)");
    let mut model = BTreeMap::<u8, (u32, u8)>::new();
    for _ in 0..4 {
        let mut script = Vec::new();
        for _ in 0..3 {
            let batch: BTreeMap<_, _> = (0..6).map(|_| (rng.u8(..12), (rng.u32(..9), rng.u8(..3)))).collect();
            let rows = batch.iter().map(|(k, (v, p))| format!("({k}, {v}, {p})")).join(", ");
            script.push(format!(
                "merge into t using (values {rows}) as s (k, v, p) on t.k = s.k when matched and s.v < 2 then delete
                 when matched then update set v = t.v + s.v, p = s.p when not matched then insert *"
            ));
            for (key, (value, part)) in batch {
                match model.remove(&key) {
                    Some(_) if value < 2 => {}
                    old => _ = model.insert(key, (old.map_or(0, |old| old.0) + value, part)),
                }
            }
            let (part, least) = (rng.u8(..3), rng.u32(..20));
            script.push(format!(
                "update t set v = v * 2 where p = {part}; delete from t where v > {least} and p = {part}"
            ));
            model.values_mut().filter(|row| row.1 == part).for_each(|row| row.0 *= 2);
            model.retain(|_, row| row.1 != part || row.0 <= least);
        }
        project.execute(&script.join(";\n"));
        assert_eq!(project.rows(ALL), model.iter().map(|(k, (v, p))| format!("{k}|{v}|{p}")).sorted().collect_vec());
    }
}
