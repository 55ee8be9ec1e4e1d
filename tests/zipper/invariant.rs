//! Seeded histories of new days, reruns and replays, held after every step against a plain fold of the inputs.
//! `TERRACE_TEST_SEED` chooses other histories.

use std::collections::BTreeMap;
use std::env;

use fastrand::Rng;
use itertools::Itertools;

use super::date;
use crate::support::{LARGE_FILE_ROWS, Project};

const KEYS: u32 = 24;
const TEXTS: [Option<&str>; 5] = [None, Some(""), Some("a"), Some("aa"), Some("北京")];

type Values = [Option<&'static str>; 2];
type State = BTreeMap<u32, Values>;

/// One line of a day's input. `None` deletes the key.
type Change = (u32, Option<Values>);

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Full,
    Delta,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    NextDay,
    SameAgain,
    Corrected,
    Replay,
}

#[derive(Clone, Copy)]
struct History {
    input: Input,
    /// Keys beyond `KEYS` that are there from the first day and never change. They make the table's files large.
    bystanders: u32,
    seed: u64,
}

fn random_day(input: Input, before: &State, rng: &mut Rng) -> Vec<Change> {
    let line = |key: u32, rng: &mut Rng| {
        let fresh = [(); 2].map(|()| TEXTS[rng.usize(..TEXTS.len())]);
        let values = match (before.get(&key), rng.u8(..10)) {
            (_, 0 | 1) => None,
            (Some(&[a, b]), 2) => Some([b, a]),
            (Some(&same), 5..) => Some(same),
            _ => Some(fresh),
        };
        (key, values)
    };
    match input {
        Input::Full => (0..KEYS).map(|key| line(key, rng)).filter(|(_, values)| values.is_some()).collect(),
        Input::Delta => (0..KEYS).map(|_| line(rng.u32(..KEYS), rng)).collect(),
    }
}

/// What holds after each day.
fn fold(input: Input, days: &[Vec<Change>]) -> Vec<State> {
    let apply = |state: &mut State, changes: &Vec<Change>| {
        if input == Input::Full {
            state.clear();
        }
        for &(key, values) in changes {
            match values {
                Some(values) => state.insert(key, values),
                None => state.remove(&key),
            };
        }
        Some(state.clone())
    };
    days.iter().scan(State::new(), apply).collect()
}

fn spell(key: u32, values: &Values) -> String {
    format!("{key}|{}", values.iter().map(|value| value.unwrap_or("NULL")).join("|"))
}

/// The one set of versions that meets the invariant: a key's longest runs of days with the same values.
fn chains(states: &[State], closed: bool) -> Vec<String> {
    let mut versions = Vec::new();
    for key in 0..KEYS {
        let mut start = 1;
        for (days, values) in states.iter().map(|state| state.get(&key)).dedup_with_count() {
            let next = start + days;
            let (end, mark) = match states.get(next - 1) {
                None => ("29991231".to_owned(), "I"),
                Some(then) => (date(next - usize::from(closed)), if then.contains_key(&key) { "I" } else { "D" }),
            };
            versions.extend(values.map(|values| format!("{}|{}|{end}|{mark}", spell(key, values), date(start))));
            start = next;
        }
    }
    versions.into_iter().sorted().collect()
}

fn deliver(project: &Project, day: usize, changes: &[Change], rng: &mut Rng) {
    let line = |(seq, (id, values)): (usize, &Change)| {
        let [a, b] = values.unwrap_or_default();
        format!("{}\n", serde_json::json!({"id": id, "a": a, "b": b, "gone": values.is_none(), "seq": seq}))
    };
    let mut lines: Vec<_> = changes.iter().enumerate().map(line).collect();
    rng.shuffle(&mut lines);
    project.write(&format!("in/{}.jsonl", date(day)), lines.concat());
}

/// Takes `dw.t` through a history, calling `check` after each step with what must hold on each day so far.
fn walk(options: &str, history: History, check: impl Fn(&Project, &[State], &str)) -> (Project, Vec<State>) {
    let History { input, bystanders, seed } = history;
    let seed = env::var("TERRACE_TEST_SEED").map_or(seed, |text| text.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    let project = Project::with_settings("date_format: yyyyMMdd");
    project.write("ddl.sql", "create table dw.t (id int, a string, b string, gone boolean, seq int);");
    let changes = if input == Input::Delta { "deleted_when: gone, order_by: seq" } else { "" };
    project.table("dw.t", &format!("load: {{key: [id], from: {{file: 'in/${{date}}.jsonl'}}, {options}, {changes}}}"));

    let mut steps = [vec![Step::NextDay; 3], vec![Step::SameAgain], [Step::Corrected, Step::Replay].repeat(2)].concat();
    rng.shuffle(&mut steps);
    let mut days: Vec<Vec<Change>> = Vec::new();
    for step in [Step::NextDay; 2].into_iter().chain(steps).chain([Step::NextDay]) {
        let (index, flag) = match step {
            Step::NextDay => {
                days.push(Vec::new());
                (days.len() - 1, "")
            }
            Step::SameAgain | Step::Corrected => (days.len() - 1, ""),
            Step::Replay => (rng.usize(..days.len() - 1), "--replay"),
        };
        if !matches!(step, Step::SameAgain) {
            days[index] = random_day(input, &fold(input, &days[..index]).pop().unwrap_or_default(), &mut rng);
        }
        let sent = if input == Input::Full || index == 0 { bystanders } else { 0 };
        let lines = days[index].iter().copied().chain((KEYS..KEYS + sent).map(|key| (key, Some([None; 2]))));
        deliver(&project, index + 1, &lines.collect_vec(), &mut rng);
        project.load(&format!("{} {flag}", date(index + 1)));
        check(&project, &fold(input, &days), &format!("seed {seed}, after {step:?} on day {}", index + 1));
    }
    let counted = project.rows(&format!("select count(*), count(distinct id) from dw.t where id >= {KEYS}"));
    assert_eq!(counted, [format!("{bystanders}|{bystanders}")]);
    (project, fold(input, &days))
}

fn check_zipper(intervals: &str, history: History) {
    let kind = if history.input == Input::Full { "full" } else { "delta" };
    let options =
        format!("strategy: zipper, input: {kind}, intervals: {intervals}, ignore: [gone, seq], max_deleted: 100%");
    let (project, states) = walk(&options, history, |project, states, step| {
        let rows = project.rows(&format!("select id, a, b, start_date, end_date, mark from dw.t where id < {KEYS}"));
        assert_eq!(rows, chains(states, intervals == "closed"), "{step}");
    });

    let as_of =
        |day| format!("select {day}, id, a, b from dw.t for system_time as of '{}' where id < {KEYS}", date(day));
    let expected = (1..)
        .zip(&states)
        .flat_map(|(day, state)| state.iter().map(move |(key, values)| format!("{day}|{}", spell(*key, values))));
    assert_eq!(project.rows(&(1..=states.len()).map(as_of).join(" union all ")), expected.sorted().collect_vec());
}

#[test]
fn full_input_with_half_open_intervals() {
    check_zipper("half_open", History { input: Input::Full, bystanders: LARGE_FILE_ROWS as u32, seed: 1 });
}

#[test]
fn full_input_with_closed_intervals() {
    check_zipper("closed", History { input: Input::Full, bystanders: 0, seed: 2 });
}

#[test]
fn delta_input_with_half_open_intervals() {
    check_zipper("half_open", History { input: Input::Delta, bystanders: 0, seed: 3 });
}

#[test]
fn delta_input_with_closed_intervals() {
    check_zipper("closed", History { input: Input::Delta, bystanders: LARGE_FILE_ROWS as u32, seed: 4 });
}

#[test]
fn merge_equals_the_fold() {
    let history = History { input: Input::Delta, bystanders: LARGE_FILE_ROWS as u32, seed: 5 };
    walk("strategy: merge", history, |project, states, step| {
        let expected = states.last().unwrap().iter().map(|(key, values)| spell(*key, values));
        assert_eq!(
            project.rows(&format!("select id, a, b from dw.t where id < {KEYS}")),
            expected.sorted().collect_vec(),
            "{step}"
        );
    });
}
