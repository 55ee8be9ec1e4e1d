//! The `zipper` rule, and the other rules of a zipper table.

use itertools::Itertools;

use super::{check, check_rows, declare, printed, table_of};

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
    let project = table_of("", columns, &rows.join(", "));
    check(&project, "", &[("zipper: {key: [id]}", "fail|3|10")]);
    printed(&project).says(&["id=0", "id=1", "id=2"]);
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
