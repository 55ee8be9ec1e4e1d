use super::{GOOD, at, chain, on_clock, open_incidents, set_clock};
use crate::support::{DAILY_FILE, HeldRun, NO_ROWS, Outcome, Project, wait_until};

const SLA: &str = "sla: '05:00'";

fn judged(project: &Project, time: &str, date: &str) -> Vec<String> {
    at(project, time, &format!("quality --date {date}")).exits(0).fields("results", &["id", "status", "value"])
}

#[test]
fn a_deadline_is_judged_although_nothing_ran_and_settled_by_the_publish() {
    let project = chain(SLA);
    assert_eq!(judged(&project, "2024-03-02T04:59:00+08:00", "2024-03-01"), NO_ROWS);
    assert_eq!(judged(&project, "2024-03-02T05:10:00+08:00", "2024-03-01"), ["sla|warn|600"]);
    assert_eq!(open_incidents(&project, &["id", "kind", "subject", "severity", "owner"]), ["1|sla|ods.o|fail|li"]);

    project.deliver("2024-03-01", GOOD).deliver("2024-03-02", GOOD);
    at(&project, "2024-03-02T06:00:00+08:00", "run --date 2024-03-01").exits(0).says(&["ods.o/sla", "1h late"]);
    at(&project, "2024-03-02T09:00:00+08:00", "run --date 2024-03-01 --strict").exits(1);
    assert_eq!(judged(&project, "2024-03-02T12:00:00+08:00", "2024-03-01"), ["sla|warn|3600"]);

    at(&project, "2024-03-03T01:00:00+08:00", "run --date 2024-03-02 --strict").exits(0);
    assert_eq!(judged(&project, "2024-03-03T07:00:00+08:00", "2024-03-02"), ["sla|pass|0"]);
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);
}

#[test]
fn a_backfill_is_never_late() {
    let project = chain(SLA);
    project.deliver("2024-03-01", GOOD);
    at(&project, "2024-03-09T12:00:00+08:00", "run --date 2024-03-01 --strict").exits(0);
    assert_eq!(judged(&project, "2024-03-09T12:00:00+08:00", "2024-03-01"), NO_ROWS);
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);
}

#[test]
fn an_incident_that_was_closed_stays_so_while_the_batch_is_missing() {
    let project = chain(SLA);
    judged(&project, "2024-03-02T05:10:00+08:00", "2024-03-01");
    project.json(&["incidents", "close", "1"]).exits(0);
    assert_eq!(judged(&project, "2024-03-02T05:20:00+08:00", "2024-03-01"), ["sla|warn|1200"]);
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);
}

#[test]
fn deadlines_follow_the_zone_through_daylight_saving() {
    // Clocks in New York skipped 02:30 on 10 March, and showed 01:30 twice on 3 November.
    for (sla, date, minute_after) in [
        ("05:00", "2024-03-08", "2024-03-09T10:01:00Z"),
        ("05:00", "2024-03-09", "2024-03-10T09:01:00Z"),
        ("02:30", "2024-03-09", "2024-03-10T07:01:00Z"),
        ("01:30", "2024-11-02", "2024-11-03T05:31:00Z"),
        ("05:00", "2024-11-02", "2024-11-03T10:01:00Z"),
    ] {
        let project = chain(&format!("sla: '{sla}'"));
        project.write("terrace.yaml", "name: test\npreset: none\ntimezone: America/New_York\n");
        assert_eq!(judged(&project, minute_after, date), ["sla|warn|60"], "{sla} after {date}");
    }
}

#[test]
fn a_table_that_is_not_due_is_not_late() {
    let project = chain(&format!("{SLA}\nwhen: month-end"));
    assert_eq!(judged(&project, "2024-02-29T06:00:00+08:00", "2024-02-28"), NO_ROWS);
    assert_eq!(judged(&project, "2024-03-01T06:00:00+08:00", "2024-02-29"), ["sla|warn|3600"]);
}

#[test]
fn an_external_table_is_judged_by_whether_its_rows_are_there() {
    let project = Project::new();
    project.table("ods.x", &format!("{SLA}\nexternal: {{path: 'in/${{date}}.csv'}}"));
    assert_eq!(judged(&project, "2024-03-02T05:01:00+08:00", "2024-03-01"), ["sla|warn|60"]);
    project.deliver("2024-03-01", GOOD).deliver("2024-03-02", GOOD).deliver("2024-03-03", GOOD);
    assert_eq!(judged(&project, "2024-03-02T05:02:00+08:00", "2024-03-01"), ["sla|warn|120"]);
    assert_eq!(judged(&project, "2024-03-02T09:00:00+08:00", "2024-03-01"), ["sla|warn|120"]);
    assert_eq!(judged(&project, "2024-03-03T05:00:20+08:00", "2024-03-02"), ["sla|pass|0"]);
    assert_eq!(judged(&project, "2024-03-04T09:00:00+08:00", "2024-03-03"), ["sla|no_data|NULL"]);
}

/// On 1 March ods.o took two hours, and ods.first, which runs before it if one task runs at a time, took one.
fn with_run_times() -> Project {
    let project = chain("");
    project.table("dw.b", &format!("{SLA}\nload: {{strategy: increment, from: {{table: dw.a}}}}"));
    project.table("ods.first", &format!("load: {{strategy: increment, {DAILY_FILE}}}"));
    set_clock(&project, "2024-03-02T01:00:00+08:00");
    for (task, ends) in [("ods.first", "02:00"), ("ods.o+", "04:00")] {
        let command = on_clock(&project, &format!("run --date 2024-03-01 --select {task}"));
        let run = HeldRun::of(&project, command, "in/2024-03-01.csv");
        set_clock(&project, &format!("2024-03-02T{ends}:00+08:00"));
        Outcome::awaiting(run.feed(GOOD)).exits(0);
    }
    project
}

#[test]
fn the_forecast_counts_how_many_tasks_run_at_once() {
    const START: &str = "2024-03-03T02:30:00+08:00";
    let project = with_run_times();
    let side_by_side = at(&project, START, "run --date 2024-03-02 --jobs 2").exits(1);
    assert!(!side_by_side.stderr.contains("will be late"), "{side_by_side}");

    let in_turn = at(&project, START, "run --date 2024-03-02 --jobs 1").exits(1);
    in_turn.says(&[
        "dw.b on 2024-03-02 will be late",
        "before 2024-03-03 05:30",
        "ods.o is yet to run, and needs about 2h",
    ]);
    assert!(open_incidents(&project, &["kind", "subject", "severity"]).contains(&"sla|dw.b|warn".to_owned()));

    project.deliver("2024-03-02", GOOD);
    at(&project, START, "run --resume").exits(0);
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);
}

#[test]
fn a_task_that_hangs_is_warned_of_before_the_deadline() {
    let project = with_run_times();
    set_clock(&project, "2024-03-03T01:00:00+08:00");
    let mut run =
        HeldRun::of(&project, on_clock(&project, "run --date 2024-03-02 --select ods.o+"), "in/2024-03-02.csv");
    assert_eq!(open_incidents(&project, &["id"]), NO_ROWS);

    set_clock(&project, "2024-03-03T04:15:00+08:00");
    run.child = wait_until(run.child, "it warned", || !open_incidents(&project, &["id"]).is_empty());
    project.text(&["incidents"]).says(&["dw.b/sla", "warn", "ods.o is running"]);

    set_clock(&project, "2024-03-03T05:01:00+08:00");
    run.child = wait_until(run.child, "it was late", || open_incidents(&project, &["id", "severity"]) == ["1|fail"]);
    Outcome::awaiting(run.feed(GOOD)).exits(0).says(&["1m late"]);
}
