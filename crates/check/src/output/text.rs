//! For a terminal or a log: each finding as a compiler would print it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use rayon::prelude::*;
use terrace_messages::message;
use terrace_sql::excerpt;

use super::View;
use crate::{Finding, Severity};

impl View<'_> {
    /// Errors come last, where a terminal leaves them in sight.
    pub fn text(self) -> String {
        let mut findings: Vec<_> = self.findings().collect();
        findings.sort_by_key(|finding| (finding.hidden.is_none(), finding.severity));
        let findings: String = findings.into_par_iter().map(|finding| self.render(finding) + "\n\n").collect();
        findings + &self.summary().join("\n") + "\n"
    }

    fn render(self, finding: &Finding) -> String {
        let named = |level: Level<'static>, key| level.with_name(self.say(&message!(key)));
        let level = match (&finding.hidden, finding.severity) {
            (Some(_), _) => named(Level::NOTE, "level-hidden"),
            (None, Severity::Error) => named(Level::ERROR, "level-error"),
            (None, Severity::Warning) => named(Level::WARNING, "level-warning"),
        };
        let labels: Vec<_> = finding.related.iter().map(|(span, label)| (span, self.say(label))).collect();
        let group = Group::with_title(level.primary_title(self.say(&finding.message)).id(finding.rule.name))
            .element(excerpt(&finding.span, AnnotationKind::Primary, None))
            .elements(labels.iter().map(|(span, label)| excerpt(span, AnnotationKind::Context, Some(label))))
            .elements(self.notes(finding).into_iter().map(|note| named(Level::NOTE, "level-note").message(note)))
            .elements(finding.help.iter().map(|help| named(Level::HELP, "level-help").message(self.say(help))));
        Renderer::plain().render(&[group])
    }
}
