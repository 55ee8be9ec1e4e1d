use std::{env, fs};

use terrace_messages::Language;

use super::review;
use crate::manual::Example;
use crate::rules::{self, Needs};
use crate::{explain, reference};

#[test]
fn every_page_has_both_languages_and_its_examples_hold() {
    fn files(examples: &[Example]) -> Vec<(&str, &str)> {
        examples.iter().map(|example| (example.path, example.text.as_str())).collect()
    }
    let mut faults = Vec::new();
    for (group, manual) in rules::all().map(|(group, rule)| (group, rule.manual())) {
        if Language::ALL.iter().any(|&language| manual.summary(language).is_empty()) {
            faults.push(format!("{} lacks a language", manual.name));
        }
        for (section, expected) in [("Reported", true), ("Accepted", false)] {
            let (given, own) = (manual.examples("Given"), manual.examples(section));
            let given = [vec![("terrace.yaml", "name: example\npreset: onedata\n")], files(&given)].concat();
            let review = match group.needs {
                Needs::Base => review(&given, Some(&files(&own))),
                _ => review(&[given, files(&own)].concat(), None),
            };
            let has = |name| review.reported().any(|finding| finding.rule.name == name);
            let is_unread = !expected && (has("syntax-error") || has("not-understood"));
            if own.is_empty() || has(manual.name) != expected || is_unread {
                faults.push(format!("{}: the example under {section} does not hold", manual.name));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_reference_is_what_the_rules_say() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
    if env::var_os("TERRACE_BLESS").is_some() {
        fs::write(file, reference()).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == reference(), "docs/rules.md is out of date; set TERRACE_BLESS=1");
}

#[test]
fn a_page_is_in_one_language_and_a_misspelt_rule_gets_a_suggestion() {
    let [english, chinese] = Language::ALL.map(|language| explain(Some("syntax-error"), language).unwrap());
    assert!(english.contains("Finds a quote") && english.is_ascii(), "{english}");
    assert!(chinese.contains("查找") && !chinese.contains("Finds") && chinese.contains("count(*), FROM"), "{chinese}");
    let refusal = explain(Some("syntax_eror"), Language::English).unwrap_err();
    assert_eq!(refusal.help.unwrap(), "did you mean `syntax-error`?");
}
