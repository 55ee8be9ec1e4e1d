//! Which status a result has, and what that blocks.

use super::{DAY, check, daily, declare, table_of};
use crate::support::{NO_ROWS, Project};

#[test]
fn no_rows_is_no_data_and_a_count_of_zero() {
    let project = table_of("", "(a int)", "(1)");
    let cases = [
        ("not_null: [a], where: a > 1", "no_data|0|0"),
        ("unique: [a], where: a > 1", "no_data|0|0"),
        ("row_count: {max: 0}, where: a > 1", "pass|NULL|0"),
        ("row_count: {min: 1, max: 1}", "pass|NULL|1"),
    ];
    let outcome = check(&project, "", &cases).exits(0);
    assert_eq!(outcome.fields("results", &["id", "value"]), ["r00|NULL", "r01|NULL", "r02|0", "r03|1"]);

    project.execute("INSERT OVERWRITE TABLE d.t SELECT a FROM d.t WHERE a > 1");
    let cases = [
        ("not_null: [a]", "no_data|0|0"),
        ("unique: [a]", "no_data|0|0"),
        ("row_count: {max: 9}", "no_data|NULL|0"),
        ("row_count: {min: 1}", "fail|NULL|0"),
    ];
    let outcome = check(&project, "", &cases).exits(1);
    assert_eq!(outcome.fields("results", &["blocks", "value"]), ["true|0", "true|NULL", "true|NULL", "true|NULL"]);
}

#[test]
fn a_table_that_may_be_empty_is_so_only_on_a_date_that_was_loaded() {
    let project = Project::new();
    declare(&project, &daily("increment"), ["not_null: [a]"]);
    let verdict = |date| project.json(&["quality", "--date", date]).fields("results", &["status", "blocks"]);
    assert_eq!(verdict(DAY), ["no_data|true"]);

    project.deliver("2024-03-03", "a,b\n1,2\n").deliver(DAY, "a,b\n").load("2024-03-03 --to 2024-03-04");
    assert_eq!(verdict(DAY), ["no_data|false"]);
    assert_eq!(verdict("2024-03-05"), ["no_data|true"]);

    declare(&project, &daily("increment"), ["row_count: {min: 1}"]);
    project.run(DAY).exits(1).says(&["expected a row count of at least 1; found 0"]);
}

#[test]
fn a_rule_that_cannot_run_is_the_only_error() {
    let project = Project::new();
    project.deliver(DAY, "amount,b\n1,x\n").table("d.t", &daily("snapshot")).load(DAY);
    let cases = [
        ("not_null: [amout]", "error|NULL|NULL"),
        ("expression: gone > 0", "error|NULL|NULL"),
        ("expression: amount + 1", "error|NULL|NULL"),
        ("unique: [b], where: gone > 0", "error|NULL|NULL"),
        ("aggregate: {measure: max(b), max: 1}", "error|NULL|NULL"),
        ("change: {measure: sum(gone), within: 1}", "error|NULL|NULL"),
        ("references: {columns: [b], table: d.gone}", "error|NULL|NULL"),
        ("sql: 'select gone from ${rows}'", "error|NULL|NULL"),
        ("unique: [b]", "pass|0|1"),
        ("not_null: [b]", "pass|0|1"),
    ];
    check(&project, &daily("snapshot"), &cases).exits(1).says(&["tables/d.t.yaml:4", "did you mean `amount`?"]);
    check(&project, &daily("snapshot"), &[("not_null: [gone], severity: warn", "error|NULL|NULL")]).exits(0);
}

#[test]
fn a_breach_keeps_the_last_good_data_and_blocks_only_what_is_downstream() {
    let project = Project::new();
    declare(&project, &daily("overwrite"), ["unique: [a], description: 编号唯一", "not_null: [b], severity: warn"]);
    project.table("d.after", "load: {strategy: snapshot, from: {table: d.t}}").table("d.beside", &daily("snapshot"));
    project.deliver("2024-03-03", "a,b\n1,x\n2,\n").load("2024-03-03");

    let outcome = project.deliver(DAY, "a,b\n3,y\n3,z\n").run(DAY).exits(1).says(&["编号唯一"]);
    project.text(&["run", "--date", DAY]).exits(1).says(&["found 1 bad row of 2", "such as a=3 rows=2"]);
    assert_eq!(outcome.statuses(), ["d.after|blocked", "d.beside|ok", "d.t|failed"]);
    assert_eq!(project.rows("SELECT * FROM d.t"), ["1|x", "2|NULL"]);
    assert_eq!(project.rows("SELECT * FROM d.after WHERE dt = '2024-03-04'"), NO_ROWS);

    project.deliver(DAY, "a,b\n3,y\n").load(DAY);
    assert_eq!(project.rows("SELECT a, b FROM d.after WHERE dt = '2024-03-04'"), ["3|y"]);
}

#[test]
fn strict_fails_on_anything_but_a_pass() {
    let project = table_of("", "(a int)", "(1)");
    let cases = [("not_null: [a]", 0), ("range: {column: a, min: 2}, severity: warn", 1), ("anomaly: {}", 1)];
    for (rule, exit) in cases {
        declare(&project, "", [rule]);
        project.text(&["quality"]).exits(0);
        project.text(&["quality", "--strict"]).exits(exit);
    }
}

#[test]
fn a_batch_partition_that_holds_no_date_is_an_error_and_not_an_empty_batch() {
    let project = Project::new();
    project.write("ddl.sql", "CREATE TABLE d.t (a int) PARTITIONED BY (region string, dt string);");
    project.write("fill.sql", "INSERT OVERWRITE TABLE d.t PARTITION (region = 'north', dt = '${date}') SELECT NULL;");
    declare(&project, "allow_empty: true", ["not_null: a"]);
    project.run(DAY).exits(1).says(&["no value of the batch partition `region` is a date"]);
    declare(&project, "partition: dt", ["not_null: a"]);
    project.run(DAY).exits(1).says(&["1 bad row of 1"]);
}
