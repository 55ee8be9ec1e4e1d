use terrace_messages::Language;

use super::findings;
use crate::rules;

#[test]
fn every_page_has_both_languages_and_its_examples_hold() {
    let mut faults = Vec::new();
    for manual in rules::all().map(|(_, rule)| rule.manual()) {
        if Language::ALL.iter().any(|&language| manual.summary(language).is_empty()) {
            faults.push(format!("{} lacks a language", manual.name));
        }
        for (section, expected) in [("Reported", true), ("Accepted", false)] {
            let (given, own) = (manual.examples("Given"), manual.examples(section));
            let mut files = vec![("terrace.yaml", "name: example\npreset: onedata\n")];
            files.extend(given.iter().chain(&own).map(|example| (example.path, example.text.as_str())));
            if own.is_empty() || findings(&files).iter().any(|finding| finding.rule == manual) != expected {
                faults.push(format!("{}: the example under {section} does not hold", manual.name));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
