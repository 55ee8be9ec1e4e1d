use terrace_catalog::Survey;
use terrace_messages::Language;

use super::{NOTHING, findings, folder, found, introduced, review};
use crate::{Hidden, Request, Review, Severity, View};

const SETTINGS: (&str, &str) = ("terrace.yaml", "name: x");
const ALLOW: &str = "terrace: allow insert-not-idempotent: it is a log";

/// A statement with one finding.
fn append(table: &str) -> String {
    format!("insert into d.{table} select a from far.s")
}

fn appended(file: &str, text: &str) -> Vec<String> {
    let text = text.replace("ALLOW", ALLOW).replace("ONE", &append("one")).replace("TWO", &append("two"));
    let findings = findings(&[SETTINGS, (file, &text)]);
    findings.iter().map(|finding| finding.identity().replace("insert-not-idempotent d.", "")).collect()
}

#[test]
fn a_comment_covers_its_own_statement_and_no_other() {
    for text in [
        "-- ALLOW\n\n-- more words\nONE;\nTWO;",
        "/* ALLOW */ ONE; TWO;",
        "ONE; -- ALLOW\nTWO;",
        "ONE\n-- ALLOW\n;\nTWO;",
        "TWO;\r\n-- ALLOW\r\nONE\r\n",
        "insert into d.one\n-- ALLOW\nselect a from far.s;\nTWO;",
        "-- Terrace：allow insert-not-idempotent：日志表\nONE;\nTWO",
    ] {
        assert_eq!(appended("a.sql", text), ["two"], "{text}");
    }
    assert_eq!(appended("a.sql", "ONE where a = '-- ALLOW'"), ["one"]);
}

#[test]
fn a_comment_works_in_the_sql_of_a_program_or_before_its_call() {
    for (file, text) in [
        ("a.sh", "sql=\"\n-- ALLOW\nONE;\nTWO;\"\nhive -e \"$sql\"\n"),
        ("a.sh", "hive -e \"TWO\"\n# ALLOW\nhive -e \"use d;\nONE\"\n"),
        ("a.sh", "hive <<EOF\nTWO;\n-- ALLOW\nONE;\nEOF\n"),
        ("a.py", "spark.sql('''\n-- ALLOW\nONE\n''')\nspark.sql('TWO')\n"),
        ("a.py", "spark.sql('ONE')  # ALLOW\nspark.sql('TWO')\n"),
    ] {
        assert_eq!(appended(file, text), ["two"], "{text}");
    }
}

#[test]
fn a_comment_in_yaml_covers_its_document() {
    let standards = ("standards/s.yaml", "rules: {missing-owner: warning}");
    let allow = "# terrace: allow missing-owner: it is going away\n";
    for (yaml, left) in [
        (format!("{allow}---\ntable: d.one\n---\ntable: d.two\n"), "tables/t.yaml:5 missing-owner d.two"),
        (format!("table: d.one\n---\ntable: d.two  {allow}"), "tables/t.yaml:1 missing-owner d.one"),
    ] {
        assert_eq!(found(&[SETTINGS, standards, ("tables/t.yaml", &yaml)]), [left]);
    }
}

#[test]
fn a_bad_comment_is_reported_and_silences_nothing() {
    let with = |comment: &str| appended("a.sql", &format!("-- terrace: allow{comment}\nONE"));
    assert_eq!(with(" insert-not-idempotent: "), ["bad-suppression no-reason insert-not-idempotent", "one"]);
    assert_eq!(with(": why"), ["bad-suppression no-rule", "one"]);
    assert_eq!(with(" insert-idempotent: why"), ["bad-suppression no-rule insert-idempotent", "one"]);
    assert_eq!(with(" insert-not-idempotent, select-star: why"), ["bad-suppression idle select-star"]);
    assert_eq!(with(" insert-not-idempotent, column-dropped, missing-owner: these did not run"), NOTHING);
}

#[test]
fn a_comment_for_a_past_breaking_change_is_not_new_in_later_changes() {
    let old = ("a.sql", "-- terrace: allow column-retyped: agreed\nselect 1");
    assert_eq!(introduced(&[SETTINGS, old], &[("b.sql", "select 2")]), NOTHING);
}

#[test]
fn one_more_of_the_same_is_new_and_it_is_the_new_one_that_is_shown() {
    let (one, new) = (append("one"), "insert-not-idempotent d.one");
    let base = [SETTINGS, ("m.sql", &one)];
    assert_eq!(introduced(&base, &[("a.sql", &one)]), [format!("a.sql:1 {new}")]);
    assert_eq!(
        introduced(&base, &[("m.sql", &format!("-- {ALLOW}\n{one}")), ("z.sql", &one)]),
        [format!("z.sql:1 {new}")]
    );
    let allowed = format!("-- {ALLOW}\n{one}");
    assert_eq!(introduced(&[SETTINGS, ("m.sql", &allowed)], &[("m.sql", &one)]), [format!("m.sql:1 {new}")]);
}

#[test]
fn moving_and_reformatting_scripts_introduces_nothing() {
    let statements = [
        "create table o.s ( id bigint , code string ) partitioned by ( dt string )",
        "create table w.t ( code string , id bigint )",
        "insert into w.t select id , code from o.s",
        "insert overwrite table w.u select * from o.s a join w.t b where a.dt = '2024-01-01'",
        "insert overwrite table w.v select nothing , id from o.s a join w.t b on a.id = b.code",
        "insert overwrite table w.v select a , from o.missing",
        "insert overwrite table w.x select id from o.missing",
        "insert overwrite table w.y select gone + gone from o.s union all select id from o.s",
        "frobnicate it",
    ];
    let old = statements.join(";\n");
    let base = [("terrace.yaml", "name: x\npreset: onedata"), ("old.sql", &old)];
    assert!(findings(&base).len() > 15);
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut word = |word: &str| {
            let cased = if random.bool() { word.to_uppercase() } else { word.to_owned() };
            cased + [" ", "\r\n", "\n\t", " -- note\n"][random.usize(..4)]
        };
        let new: Vec<String> = statements.iter().map(|it| it.split(' ').map(&mut word).collect()).collect();
        assert_eq!(introduced(&base, &[("old.sql", ""), ("moved/new.hql", &new.join(";"))]), NOTHING, "seed {seed}");
    }
}

#[test]
fn a_baseline_line_hides_one_finding_and_a_stale_one_is_counted() {
    let old = [SETTINGS, ("a.sql", &format!("{};{}", append("two"), append("one")))];
    let baseline = View { review: &review(&old, None), language: Language::English, all: false }.baseline();
    assert_eq!(baseline, "insert-not-idempotent d.one\ninsert-not-idempotent d.two\n");

    let saved = format!("\u{feff}# agreed\r\n\r\n{}", baseline.replace('\n', "\r\n"));
    let (one, old) = (append("one"), [old[0], old[1], ("terrace.baseline", &saved)]);
    let now = review(&old, Some(&[("0.sql", &one), ("a.sql", &one)]));
    let hidden: Vec<_> = now.findings.iter().map(|it| (it.file(), it.hidden.clone())).collect();
    assert_eq!((hidden, now.stale_lines), (vec![("0.sql", None), ("a.sql", Some(Hidden::Base))], 1));
    assert_eq!(found(&old), NOTHING);
}

#[test]
fn the_standards_set_severities_and_exceptions() {
    let (one, two) = (append("one"), append("two"));
    let with = |setting: &str| {
        let standards = format!("rules: {{insert-not-idempotent: {setting}}}");
        let findings = findings(&[SETTINGS, ("standards/s.yaml", &standards), ("old/a.sql", &one), ("b.sql", &two)]);
        findings.iter().map(|it| format!("{} {}", it.file(), it.severity == Severity::Error)).collect::<Vec<_>>()
    };
    assert_eq!(with("off"), NOTHING);
    assert_eq!(with("{severity: error, except: ['old/**']}"), ["b.sql true"]);
    assert_eq!(with("{except: ['d.t*']}"), ["old/a.sql false"]);
}

#[test]
fn a_mistake_in_the_configuration_stops_the_check() {
    for (file, text, place) in [
        ("standards/s.yaml", "rules:\n  select-stars: off", "standards/s.yaml:2"),
        ("tables/t.yaml", "table: d.t\nonwer: me", "tables/t.yaml:2"),
        ("indicators/i.yaml", "indicators:\n  - {name: a, table: d.t}", "indicators/i.yaml:1"),
    ] {
        let survey = Survey::open(folder(&[SETTINGS, (file, text)]).path()).unwrap();
        let mistakes = Review::of(&survey, Request::default()).err().unwrap();
        assert_eq!(mistakes[0].span.as_ref().unwrap().to_string(), place);
    }
}
