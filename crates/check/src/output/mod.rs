//! A review in each format, one a file.

mod github;
mod gitlab;
mod json;
mod markdown;
mod sarif;
mod text;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use terrace_messages::{Language, Message, message};
use twox_hash::XxHash3_128;

use crate::adoption::baseline;
use crate::{Finding, Hidden, Review, Severity};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub review: &'a Review,
    pub language: Language,
    /// Whether to show the hidden findings too.
    pub all: bool,
}

impl<'a> View<'a> {
    pub fn baseline(self) -> String {
        baseline::text(&self.review.findings)
    }

    /// What was found, then what was hidden.
    pub fn summary(self) -> Vec<String> {
        let review = self.review;
        let [errors, warnings] = [Severity::Error, Severity::Warning].map(|severity| review.count(severity));
        let mut lines = vec![message!("check-summary", errors = errors, warnings = warnings, files = review.files)];
        let hidden = self.hidden_counts().into_iter().filter(|(_, count)| *count > 0);
        let hidden: Vec<_> = hidden.map(|(by, count)| message!(format!("hidden-by-{by}"), count = count)).collect();
        if !hidden.is_empty() {
            lines.push(message!(if self.all { "hidden-shown" } else { "hidden-summary" }, parts = hidden));
        }
        if review.stale_lines > 0 {
            lines.push(message!("stale-baseline", count = review.stale_lines));
        }
        if !review.unread.is_empty() {
            lines.push(message!("unread-summary", count = review.unread.len()));
        }
        lines.iter().map(|line| self.say(line)).collect()
    }

    fn hidden_counts(self) -> [(&'static str, usize); 3] {
        let counts = self.review.findings.iter().filter_map(|it| it.hidden.as_ref()).counts_by(Hidden::name);
        Hidden::NAMES.map(|name| (name, counts.get(name).copied().unwrap_or_default()))
    }

    fn findings(self) -> impl Iterator<Item = &'a Finding> {
        self.review.shown(self.all)
    }

    /// Each with a text that no other has, and that it keeps when lines move.
    fn fingerprinted(self) -> impl Iterator<Item = (&'a Finding, String)> {
        let mut seen = FxHashMap::default();
        self.findings().map(move |finding| {
            let identity = format!("{}\n{}", self.review.prefix, finding.identity());
            let repeats = *seen.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(0);
            let text = format!("{identity}\n{repeats}");
            (finding, format!("{:032x}", XxHash3_128::oneshot(text.as_bytes())))
        })
    }

    fn say(self, message: &Message) -> String {
        message.text(self.language)
    }

    /// What it breaks downstream, its rule's notes, and why it is hidden.
    fn notes(self, finding: &Finding) -> Vec<String> {
        let hidden = finding.hidden.iter().map(|hidden| match hidden {
            Hidden::Comment(reason) => message!("hidden-comment", reason = reason),
            other => message!(format!("hidden-{}", other.name())),
        });
        let notes = finding.downstream.iter().flat_map(|downstream| downstream.notes());
        notes.chain(finding.notes.iter().cloned()).chain(hidden).map(|note| self.say(&note)).collect()
    }

    /// The cause, the notes and the way out, for formats that have one place for words.
    fn sentences(self, finding: &Finding) -> Vec<String> {
        let related = finding.related.iter().map(|(span, label)| format!("{span}: {}", self.say(label)));
        let help = finding.help.iter().map(|help| self.say(help));
        [self.say(&finding.message)].into_iter().chain(related).chain(self.notes(finding)).chain(help).collect()
    }

    fn paragraph(self, finding: &Finding) -> String {
        self.sentences(finding).join(&self.say(&message!("between-clauses")))
    }

    /// Review tools know a file by its path from the top of the repository.
    fn repository_path(self, finding: &Finding) -> String {
        format!("{}{}", self.review.prefix, finding.file())
    }
}
