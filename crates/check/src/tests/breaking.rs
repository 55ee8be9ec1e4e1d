use super::{Files, NOTHING, introduced, review};
use crate::Severity;

const SETTINGS: (&str, &str) = ("terrace.yaml", "name: x");
const SOURCE: (&str, &str) = ("s.sql", "create table o.s (id bigint, a int, b decimal(10,2), flag string);");
const TARGET: (&str, &str) = ("t.sql", "create table w.t (id bigint, a int, b decimal(10,2));");
const JOB: (&str, &str) = ("job.sql", "insert overwrite table w.t\nselect id, a, b from o.s\nwhere flag = 'y';");
const BASE: Files = &[SETTINGS, SOURCE, TARGET, JOB];

fn with_source(columns: &str, others: Files) -> Vec<String> {
    introduced(&[BASE, others].concat(), &[("s.sql", &format!("create table o.s ({columns});"))])
}

#[test]
fn a_lost_column_is_reported_once_in_place_of_an_unknown_one() {
    assert_eq!(with_source("id bigint, a int, b decimal(10,2)", &[]), ["job.sql:3 column-dropped w.t o.s.flag"]);
    let renamed = with_source("id bigint, a int, b decimal(10,2), mark string", &[]);
    assert_eq!(renamed, ["job.sql:3 column-renamed w.t o.s.flag"]);
    let replaced = with_source("id bigint, a int, b decimal(10,2), mark int", &[]);
    assert_eq!(replaced, ["job.sql:3 column-dropped w.t o.s.flag"]);
    let altered = introduced(BASE, &[("u.sql", "alter table o.s change flag mark string;")]);
    assert_eq!(altered, ["job.sql:3 column-renamed w.t o.s.flag"]);
}

#[test]
fn a_name_beside_an_unknown_table_is_still_known_from_the_base() {
    let job =
        ("job.sql", "insert overwrite table w.t select s.id, a, b from o.s s join far.x x on s.id = x.id and flag = 1");
    assert_eq!(with_source("id bigint, a int, b decimal(10,2)", &[job]), ["job.sql:1 column-dropped w.t o.s.flag"]);
}

#[test]
fn what_is_unknown_breaks_nothing() {
    for edit in [
        ("s.sql", "create table o.s (id bigint frobnicate 1 2, a int);"),
        ("other.sql", "create table o.s (id bigint);"),
        ("s.sql", "create table ${db}.s (id bigint);"),
        ("s.sql", "create table o.s as select * from far.x;"),
    ] {
        assert_eq!(review(BASE, Some(&[edit])).count(Severity::Error), 0, "{edit:?}");
    }
}

#[test]
fn loads_rules_and_indicators_use_columns_and_notes_do_not() {
    let yaml = "table: o.s\ncolumns: {flag: {comment: x}}\nload: {strategy: merge, from: {file: a.csv}, key: [id]}\n\
                rules:\n  - expression: a > 0\n  - sql: select * from ${rows} where b < 0\n";
    let indicators = "modifiers:\n  big: {where: b > 9}\nindicators:\n  - {name: n, table: o.s, measure: sum(a)}\n  \
                      - {name: n_big, atomic: n, modifiers: [big]}\n";
    let others = [("job.sql", ""), ("tables/s.yaml", yaml), ("indicators/i.yaml", indicators)];
    assert_eq!(
        with_source("z date", &others),
        [
            "indicators/i.yaml:2 column-dropped n_big o.s.b",
            "indicators/i.yaml:4 column-dropped n o.s.a",
            "tables/s.yaml:3 column-dropped o.s o.s.id",
            "tables/s.yaml:5 column-dropped o.s o.s.a",
            "tables/s.yaml:6 column-dropped o.s.b",
        ]
    );
}

#[test]
fn a_load_uses_the_columns_that_its_target_declares() {
    let load = ("tables/t.yaml", "table: w.t\nload: {strategy: overwrite, from: {table: o.s}}\n");
    let others = [("job.sql", ""), load];
    assert_eq!(with_source("id bigint, a int, b decimal(10,2)", &others), NOTHING);
    assert_eq!(with_source("id bigint, a int, flag string", &others), ["tables/t.yaml:2 column-dropped w.t o.s.b"]);
}

#[test]
fn only_a_wider_type_of_the_same_kind_is_no_change() {
    assert_eq!(with_source("id bigint, a bigint, b decimal(12,3), flag varchar(9)", &[]), NOTHING);
    assert_eq!(
        with_source("id int, a double, b decimal(10,3), flag string", &[]),
        ["a", "b", "id"].map(|column| format!("job.sql:2 column-retyped w.t o.s.{column}"))
    );
}

#[test]
fn a_dropped_table_lists_what_is_downstream_and_its_owners() {
    let more = [
        ("top.sql", "insert overwrite table w.top select id from w.t"),
        ("tables/t.yaml", "table: w.t\nowner: ann\n---\ntable: w.top\nowner: bo\n"),
        (
            "indicators/i.yaml",
            "indicators: [{name: n, table: w.top, measure: count(*), owner: cy}, {name: m, formula: 2 * n}]",
        ),
        ("keep.sql", "create table o.other (a int);"),
    ];
    let review = review(&[BASE, &more].concat(), Some(&[("s.sql", "")]));
    let [finding] = &review.reported().collect::<Vec<_>>()[..] else { panic!("{:?}", review.findings) };
    assert_eq!(finding.identity(), "table-dropped w.t o.s");
    let downstream = finding.downstream.as_ref().unwrap();
    assert_eq!(downstream.tables, ["w.t", "w.top"]);
    assert_eq!(downstream.indicators, ["n", "m"]);
    assert_eq!(downstream.owners, ["ann", "bo", "cy"]);
}

#[test]
fn a_table_that_moves_or_keeps_a_writer_is_not_dropped() {
    assert_eq!(introduced(BASE, &[("s.sql", ""), ("ddl/moved.hql", SOURCE.1)]), NOTHING);
    let reader = ("top.sql", "insert overwrite table w.top select id from w.t");
    assert_eq!(introduced(&[BASE, &[reader]].concat(), &[("t.sql", "")]), NOTHING);
}

#[test]
fn values_that_go_astray_are_reported_unless_they_moved_too() {
    let swapped = ("t.sql", "create table w.t (a int, id bigint, b decimal(10,2));");
    assert_eq!(introduced(BASE, &[swapped]), ["job.sql:2 column-reordered w.t w.t.a w.t.id"]);
    assert_eq!(introduced(BASE, &[swapped, ("job.sql", &JOB.1.replace("id, a", "a, id"))]), NOTHING);
    let listed = JOB.1.replace("w.t", "w.t (id, a, b)");
    assert_eq!(introduced(&[BASE, &[("job.sql", &listed)]].concat(), &[swapped]), NOTHING);

    let inserted = ("t.sql", "create table w.t (id bigint, a int, c int, b decimal(10,2));");
    let appended = JOB.1.replace("b from", "b, 0 from");
    assert_eq!(introduced(BASE, &[inserted, ("job.sql", &appended)]), ["job.sql:2 column-reordered w.t w.t.b"]);
    assert_eq!(introduced(BASE, &[("t.sql", &TARGET.1.replace("a int", "z int"))]), NOTHING);
}

#[test]
fn a_value_is_the_same_in_any_case_and_quotes() {
    let job = |values| format!("insert overwrite table w.t select {values}, 0 from o.s");
    let (old, new) = (job("max(id), sum(a)"), job("MAX(ID), SUM( `a` )"));
    let edits = [("t.sql", "create table w.t (a int, id bigint, b decimal(10,2));"), ("job.sql", &new)];
    let found = introduced(&[BASE, &[("job.sql", &old)]].concat(), &edits);
    assert_eq!(found, ["job.sql:1 column-reordered w.t w.t.a w.t.id"]);
}

#[test]
fn a_star_follows_the_order_of_its_source() {
    let star = ("job.sql", "insert overwrite table w.u select * from o.s");
    let target = ("u.sql", "create table w.u (k bigint, x int, y decimal(10,2), z string)");
    let found = with_source("a int, id bigint, b decimal(10,2), flag string", &[star, target]);
    assert_eq!(found, ["job.sql:1 column-reordered w.u w.u.k w.u.x"]);
}
