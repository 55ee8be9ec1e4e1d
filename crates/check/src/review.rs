//! From a project to its findings.

use terrace_catalog::Survey;
use terrace_lineage::Analysis;

use crate::rules::{self, Needs};
use crate::{Finding, Findings, Model};

pub struct Review {
    /// By file and line.
    pub findings: Vec<Finding>,
}

impl Review {
    pub fn of(survey: &Survey) -> Self {
        let analysis = &Analysis::build(survey);
        let model = Model { survey, analysis, lineage: &analysis.lineage, base: None };
        let mut all = Vec::new();
        for (group, rule) in rules::all() {
            if group.needs != Needs::Layers || !survey.project.layers.is_empty() {
                let mut findings = Findings::new(rule.manual());
                rule.check(&model, &mut findings);
                all.extend(findings.found);
            }
        }
        let key = |it: &Finding| (it.span.source.path.clone(), it.span.line(), it.rule.name, it.subject.clone());
        all.sort_by_cached_key(key);
        all.dedup_by_key(|finding| key(finding));
        Self { findings: all }
    }
}
