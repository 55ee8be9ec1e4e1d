//! The workflow commands of GitHub Actions, which become annotations on a pull request.

use std::cmp::Reverse;

use itertools::Itertools;

use super::View;

impl View<'_> {
    /// Errors come first, since GitHub shows only so many annotations.
    pub fn github(self) -> String {
        let findings = self.findings().sorted_by_key(|finding| (finding.hidden.is_some(), Reverse(finding.severity)));
        let commands = findings.map(|finding| {
            let level = if finding.hidden.is_some() { "notice" } else { finding.severity.name() };
            let file = escape(&self.repository_path(finding)).replace(':', "%3A").replace(',', "%2C");
            let (line, rule) = (finding.span.line(), finding.rule.name);
            format!("::{level} file={file},line={line},title={rule}::{}", escape(&self.sentences(finding).join("\n")))
        });
        commands.chain(self.summary()).map(|line| line + "\n").collect()
    }
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
