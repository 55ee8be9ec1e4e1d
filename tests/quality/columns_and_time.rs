//! `schema` and `freshness`.

use super::{DAY, check_values, daily, declare, table_of, values_on};
use crate::support::{Outcome, Project};

#[test]
fn each_batch_is_held_against_the_columns_that_the_one_before_had() {
    let project = Project::new();
    declare(&project, &daily("increment"), ["schema: {}, severity: warn", "schema: {allow: added}"]);
    project.deliver("2024-03-01", "a,b\nx,\n").deliver("2024-03-02", "b,a\n1,x\n").deliver(DAY, "a,b,c\nx,1,y\n");
    project.load("2024-03-01 --to 2024-03-02");
    project.text(&["run", "--date", DAY]).exits(0).says(&["`c` added since 2024-03-02"]);
    assert_eq!(values_on(&project, "2024-03-01"), ["no_data|NULL", "no_data|NULL"]);
    assert_eq!(values_on(&project, "2024-03-02"), ["pass|0", "pass|0"]);

    project.load("2024-03-02");
    assert_eq!(values_on(&project, DAY), ["warn|1", "pass|0"]);
    project.deliver("2024-03-05", "a,b,c\nx,1.5,y\n").run("2024-03-05").exits(1).says(&["`b` retyped from bigint"]);
}

#[test]
fn listed_columns_may_be_in_any_order_and_leave_partitions_out() {
    let project = table_of("", "(a bigint, b varchar(9)) PARTITIONED BY (dt string)", "(1, 'x', '2024-03-04')");
    let cases = [
        ("schema: {columns: {B: string, a: BIGINT}}", "pass|0"),
        ("schema: {columns: {a: bigint, b: string, dt: int}}", "pass|0"),
        ("schema: {columns: {a: int, c: 'decimal(9,2)'}}", "fail|3"),
        ("schema: {columns: {a: int, c: date}, allow: [added, retyped], max: 1}", "pass|1"),
    ];
    check_values(&project, "", &cases).says(&["`a` retyped from int to bigint, `b` added, `c` dropped"]);
}

#[test]
fn a_time_is_read_in_the_projects_zone_whatever_the_machines_is() {
    let spellings = [
        ("2024-03-04 22:00:00", "pass|7200"),
        ("2024-03-04T14:00:00Z", "pass|7200"),
        ("2024/3/4 21:59:59.5", "fail|7200.5"),
        ("20240304230000", "pass|3600"),
        ("2024-03-03", "fail|86400"),
        ("20240304", "pass|0"),
        ("2024-03-06 00:00:00", "pass|0"),
        ("2024-03-06 00:00:01", "fail|NULL"),
        ("昨天", "fail|NULL"),
    ];
    let rows: Vec<_> = spellings.iter().zip(0..).map(|((text, _), n)| format!("({n}, '{text}')")).collect();
    let project = table_of("", "(n int, at string)", &rows.join(", "));
    let rules: Vec<_> =
        (0..rows.len()).map(|n| format!("freshness: {{column: at, max: 2h}}, where: n = {n}")).collect();
    declare(&project, "", rules.iter().map(String::as_str));
    let expected: Vec<_> = spellings.iter().zip(0..).map(|((_, result), n)| format!("r{n:02}|{result}")).collect();
    for zone in ["UTC", "America/Los_Angeles"] {
        let outcome = Outcome::of(project.command(&["quality", "--date", DAY, "--format", "json"]).env("TZ", zone));
        assert_eq!(outcome.fields("results", &["id", "status", "value"]), expected);
    }
}

#[test]
fn a_date_stands_for_its_end_and_age_is_in_real_seconds() {
    let rows = "(DATE '2024-03-09', TIMESTAMP '2024-03-10 01:00:00'), (DATE '9999-12-31', NULL)";
    let project = table_of("", "(day date, at timestamp)", rows);
    // The clocks went forward at 02:00 on 10 March.
    project.write("terrace.yaml", "name: test\ntimezone: America/New_York");
    let rules = ["{column: day, max: 1d}", "{column: at, max: 1d}", "{column: at, max: 1d, as_of: now}"];
    declare(&project, "", rules.map(|rule| format!("freshness: {rule}")).iter().map(String::as_str));
    project.write("clock", "2024-03-12T06:00:00Z");
    let mut command = project.command(&["quality", "--date", "2024-03-10", "--format", "json"]);
    let outcome = Outcome::of(command.env("TERRACE_CLOCK", project.path("clock")));
    assert_eq!(outcome.fields("results", &["id", "value"]), ["r00|82800", "r01|79200", "r02|172800"]);
}

#[test]
fn freshness_reads_epoch_numbers_and_takes_a_date_in_date_format_for_its_end() {
    let columns = "(seconds bigint, millis string, day string, month int)";
    let project = table_of("", columns, "(1709564400, '1709564400500', '2024.03.04', 202403)");
    project.write("terrace.yaml", "name: test\ntimezone: Asia/Shanghai\ndate_format: yyyy.MM.dd");
    let cases = [
        ("freshness: {column: seconds, max: 1h}", "pass|3600"),
        ("freshness: {column: millis, max: 1h}", "pass|3599.5"),
        ("freshness: {column: day, max: 1h}", "pass|0"),
    ];
    check_values(&project, "", &cases);
    project.write("terrace.yaml", "name: test\nevery: month\ndate_format: yyyyMM");
    declare(&project, "", ["freshness: {column: month, max: 1h}"]);
    assert_eq!(values_on(&project, "202403"), ["pass|0"]);
}
