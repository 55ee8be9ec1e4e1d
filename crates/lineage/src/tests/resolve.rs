use terrace_sql::{Diagnostic, Query, Source, StatementKind, Variables};

use crate::{Read, ResolvedScript, replace_as_of, resolve_query, resolve_script};

fn script(text: &str) -> ResolvedScript {
    resolve_script(&Source::new("job.sql", text), &Variables::default())
}

fn tables(reads: &[Read]) -> Vec<String> {
    reads.iter().map(|read| read.table.to_string()).collect()
}

/// Printed without backquotes.
fn resolved(text: &str) -> (String, Vec<String>) {
    let resolved = resolve_query(&Query::parse(text).unwrap(), "db").unwrap();
    (resolved.sql.to_string().replace('`', ""), tables(&resolved.reads))
}

#[test]
fn tables_get_two_lower_case_parts_wherever_they_stand() {
    let (sql, reads) = resolved(
        "select T.x, (select 1 from a) from T join ODS.b on exists (select 1 from c), explode(xs)
         where x in (select y from d) order by (select 1 from e)",
    );
    assert!(sql.starts_with("SELECT T.x, (SELECT 1 FROM db.a) FROM db.t JOIN ods.b ON"), "{sql}");
    assert_eq!(reads, ["db.a", "db.t", "ods.b", "db.c", "db.d", "db.e"]);
}

#[test]
fn a_cte_hides_a_table_only_after_its_definition_and_inside_its_query() {
    let (sql, reads) = resolved("with A as (select * from a, b), b as (select * from a) select * from B, db.b");
    let expected =
        "WITH a AS (SELECT * FROM db.a CROSS JOIN db.b), b AS (SELECT * FROM a) SELECT * FROM b CROSS JOIN db.b";
    assert_eq!((sql.as_str(), reads.len()), (expected, 3));
    assert_eq!(resolved("select * from (with c as (select 1) select * from (select * from c) i) s, c").1, ["db.c"]);
    assert_eq!(resolved("with a as (select * from (select 1) i, a) select 1").1, ["db.a"]);
    assert!(script("with a as (select 1), A as (select 2) select 1").problems[0].message.contains("twice"));
}

#[test]
fn a_read_knows_its_place() {
    let script = script("set t=Orders;\nuse ods;\nselect *\nfrom ${t} o");
    let read = &script.statements[2].reads[0];
    assert_eq!((read.table.to_string().as_str(), read.span.line(), read.span.text()), ("ods.orders", 4, "${t}"));
}

#[test]
fn temporary_objects_hide_stored_tables_until_they_are_dropped() {
    let script = script(
        "create temporary table t as select * from t;
         create temporary view v as select 1;
         insert into t select * from default.t, v, default.v;
         use other;
         select * from v, t;
         drop table default.t; drop view v;
         insert into default.t select * from v",
    );
    let reads: Vec<_> = script.statements.iter().map(|statement| tables(&statement.reads).join(" ")).collect();
    assert_eq!(reads, ["default.t", "", "default.v", "", "other.t", "", "", "other.v"]);
    let writes: Vec<_> = script.statements.iter().map(|statement| statement.writes.len()).collect();
    assert_eq!(writes, [0, 0, 0, 0, 0, 0, 0, 1]);
    let StatementKind::Insert(inserts) = &script.statements[2].kind else { panic!() };
    assert!(crate::is_temporary(&inserts[0].table.name));
}

#[test]
fn every_reason_not_to_run_is_a_problem() {
    let script = script("drop database a;\nselect '${x}';\nselect (");
    assert_eq!(script.problems.iter().map(|it| it.span.as_ref().unwrap().line()).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn a_table_as_of_a_date_is_replaced_under_its_name() {
    let replaced = |text: &str| {
        let mut query = resolve_query(&Query::parse(text)?, "iol")?.sql;
        replace_as_of(&mut query, |table, time| match time {
            "never" => Err(Diagnostic::new("not a date")),
            _ => Query::parse(&format!("select * from {table} where d = '{time}'")),
        })?;
        Ok::<_, Diagnostic>(query.to_string())
    };
    assert_eq!(
        replaced("select * from c for system_time as of '1' join c for system_time as of date '2' old using (id)")
            .unwrap(),
        "SELECT * FROM (SELECT * FROM iol.c WHERE d = '1') AS `c` \
         JOIN (SELECT * FROM iol.c WHERE d = '2') AS old USING(id)"
    );
    assert_eq!(replaced("select 1 from\nc for system_time as of 'never'").unwrap_err().span.unwrap().line(), 2);
    assert!(replaced("select 1 from c for system_time as of now()").unwrap_err().message.contains("written out"));
    let of_cte = replaced("with c as (select 1) select 1 from c for system_time as of '1'");
    assert!(of_cte.unwrap_err().message.contains("no history"));
}
