use terrace_messages::Language::{self, Chinese, English};
use terrace_quality::Status::{Fail, Warn};
use terrace_quality::{Band, Point, Samples, Unit};

use super::{World, table};
use crate::Report;
use crate::page::sentence;

/// In a debug build a message that is missing, or lacks an argument, panics.
fn write_every_format(report: &Report) {
    for language in Language::ALL {
        assert!(report.html(language).contains(language.tag()) && report.mail(language).ends_with("</html>"));
        assert!(!report.summary(language).is_empty());
        report.write_markdown(language, &mut Vec::new()).unwrap();
        report.write_workbook(language, &mut Vec::new()).unwrap();
    }
    report.write_junit(&mut Vec::new()).unwrap();
    serde_json::to_string(report).unwrap();
}

#[tokio::test]
async fn good_news_is_given_only_where_a_rule_looked() {
    let verdict = |report: Report| {
        write_every_format(&report);
        report.title(English).split_once(": ").unwrap().1.to_owned()
    };
    assert_eq!(verdict(World::new(&[]).await.report("03-01").await), "Nothing has run or is due for this date");

    let world = World::new(&[table("ods.a", "", ""), table("ods.b", "", "rules: [{row_count: {min: 1}}]")]).await;
    assert_eq!(verdict(world.report("03-01").await), "2 tasks still to run");
    world.load("ods.a", "03-01", &[]).await;
    world.load("ods.b", "03-01", &[]).await;
    assert_eq!(verdict(world.report_of("03-01", &["ods.a"]).await), "Everything is published, but no rule tested it");
    assert_eq!(verdict(world.report("03-01").await), "All is well: nothing needs action");
    assert_eq!(world.report("03-01").await.html(English).matches("No rule has tested this").count(), 2);
}

#[tokio::test]
async fn every_kind_of_rule_is_worded_in_both_languages() {
    let kinds = [
        ("not_null: [a, b]", "a, b is missing in 3 of 1,200 rows."),
        ("unique: [a]", "a is repeated in 3 of 1,200 rows."),
        ("partitions: {last: 7}", "There are no rows for 3 of the last 1,200 periods."),
        ("accepted_values: {column: a, values: [x, y]}", "a in (x, y) does not hold in 3 of 1,200 rows."),
        ("range: {column: a, min: 0, max: 9}", "0 ≤ a ≤ 9 does not hold in 3 of 1,200 rows."),
        ("length: {column: a, max: 9}", "length(a) ≤ 9 does not hold in 3 of 1,200 rows."),
        ("pattern: {column: a, format: cn_id}", "a does not match cn_id in 3 of 1,200 rows."),
        ("expression: a <= b", "a <= b does not hold in 3 of 1,200 rows."),
        ("references: {columns: [a], table: ods.b}", "a is not found in ods.b for 3 of 1,200 rows."),
        ("compare: {with: {table: ods.b}, key: [a]}", "It differs from ods.b for 3 of 1,200 keys."),
        ("sql: 'select * from ${rows}'", "The rule’s query finds fault with 3 of 1,200 rows."),
        ("row_count: {min: 5}", "Row count is 3; expected at least 5."),
        ("aggregate: {measure: avg(a), min: 5}", "avg(a) is 3; expected at least 5."),
        ("change: {within: 20%}", "Row count is 61, 39.0% below its baseline; expected 80 to 120."),
        ("anomaly: {measure: sum(a)}", "sum(a) is 61, 39.0% below its baseline; expected 79.50 to 120.50."),
        ("reconcile: {with: {table: ods.b}}", "Row count is 61 here and 100 in ods.b: a difference of 3."),
        ("reconcile: {with: {file: b.csv}, by: [a]}", "Row count differs from b.csv in 3 of 1,200 groups, by up to 3."),
        ("freshness: {column: a, max: 2h}", "The latest a is 3 h 5 min old; expected at most 2 h."),
    ];
    let rules: String = kinds.iter().map(|(rule, _)| format!("\n  - {rule}")).collect();
    let world = World::new(&[table("ods.a", "", &format!("rules:{rules}")), table("ods.b", "", "")]).await;
    let mut results = world.results("ods.a", &[]);
    for result in &mut results {
        (result.status, result.value, result.bad_rows) = (Warn, Some(3.0), Some(3));
        let band = Band { min: Some(79.5), max: Some(120.5) };
        match result.kind.as_str() {
            "row_count" | "aggregate" => result.allowed.min = Some(5.0),
            "freshness" => {
                (result.value, result.unit, result.allowed.max) = (Some(11_100.0), Unit::Seconds, Some(7200.0))
            }
            "reconcile" if result.id.starts_with("reconcile.a") => {}
            "change" | "anomaly" | "reconcile" => {
                result.point = Some(Point { measured: 61.0, baseline: Some(100.0), band })
            }
            _ => {}
        }
    }
    world.store.record_task(&world.attempt("ods.a", "03-01", results)).await.unwrap();
    let report = world.report("03-01").await;
    let worded = |language| report.results.iter().map(move |tested| sentence(tested).text(language));
    assert_eq!(worded(English).collect::<Vec<_>>(), kinds.map(|(_, sentence)| sentence));
    assert!(worded(Chinese).all(|sentence| sentence.ends_with('。')));
    write_every_format(&report);
}

#[tokio::test]
async fn a_mail_stays_whole_and_holds_no_row_however_much_is_wrong() {
    let name = |number: usize| format!("ods.a_table_with_quite_a_long_name_{number}");
    let yaml = |number: usize| {
        let about =
            format!("owner: team-{number}\ndomain: d{number}\nsla: '05:00'\ncomment: {}", "很长的注释".repeat(50));
        let source = if number % 2 == 1 { name(number - 1) } else { String::new() };
        table(&name(number), &source, &format!("{about}\nrules: [{{unique: [id]}}]"))
    };
    let world = World::new(&(0..300).map(yaml).collect::<Vec<_>>()).await;
    for (number, date) in (0..300).step_by(2).flat_map(|number| ["03-01", "03-02", "03-03"].map(|date| (number, date)))
    {
        let mut results = world.results(&name(number), &[("unique.id", Fail)]);
        results[0].samples = Samples { columns: vec!["id".into()], rows: vec![vec![Some("A-SAMPLE".into())]] };
        world.store.record_task(&world.attempt(&name(number), date, results)).await.unwrap();
    }
    let report = world.report("03-03").await;
    let (page, mail) = (report.html(Chinese), report.mail(Chinese));
    assert!(page.contains("A-SAMPLE") && page.contains("<svg") && page.len() < 400_000, "{}", page.len());
    assert!(mail.len() < 90_000, "{}", mail.len());
    assert!(["A-SAMPLE", "<svg", "<style", "<script"].iter().all(|text| !mail.contains(text)));
    assert_eq!(report.summary(Chinese).len(), 12);
    write_every_format(&report);
}
