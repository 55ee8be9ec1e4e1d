//! The rules that judge a number: its arithmetic and its edges.

use itertools::Itertools;
use serde_json::json;

use super::{check_values, declare, printed, table_of, values_on};
use crate::support::Project;

/// One row a day, the last on 4 March.
fn series(kind: &str, values: &[&str]) -> Project {
    let last = chrono::NaiveDate::from_ymd_opt(2024, 3, 4).unwrap();
    let days = std::iter::successors(Some(last), chrono::NaiveDate::pred_opt);
    let mut rows = values.iter().rev().zip(days).map(|(value, day)| format!("({value}, '{day}')"));
    table_of("", &format!("(a {kind}) PARTITIONED BY (dt string)"), &rows.join(", "))
}

#[test]
fn a_measure_of_rows_must_be_a_number_and_no_rows_have_no_sum() {
    let project = table_of("", "(a int, b int, f double)", "(1, NULL, CAST('NaN' AS DOUBLE)), (2, NULL, 1)");
    let cases = [
        ("aggregate: {measure: sum(a) / count(*), within: 1.5}", "pass|1.5"),
        ("aggregate: {measure: sum(a) / count(*), min: 2}, where: a > 1", "pass|2"),
        ("aggregate: {measure: count(DISTINCT a) - count(b), max: 0}, where: a < 2", "fail|1"),
        ("aggregate: {measure: sum(b), min: 0}", "fail|NULL"),
        ("aggregate: {measure: sum(f), min: 0}", "fail|NULL"),
        ("change: {measure: sum(b), within: 1}", "fail|NULL"),
        ("aggregate: {measure: sum(a), min: 0}, where: a > 2", "no_data|NULL"),
        ("aggregate: {measure: count(a), min: 1}, where: a > 2", "fail|0"),
    ];
    check_values(&project, "", &cases);
}

#[test]
fn verdicts_are_exact_and_values_are_rounded_afterwards() {
    let cases = [
        ("change: {measure: sum(a), within: 10%}", "pass|10"),
        ("change: {measure: sum(a), max: 9.9999999999%}", "fail|10"),
        ("change: {measure: sum(a), within: 0.1}", "pass|0.1"),
        ("change: {measure: sum(-a), min: -10%, max: -10%}", "pass|-10"),
        ("aggregate: {measure: sum(a) + 0.0000001, max: 1.1}", "fail|1.1"),
    ];
    let outcome = check_values(&series("decimal(9,2)", &["1.00", "1.10"]), "", &cases);
    let point = json!({"measured": 1.1, "baseline": 1.0, "band": {"min": 0.9, "max": 1.1}});
    assert_eq!(outcome.json()["results"][0]["point"], point);

    let cases = [("change: {measure: sum(a), vs: {mean: 3}, within: 50%}", "pass|50")];
    check_values(&series("int", &["1", "1", "2", "2"]), "", &cases);
    let cases = [("aggregate: {measure: max(a), max: 9007199254740992}", "fail|9007199254740992")];
    check_values(&series("bigint", &["9007199254740993"]), "", &cases);
}

#[test]
fn a_change_from_zero_is_past_any_bound_on_its_side() {
    let cases = [
        ("change: {measure: sum(a * 0), within: 0%}", "pass|0"),
        ("change: {measure: sum(a), max: 1000000%}", "fail|NULL"),
        ("change: {measure: sum(a), min: -1%}", "pass|NULL"),
        ("change: {measure: sum(-a), min: -1000000%}", "fail|NULL"),
        ("change: {measure: sum(a), within: 5}", "pass|5"),
    ];
    check_values(&series("int", &["0", "5"]), "", &cases);
}

#[test]
fn a_spike_is_no_part_of_its_own_baseline() {
    let cases = [
        ("anomaly: {measure: sum(a), min_points: 3}", "fail|90"),
        ("anomaly: {measure: sum(a), min_points: 3, min: -3}", "pass|90"),
        ("anomaly: {measure: sum(a), min_points: 4}", "no_data|NULL"),
        ("anomaly: {measure: sum(a), season: 2, min_points: 2}", "no_data|NULL"),
        ("change: {measure: sum(a), vs: {mean: 5}, within: 50%}", "fail|900"),
        ("change: {measure: sum(a), vs: {mean: 6}, within: 50%}", "no_data|NULL"),
    ];
    let outcome = check_values(&series("int", &["9", "11", "10", "100"]), "", &cases);
    assert_eq!(outcome.json()["results"][0]["point"]["band"], json!({"min": 7, "max": 13}));
}

#[test]
fn a_measure_that_never_moves_is_no_anomaly_until_it_does() {
    let mut values = [["0.3"; 29].as_slice(), &["0.30000000000000004", "0.3000000000000002"]].concat();
    check_values(&series("double", &values), "", &[("anomaly: {measure: sum(a)}", "pass|0")]);
    values.push("0.300001");
    check_values(&series("double", &values), "", &[("anomaly: {measure: sum(a)}", "fail|NULL")]);
}

#[test]
fn a_trend_expects_its_line_and_a_season_its_like() {
    let cases = [
        ("anomaly: {measure: sum(a), min_points: 3, trend: true}", "pass|0"),
        ("anomaly: {measure: sum(a), points: 3, within: 2}", "pass|2"),
    ];
    check_values(&series("int", &["10", "20", "30", "40"]), "", &cases);
    let cases = [("anomaly: {measure: sum(a), points: 3, season: 2}", "pass|-3")];
    check_values(&series("int", &["900", "500", "9", "500", "10", "500", "11", "500", "7"]), "", &cases);
}

#[test]
fn a_month_before_the_31st_is_the_last_day_of_february() {
    let rows = "(1, '2023-03-31'), (2, '2024-02-29'), (3, '2024-03-02'), (4, '2024-03-24'), (8, '2024-03-31')";
    let project = table_of("", "(a int) PARTITIONED BY (dt date)", rows);
    let rules = ["year", "month", "week", "day"].map(|vs| format!("change: {{measure: sum(a), vs: {vs}, max: 9}}"));
    declare(&project, "", rules.iter().map(String::as_str));
    assert_eq!(values_on(&project, "2024-03-31"), ["pass|7", "pass|6", "pass|4", "no_data|NULL"]);
}

#[test]
fn shares_count_null_as_a_value_and_an_edge_goes_up() {
    let rows = "(1, 'x', '2024-03-03'), (10, NULL, '2024-03-03'), \
                (9, 'x', '2024-03-04'), (10, NULL, '2024-03-04'), (11, NULL, '2024-03-04'), (12, NULL, '2024-03-04')";
    let project = table_of("", "(n int, s string) PARTITIONED BY (dt string)", rows);
    let cases = [
        ("distribution: {column: s, max: 0.25}", "fail|0.274653"),
        ("distribution: {column: n, bins: [10], max: 0.3}", "pass|0.274653"),
        ("distribution: {column: n, max: 0}, where: n = 10", "pass|0"),
        ("distribution: {column: n, max: 99}, where: s = 'x'", "pass|18.418839"),
        ("distribution: {column: n, max: 1}, where: n > 10", "no_data|NULL"),
    ];
    check_values(&project, "", &cases);
    printed(&project).says(&["s=x share=25.00% 2024-03-03=50.00%"]);

    project.write("wide.csv", format!("a,b\n{}", (0..1001).map(|a| format!("{a},x\n")).join("")));
    project.remove("ddl.sql");
    let cases =
        [("distribution: {column: a, max: 1}", "error|NULL"), ("distribution: {column: b, max: 1}", "no_data|NULL")];
    check_values(&project, "external: {path: wide.csv}", &cases).says(&["over 1000 values"]);
}
