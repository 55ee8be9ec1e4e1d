//! `--accept`, `--strict`, `--resume`, `--retries`, and tasks that are not due.

use std::fs::{self, File};

use super::{GOOD, REPEATED_ID, chain, on_clock, open_incidents, set_clock};
use crate::support::{DAILY_FILE, NO_ROWS, Outcome, Project, wait_until};

const DAY: &str = "2024-03-01";

#[test]
fn accept_publishes_past_one_verdict_and_says_who_did() {
    let project = chain("rules: [unique: [id], range: {column: n, max: 99}]");
    let accept = "2024-03-01 --accept ODS.O/unique.id --reason 已确认 --by wang";
    project.deliver(DAY, "id,n\n1,10\n1,100\n").run(accept).exits(1).says(&["ods.o/range.n"]);
    let run = project.deliver(DAY, REPEATED_ID).load(accept).says(&["accepted by wang: 已确认"]);
    let result = &run.json()["tasks"][0]["results"][0];
    assert!(result["status"] == "fail" && result["blocks"] == false && result["accepted"]["by"] == "wang", "{result}");
    assert_eq!(project.rows("select n from dw.b"), ["10", "20"]);
    assert_eq!(open_incidents(&project, &["rule", "blocked_dates"]), ["unique.id|[]"]);
    assert_eq!(project.json(&["quality"]).exits(0).json()["results"][0]["accepted"]["reason"], "已确认");

    project.run(DAY).exits(1);
    project.deliver(DAY, GOOD).load(accept).says(&["was not needed"]);
    project.run("2024-03-01 --accept ods.o/unique.ib --reason x").exits(2).says(&["did you mean `ods.o/unique.id`"]);
    project.run("2024-03-01 --accept ods.o/unique.id").exits(2).says(&["--reason"]);
}

#[test]
fn strict_fails_on_a_warning_and_still_publishes() {
    let project = chain("rules: [{unique: [id], severity: warn}]");
    project.deliver(DAY, GOOD).load("2024-03-01 --strict");
    let run = project.deliver(DAY, REPEATED_ID).run("2024-03-01 --strict").exits(1);
    assert_eq!(run.statuses(), ["dw.a|ok", "dw.b|ok", "ods.o|ok"]);
}

#[test]
fn resume_repeats_only_what_failed_or_was_blocked() {
    let project = chain("");
    project.json(&["run", "--resume"]).exits(2).says(&["no run to resume"]);
    let copy = "load: {strategy: increment, from: {table: ods.o}}";
    project.table("dw.a", &format!("{copy}\nrules: [unique: [id]]")).table("dw.other", copy);
    project.deliver(DAY, REPEATED_ID).run(DAY).exits(1);
    assert_eq!(project.json(&["run", "--resume"]).exits(1).statuses(), ["dw.a|failed", "dw.b|blocked"]);
    assert_eq!(project.table("dw.a", copy).load("2024-03-01 --resume").statuses(), ["dw.a|ok", "dw.b|ok"]);
    project.text(&["run", "--resume"]).exits(0).says(&["Nothing is left to resume"]);
}

#[test]
fn a_failed_task_is_tried_again_when_its_time_comes() {
    let project = chain("");
    set_clock(&project, "2024-03-02T01:00:00+08:00");
    let log = project.path(".log");
    let mut run = on_clock(&project, "run --date 2024-03-01 --retries 1 --retry-after 10m");
    let run = run.stderr(File::create(&log).unwrap()).spawn().unwrap();
    let run =
        wait_until(run, "it planned a retry", || fs::read_to_string(&log).unwrap().contains("tried again at 01:10"));
    assert_eq!(open_incidents(&project, &["subject", "severity"]), ["ods.o|warn"]);

    project.deliver(DAY, GOOD);
    set_clock(&project, "2024-03-02T01:10:00+08:00");
    assert_eq!(Outcome::awaiting(run).exits(0).says(&["attempt 2"]).statuses(), ["dw.a|ok", "dw.b|ok", "ods.o|ok"]);
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);
}

#[test]
fn retries_run_out_and_are_not_spent_on_a_breached_rule() {
    let project = chain("rules: [unique: [id]]");
    let retried = "2024-03-01 --retries 2 --retry-after 0s";
    project.run(retried).exits(1).says(&["attempt 3"]);
    assert_eq!(open_incidents(&project, &["kind", "severity"]), ["task|fail"]);
    let breached = project.deliver(DAY, REPEATED_ID).run(retried).exits(1);
    assert!(!breached.stdout.contains("attempt 2"), "{breached}");
}

#[test]
fn a_task_runs_and_is_audited_only_on_the_dates_that_it_is_due() {
    let project = Project::new();
    for when in ["week", "month", "quarter", "year"] {
        let body = format!("when: {when}-end\nload: {{strategy: increment, {DAILY_FILE}}}\nrules: [unique: [id]]");
        project.table(&format!("ods.{when}"), &body);
    }
    for (date, due) in [
        ("2024-02-28", ""),
        ("2024-02-29", "ods.month"),
        ("2024-03-03", "ods.week"),
        ("2024-03-31", "ods.month ods.quarter ods.week"),
        ("2024-12-31", "ods.month ods.quarter ods.year"),
    ] {
        let statuses = project.deliver(date, GOOD).load(date).statuses();
        assert_eq!(statuses.iter().filter_map(|it| it.strip_suffix("|ok")).collect::<Vec<_>>().join(" "), due);
        assert_eq!(project.json(&["quality", "--date", date]).exits(0).fields("results", &["table"]).join(" "), due);
    }
}
