//! `terrace report`, read back by the programs that its formats are for.

use std::fs;

use serde_json::Value;

use crate::support::{DAILY_FILE, Outcome, Project, python};

const COMMENT: &str = "=1+1 <script>x</script> *a* _b_ [c](d) | `e` &amp; ~~f~~";
const OWNER: &str = "@all <b>www.example.com</b> http://example.com";
const VALUE: &str = "<img src=x onerror=y>]]>";

/// `ods.t` is stopped on 2 March, and so the table built on it is not published.
fn troubled() -> Project {
    let project = Project::with_settings("rules: [{not_null: [id], tables: 'ads.*'}]");
    let rules =
        format!("rules:\n  - {{accepted_values: {{column: name, values: [a]}}, description: \"{COMMENT}\\a\"}}");
    let about = format!("comment: '{COMMENT}'\nowner: '{OWNER}'\ncolumns: {{phone: {{sensitive: true}}}}");
    project.table("ods.t", &format!("{about}\nload: {{strategy: snapshot, {DAILY_FILE}}}\n{rules}"));
    project.table("ads.t", "load: {strategy: snapshot, from: {table: ods.t}}");
    project.deliver("2024-03-01", "id,name,phone\n1,a,13800001001\n");
    project.deliver("2024-03-02", &format!("id,name,phone\n1,{VALUE},13800001001\n"));
    project.run("2024-03-01 --to 2024-03-02").exits(1);
    project
}

/// The names of the file's elements, and all its texts.
fn read(project: &Project, name: &str, language: &str) -> (Vec<String>, String) {
    let file = project.path(name);
    Outcome::of(project.command(&["report", "--lang", language, "--output"]).arg(&file)).exits(0);
    let read = Outcome::of(python("read_report.py").arg(file)).exits(0).json();
    let list = |list: &Value| serde_json::from_value::<Vec<String>>(list.clone()).unwrap();
    (list(&read["elements"]), list(&read["texts"]).join("\n"))
}

#[test]
fn names_comments_and_values_stay_text_in_every_format() {
    let project = troubled();
    project.write("ddl.sql", "create table ads.`<i>&t_` (id string);");
    let markup = ["script", "img", "a", "b", "i", "em", "s", "@onerror", "f"];
    for (name, language, texts) in [
        ("r.html", "en", &[COMMENT, OWNER, VALUE][..]),
        ("r.html", "zh", &[COMMENT, OWNER, VALUE, "已拦截"]),
        ("r.md", "en", &[COMMENT, &OWNER.replace('@', "@\u{2060}")]),
        ("r.xlsx", "zh", &[COMMENT, OWNER, "已拦截"]),
        ("r.xml", "en", &[COMMENT]),
    ] {
        let (mut elements, text) = read(&project, name, language);
        // In a workbook, `s` is a string and `f` a formula.
        elements.retain(|element| markup.contains(&element.as_str()) && (name, element.as_str()) != ("r.xlsx", "s"));
        assert!(elements.is_empty(), "{name} has {elements:?}");
        for expected in texts.iter().chain(&["ads.<i>&t_"]) {
            assert!(text.contains(expected), "{name} lacks {expected}:\n{text}");
        }
        assert!(!text.contains("13800001001"), "{name} shows a sensitive value");
    }
}

#[test]
fn json_and_junit_say_what_was_stopped_and_what_it_holds_back() {
    let project = troubled();
    let report = project.json(&["report"]).exits(0);
    assert_eq!(report.fields("actions", &["kind", "subjects"]), [r#"stopped|["ods.t"]"#]);
    assert_eq!(report.fields("tasks", &["status", "waits_for"]), ["blocked|ods.t", "failed|NULL"]);
    assert_eq!(report.json()["scores"]["project"]["score"], 0.0);
    let earlier = project.json(&["report", "--date", "20240301"]).exits(0);
    assert_eq!(
        (earlier.fields("actions", &[]).len(), &earlier.json()["scores"]["project"]["score"]),
        (0, &100.0.into())
    );

    let junit = project.text(&["report", "--format", "junit"]).exits(0).stdout;
    assert_eq!((junit.matches("<failure").count(), junit.matches("<skipped").count()), (3, 1), "{junit}");
}

#[test]
fn with_no_options_it_prints_the_summary_and_keeps_the_page() {
    let project = troubled();
    project
        .text(&["report", "--lang", "en"])
        .exits(0)
        .says(&["2024-03-02: 1 batch stopped", "reports/2024-03-02.html"]);
    assert!(
        fs::read_to_string(project.path(".terrace/reports/2024-03-02.html")).unwrap().starts_with("<!doctype html>")
    );
    project.text(&["report", "--select", "ods.u"]).exits(2).says(&["no table, task or layer matches"]);
    project.text(&["report", "--date", "soon"]).exits(2).says(&["--date"]);
    project.text(&["report", "--format", "xlsx"]).exits(2).says(&["--output"]);
    project.text(&["report", "--format", "dot"]).exits(2).says(&["junit"]);
}

#[test]
fn a_deadline_that_passed_while_nothing_ran_is_judged() {
    let project = Project::new();
    project.table("ads.t", &format!("sla: '05:00'\nload: {{strategy: snapshot, {DAILY_FILE}}}"));
    project.write("now", "2024-03-02T08:30:00+08:00");
    let report =
        Outcome::of(project.command(&["report", "--format", "json"]).env("TERRACE_CLOCK", project.path("now")));
    assert_eq!(report.fields("slas", &["status", "seconds_late"]), ["overdue|12600"]);
    assert_eq!(report.fields("results", &["id", "status"]), ["sla|warn"]);
    assert_eq!(report.fields("actions", &["kind"]), ["pending"]);
}
