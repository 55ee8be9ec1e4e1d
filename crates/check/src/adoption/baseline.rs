//! terrace.baseline: the findings that a team has agreed to live with, one a line.

use std::path::Path;

use itertools::Itertools;
use terrace_sql::{Diagnostic, Source};

use super::Hidden;
use crate::Finding;

const FILE: &str = "terrace.baseline";

/// Empty if the project has none.
pub(crate) fn read(folder: &Path) -> Result<Vec<String>, Diagnostic> {
    if !folder.join(FILE).exists() {
        return Ok(Vec::new());
    }
    let source = Source::read(&folder.join(FILE), FILE)?;
    let lines = source.text.lines().map(|line| line.split_whitespace().join(" "));
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect())
}

/// A line hides one finding, so one more of the same is reported. Returns how many lines matched nothing.
pub(crate) fn hide_listed(findings: &mut [Finding], lines: &[String]) -> usize {
    if lines.is_empty() {
        return 0;
    }
    let mut left = lines.iter().map(String::as_str).counts();
    // What the base had is what was listed, and must not leave its line to a new finding.
    for hidden in [Some(Hidden::Base), None] {
        for finding in findings.iter_mut().filter(|finding| finding.hidden == hidden) {
            if let Some(count @ 1..) = left.get_mut(finding.identity().as_str()) {
                *count -= 1;
                finding.hidden.get_or_insert(Hidden::Baseline);
            }
        }
    }
    left.into_values().sum()
}

/// Every finding that no comment covers.
pub(crate) fn text(findings: &[Finding]) -> String {
    let listed = findings.iter().filter(|finding| !matches!(finding.hidden, Some(Hidden::Comment(_))));
    listed.map(|finding| finding.identity() + "\n").sorted().collect()
}
