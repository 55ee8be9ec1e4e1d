use super::{NOTHING, found};

const DEFINITIONS: &str = "\
dimensions: {store: {column: store_id}}
modifiers:
  paid: {where: status = 'paid'}
  live: {where: is_test = 0}
  real: {where: \"(IS_TEST=0) and `status`='paid'\"}
  loud: {where: status = 'PAID'}
indicators:
  - {name: amt, table: w.f, measure: sum(amt)}
  - {name: buyers, table: w.f, measure: count(distinct member_id)}
";

fn with(lines: &[&str], script: &str) -> Vec<String> {
    let more: String =
        ["indicators:\n".to_owned()].into_iter().chain(lines.iter().map(|it| format!("  - {it}\n"))).collect();
    let ddl = "create table w.s (store_id int, v bigint) partitioned by (dt string);\n\
               create table w.f (amt int, fee int, member_id int);";
    let files = [("indicators/a.yaml", DEFINITIONS), ("indicators/b.yaml", &more), ("ddl.sql", ddl), ("q.sql", script)];
    found(&[&[("terrace.yaml", "name: x")], &files[..]].concat())
}

#[test]
fn spelling_and_the_names_of_modifiers_do_not_change_a_meaning() {
    let one = "{name: x, atomic: amt, period: 1d, modifiers: [paid, live]}";
    let same = with(&[one, "{name: y, atomic: amt, period: 1D, modifiers: [real]}"], "");
    assert_eq!(same, ["indicators/b.yaml:2 indicator-duplicate x", "indicators/b.yaml:3 indicator-duplicate y"]);
    assert_eq!(with(&[one, "{name: y, atomic: amt, period: 1d, modifiers: [loud, live]}"], ""), NOTHING);
    assert_eq!(with(&["{name: amt, table: W.F, measure: SUM( (amt) )}"], ""), NOTHING);
    assert_eq!(with(&["{name: x, formula: (amt + 1) * 2}", "{name: y, formula: amt + 1 * 2}"], ""), NOTHING);
    assert_eq!(
        with(&["{name: amt, table: w.g, measure: sum(amt)}"], ""),
        ["indicators/a.yaml:8 indicator-conflict amt amt", "indicators/b.yaml:2 indicator-conflict amt amt"]
    );
}

#[test]
fn what_names_nothing_or_itself_is_invalid_and_in_no_conflict() {
    let lines = [
        "{name: a, label: L, atomic: amt, period: 1w, modifiers: [payed], grain: [city]}",
        "{name: b, label: L, formula: c / amt}",
        "{name: c, formula: b + 1}",
        "{name: d, formula: c + 1}",
    ];
    let subjects = [(2, "a 1w"), (2, "a city"), (2, "a payed"), (3, "b"), (4, "c")];
    assert_eq!(with(&lines, ""), subjects.map(|(line, it)| format!("indicators/b.yaml:{line} indicator-invalid {it}")));
}

#[test]
fn a_sum_may_run_only_across_what_the_indicator_adds_over() {
    let across = [
        "select sum(v) from w.s where dt = '${date}'",
        "select store_id, sum(v) from w.s where dt > '${date-7}' group by store_id",
        "select store_id, sum(v) from w.s where dt = '${date}' group by store_id",
    ];
    for (definition, reported) in [
        ("atomic: amt, period: 1d", [false, false, false]),
        ("atomic: amt, period: 7d", [false, true, false]),
        ("table: w.g_df, measure: sum(v)", [false, true, false]),
        ("atomic: buyers, period: 1d", [true, true, false]),
        ("formula: amt / buyers", [true, true, false]),
    ] {
        let line = format!("{{name: x, {definition}, grain: [store], column: w.s.v}}");
        let is_reported = |query| with(&[&line], query) == ["q.sql:1 non-additive-sum w.s.v"];
        assert_eq!(across.map(is_reported), reported, "{definition}");
    }
}

#[test]
fn a_cast_or_a_default_for_null_does_not_make_a_sum_right() {
    let line = "{name: x, atomic: buyers, period: 1d, grain: [store], column: w.s.v}";
    for summed in ["nvl(v, 0)", "cast(coalesce(v, store_id) as int)"] {
        assert_eq!(with(&[line], &format!("select sum({summed}) from w.s")), ["q.sql:1 non-additive-sum w.s.v"]);
    }
    assert_eq!(with(&[line], "select sum(if(v > 0, 1, 0)) from w.s"), NOTHING);
}

#[test]
fn drift_is_judged_through_any_number_of_tables_and_never_on_a_guess() {
    let bound = ["{name: x, atomic: amt, period: 1d, column: w.s.v}"];
    let through = |middle: &str| {
        let last = "insert overwrite table w.s partition (dt = '${date}') select 1, sum(v) from w.m";
        with(&bound, &format!("insert overwrite table w.m {middle};\n{last}"))
    };
    assert_eq!(through("select amt + fee as v from w.f"), NOTHING);
    assert_eq!(
        through("select fee as v from w.f where amt > 0"),
        ["indicators/b.yaml:2 indicator-drift x w.s.v w.f.amt"]
    );
    assert!(!through("select * from far.x").iter().any(|finding| finding.contains("drift")));
}
