//! Quality rules: what each kind counts, what a verdict blocks, and the faults that users of other tools met.

use itertools::Itertools;

use crate::support::{DAILY_FILE, NO_ROWS, Outcome, Project};

const DAY: &str = "2024-03-04";

/// A table `d.t` with these columns and rows, the rows written as after `VALUES`.
fn table_of(settings: &str, columns: &str, rows: &str) -> Project {
    let project = Project::with_settings(settings);
    project.write("ddl.sql", format!("CREATE TABLE d.t {columns};"));
    project.execute(&format!("INSERT INTO d.t VALUES {rows}"));
    project
}

/// Gives `d.t` these rules, with the ids r00, r01 and so on. `head` is the rest of its YAML.
fn declare<'a>(project: &Project, head: &str, rules: impl IntoIterator<Item = &'a str>) {
    let mut items = rules.into_iter().enumerate().map(|(index, rule)| format!("  - {{id: r{index:02}, {rule}}}"));
    project.table("d.t", &format!("{head}\nrules:\n{}", items.join("\n")));
}

/// Audits `d.t`. Each rule is paired with the `status|bad_rows|tested_rows` that it must give.
#[track_caller]
fn check(project: &Project, head: &str, cases: &[(&str, &str)]) -> Outcome {
    declare(project, head, cases.iter().map(|(rule, _)| *rule));
    let outcome = project.json(&["quality", "--date", DAY]);
    let results = outcome.fields("results", &["id", "status", "bad_rows", "tested_rows"]);
    assert_eq!(results.len(), cases.len(), "{outcome}");
    for (result, (rule, expected)) in results.iter().zip(cases) {
        assert_eq!(result.split_once('|').unwrap().1, *expected, "for `{rule}` in {outcome}");
    }
    outcome
}

#[track_caller]
fn check_rows(columns: &str, rows: &str, cases: &[(&str, &str)]) -> Outcome {
    check(&table_of("", columns, rows), "", cases)
}

fn daily(strategy: &str) -> String {
    format!("load: {{strategy: {strategy}, {DAILY_FILE}}}")
}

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
    check_rows("(a int, b int)", "(1, 1), (2, 1), (NULL, 1)", &cases).says(&["such as a=2 b=1; a=NULL b=1"]);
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
    check_rows("(a string, b int)", rows, &cases).says(&["such as a=x (2 rows); a=y (3 rows)"]);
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
    check(&project, "external: {path: big.csv}", &cases);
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
        ("unique: [b]", "pass|0|1"),
        ("not_null: [b]", "pass|0|1"),
    ];
    check(&project, &daily("snapshot"), &cases).exits(1).says(&["tables/d.t.yaml:4", "did you mean `amount`?"]);
    check(&project, &daily("snapshot"), &[("not_null: [gone], severity: warn", "error|NULL|NULL")]).exits(0);
}

#[test]
fn an_or_stays_inside_its_partition() {
    let rows = "(1, '2024-03-03'), (2, '2024-03-03'), (1, '2024-03-04'), (3, '2024-03-04'), (2, '2024-03-05'), \
                (4, '2999-12-31'), (5, 'init')";
    let cases = [
        ("expression: a = 3 OR a = 2, where: a = 1 OR a = 2", "fail|1|1"),
        ("unique: [a], where: a = 1 OR a = 2", "pass|0|1"),
        ("unique: [a], scope: table", "fail|1|6"),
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

#[test]
fn a_one_day_version_is_sound_with_closed_ends() {
    let rows = "(1, 'a', '2024-03-01', '2024-03-01'), (1, 'b', '2024-03-02', '9999-99-99')";
    let project = table_of("", "(id int, v string, start_date string, end_date string)", rows);
    check(&project, "", &[("zipper: {key: [id], open_end: 9999-99-99, intervals: closed}", "pass|0|2")]);
    check(&project, "", &[("zipper: {key: [id], open_end: 9999-99-99}", "fail|1|2")]).says(&["never valid"]);
    check(&project, "", &[("zipper: {key: [id], intervals: closed}", "fail|1|2")]).says(&["unreadable"]);
}

#[test]
fn versions_that_touch_must_differ_in_more_than_how_a_value_is_stored() {
    let pairs = [
        ("CAST('NaN' AS DOUBLE), map()", "-CAST('NaN' AS DOUBLE), map()"),
        ("0D, map()", "CAST('-0.0' AS DOUBLE), map()"),
        ("NULL, map('a', 1, 'b', 2)", "NULL, map('b', 2, 'a', 1)"),
        ("1D, map()", "-1D, map()"),
        ("1D, map('a', 1)", "1D, map('a', 2)"),
    ];
    let mut rows = pairs.iter().zip(0..).map(|((old, new), id)| {
        format!("({id}, {old}, '2024-03-01', '2024-03-02'), ({id}, {new}, '2024-03-02', '2999-12-31')")
    });
    let columns = "(id int, f double, m map<string,int>, start_date string, end_date string)";
    check_rows(columns, &rows.join(", "), &[("zipper: {key: [id]}", "fail|3|10")]).says(&["id=0", "id=1", "id=2"]);
}

#[test]
fn other_rules_of_a_zipper_table_see_the_versions_valid_on_the_date() {
    let rows = "(1, NULL, '2024-03-01', '2024-03-04'), (1, 'a', '2024-03-04', '2024-03-05'), \
                (1, 'b', '2024-03-05', '2999-12-31')";
    let cases = [
        ("zipper: {key: [id]}", "pass|0|3"),
        ("unique: [id]", "pass|0|1"),
        ("not_null: [v]", "pass|0|1"),
        ("not_null: [v], scope: table", "fail|1|3"),
    ];
    check_rows("(id int, v string, start_date string, end_date string)", rows, &cases);
}

/// Random tangles of versions, in each way of keeping dates, against the rule's definition tried on every pair.
#[test]
fn the_zipper_rule_counts_what_its_definition_says() {
    const OPEN: u32 = 99;
    let mut random = fastrand::Rng::with_seed(7);
    let layouts = [
        ("", "string", "'2024-03-DD'", "'2999-12-31'"),
        ("", "date", "DATE '2024-03-DD'", "DATE '2999-12-31'"),
        ("", "timestamp", "TIMESTAMP '2024-03-DD 00:00:00'", "TIMESTAMP '2999-12-31 00:00:00'"),
        ("", "bigint", "202403DD", "29991231"),
        ("every: month\ndate_format: yyyyMM", "string", "'2024DD'", "'299912'"),
        ("every: hour", "string", "'2024-03-04-DD'", "'2999-12-31-00'"),
    ];
    for (settings, kind, closed_end, open_end) in layouts {
        let mut version = || {
            let start = random.u32(2..9);
            let end = if random.u8(..8) == 0 { OPEN } else { start - 1 + random.u32(..5) };
            (random.u32(..100), random.choice(["'a'", "''", "NULL"]).unwrap(), start, end)
        };
        let versions = (0..300).map(|_| version()).collect_vec();
        let date = |day| if day == OPEN { open_end.to_owned() } else { closed_end.replace("DD", &format!("{day:02}")) };
        let mut rows = versions.iter().zip(0..).map(|((id, value, start, end), noise)| {
            format!("({id}, {value}, {noise}, {}, {})", date(*start), date(*end))
        });
        let columns = format!("(id int, v string, noise int, start_date {kind}, end_date {kind})");
        let project = table_of(settings, &columns, &rows.join(", "));

        for (intervals, last_day) in [("half_open", 0), ("closed", 1)] {
            let spans = versions.iter().map(|&(id, value, start, end)| (id, value, start, end + last_day));
            let valid = spans.filter(|(_, _, start, end)| start < end).enumerate().collect_vec();
            let sound = valid.iter().filter(|(index, (id, value, start, end))| {
                let mut others = valid.iter().filter(|(at, other)| at != index && other.0 == *id);
                !others.any(|(_, (_, theirs, from, to))| (from < end && start < to) || (to == start && theirs == value))
            });
            let rule = format!("zipper: {{key: [id], ignore: [noise], intervals: {intervals}}}");
            declare(&project, "", [rule.as_str()]);
            let outcome = project.json(&["quality", "--date", "2024-03-04T05"]);
            let expected = format!("{}|300", 300 - sound.count());
            assert_eq!(
                outcome.fields("results", &["bad_rows", "tested_rows"]),
                [expected],
                "{kind}, {rule}: {outcome}"
            );
        }
    }
}

#[test]
fn a_breach_keeps_the_last_good_data_and_blocks_only_what_is_downstream() {
    let project = Project::new();
    declare(&project, &daily("overwrite"), ["unique: [a], description: 编号唯一", "not_null: [b], severity: warn"]);
    project.table("d.after", "load: {strategy: snapshot, from: {table: d.t}}").table("d.beside", &daily("snapshot"));
    project.deliver("2024-03-03", "a,b\n1,x\n2,\n").load("2024-03-03");

    let outcome = project.deliver(DAY, "a,b\n3,y\n3,z\n").run(DAY).exits(1).says(&["编号唯一", "a=3 (2 rows)"]);
    assert_eq!(outcome.statuses(), ["d.after|blocked", "d.beside|ok", "d.t|failed"]);
    assert_eq!(project.rows("SELECT * FROM d.t"), ["1|x", "2|NULL"]);
    assert_eq!(project.rows("SELECT * FROM d.after WHERE dt = '2024-03-04'"), NO_ROWS);

    project.deliver(DAY, "a,b\n3,y\n").load(DAY);
    assert_eq!(project.rows("SELECT a, b FROM d.after WHERE dt = '2024-03-04'"), ["3|y"]);
}

#[test]
fn no_message_holds_a_sensitive_value() {
    let rows = "('13900001111', 'a', '2024-03-01', '2999-12-31'), ('13900001111', 'b', '2024-03-02', '2999-12-31')";
    let project = table_of("", "(phone string, v string, start_date string, end_date string)", rows);
    let cases = [
        ("unique: [phone]", "fail|1|2"),
        ("pattern: {column: phone, format: email}", "fail|2|2"),
        ("expression: t.PHONE = v", "fail|2|2"),
        ("zipper: {key: [phone]}", "fail|2|2"),
    ];
    let outcome = check(&project, "columns: {phone: {sensitive: true}}", &cases).says(&["v=a"]);
    assert!(!outcome.to_string().contains("1390000"), "{outcome}");
}
