use itertools::Itertools;
use terrace_messages::Language;

use super::review;
use crate::{Review, View};

/// A change with one error, in a file whose name needs escaping everywhere, and one old finding.
fn change() -> Review {
    let base = [
        ("terrace.yaml", "name: x"),
        ("ddl.sql", "create table o.s (id bigint, a int, b int);\n"),
        ("日 a,b|%.sql", "insert into w.t\nselect id, a from o.s;\n"),
        ("tables/t.yaml", "table: w.t\nowner: '@all <b>{0}'\n"),
    ];
    let edits = [
        ("ddl.sql", "create table o.s (id bigint, b int, c date);\n"),
        ("new.sql", "insert overwrite table w.u select b from o.s"),
    ];
    review(&base, Some(&edits))
}

fn view(review: &Review) -> View<'_> {
    View { review, language: Language::English, all: false }
}

#[test]
fn text_gives_the_place_the_cause_what_it_breaks_and_the_way_out() {
    let review = change();
    let expected = "\
error[column-dropped]: `o.s.a` is used here, but the change drops it
 --> 日 a,b|%.sql:2:12
  |
2 | select id, a from o.s;
  |            ^
  |
 ::: ddl.sql:1:14
  |
1 | create table o.s (id bigint, b int, c date);
  |              --- changed here
  |
  = note: tables affected: w.t
  = note: their owners: @all <b>{0}
  = help: remove this use in the same change, or keep the column

1 error and 0 warnings in 3 scripts
Hidden: 1 that the base already had. `--all` shows them
";
    assert_eq!(view(&review).text(), expected);
    let chinese = View { language: Language::Chinese, all: true, ..view(&review) }.text();
    assert!(
        chinese.starts_with("已隐藏[insert-not-idempotent]") && chinese.contains("错误[column-dropped]: 这里用到"),
        "{chinese}"
    );
}

#[test]
fn each_format_escapes_paths_and_words_in_its_own_way() {
    let review = change();
    let view = view(&review);
    assert!(view.github().starts_with("::error file=日 a%2Cb|%25.sql,line=2,title=column-dropped::`o.s.a` is used"));
    assert_eq!(view.github().lines().count(), 3);
    assert_eq!(view.gitlab()[0]["location"], serde_json::json!({"path": "日 a,b|%.sql", "lines": {"begin": 2}}));
    let result = &view.sarif()["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "%E6%97%A5%20a%2Cb%7C%25.sql");
    assert!(result["message"]["text"].as_str().unwrap().contains("<b>{{0}}"));
    let markdown = view.markdown();
    assert!(markdown.contains("| 日 a,b\\|%.sql:2 |") && markdown.contains("@\u{2060}all \\<b\\>"), "{markdown}");
}

#[test]
fn markdown_lists_the_edges_that_a_change_adds_and_removes() {
    let markdown = view(&change()).markdown();
    assert!(markdown.contains("```diff\n+ o.s → w.u\n```"), "{markdown}");
    assert!(markdown.contains("```diff\n- o.s.a → w.t.a\n+ o.s.b → w.u.b\n```"), "{markdown}");
}

#[test]
fn many_findings_fit_in_a_comment_and_each_has_its_own_lasting_fingerprint() {
    let script = "insert into w.t select a from o.s;\n".repeat(1000);
    let [one, moved] = [&script, &format!("\n\n{script}")].map(|text| review(&[("a.sql", text)], None));
    let markdown = view(&one).markdown();
    assert!(markdown.len() < 65_536 && markdown.contains(" more."), "{}", markdown.len());
    let prints =
        |review| view(review).gitlab().as_array().unwrap().iter().map(|it| it["fingerprint"].to_string()).collect_vec();
    assert_eq!(prints(&one).iter().unique().count(), 1000);
    assert_eq!(prints(&one), prints(&moved));
}
