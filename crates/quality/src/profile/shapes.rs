//! The shapes of texts, written as regexes that a `pattern` rule takes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::tally::{MAX_CHARACTERS, Tally};

const MAX_SHAPES: usize = 5;
/// Texts with more runs are prose, and are told apart by their start.
const MAX_RUNS: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub struct Shape {
    /// Such as `[A-Z]{2}-\d{4,6}`.
    pub regex: String,
    pub rows: u64,
    /// The same, but a run that varies in length may have any: `[A-Z]{2}-\d+`. Prose has none.
    #[serde(skip)]
    pub(super) lenient: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Digit,
    Upper,
    Lower,
    Han,
    /// Any other character outside ASCII.
    Other,
    /// ASCII punctuation or white space, which stands for itself.
    Mark(char),
    /// All that follows the last run or character that is told apart.
    Rest,
}

/// The texts that have one sequence of classes.
struct Group {
    count: u64,
    /// The least and greatest length of each run.
    lengths: Vec<(usize, usize)>,
}

pub fn commonest(tally: &Tally) -> Vec<Shape> {
    let mut groups = BTreeMap::<Vec<Class>, Group>::new();
    for (text, count) in tally.entries.iter().filter_map(|entry| Some((entry.value.as_str()?, entry.count))) {
        let class = |(at, letter)| if at < MAX_CHARACTERS { Class::of(letter) } else { Class::Rest };
        let runs = text.chars().enumerate().map(class).dedup_with_count().take(MAX_RUNS + 1).enumerate();
        let runs = runs.map(|(at, (length, class))| if at < MAX_RUNS { (length, class) } else { (1, Class::Rest) });
        let (lengths, classes): (Vec<_>, Vec<_>) = runs.unzip();
        let empty = || Group { count: 0, lengths: vec![(usize::MAX, 0); lengths.len()] };
        let group = groups.entry(classes).or_insert_with(empty);
        group.count += count;
        for ((least, most), length) in group.lengths.iter_mut().zip(lengths) {
            (*least, *most) = (length.min(*least), length.max(*most));
        }
    }
    let first = groups.iter().sorted_by_key(|(_, group)| Reverse(group.count)).take(MAX_SHAPES);
    let shape = |(classes, group): (&Vec<Class>, &Group)| Shape {
        regex: regex(classes, group, |least, most| format!("{{{least},{most}}}")),
        rows: tally.rows(group.count),
        lenient: (!classes.contains(&Class::Rest)).then(|| regex(classes, group, |_, _| "+".to_owned())),
    };
    first.map(shape).collect()
}

fn regex(classes: &[Class], group: &Group, varying: fn(usize, usize) -> String) -> String {
    let run = |(class, lengths): (&Class, &(usize, usize))| match *lengths {
        (1, 1) => class.regex(),
        (least, most) if least == most => format!("{}{{{least}}}", class.regex()),
        (least, most) => class.regex() + &varying(least, most),
    };
    classes.iter().zip(&group.lengths).map(run).collect()
}

impl Class {
    fn of(letter: char) -> Self {
        match letter {
            '0'..='9' => Self::Digit,
            'A'..='Z' => Self::Upper,
            'a'..='z' => Self::Lower,
            '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' => Self::Han,
            _ if letter.is_ascii() => Self::Mark(letter),
            _ => Self::Other,
        }
    }

    fn regex(self) -> String {
        match self {
            Self::Digit => r"\d".to_owned(),
            Self::Upper => "[A-Z]".to_owned(),
            Self::Lower => "[a-z]".to_owned(),
            Self::Han => r"\p{Han}".to_owned(),
            Self::Other => "[[:^ascii:]]".to_owned(),
            Self::Mark(mark) if mark.is_control() => format!(r"\x{:02x}", u32::from(mark)),
            Self::Mark(mark) if r"\.+*?()|[]{}^$".contains(mark) => format!(r"\{mark}"),
            Self::Mark(mark) => mark.to_string(),
            Self::Rest => "(?s:.*)".to_owned(),
        }
    }
}
