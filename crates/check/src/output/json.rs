//! Terrace's own JSON.

use serde_json::{Map, Value, json};

use super::View;
use crate::{Finding, Severity};

impl View<'_> {
    pub fn json(self) -> Value {
        let hidden: Map<_, _> = self.hidden_counts().into_iter().map(|(by, count)| (by.into(), count.into())).collect();
        json!({
            "findings": self.findings().map(|finding| self.json_finding(finding)).collect::<Value>(),
            "summary": {
                "files": self.review.files,
                "errors": self.review.count(Severity::Error),
                "warnings": self.review.count(Severity::Warning),
                "hidden": hidden,
                "stale_baseline_lines": self.review.stale_lines,
                "unread": self.review.unread.len(),
            },
        })
    }

    fn json_finding(self, finding: &Finding) -> Value {
        let mut value = json!({
            "rule": finding.rule.name,
            "severity": finding.severity.name(),
            "file": finding.file(),
            "line": finding.span.line(),
            "message": self.paragraph(finding),
            "subject": finding.subject.0,
        });
        if let Some(downstream) = &finding.downstream {
            value["downstream"] =
                json!({"tables": downstream.tables, "indicators": downstream.indicators, "owners": downstream.owners});
        }
        if let Some(hidden) = &finding.hidden {
            value["hidden"] = hidden.name().into();
        }
        value
    }
}
