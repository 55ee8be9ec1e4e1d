//! From one version of a project to its findings.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::adoption::Hidden;
use crate::adoption::allow::{Allowance, Coverage, allowances, encloses};
use crate::levels::Levels;
use crate::rule::Documented;
use crate::rules::{self, BadSuppression};
use crate::{Finding, Findings, Manual, Model};

/// By file and line. Those that a comment covers are hidden.
///
/// Both sides of a change are judged with `has_base`, so that a comment that once allowed a breaking change is as idle
/// before a later change as after it.
pub(crate) fn judge(model: &Model, levels: Levels, has_base: bool) -> Vec<Finding> {
    let rules = rules::all().filter(|(group, rule)| levels.is_on(group, rule.manual(), has_base));
    let rules: Vec<_> = rules.map(|(_, rule)| rule).collect();
    let mut findings: Vec<Finding> = (rules.par_iter())
        .flat_map_iter(|rule| {
            let mut findings = Findings::new(rule.manual());
            rule.check(model, &mut findings);
            findings.found
        })
        .collect();
    drop_replaced(&mut findings);
    let ran: Vec<&Manual> = rules.iter().map(|rule| rule.manual()).collect();
    let idle = allow(&mut findings, &allowances(model), &ran);
    if ran.contains(&BadSuppression.manual()) {
        findings.extend(idle);
    }
    levels.apply(&mut findings);
    findings.par_sort_by(|one, other| place(one).cmp(&place(other)));
    without_repeats(findings)
}

/// A script's loop gives the same line in one text for each round, of which the first is kept. Faults that only share a
/// line stay apart, so that their number does not depend on where lines are broken.
fn without_repeats(sorted: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::with_capacity(sorted.len());
    let (mut first, mut starts) = (0, FxHashSet::default());
    for finding in sorted {
        if kept.get(first).is_none_or(|first| place(first) != place(&finding)) {
            (first, starts) = (kept.len(), FxHashSet::default());
        }
        let is_same_text = kept.get(first).is_none_or(|first| Arc::ptr_eq(&first.span.source, &finding.span.source));
        if is_same_text && starts.insert(finding.span.range.start) {
            kept.push(finding);
        }
    }
    kept
}

pub(crate) fn place(finding: &Finding) -> impl Ord {
    (finding.file(), finding.span.line(), finding.rule.name, &finding.subject, finding.hidden.is_some())
}

fn drop_replaced(findings: &mut Vec<Finding>) {
    let replaced = findings.iter_mut().flat_map(|finding| std::mem::take(&mut finding.replaces));
    let replaced = replaced.map(|(rule, span)| ((rule, span.source.path.clone()), span)).into_group_map();
    if !replaced.is_empty() {
        findings.retain(|finding| {
            let mut spans = replaced.get(&(finding.rule.name, finding.file().to_owned())).into_iter().flatten();
            !spans.any(|span| encloses(span, &finding.span))
        });
    }
}

/// Hides what the comments cover. Returns the findings of `bad-suppression`.
fn allow(findings: &mut [Finding], comments: &[Allowance], ran: &[&Manual]) -> Vec<Finding> {
    let coverage = Coverage::new(comments);
    let mut used = FxHashSet::default();
    for finding in findings {
        for at in coverage.of(&finding.span) {
            let comment = &comments[at];
            if comment.rules.iter().any(|rule| rule == finding.rule.name) {
                finding.hidden = Some(Hidden::Comment(comment.reason.clone()));
                used.insert((at, finding.rule.name));
            }
        }
    }
    let mut faults = Findings::new(BadSuppression.manual());
    for (at, comment) in comments.iter().enumerate() {
        let is_idle = |rule: &Manual| ran.contains(&rule) && !used.contains(&(at, rule.name));
        BadSuppression::judge(comment, is_idle, &mut faults);
    }
    faults.found
}
