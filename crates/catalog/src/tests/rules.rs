use super::{described, each_refused, open, refused, table};
use crate::{Allowance, Bound, Dimension, Nulls, Rule, RuleKind, Scope, Severity};

const DDL: &str = "create table db.t (a int, b int, c string, s struct<x:int>, l array<struct<y:int>>) \
    partitioned by (dt string)";

fn rule(yaml: &str) -> Rule {
    described(DDL, &format!("rules: [{{{yaml}}}]")).rules.remove(0)
}

#[test]
fn default_ids_leave_out_bounds_and_order() {
    let cases = [
        ("unique: [B, a]", "unique.a.b"),
        ("not_null: {columns: [a], blank: true}, severity: warn", "not_null.a"),
        ("range: {column: a, max: 9}", "range.a"),
        ("row_count: {min: 1}", "row_count"),
        ("expression: a <= b", "expression.51397198"),
        ("expression: 'A<=  B'", "expression.51397198"),
        ("pattern: {column: c, format: cn_id}, where: a <= b", "pattern.c.51397198"),
        ("unique: a, id: 007", "007"),
    ];
    for (yaml, id) in cases {
        assert_eq!(rule(yaml).id, id);
    }
}

#[test]
fn common_options_have_defaults_by_kind() {
    let options =
        |rule: Rule| (rule.severity, rule.scope, rule.nulls, rule.dimension, rule.samples, rule.tolerance.to_string());
    assert_eq!(
        options(rule("unique: a")),
        (Severity::Fail, Scope::Batch, Nulls::Skip, Dimension::Uniqueness, 20, "0".into())
    );
    assert_eq!(rule("expression: a > 0").nulls, Nulls::Bad);
    let set =
        rule("unique: a, severity: warn, scope: table, nulls: bad, dimension: accuracy, samples: 3, tolerance: 0.05%");
    assert_eq!(options(set), (Severity::Warn, Scope::Table, Nulls::Bad, Dimension::Accuracy, 3, "0.05%".into()));
}

#[test]
fn tolerances_are_exact() {
    let exceeded = |text: &str, count, total| text.parse::<Allowance>().unwrap().exceeded_by(count, total);
    assert!(exceeded("22.22%", 2, 9) && !exceeded("22.23%", 2, 9));
    assert!(!exceeded("0.3%", 3, 1_000) && exceeded("0.3%", 3, 999));
    assert!(exceeded("0", 1, 2_000_000) && !exceeded("100%", u64::MAX, u64::MAX));
}

#[test]
fn values_and_bounds_keep_their_text() {
    let written =
        ["007", "1.10", "no", "on", "Y", "True", "2024-01-01", "1e3", "0x1F", ".inf", "1_0", "110101199003070011"];
    let kind = rule(&format!("accepted_values: {{column: c, values: [{}]}}", written.join(", "))).kind;
    assert!(matches!(kind, RuleKind::AcceptedValues { values, .. } if values == written));

    let min = |text: &str| match rule(&format!("range: {{column: c, min: {text}}}")).kind {
        RuleKind::Range { min: Some(min), .. } => min,
        other => panic!("{other:?}"),
    };
    for (text, number) in [("-0.10", "-0.10"), ("9007199254740993", "9007199254740993"), ("1e3", "1000")] {
        assert_eq!(min(text), Bound::Number(number.into()));
    }
    assert!(matches!(min("2024/3/1"), Bound::Date(date) if date.to_string() == "2024-03-01"));
    assert!(matches!(min("2024-03-01 08:30:00"), Bound::Timestamp(time) if time.to_string() == "2024-03-01 08:30:00"));
}

#[test]
fn fields_and_lambda_parameters_are_not_taken_for_columns() {
    let text =
        "s.x > 0 and l[0].y > 0 and size(filter(l, e -> e is null)) = 0 and dt <= '${date}' and c < current_date";
    assert!(matches!(rule(&format!("expression: \"{text}\"")).kind, RuleKind::Expression(span) if span.text() == text));
}

#[test]
fn a_preset_checks_each_zipper_unless_the_table_says_otherwise() {
    let rules = |preset: &str, more: &str| {
        let yaml = format!("table: db.t_zip\nload: {{from: {{table: a}}, key: id, open_end: 99999999}}\n{more}");
        let project = open(&[("terrace.yaml", &format!("name: a\npreset: {preset}")), ("tables/t.yaml", &yaml)]);
        let table = table(&project, "db.t_zip");
        assert!(
            table
                .rules
                .iter()
                .all(|rule| matches!(&rule.kind, RuleKind::Zipper(chain) if Some(chain) == table.chain()))
        );
        table.rules.iter().map(|rule| format!("{} {}", rule.id, rule.severity)).collect::<Vec<_>>().join(", ")
    };
    for preset in ["onedata", "inc-full-zip", "bank"] {
        assert_eq!(rules(preset, ""), "zipper.id warn");
    }
    assert_eq!(rules("none", ""), "");
    assert_eq!(rules("bank", "rules:\n  - zipper:"), "zipper.id fail");
    assert_eq!(rules("bank", "skip_rules: {zipper.id: checked weekly}"), "");
}

#[test]
fn a_zipper_rule_makes_a_hand_made_table_a_zipper() {
    let table = described(DDL, "rules: [{zipper: {key: a, columns: {start: b, end: c}, intervals: closed}}]");
    assert_eq!(table.chain().map(|chain| chain.end.as_str()), Some("c"));
}

#[test]
fn mistaken_and_unbuilt_rules_are_named() {
    let cases = [
        ("notnull: [a]", "did you mean `not_null`?"),
        ("severity: warn", "does not say what to test"),
        ("not_null: a, unique: a", "cannot be both"),
        ("not_null: [z]", "no column `z`"),
        ("not_null: ", "needs a value"),
        ("not_null: a, nulls: skip", "a NULL is bad"),
        ("unique: a, severity: error", "use one of: fail, warn"),
        ("unique: a, tolerance: 120%", "not a count or a share"),
        ("unique: a, where: z > 0", "no column `z`"),
        ("expression: a <", "tables/t.yaml:3"),
        ("expression: a in (select 1)", "subquery"),
        ("expression: ! (a > b)", "YAML drops the `!`"),
        ("range: {column: a}", "needs `min` or `max`"),
        ("range: {column: a, min: 2, max: 1}", "below `min`"),
        ("range: {column: a, min: 2, max: 2024-01-01}", "two kinds"),
        ("range: {column: a, min: .nan}", "not a number"),
        ("range: {column: a, min: 0, severity: warn}", "put it beside `range`"),
        ("row_count: {min: -1}", "whole number"),
        ("row_count: {min: 1}, tolerance: 1", "does not go with `row_count`"),
        ("accepted_values: {column: c, values: [a, null]}", "NULL cannot be listed"),
        ("accepted_values: {column: c, codes: status}", "`codes` is not supported yet"),
        ("pattern: {column: c, regex: '(a'}", "unclosed group"),
        ("pattern: {column: c, regex: '(?=a)a'}", "look-around"),
        (r"pattern: {column: c, regex: 'a\b'}", "word boundaries"),
        ("pattern: {column: c, format: cn_mobil}", "did you mean `cn_mobile`?"),
        ("pattern: {column: c, format: 'date:YYYYMMDD'}", "year of the week"),
        ("zipper: {key: a, columns: {start: b}}", "no column `end_date`"),
        ("change: {within: 5%}", "`change` is not supported yet"),
    ];
    for (yaml, expected) in cases {
        each_refused(DDL, &[(&format!("rules:\n  - {{{yaml}}}"), expected)]);
    }
    each_refused(DDL, &[("skip_rules: {zipper.id: why}", "no rule `zipper.id`")]);
    let twice = "table: db.t\nrules:\n  - unique: [a, b]\n  - unique: [b, a]";
    refused(&[("tables/t.yaml", twice)], &["tables/t.yaml:4: two rules of db.t have the id `unique.a.b`"]);
}
