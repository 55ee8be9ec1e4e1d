//! The rules that read a second table, a query or a file, and where that puts their task in a run.

use super::{DAY, check, check_values, daily, declare, printed, table_of};
use crate::support::Project;

/// `d.t` and `d.u`, each with its columns and rows.
fn two_tables(ours: (&str, &str), theirs: (&str, &str)) -> Project {
    let project = table_of("", ours.0, ours.1);
    project.write("more.sql", format!("CREATE TABLE d.u {};", theirs.0));
    project.execute(&format!("INSERT INTO d.u VALUES {}", theirs.1));
    project
}

#[test]
fn a_key_is_looked_for_in_the_other_tables_own_scope() {
    let theirs = "('1', 1, '2024-03-04'), ('2', 1, '2024-03-03'), ('3', 1, '2024-03-05'), ('4.5', 1, '2024-03-04'), \
                  (NULL, 1, '2024-03-04')";
    let project = two_tables(
        ("(a int, b int)", "(1, 1), (1, NULL), (2, 1), (2, 1), (3, 1), (4, 2), (NULL, 1)"),
        ("(id string, b int) PARTITIONED BY (dt string)", theirs),
    );
    let cases = [
        ("references: {columns: [a], table: d.u, to: [id]}", "fail|4|6"),
        ("references: {columns: [a], table: d.u, to: [id], to_scope: table}", "fail|2|6"),
        ("references: {columns: [a, b], table: d.u, to: [id, b]}", "fail|4|5"),
        ("references: {columns: [b], table: d.u}, where: a < 4", "pass|0|4"),
    ];
    check(&project, "", &cases);
    printed(&project).says(&["a=2 rows=2; a=3 rows=1"]);
}

#[test]
fn rows_are_compared_by_key_and_null_equals_only_null() {
    let ours = "(1, 1.5, 'a'), (2, NULL, 'a'), (3, 1, 'a'), (4, 1, 'a'), (4, 1, 'a'), (5, 1, 'a'), (NULL, NULL, 'a')";
    let theirs = "(1, '1.500', 0), (2, '0', 0), (3, '1.001', 0), (4, '1', 0), (6, '1', 0), (NULL, NULL, 0)";
    let project = two_tables(("(id int, v decimal(9,2), w string)", ours), ("(id bigint, v string, x int)", theirs));
    project.write("theirs.csv", "ID,w\r\n1,a\r\n2,b\r\n");
    let cases = [
        ("compare: {with: {table: d.u}, key: [id]}", "fail|5|7"),
        ("compare: {with: {table: d.u}, key: [id], columns: []}", "fail|3|7"),
        ("compare: {with: {sql: select * from d.u where id = 1}, key: [id]}, where: id = 1", "pass|0|1"),
        ("compare: {with: {file: theirs.csv}, key: [id]}, where: id <= 2", "fail|1|2"),
        ("compare: {with: {file: theirs.csv}, key: [id], columns: [v]}", "error|NULL|NULL"),
    ];
    check(&project, "", &cases).says(&["differs in v", "repeated here", "only here", "only there", "differs in w"]);
}

#[test]
fn reconciling_misses_neither_a_one_sided_group_nor_a_null() {
    let columns = "(region string, a int)";
    let project = two_tables(
        (columns, "('both', 100), ('here', 5), (NULL, 7), ('null', NULL), ('zero', NULL)"),
        (columns, "('both', 102), ('there', 6), (NULL, 7), ('null', 4)"),
    );
    let by_region = |more: &str| format!("reconcile: {{with: {{table: d.u}}, measure: sum(a), by: [region]{more}}}");
    let rules = [by_region(""), by_region(", within: 5"), by_region(", within: 2%"), by_region(", within: 100%")];
    let cases = [
        (rules[0].as_str(), "fail|4|6"),
        (&rules[1], "fail|1|6"),
        (&rules[2], "fail|3|6"),
        (&rules[3], "fail|1|6"),
        ("reconcile: {with: {table: d.u}}", "fail|1|1"),
        ("reconcile: {with: {table: d.u}}, where: region IS DISTINCT FROM 'zero'", "pass|0|1"),
        ("reconcile: {with: {sql: select * from d.u where false}}, where: a < 0", "no_data|0|0"),
        ("reconcile: {with: {table: d.u}, measure: max(region)}", "error|NULL|NULL"),
    ];
    assert_eq!(check(&project, "", &cases).json()["results"][0]["value"], 6);
    printed(&project).says(&["region=here here=5 there=0", "5 here and 4 there"]);
}

#[test]
fn the_order_in_which_doubles_are_added_is_no_difference() {
    let project = two_tables(("(a double)", "(0.1), (0.2)"), ("(a double)", "(0.3)"));
    let cases = [
        ("reconcile: {with: {table: d.u}, measure: sum(a)}", "pass|0"),
        ("reconcile: {with: {table: d.u}, measure: max(a)}", "fail|0.1"),
        ("reconcile: {with: {sql: \"select double('NaN') as a\"}, measure: sum(a), within: 9%}", "fail|NULL"),
    ];
    check_values(&project, "", &cases);
}

#[test]
fn a_query_sees_the_rows_of_the_rule_and_may_join_any_table() {
    let project = two_tables(
        ("(a int) PARTITIONED BY (dt string)", "(1, '2024-03-03'), (1, '2024-03-04'), (2, '2024-03-04')"),
        ("(a int)", "(1), (1)"),
    );
    let cases = [
        ("sql: 'select * from ${rows} where a = 1 or a = 2'", "fail|2|2"),
        ("sql: 'select * from ${rows} r join d.u u on r.a = u.a'", "fail|2|2"),
        ("sql: 'with c as (select a from ${rows}) select * from c where a = 1;', where: a > 1", "pass|0|1"),
    ];
    check(&project, "", &cases);
    declare(&project, "", ["sql: insert into d.u values (1)"]);
    project.text(&["quality"]).exits(2).says(&["tables/d.t.yaml:4"]);
}

#[test]
fn a_table_that_a_rule_names_is_loaded_first_and_only_a_blocking_rule_is_blocked_with_it() {
    let rules = [
        "references: {columns: [a], table: d.z}",
        "reconcile: {with: {sql: 'select * from d.z'}}",
        "sql: 'select * from ${rows} r left anti join d.z z on r.a = z.a'",
    ];
    for (rule, (severity, status)) in rules.into_iter().zip([("fail", "blocked"), ("warn", "ok"), ("fail", "blocked")])
    {
        let project = Project::new();
        project.table("d.y", "load: {strategy: overwrite, from: {file: 'y/${date}.csv'}}");
        project.table("d.z", "load: {strategy: overwrite, from: {table: d.y}}");
        declare(&project, &daily("snapshot"), [format!("{rule}, severity: {severity}").as_str()]);
        project.deliver("2024-03-03", "a,b\n1,x\n").write("y/2024-03-03.csv", "a,b\n1,x\n");
        let told = project.text(&["run", "--date", "2024-03-03"]).exits(0).to_string();
        assert!(!told.contains("warning"), "{told}");
        let statuses = project.deliver(DAY, "a,b\n1,x\n").run(DAY).exits(1).statuses();
        assert_eq!(statuses, [format!("d.t|{status}").as_str(), "d.y|failed", "d.z|blocked"], "{rule}");
    }
}

#[test]
fn a_rule_that_names_a_table_built_from_its_own_is_refused() {
    let project = Project::new();
    project.table("d.after", "load: {strategy: snapshot, from: {table: d.t}}");
    declare(&project, &daily("snapshot"), ["reconcile: {with: {table: d.after}}"]);
    project.run(DAY).exits(2).says(&["wait for each other", "tables/d.t.yaml:4", "move that rule"]);
}
