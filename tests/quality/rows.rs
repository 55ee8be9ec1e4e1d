//! The rules that count the bad rows of one table.

use itertools::Itertools;
use serde_json::json;

use super::{check, check_rows, printed, table_of};
use crate::support::Project;

#[test]
fn a_column_of_nulls_is_neither_complete_nor_well_formed() {
    let cases = [
        ("not_null: [a, b]", "fail|2|2"),
        ("pattern: {column: b, regex: '.*'}", "no_data|0|0"),
        ("unique: [b]", "no_data|0|0"),
    ];
    check_rows("(a int, b string)", "(1, NULL), (2, NULL)", &cases);
}

#[test]
fn an_expression_that_is_null_is_bad_unless_skipped() {
    let cases = [
        ("expression: a <= b", "fail|2|3"),
        ("expression: a <= b, nulls: skip", "fail|1|2"),
        ("expression: \"'${date}' = '2024-03-04' -- a comment\"", "pass|0|3"),
    ];
    let project = table_of("", "(a int, b int)", "(1, 1), (2, 1), (NULL, 1)");
    check(&project, "", &cases);
    printed(&project).says(&["a=NULL b=1; a=2 b=1"]);
}

#[test]
fn null_is_in_neither_count_unless_it_is_declared_bad() {
    let cases = [
        ("pattern: {column: a, regex: '[0-9]'}", "pass|0|1"),
        ("pattern: {column: a, regex: '[0-9]'}, nulls: bad", "fail|2|3"),
        ("accepted_values: {column: a, values: ['1']}", "pass|0|1"),
        ("accepted_values: {column: a, values: ['1']}, nulls: bad", "fail|2|3"),
        ("range: {column: a, min: 0}", "pass|0|1"),
        ("range: {column: a, min: 0}, nulls: bad", "fail|2|3"),
        ("unique: [a]", "pass|0|1"),
        ("unique: [a], nulls: bad", "fail|2|3"),
        ("length: {column: a, max: 1}", "pass|0|1"),
        ("length: {column: a, max: 1}, nulls: bad", "fail|2|3"),
        ("references: {columns: [a], table: d.t}", "pass|0|1"),
        ("references: {columns: [a], table: d.t}, nulls: bad", "fail|2|3"),
    ];
    check_rows("(a string)", "('1'), (NULL), (NULL)", &cases);
}

#[test]
fn empty_text_can_be_missing_and_can_match() {
    let cases = [
        ("not_null: [a]", "fail|1|7"),
        ("not_null: {columns: [a], blank: true}", "fail|4|7"),
        (r"pattern: {column: a, regex: '\d*'}", "fail|4|6"),
    ];
    check_rows("(a string)", r"(''), (' \t'), ('　'), (NULL), ('12'), ('12\n'), ('１２')", &cases);
}

#[test]
fn duplicates_are_the_rows_to_delete() {
    let cases =
        [("unique: [a]", "fail|3|5"), ("unique: [a], where: b = 1", "fail|1|2"), ("unique: [b, a]", "fail|2|6")];
    let rows = "('x', NULL), ('x', NULL), ('y', 1), ('y', 1), ('y', 2), (NULL, 1), (NULL, NULL)";
    let samples = &check_rows("(a string, b int)", rows, &cases).json()["results"][0]["samples"];
    assert_eq!(*samples, json!({"columns": ["a", "rows"], "rows": [["x", "2"], ["y", "3"]]}));
}

#[test]
fn equal_values_are_equal_however_they_are_stored() {
    let rows = "(CAST('NaN' AS DOUBLE), map('a', 1, 'b', 2)), (-CAST('NaN' AS DOUBLE), map('b', 2, 'a', 1)), \
                (CAST('-0.0' AS DOUBLE), map('a', 2)), (0D, map('a', 3))";
    let cases = [
        ("unique: [f]", "fail|2|4"),
        ("unique: [m]", "fail|1|4"),
        ("accepted_values: {column: f, values: [0]}", "fail|2|4"),
        ("range: {column: f, min: 0}", "fail|2|4"),
    ];
    check_rows("(f double, m map<string,int>)", rows, &cases);
}

#[test]
fn counts_and_verdicts_are_exact() {
    let project = Project::new();
    project.write("big.csv", format!("a,b\n{}", (0..200_000).map(|a| format!("{a},x\n")).join("")));
    let cases = [
        ("range: {column: a, min: 3}", "fail|3|200000"),
        ("range: {column: a, min: 3}, tolerance: 0.0015%", "pass|3|200000"),
        ("range: {column: a, min: 3}, tolerance: 0.00149%", "fail|3|200000"),
        ("range: {column: a, min: 3}, tolerance: 3", "pass|3|200000"),
        ("range: {column: a, max: 0}, samples: 1", "fail|199999|200000"),
    ];
    let results = &check(&project, "external: {path: big.csv}", &cases).json()["results"];
    let kept = [0, 1, 4].map(|rule| results[rule]["samples"]["rows"].as_array().map_or(0, Vec::len));
    assert_eq!(kept, [3, 0, 1]);
}

#[test]
fn an_or_stays_inside_its_partition() {
    let rows = "(1, '2024-03-03'), (2, '2024-03-03'), (1, '2024-03-04'), (3, '2024-03-04'), (2, '2024-03-05'), \
                (4, '2999-12-31'), (5, 'init')";
    let cases = [
        ("expression: a = 3 OR a = 2, where: a = 1 OR a = 2", "fail|1|1"),
        ("unique: [a], where: a = 1 OR a = 2", "pass|0|1"),
        ("unique: [a], scope: table", "fail|1|6"),
        ("aggregate: {measure: sum(a) FILTER (WHERE a = 3 OR a = 2), max: 3}, where: a = 1 OR a = 3", "pass|NULL|2"),
    ];
    check_rows("(a int) PARTITIONED BY (dt string)", rows, &cases);
}

#[test]
fn lists_and_bounds_are_read_exactly() {
    let columns = "(i bigint, f float, s string, `it's` string, day string, at timestamp)";
    let rows = "(1, 0.1, '110101199001010011', 'a\\'b', '2024-03-04', '2024-03-04 23:59:59'), \
                (2, 0.2, '110101199001010012', 'A\\'b ', '2024-03-05', '2024-03-05 00:00:00'), \
                (9007199254740993, 0.1, '1d', '007', '昨天', NULL)";
    let cases = [
        ("accepted_values: {column: i, values: [1.5, 2, x, 9007199254740992]}", "fail|2|3"),
        ("accepted_values: {column: f, values: [0.1]}", "fail|1|3"),
        ("accepted_values: {column: \"it's\", values: [\"a'b\", 007]}", "fail|1|3"),
        ("range: {column: i, min: 1.5, max: 9007199254740992}", "fail|2|3"),
        ("range: {column: f, max: 0.1}", "fail|1|3"),
        ("range: {column: s, max: 110101199001010011}", "fail|2|3"),
        ("range: {column: day, max: 2024-03-04}", "fail|2|3"),
        ("range: {column: at, max: 2024-03-04}", "fail|1|2"),
        ("range: {column: at, min: '2024-03-04 23:59:59'}", "pass|0|2"),
    ];
    check_rows(columns, rows, &cases);
}

#[test]
fn each_format_knows_a_good_value() {
    // Of each format the first two values are good.
    let formats: [(&str, &[&str]); 7] = [
        ("cn_id", &["990000199001010017", "99000020000229001x", "990000199001010011", "990000199002300016", "1"]),
        ("cn_uscc", &["91990000MA0000ABCH", "91990000MA00000270", "91990000MA0000ABC1", "91990000ma0000abch"]),
        ("cn_mobile", &["13000000000", "19900000000", "12000000000", "130000000001"]),
        ("email", &["a@example.com", "b@mail.example.com", "d@example", "e@@example.com"]),
        ("bank_card", &["4111111111111111", "378282246310005", "4111111111111112", "00000000000"]),
        ("date", &["2024-02-29", "9999-12-31", "2023-02-29", "2024-2-9", "2024-02-09 ", ""]),
        ("date:dd/MM/yyyy HH:mm", &["29/02/2024 23:59", "01/01/1900 00:00", "01/01/2024 24:00", "1/1/2024 00:00"]),
    ];
    let (mut rows, mut cases) = (Vec::new(), Vec::new());
    for (format, values) in formats {
        rows.extend(values.iter().enumerate().map(|(index, value)| format!("('{format}', {}, '{value}')", index < 2)));
        let rule = |good| format!("pattern: {{column: v, format: '{format}'}}, where: \"f = '{format}' AND {good}\"");
        cases.push((rule("good"), "pass|0|2".to_owned()));
        cases.push((rule("NOT good"), format!("fail|{0}|{0}", values.len() - 2)));
    }
    let cases = cases.iter().map(|(rule, expected)| (rule.as_str(), expected.as_str())).collect_vec();
    check_rows("(f string, good boolean, v string)", &rows.join(", "), &cases);
}

/// Java and Rust differ on each of these unless the regex is spelled out for them.
#[test]
fn a_regex_has_one_meaning_whatever_the_engine() {
    let cases = [
        (r"pattern: {column: a, regex: '\w+'}, where: n = 1", "fail|2|3"),
        (r"pattern: {column: a, regex: '^\d+$'}, where: n = 2", "fail|2|3"),
        ("pattern: {column: a, regex: 'a.'}, where: n = 3", "fail|1|3"),
        ("pattern: {column: a, regex: 'we|app'}, where: n = 4", "fail|2|3"),
        ("pattern: {column: a, regex: '(?i)é'}, where: n = 5", "pass|0|2"),
    ];
    let values = [r"a_1 客户 é", r"12 12\n １２", r"a😀 a\r a\n", "app web myapp", "é É"];
    let rows = values.iter().zip(1..).flat_map(|(values, n)| values.split(' ').map(move |a| format!("({n}, '{a}')")));
    check_rows("(n int, a string)", &rows.format(", ").to_string(), &cases);
}

#[test]
fn length_counts_code_points() {
    let cases = [("length: {column: a, min: 2, max: 2}", "fail|2|4"), ("length: {column: n, max: 2}", "fail|1|4")];
    check_rows("(a string, n int)", "('张三', 1), ('😀😀', 10), ('a', -1), ('ab ', 100)", &cases);
}

#[test]
fn a_code_list_gives_the_accepted_values() {
    let project = table_of("", "(a string)", "('01'), ('1'), ('已支付')");
    project.write("standards/codes.yaml", "codes: {status: {01: 已支付, 02: 已退款}}");
    check(&project, "", &[("accepted_values: {column: a, codes: status}", "fail|2|3")]);
}

#[test]
fn missing_partitions_count_from_the_first_rows_on() {
    let rows = "(1, 20240227), (1, 20240229), (2, 20240303), (1, 20240304), (1, 20240306)";
    let cases = [
        ("partitions: {last: 30}", "fail|3|7"),
        ("partitions: {last: 4}", "fail|2|4"),
        ("partitions: {last: 2}", "pass|0|2"),
        ("partitions: {last: 2}, where: a = 1", "fail|1|2"),
        ("partitions: {last: 7}, tolerance: 3", "pass|3|7"),
    ];
    check_rows("(a int) PARTITIONED BY (dt int)", rows, &cases).says(&["2024-02-28, 2024-03-01, 2024-03-02"]);
}
