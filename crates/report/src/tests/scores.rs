use terrace_quality::Status::{Error, Fail, NoData, Pass, Warn};

use super::{World, table};
use crate::model::Group;

const RULES: &str = "rules: [{unique: [id]}, {not_null: [id]}, {not_null: [name], severity: warn}]";

fn spelled(groups: &[Group]) -> Vec<String> {
    let spell = |group: &Group| {
        let score = group.score.value().map_or("none".to_owned(), |score| format!("{score:.2}"));
        format!("{} {score} {}/{}", group.name.as_deref().unwrap_or("?"), group.tables_with_rules, group.tables)
    };
    groups.iter().map(spell).collect()
}

#[tokio::test]
async fn a_score_is_the_share_of_weight_that_passes_in_every_grouping() {
    let world = World::new(&[
        table("ods.a", "", &format!("owner: ann\ndomain: trade\n{RULES}")),
        table("ods.b", "", &format!("owner: bo\ndomain: trade\n{RULES}")),
        table("dwd.c", "ods.b", &format!("owner: ann\n{RULES}")),
        table("ads.d", "ods.a", "owner: ann"),
    ])
    .await;
    world.load("ods.a", "03-01", &[("not_null.id", NoData), ("not_null.name", Warn)]).await;
    world.load("ods.b", "03-01", &[("unique.id", Error)]).await;
    world.load("ads.d", "03-01", &[]).await;

    // Passed and whole weights: a has 3 of 4, b 4 of 7, and c, which did not run, 0 of 7.
    let scores = world.report("03-01").await.scores;
    assert_eq!(spelled(&[scores.project]), ["shop 38.89 3/4"]);
    assert_eq!(spelled(&scores.tables), ["dwd.c 0.00 1/1", "ods.b 57.14 1/1", "ods.a 75.00 1/1", "ads.d none 0/1"]);
    assert_eq!(spelled(&scores.layers), ["ods 63.64 2/2", "dwd 0.00 1/1", "ads none 0/1"]);
    assert_eq!(spelled(&scores.domains), ["? 0.00 1/2", "trade 63.64 2/2"]);
    assert_eq!(spelled(&scores.owners), ["ann 27.27 2/3", "bo 57.14 1/1"]);
    assert_eq!(
        spelled(&scores.dimensions[..3]),
        ["completeness 44.44 3/4", "uniqueness 33.33 3/4", "validity none 0/4"]
    );
    assert_eq!(spelled(&[world.report_of("03-01", &["ods"]).await.scores.project]), ["shop 63.64 2/2"]);
}

#[tokio::test]
async fn a_lack_of_data_counts_only_if_it_blocks() {
    let world = World::new(&[table("ods.a", "", RULES)]).await;
    let mut results =
        world.results("ods.a", &[("unique.id", NoData), ("not_null.id", NoData), ("not_null.name", NoData)]);
    world.store.record_task(&world.attempt("ods.a", "03-01", results.clone())).await.unwrap();
    results[0].blocks = true;
    world.store.record_task(&world.attempt("ods.a", "03-02", results)).await.unwrap();
    assert_eq!(world.report("03-01").await.scores.project.score.value(), None);
    assert_eq!(world.report("03-02").await.scores.project.score.value(), Some(0.0));
}

#[tokio::test]
async fn a_table_is_not_missed_before_its_first_date_or_when_it_is_not_due() {
    let monthly = table("ods.monthly", "", &format!("when: month-end\n{RULES}"));
    let world = World::new(&[table("ods.old", "", RULES), table("ods.new", "", RULES), monthly]).await;
    for (table, date) in [("ods.old", "03-29"), ("ods.old", "03-30"), ("ods.new", "03-30"), ("ods.old", "03-31")] {
        world.load(table, date, &[]).await;
    }
    assert!(world.report("03-29").await.actions.is_empty());
    let history = world.report("03-31").await.scores.history;
    assert_eq!(history.iter().map(|day| day.value.unwrap().round()).collect::<Vec<_>>(), [100.0, 100.0, 33.0]);
}

#[tokio::test]
async fn the_trend_holds_the_score_that_each_dates_own_report_gives() {
    let mut rng = fastrand::Rng::with_seed(5);
    let names = ["ods.a", "ods.b", "ods.c"];
    let world = World::new(&names.map(|name| table(name, "", RULES))).await;
    let dates: Vec<String> = (1..=12).map(|day| format!("03-{day:02}")).collect();
    for date in &dates {
        for name in names {
            // None, one, or a rerun that replaces the first.
            for _ in 0..rng.u8(..3) {
                let strict = rng.choice([Pass, Pass, Fail, Error, NoData]).unwrap();
                world
                    .load(name, date, &[("unique.id", strict), ("not_null.name", rng.choice([Pass, Warn]).unwrap())])
                    .await;
            }
        }
    }
    let history = world.report("03-12").await.scores.history;
    assert!(history.len() > 10);
    for pair in history.windows(2) {
        let project = world.report(&pair[1].date.to_string()[5..]).await.scores.project;
        assert_eq!((project.previous, project.score.value()), (pair[0].value, pair[1].value), "{}", pair[1].date);
    }
}
