//! Seeded random rows: each rule's SQL against a plain fold of the same rows.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::{DAY, declare, table_of};

#[derive(Clone, Copy)]
struct Row {
    key: Option<i64>,
    number: Option<i64>,
    text: Option<&'static str>,
    /// 0 is the audited date, 1 the day before, and -1 the day after.
    age: i64,
}

/// `bad_rows`, `tested_rows` and `value`.
type Expected = (Option<usize>, usize, Option<f64>);
/// A rule's `where` or `scope`, and whether it sees a row so many days back.
type View = (&'static str, fn(&Row, i64) -> bool);

const VIEWS: [View; 3] = [
    ("", |row, age| row.age == age),
    (", where: \"n > 2 OR s = 'ab'\"", |row, age| row.age == age && (row.number > Some(2) || row.text == Some("ab"))),
    (", scope: table", |row, age| row.age >= age),
];

fn counted(bad: usize, tested: usize) -> Expected {
    (Some(bad), tested, (bad + tested > 0).then_some(bad as f64))
}

/// `is_good` gives `None` for a row that is not tested.
fn each(rows: &[Row], is_good: impl Fn(&Row) -> Option<bool>) -> Expected {
    let tested = rows.iter().filter_map(is_good).collect_vec();
    counted(tested.iter().filter(|good| !**good).count(), tested.len())
}

fn sum<'a>(rows: impl IntoIterator<Item = &'a Row>) -> i64 {
    rows.into_iter().filter_map(|row| row.number).sum()
}

fn psi(now: &[Row], before: &[Row]) -> f64 {
    let share =
        |rows: &[Row], text| (rows.iter().filter(|it| it.text == text).count() as f64 / rows.len() as f64).max(1e-4);
    let texts: BTreeSet<_> = now.iter().chain(before).map(|row| row.text).collect();
    texts.into_iter().map(|text| (share(now, text), share(before, text))).map(|(p, q)| (p - q) * (p / q).ln()).sum()
}

/// `seen` has the rows of the audited date, then of each earlier one. `other` are those of d.other.
fn folded(seen: &[Vec<Row>], other: &[Row]) -> Vec<(&'static str, Expected)> {
    let rows = &seen[0];
    let measured = |value: f64| (None, rows.len(), Some(value));
    let keys = rows.iter().map(|row| (row.key, row.text)).filter(|key| *key != (None, None)).collect_vec();
    let mut groups: BTreeMap<_, [Vec<Row>; 2]> = BTreeMap::new();
    for (side, rows) in [rows.as_slice(), other].into_iter().enumerate() {
        rows.iter().for_each(|row| groups.entry(row.key).or_default()[side].push(*row));
    }
    let is_same =
        |[ours, theirs]: &&[Vec<Row>; 2]| matches!((&ours[..], &theirs[..]), ([a], [b]) if a.number == b.number);
    let gaps = groups.values().map(|[ours, theirs]| (sum(ours) - sum(theirs)).abs()).collect_vec();
    let sums = seen.iter().map(|rows| sum(rows) as f64).collect_vec();
    let mean = sums[1..].iter().sum::<f64>() / 3.0;
    let deviation = (sums[1..].iter().map(|sum| (sum - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
    vec![
        ("not_null: [k, s]", each(rows, |row| Some(row.key.is_some() && row.text.is_some()))),
        ("unique: [k, s]", counted(keys.len() - keys.iter().unique().count(), keys.len())),
        ("range: {column: n, min: 1, max: 4}", each(rows, |row| Some((1..=4).contains(&row.number?)))),
        ("accepted_values: {column: s, values: [ab, '']}", each(rows, |row| Some(["ab", ""].contains(&row.text?)))),
        (
            "length: {column: s, min: 2}, nulls: bad",
            each(rows, |row| Some(row.text.is_some_and(|it| it.chars().count() > 1))),
        ),
        (
            "pattern: {column: s, regex: '[a-z]*'}",
            each(rows, |row| Some(row.text?.chars().all(|c| c.is_ascii_lowercase()))),
        ),
        ("expression: n < k, nulls: skip", each(rows, |row| Some(row.number? < row.key?))),
        ("sql: 'select * from ${rows} where n = 3'", each(rows, |row| Some(row.number != Some(3)))),
        (
            "references: {columns: [k], table: d.other}",
            each(rows, |row| row.key.map(|_| !groups[&row.key][1].is_empty())),
        ),
        (
            "compare: {with: {table: d.other}, key: [k]}",
            counted(groups.len() - groups.values().filter(is_same).count(), groups.len()),
        ),
        (
            "reconcile: {with: {table: d.other}, measure: sum(n), by: [k], within: 1}",
            (Some(gaps.iter().filter(|gap| **gap > 1).count()), gaps.len(), gaps.iter().max().map(|gap| *gap as f64)),
        ),
        ("aggregate: {measure: sum(n), min: 0}", measured(sums[0])),
        ("change: {measure: sum(n), within: 5%}", measured(100.0 * (sums[0] - sums[1]) / sums[1])),
        ("change: {measure: sum(n), vs: {mean: 3}, within: 5}", measured(sums[0] - mean)),
        ("anomaly: {measure: sum(n), points: 3}", measured((sums[0] - mean) / deviation)),
        ("distribution: {column: s, max: 1}", measured(psi(rows, &seen[1]))),
    ]
}

fn literal(value: Option<impl ToString>) -> String {
    value.map_or("NULL".to_owned(), |value| format!("'{}'", value.to_string()))
}

#[test]
fn every_rule_gives_what_a_fold_of_the_rows_gives() {
    for seed in 1..=2 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut row = || Row {
            key: Some(random.i64(0..40)).filter(|_| random.u8(..6) > 0),
            number: Some(random.i64(0..6)).filter(|_| random.u8(..6) > 0),
            text: random.choice([Some("ab"), Some("AB"), Some(""), Some("客"), Some("a b"), None]).unwrap(),
            age: random.i64(-1..4),
        };
        let (rows, other) = ((0..200).map(|_| row()).collect_vec(), (0..40).map(|_| row()).collect_vec());
        let pair = |row: &Row| format!("{}, {}", literal(row.key), literal(row.number));
        let mut values =
            rows.iter().map(|row| format!("({}, {}, '2024-03-0{}')", pair(row), literal(row.text), 4 - row.age));
        let project = table_of("", "(k int, n int, s string) PARTITIONED BY (dt string)", &values.join(", "));
        project.write("other.sql", "CREATE TABLE d.other (k bigint, n int);");
        project.execute(&format!("INSERT INTO d.other VALUES ({})", other.iter().map(pair).join("), (")));

        let cases = VIEWS.iter().flat_map(|(options, sees)| {
            let seen = (0..4).map(|age| rows.iter().copied().filter(|row| sees(row, age)).collect()).collect_vec();
            folded(&seen, &other).into_iter().map(move |(rule, expected)| (format!("{rule}{options}"), expected))
        });
        let cases = cases.collect_vec();
        declare(&project, "", cases.iter().map(|(rule, _)| rule.as_str()));
        // The second time, baselines are those that the first kept.
        for _ in 0..2 {
            let results = project.json(&["quality", "--date", DAY]).json();
            for (index, (rule, (bad, tested, value))) in cases.iter().enumerate() {
                let result = &results["results"][index];
                let counts = ["bad_rows", "tested_rows"].map(|name| result[name].as_u64().map(|count| count as usize));
                let is_near = result["value"].as_f64().zip(*value).is_some_and(|(a, b)| (a - b).abs() < 1e-6);
                assert!(
                    counts == [*bad, Some(*tested)] && is_near,
                    "seed {seed}, {rule}: {bad:?}, {value:?}: {result}"
                );
            }
        }
    }
}
