mod alerts;
mod manual;
mod standards;

use std::fs;

use tempfile::TempDir;
use terrace_catalog::Survey;
use terrace_messages::Language;

use crate::{Finding, Review};

type Files<'a> = &'a [(&'a str, &'a str)];

/// A later file replaces an earlier one of the same path.
fn folder(files: Files) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in files {
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    folder
}

/// What is reported in a folder of these files. Each is worded in both languages, so that a missing message fails.
#[track_caller]
pub(crate) fn findings(files: Files) -> Vec<Finding> {
    let findings = Review::of(&Survey::open(folder(files).path()).unwrap()).findings;
    for (finding, language) in findings.iter().flat_map(|it| Language::ALL.map(|language| (it, language))) {
        let labels = finding.related.iter().map(|(_, label)| label);
        let messages = [&finding.message].into_iter().chain(&finding.help).chain(&finding.notes).chain(labels);
        messages.for_each(|message| assert!(!message.text(language).is_empty()));
    }
    findings
}

/// The same, each as `file:line rule subject`.
#[track_caller]
pub(crate) fn found(files: Files) -> Vec<String> {
    findings(files).iter().map(|it| format!("{} {} {}", it.span, it.rule.name, it.subject.0.join(" "))).collect()
}
