//! GitLab's code quality report.

use serde_json::{Value, json};

use super::View;
use crate::Severity;

impl View<'_> {
    pub fn gitlab(self) -> Value {
        let issues = self.fingerprinted().map(|(finding, fingerprint)| {
            json!({
                "description": self.paragraph(finding),
                "check_name": finding.rule.name,
                // GitLab keeps one finding for each fingerprint.
                "fingerprint": fingerprint,
                "severity": match (&finding.hidden, finding.severity) {
                    (Some(_), _) => "info",
                    (None, Severity::Warning) => "minor",
                    (None, Severity::Error) => "critical",
                },
                "location": {"path": self.repository_path(finding), "lines": {"begin": finding.span.line()}},
            })
        });
        issues.collect()
    }
}
