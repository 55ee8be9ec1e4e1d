use terrace_catalog::Dimension;
use terrace_messages::Language::English;
use terrace_quality::RuleResult;
use terrace_quality::Status::{Fail, Warn};
use terrace_store::{Change, Incidents, Input, Response, SLA, TaskRecord, TaskStatus};

use super::{World, at, table};
use crate::action::ActionKind;
use crate::model::Punctuality;
use crate::{Report, Request, gather};

const RULES: &str = "rules: [{unique: [id]}, {not_null: [name], severity: warn}]";

async fn chain() -> World {
    World::new(&[
        table("ods.z", "", &format!("owner: ann\n{RULES}")),
        table("dwd.m", "ods.z", &format!("owner: bo\n{RULES}")),
        table("ads.a", "dwd.m", &format!("owner: cy\nsla: '05:00'\n{RULES}")),
        table("ods.apart", "", RULES),
    ])
    .await
}

fn actions(report: &Report) -> Vec<String> {
    report.actions.iter().map(|action| format!("{:?} {}", action.kind, action.subjects.join(" "))).collect()
}

#[tokio::test]
async fn a_stopped_batch_is_one_action_with_all_that_it_holds_back() {
    let world = chain().await;
    world.load("ods.z", "03-01", &[("unique.id", Fail)]).await;
    world.load("ods.apart", "03-01", &[("not_null.name", Warn)]).await;
    let report = world.report("03-01").await;
    assert_eq!(actions(&report), ["Stopped ods.z", "Warned ods.apart"]);
    let reach = &report.actions[0].downstream;
    assert_eq!(
        (reach.tables.join(" "), reach.owners.join(" "), reach.with_sla),
        ("dwd.m ads.a".into(), "bo cy".into(), 1)
    );
    assert_eq!((report.slas[0].status, report.slas[0].held_by.as_deref()), (Punctuality::AtRisk, Some("ods.z")));

    // The cause lies outside the selection, and the other table's warning does not concern it.
    world.store.clock().set(at("03-02 08:30"));
    let report = world.report_of("03-01", &["ads"]).await;
    assert_eq!(actions(&report), ["Stopped ods.z"]);
    assert_eq!((report.slas[0].status, report.slas[0].seconds_late), (Punctuality::Overdue, 12_600));
    assert_eq!(report.title(English), "shop data quality, 2024-03-01: 1 batch stopped, 1 deadline missed");
}

#[tokio::test]
async fn a_finding_upstream_comes_before_the_same_one_downstream() {
    let world = chain().await;
    world.load("ods.apart", "03-01", &[]).await;
    for name in ["ods.z", "dwd.m", "ads.a"] {
        world.load(name, "03-01", &[("not_null.name", Warn)]).await;
    }
    let report = world.report("03-01").await;
    assert_eq!(actions(&report), ["Warned ods.z", "Warned dwd.m", "Warned ads.a"]);
    assert_eq!(report.actions.iter().map(|it| it.leads.join(" ")).collect::<Vec<_>>(), ["", "ods.z", "ods.z dwd.m"]);
}

#[tokio::test]
async fn a_night_on_which_nothing_ran_is_one_action_and_is_never_reported_as_good() {
    let world = chain().await;
    for name in ["ods.z", "dwd.m", "ads.a", "ods.apart"] {
        world.load(name, "03-01", &[]).await;
    }
    world.store.clock().set(at("03-03 08:30"));
    let report = world.report("03-02").await;
    assert_eq!(actions(&report), ["Pending ods.apart ods.z"]);
    assert_eq!((report.scores.project.score.value(), report.untested.len()), (Some(0.0), 8));
    assert_eq!(actions(&world.report_of("03-02", &["ads"]).await), ["Pending ods.z"]);

    let latest = gather(&world.project, &world.store, &Request::default()).await.unwrap();
    assert!(latest.title(English).contains("2024-03-01"));
    assert!(latest.title(English).contains("nothing has run for 2024-03-02"), "{}", latest.title(English));
}

#[tokio::test]
async fn a_date_that_stays_unpublished_is_reported_with_what_was_done_about_it() {
    let world = World::new(&[table("ods.z", "", RULES)]).await;
    world.load("ods.z", "03-01", &[("unique.id", Fail)]).await;
    world.load("ods.z", "03-02", &[]).await;
    let id = world.store.incidents(Incidents::Open).await.unwrap()[0].id;
    world.store.respond(&[id], "ann", Some(Response::Acknowledge), Some("asked for the file")).await.unwrap();
    let report = world.report("03-02").await;
    assert_eq!(actions(&report), ["Unresolved ods.z"]);
    let page = report.html(English);
    assert!(["acknowledged by ann", "asked for the file", "--date 2024-03-01"].iter().all(|text| page.contains(text)));

    world.load("ods.z", "03-01", &[]).await;
    assert!(world.report("03-02").await.actions.is_empty());
}

#[tokio::test]
async fn a_stopped_rerun_differs_from_bad_data_that_is_published() {
    let world = World::new(&[table("ods.z", "", RULES)]).await;
    world.load("ods.z", "03-01", &[]).await;
    world.load("ods.z", "03-01", &[("unique.id", Fail)]).await;
    let report = world.report("03-01").await;
    assert_eq!(
        (report.actions.len(), report.actions[0].kind, report.actions[0].is_rerun),
        (1, ActionKind::Stopped, true)
    );

    world.load("ods.z", "03-02", &[]).await;
    world
        .store
        .record_results("run", "2024-03-02", &world.results("ods.z", &[("unique.id", Fail)]), &[])
        .await
        .unwrap();
    assert_eq!(actions(&world.report("03-02").await), ["Breached ods.z"]);
}

#[tokio::test]
async fn a_value_in_a_tasks_error_stays_out_of_the_report() {
    let world = World::new(&[table("ods.z", "", "")]).await;
    let (error, cause) = (Some("`13800001001` is no date".into()), Some("a value is no date".into()));
    let attempt =
        TaskRecord { status: TaskStatus::Failed, error, cause, ..world.attempt("ods.z", "03-01", Vec::new()) };
    world.store.record_task(&attempt).await.unwrap();
    let report = world.report("03-01").await;
    for sent in [report.html(English), report.summary(English).concat(), serde_json::to_string(&report).unwrap()] {
        assert!(sent.contains("a value is no date") && !sent.contains("13800001001"), "{sent}");
    }
}

#[tokio::test]
async fn a_late_table_names_the_step_that_took_longest() {
    let world = chain().await;
    for (name, time) in [("ods.apart", "01:00"), ("ods.z", "01:10"), ("dwd.m", "05:20"), ("ads.a", "05:30")] {
        world.store.clock().set(at(&format!("03-02 {time}")));
        world.load(name, "03-01", &[]).await;
    }
    assert_eq!(world.report("03-01").await.slas[0].status, Punctuality::NotJudged);

    let late = RuleResult { status: Warn, ..RuleResult::new(world.name("ads.a"), SLA, SLA, Dimension::Timeliness) };
    world.store.record_deadlines("2024-03-01", &[late], &[]).await.unwrap();
    let report = world.report("03-01").await;
    assert_eq!(actions(&report), ["Late ads.a"]);
    let sla = &report.slas[0];
    assert_eq!((sla.seconds_late, sla.held_by.as_deref(), sla.met, sla.judged), (1800, Some("dwd.m"), 0, 1));
    assert_eq!(report.scores.project.score.value(), Some(100.0 * 16.0 / 17.0));
}

#[tokio::test]
async fn a_correction_names_the_batches_that_were_built_on_the_old_rows() {
    let world = World::new(&[table("ods.z", "", ""), table("dwd.m", "ods.z", "")]).await;
    let (source, date) = (world.name("ods.z"), "2024-03-01".to_owned());
    let changes = vec![Change { table: source.clone(), date: date.clone() }];
    let load = || TaskRecord { changes: changes.clone(), ..world.attempt("ods.z", "03-01", Vec::new()) };
    let first = load();
    let inputs = vec![Input { table: source, first: date.clone(), last: date, until_next: false }];
    let built = TaskRecord { inputs, read: first.written.clone(), ..world.attempt("dwd.m", "03-01", Vec::new()) };
    for record in [first, built, load()] {
        world.store.record_task(&record).await.unwrap();
    }
    let report = world.report("03-01").await;
    assert_eq!(actions(&report), ["Stale dwd.m"]);
    assert_eq!(
        (report.stale[0].dates.concat(), report.stale[0].inputs.concat()),
        ("2024-03-01".into(), "ods.z".into())
    );
}
