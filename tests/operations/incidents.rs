use super::{GOOD, REPEATED_ID, at, chain, open_incidents};
use crate::support::{DAILY_FILE, NO_ROWS, Project};

const UNIQUE: &str = "rules: [unique: [id]]";

#[test]
fn one_fault_on_many_dates_is_one_incident_until_each_is_published() {
    let project = chain(UNIQUE);
    project.deliver("2024-03-01", REPEATED_ID).deliver("2024-03-02", REPEATED_ID).deliver("2024-03-03", GOOD);
    let run = project.run("2024-03-01 --to 2024-03-03").exits(1).says(&["dw.a is blocked by ods.o"]);
    assert_eq!(run.json()["tasks"][2]["blocked_by"]["task"], "ods.o");
    assert_eq!(
        open_incidents(
            &project,
            &["id", "subject", "rule", "severity", "owner", "blocked_dates", "blocked_tasks", "downstream"]
        ),
        [r#"1|ods.o|unique.id|fail|li|["2024-03-01","2024-03-02"]|["dw.a","dw.b"]|["dw.a","dw.b"]"#]
    );

    project.deliver("2024-03-02", GOOD).load("2024-03-02");
    assert_eq!(open_incidents(&project, &["id", "blocked_dates"]), [r#"1|["2024-03-01"]"#]);
    project.deliver("2024-03-01", GOOD).load("2024-03-01");
    project.text(&["incidents"]).exits(0).says(&["No open incidents"]);
    project.text(&["incidents", "--all"]).exits(0).says(&["ods.o/unique.id", "closed"]);

    project.deliver("2024-03-04", REPEATED_ID).run("2024-03-04").exits(1);
    assert_eq!(open_incidents(&project, &["id"]), ["2"]);
}

#[test]
fn a_failed_task_is_an_incident_that_carries_no_value() {
    let project = Project::new();
    project.write("ddl.sql", "create table ods.o (id int, phone int) partitioned by (dt string);");
    project.table("ods.o", &format!("load: {{strategy: increment, {DAILY_FILE}}}"));
    project.table("dim.z", &format!("load: {{strategy: zipper, key: [id], {DAILY_FILE}}}"));
    project
        .deliver("2024-03-01", "id,phone\n777,13800138000\n777,1\n")
        .run("2024-03-01")
        .exits(1)
        .says(&["13800138000", "777"]);
    assert_eq!(open_incidents(&project, &["kind", "subject", "severity"]), ["task|dim.z|fail", "task|ods.o|fail"]);
    let messages = open_incidents(&project, &["message"]).concat();
    assert!(
        messages.contains("`phone`") && !messages.contains("13800138000") && !messages.contains("777"),
        "{messages}"
    );

    project.deliver("2024-03-01", "id,phone\n1,1\n").load("2024-03-01");
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);
}

#[test]
fn quality_opens_one_and_taking_the_rule_away_closes_it() {
    let project = chain("");
    project.deliver("2024-03-01", REPEATED_ID).deliver("2024-03-02", REPEATED_ID).load("2024-03-01");
    let plain = format!("load: {{strategy: increment, {DAILY_FILE}}}");
    project.table("ods.o", &format!("{plain}\n{UNIQUE}")).json(&["quality"]).exits(1);
    assert_eq!(open_incidents(&project, &["rule", "blocked_dates"]), ["unique.id|[]"]);
    project.table("ods.o", &plain).load("2024-03-02");
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);
}

#[test]
fn quality_on_a_blocked_date_leaves_the_root_cause_alone() {
    let project = chain(UNIQUE);
    project.table("dw.a", "load: {strategy: increment, from: {table: ods.o}}\nrules: [not_null: [id]]");
    project.deliver("2024-03-01", GOOD).deliver("2024-03-02", REPEATED_ID).run("2024-03-01 --to 2024-03-02").exits(1);
    let before = open_incidents(&project, &["subject", "message"]);
    for date in ["2024-03-02", "2924-03-02"] {
        assert_eq!(project.json(&["quality", "--date", date]).exits(1).fields("results", &["status"]), ["no_data"; 2]);
    }
    assert_eq!(open_incidents(&project, &["subject", "message"]), before);
}

#[test]
fn people_acknowledge_mute_note_and_close() {
    const NOW: &str = "2024-03-02T09:00:00+08:00";
    let project = chain(UNIQUE);
    project.deliver("2024-03-01", REPEATED_ID).run("2024-03-01").exits(1);
    let incident = |words| at(&project, NOW, words).exits(0).json()["incidents"][0].clone();
    assert_eq!(incident("incidents ack 1 --by wang --note 在查")["acknowledged"]["by"], "wang");
    assert_eq!(incident("incidents mute 1 --until 2024/3/8")["muted_until"], "2024-03-08T16:00:00Z");
    assert_eq!(incident("incidents mute 1 --until 2024-03-08T09:30")["muted_until"], "2024-03-08T01:30:00Z");
    project.run("2024-03-01").exits(1);
    assert!(incident("incidents unmute 1")["muted_until"].is_null());
    project.text(&["incidents", "note", "1", "asked \u{1b}[2J upstream", "--by", "li"]).exits(0);
    project.text(&["incidents", "show", "1"]).says(&[
        "acknowledged by wang",
        "wang: 在查",
        r"li: asked \u{1b}[2J upstream",
    ]);

    at(&project, NOW, "incidents mute 1 --until 2024-03-01").exits(2).says(&["has passed"]);
    at(&project, NOW, "incidents mute 1 --until soon").exits(2).says(&["--until", "not a date"]);
    at(&project, NOW, "incidents close 1 7").exits(2).says(&["no incident 7"]);
    assert_eq!(incident("incidents close 1")["closed_at"], "2024-03-02T01:00:00Z");
    at(&project, NOW, "incidents ack 1").exits(2).says(&["incident 1 is closed"]);
}
