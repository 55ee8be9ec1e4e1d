//! The name that fits a template and keeps the most of a given name, word by word.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{PERIOD, Part};
use crate::Strategy;

/// No warehouse takes a name of more words, and the search grows with their square.
const MAX_WORDS: usize = 64;

// What each change costs.
const RESPELL: usize = 1;
const SUFFIX_IN_NAME: usize = 2;
const ADD_DECLARED: usize = 2;
const REPLACE: usize = 3;
const ADD: usize = 3;
const ADD_NAME: usize = 4;
const DROP: usize = 5;

/// A way to fill one part of the template.
struct Filling {
    text: String,
    /// How many of the name's words it stands for.
    words: usize,
    cost: usize,
}

pub(super) fn nearest(parts: &[Part], name: &str, hints: &[&str]) -> Option<String> {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // A name in Chinese would have to be translated.
    if words.len() > MAX_WORDS || !words.iter().all(|word| word.is_ascii()) {
        return None;
    }
    let best = |form: Vec<&Part>| {
        let slots = form.split(|part| **part == Part::Joint).map(|slot| slot.iter().copied().exactly_one().ok());
        cheapest(&slots.collect::<Option<Vec<_>>>()?, &words, hints)
    };
    forms(parts).into_iter().filter_map(best).min_by_key(|(cost, _)| *cost).map(|(_, name)| name)
}

/// The template with each optional part left out or put in.
fn forms(parts: &[Part]) -> Vec<Vec<&Part>> {
    parts.iter().fold(vec![Vec::new()], |before, part| {
        let endings = match part {
            Part::Optional(inner) => [vec![Vec::new()], forms(inner)].concat(),
            _ => vec![vec![part]],
        };
        before.iter().cartesian_product(&endings).map(|(start, end)| [&start[..], end].concat()).collect()
    })
}

fn cheapest(slots: &[&Part], words: &[&str], hints: &[&str]) -> Option<(usize, String)> {
    // By the number of words used, the cheapest way to fill the slots so far.
    let mut ways: Vec<_> = (0..=words.len()).map(|dropped| Some((dropped * DROP, Vec::<String>::new()))).collect();
    for slot in slots {
        let mut next: Vec<Option<(usize, Vec<String>)>> = vec![None; ways.len()];
        for (used, (cost, texts)) in ways.iter().enumerate().filter_map(|(used, way)| Some((used, way.as_ref()?))) {
            for filling in fillings(slot, &words[used..], hints) {
                for (dropped, best) in next[used + filling.words..].iter_mut().enumerate() {
                    let cost = cost + filling.cost + dropped * DROP;
                    if best.as_ref().is_none_or(|(lowest, _)| cost < *lowest) {
                        *best = Some((cost, [&texts[..], std::slice::from_ref(&filling.text)].concat()));
                    }
                }
            }
        }
        ways = next;
    }
    ways.pop()?.map(|(cost, texts)| (cost, texts.join("_")))
}

fn fillings(slot: &Part, rest: &[&str], hints: &[&str]) -> Vec<Filling> {
    let kept = |words: usize, cost| Filling { text: rest[..words].join("_"), words, cost };
    // A word such as `di` is better taken as the suffix that it is than as the end of a name.
    let named =
        |words: usize| kept(words, if words == rest.len() && is_suffix(rest[words - 1]) { SUFFIX_IN_NAME } else { 0 });
    let added = |text, cost| Filling { text, words: 0, cost };
    match slot {
        Part::Name => (1..=rest.len()).map(named).chain([added("<name>".to_owned(), ADD_NAME)]).collect(),
        Part::Declared(what, words) => {
            let mut fillings = match words.is_empty() {
                true => (1..=rest.len().min(1)).map(named).collect(),
                false => one_of(words.iter().map(String::as_str), rest, hints),
            };
            // To add a domain that nothing suggests would be a guess.
            fillings.retain(|filling| filling.words > 0);
            let hinted = words.iter().find(|word| hints.contains(&word.as_str()));
            fillings.push(added(hinted.cloned().unwrap_or_else(|| format!("<{what}>")), ADD_DECLARED));
            fillings
        }
        Part::OneOf(words) => one_of(words.iter().map(String::as_str), rest, hints),
        Part::Table => one_of(hints.iter().copied(), rest, hints),
        Part::Period => {
            let meant = rest.first().and_then(|word| period_meant_by(word));
            let hinted = hints.iter().copied().filter(|hint| period_meant_by(hint).as_deref() == Some(hint));
            one_of(hinted.chain(["1d"]).chain(meant.as_deref()), rest, hints)
        }
        Part::Joint | Part::Optional(_) => Vec::new(),
    }
}

fn one_of<'a>(options: impl Iterator<Item = &'a str>, rest: &[&str], hints: &[&str]) -> Vec<Filling> {
    let mut fillings = Vec::new();
    for option in options.sorted_by_key(|option| !hints.contains(option)) {
        let mut offer = |words, cost| fillings.push(Filling { text: option.to_owned(), words, cost });
        let words = option.split('_').count();
        if rest.get(..words).is_some_and(|start| start.join("_").eq_ignore_ascii_case(option)) {
            offer(words, 0);
        } else if let Some(word) = rest.first() {
            let strategy = Strategy::name_of_suffix(word);
            let is_synonym = strategy.is_some() && strategy == Strategy::name_of_suffix(option);
            if is_synonym || is_misspelling(word, option) || period_meant_by(word).as_deref() == Some(option) {
                offer(1, RESPELL);
            } else if is_suffix(word) && is_suffix(option) {
                offer(1, REPLACE);
            }
        }
        offer(0, ADD);
    }
    fillings
}

/// Short words are near too many others: `info` is not meant for `inc`, nor `id` for `di`.
fn is_misspelling(word: &str, option: &str) -> bool {
    let is_near = |one, other| terrace_sql::nearest(one, [other]).is_some();
    option.len() > 2 && !is_suffix(word) && is_near(word, option) && is_near(option, word)
}

/// Whether it says how a table is loaded, or what period it covers.
fn is_suffix(word: &str) -> bool {
    Strategy::name_of_suffix(word).is_some() || period_meant_by(word).is_some()
}

/// `7d` for `7d`, `7day` and `7days`.
fn period_meant_by(word: &str) -> Option<String> {
    static SPELLED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("^({PERIOD})(?:ays?|ours?|onths?)?$")).expect("the pattern is a constant")
    });
    Some(SPELLED.captures(word)?[1].to_owned())
}
