use std::collections::{BTreeMap, BTreeSet};

use terrace_catalog::Severity;
use terrace_quality::{RuleResult, Status};

use super::{DAY, new_store, record, result};
use crate::{Incidents, Response, TaskStatus};

fn verdict(status: Status) -> RuleResult {
    let severity = if status == Status::Fail { Severity::Fail } else { Severity::Warn };
    RuleResult { status, severity, blocks: status == Status::Fail, ..result("ods.a", "x", 1) }
}

#[tokio::test]
async fn rising_takes_back_the_acknowledgement_and_is_not_undone() {
    let (_folder, store) = new_store().await;
    let see = async |status| {
        store.record_results("run", DAY, &[verdict(status)], &[]).await.unwrap();
        let [incident] = &store.incidents(Incidents::All).await.unwrap()[..] else { panic!("there is one incident") };
        (incident.severity, incident.acknowledged.is_some())
    };
    assert_eq!(see(Status::Warn).await, (Severity::Warn, false));
    store.respond(&[1], "li", Some(Response::Acknowledge), None).await.unwrap();
    assert_eq!(see(Status::Error).await, (Severity::Warn, true));
    assert_eq!(see(Status::Fail).await, (Severity::Fail, false));
    assert_eq!(see(Status::Warn).await, (Severity::Fail, false));
}

#[tokio::test]
async fn a_later_date_with_no_data_closes_nothing() {
    let (_folder, store) = new_store().await;
    for (date, status, open) in
        [(DAY, Status::Warn, 1), ("2024-03-02", Status::NoData, 1), ("2024-03-03", Status::Pass, 0)]
    {
        store.record_results("run", date, &[verdict(status)], &[]).await.unwrap();
        assert_eq!(store.incidents(Incidents::Open).await.unwrap().len(), open, "{date}");
    }
}

#[tokio::test]
async fn in_any_order_of_attempts_an_incident_is_open_while_it_must_be() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..12 {
        let (_folder, store) = new_store().await;
        let (mut last, mut published) = (BTreeMap::new(), BTreeSet::new());
        for step in 0..15 {
            let date = format!("2024-03-0{}", random.u8(1..=3));
            let status = random.choice([Status::Pass, Status::Pass, Status::Warn, Status::Fail]).unwrap();
            let ended = if status == Status::Fail { TaskStatus::Failed } else { TaskStatus::Ok };
            store.record_task(&record(&step.to_string(), &date, ended, vec![verdict(status)])).await.unwrap();
            published.extend((ended == TaskStatus::Ok).then(|| date.clone()));
            last.insert(date, status);

            let open = store.incidents(Incidents::Open).await.unwrap();
            let unpublished: Vec<_> = last.keys().filter(|date| !published.contains(*date)).cloned().collect();
            let newest_passes = last.values().next_back() == Some(&Status::Pass);
            let place = format!("round {round}, step {step}: {last:?}");
            assert_eq!(open.iter().flat_map(|it| it.blocked_dates.clone()).collect::<Vec<_>>(), unpublished, "{place}");
            assert!(open.len() <= 1, "{place}");
            assert!(newest_passes || !open.is_empty(), "{place}");
            assert!(open.is_empty() || last.values().any(|status| *status != Status::Pass), "{place}");
        }
    }
}
