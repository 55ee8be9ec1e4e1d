//! The shortcuts against the whole rule, on seeded tables with and without faults.

use fastrand::Rng;
use itertools::Itertools;
use terrace_catalog::{Calendar, Chain, Intervals, Period, Table};
use terrace_embedded::Embedded;
use terrace_engine::{Access, Engine, Relation, Session};
use terrace_sql::{Query, Source, TableName};

use super::plan;
use super::shortcut::{is_one_open_version_each, is_sound_since};
use crate::measure::{Counts, Scan};
use crate::sql::ALWAYS;
use crate::subject::Subject;

/// The day of March that was loaded.
const TODAY: u32 = 10;
const CASES: usize = 24;

/// Key, value, first day, and the day after the last; an open version has none.
type Version = (Option<u32>, u32, u32, Option<u32>);

/// Sound before today, whatever ends its versions are given from today on. Today's own are anything.
fn history(rng: &mut Rng) -> Vec<Version> {
    let mut versions = Vec::new();
    for key in 0..2 {
        let mut start = rng.u32(5..TODAY);
        while start < TODAY {
            let end = start + rng.u32(1..4);
            let after = if end < TODAY { Some(end) } else { [None, Some(TODAY), Some(TODAY)][rng.usize(..3)] };
            versions.push((Some(key), versions.len() as u32 % 2, start, after));
            start = end + rng.u32(..2);
        }
    }
    let new = |rng: &mut Rng| {
        let key = (rng.u8(..12) > 0).then(|| rng.u32(..4));
        (key, rng.u32(..2), TODAY, (rng.u8(..12) == 0).then_some(TODAY))
    };
    versions.extend((0..rng.usize(1..3)).map(|_| new(rng)));
    versions
}

fn first_load(rng: &mut Rng) -> Vec<Version> {
    (0..3)
        .map(|_| ((rng.u8(..12) > 0).then(|| rng.u32(..8)), 0, if rng.u8(..12) > 0 { TODAY } else { 32 }, None))
        .collect()
}

async fn define(session: &dyn Session, name: &TableName, versions: &[Version], intervals: Intervals) {
    let row = |(key, value, first, after): &Version| {
        let last = after.map(|after| after - u32::from(intervals == Intervals::Closed));
        let end = last.map_or("2999-12-31".to_owned(), |day| format!("2024-03-{day:02}"));
        let key = key.map_or("NULL".to_owned(), |key| key.to_string());
        format!(
            "SELECT CAST({key} AS INT) AS id, {value} AS v, '2024-03-{first:02}' AS start_date, '{end}' AS end_date"
        )
    };
    let rows = Query::parse(&versions.iter().map(row).join(" UNION ALL ")).unwrap();
    session.define(name, Relation::Cached(rows)).await.unwrap();
}

/// How many of the cases were sound.
async fn compare(intervals: Intervals, is_first_load: bool, seed: u64) -> usize {
    let state = tempfile::tempdir().unwrap();
    let session = Embedded::new(state.path(), chrono_tz::UTC).begin(Access::default()).await.unwrap();
    let (reader, mut rng) = (session.as_ref(), Rng::with_seed(seed));
    let calendar = Calendar::new(Period::Day, None).unwrap();
    let today = calendar.parse(&format!("2024-03-{TODAY}")).unwrap();
    let table = Table::new(TableName::new("db", "t"), Source::new("test", "").whole());
    let (chain, all) = (Chain { intervals, ..Chain::new(vec!["id".into()]) }, Scan::of(table.name.quoted()));
    let mut sound = 0;
    for _ in 0..CASES {
        let versions = if is_first_load { first_load(&mut rng) } else { history(&mut rng) };
        define(reader, &table.name, &versions, intervals).await;
        let subject = Subject::find(reader, &calendar, &table).await.unwrap();
        let whole = plan(&subject, &chain, &all, ALWAYS).unwrap();
        let bad = whole.measured(&Counts::take(reader, vec![whole.counts()]).await).unwrap().bad;
        let is_proved = match is_first_load {
            true => is_one_open_version_each(reader, &subject, &chain, &all).await,
            false => is_sound_since(reader, &subject, &chain, today).await,
        };
        assert_eq!(is_proved, Ok(bad == 0), "{versions:?}");
        sound += usize::from(bad == 0);
    }
    sound
}

#[tokio::test]
async fn what_a_day_changed_is_sound_exactly_when_the_whole_table_is() {
    for (intervals, seed) in [(Intervals::HalfOpen, 1), (Intervals::Closed, 2)] {
        assert!((4..CASES - 4).contains(&compare(intervals, false, seed).await));
    }
}

#[tokio::test]
async fn open_versions_are_sound_exactly_when_their_keys_are_distinct_and_their_dates_real() {
    assert!((4..CASES - 4).contains(&compare(Intervals::HalfOpen, true, 3).await));
}
