//! SARIF 2.1.0, which code scanning and Jenkins read.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::View;
use crate::{Finding, Hidden, Manual};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

impl View<'_> {
    pub fn sarif(self) -> Value {
        let rules = self.findings().map(|finding| finding.rule).unique_by(|rule| rule.name);
        let driver = json!({
            "name": "terrace",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.map(|rule| self.sarif_rule(rule)).collect::<Value>(),
        });
        let results = self.fingerprinted().map(|(finding, fingerprint)| self.sarif_result(finding, &fingerprint));
        let run =
            json!({"tool": {"driver": driver}, "language": self.language.tag(), "results": Value::from_iter(results)});
        json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
    }

    fn sarif_rule(self, rule: &Manual) -> Value {
        let prose = rule.prose(self.language).join("\n\n");
        json!({
            "id": rule.name,
            "shortDescription": text(&rule.summary(self.language)),
            "fullDescription": text(&prose),
            "help": text(&prose),
            "defaultConfiguration": {"level": rule.severity.name()},
        })
    }

    fn sarif_result(self, finding: &Finding, fingerprint: &str) -> Value {
        let uri = utf8_percent_encode(&self.repository_path(finding), NOT_IN_A_PATH).to_string();
        let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": finding.span.line()}});
        let mut result = json!({
            "ruleId": finding.rule.name,
            "level": finding.severity.name(),
            "message": text(&self.paragraph(finding)),
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {"subject/v1": fingerprint},
        });
        // If one result lists its suppressions, all must.
        if self.all {
            let suppressions = finding.hidden.iter().map(|hidden| match hidden {
                Hidden::Comment(reason) => json!({"kind": "inSource", "justification": reason}),
                other => json!({"kind": "external", "justification": other.name()}),
            });
            result["suppressions"] = suppressions.collect();
        }
        result
    }
}

/// In a message, `{0}` stands for an argument, so a brace is written twice.
fn text(words: &str) -> Value {
    json!({"text": words.replace('{', "{{").replace('}', "}}")})
}
