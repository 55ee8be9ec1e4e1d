//! The version that a change starts from, and which findings it already had.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use terrace_messages::Language;
use terrace_sql::Diagnostic;

use super::{Hidden, git};
use crate::Finding;

/// The files in which the base differs from the working tree.
#[derive(Clone, Debug, Default)]
pub struct Base {
    /// By path from the project's folder. `None` for a file that the base lacks.
    pub(crate) files: BTreeMap<String, Option<Vec<u8>>>,
}

impl Base {
    /// Takes each changed path with what it held, or `None` if it is new.
    pub fn from_files(files: BTreeMap<String, Option<Vec<u8>>>) -> Self {
        Self { files }
    }

    /// The merge base of `reference` and HEAD, in the repository that holds `folder`.
    pub fn from_git(folder: &Path, reference: &str, language: Language) -> Result<Self, Diagnostic> {
        git::changed_since(folder, reference)
            .map(Self::from_files)
            .map_err(|refusal| Diagnostic::new(refusal.0.text(language)).help(refusal.1.text(language)))
    }
}

/// Each finding of the base hides one of the same rule and subject. Where there are now more, the new ones are those
/// least like the old: first on another line of text, then in another file.
pub(crate) fn hide_old(findings: &mut [Finding], before: &[Finding]) {
    type Likeness = fn(&Finding) -> (&str, &str);
    const LIKENESSES: [Likeness; 4] =
        [|it| (it.file(), line_of(it)), |it| ("", line_of(it)), |it| (it.file(), ""), |_| ("", "")];
    let mut unmatched: Vec<&Finding> = before.iter().filter(|finding| finding.hidden.is_none()).collect();
    let mut open: Vec<usize> = (0..findings.len()).collect();
    for likeness in LIKENESSES {
        let mut old = unmatched.into_iter().into_group_map_by(|&it| (it.rule.name, &it.subject, likeness(it)));
        let mut matched = Vec::new();
        open.retain(|&at| {
            let finding = &findings[at];
            let key = (finding.rule.name, &finding.subject, likeness(finding));
            // One that a comment has come to cover is still the old one, if it is in the same file.
            let may_match = finding.hidden.is_none() || !key.2.0.is_empty();
            let is_old = may_match && old.get_mut(&key).and_then(Vec::pop).is_some();
            matched.extend(is_old.then_some(at));
            !is_old
        });
        unmatched = old.into_values().flatten().collect();
        matched.into_iter().for_each(|at| _ = findings[at].hidden.get_or_insert(Hidden::Base));
    }
}

/// Bounded, so that a file of one long line costs no more than another.
fn line_of(finding: &Finding) -> &str {
    const MAX_BYTES: usize = 200;
    let rest = &finding.span.source.text[finding.span.range.start..];
    rest[..rest.floor_char_boundary(MAX_BYTES)].lines().next().unwrap_or_default()
}
