//! A project's findings, less those that it may leave be.

use std::path::Path;

use itertools::Itertools;
use terrace_catalog::Survey;
use terrace_lineage::Analysis;
use terrace_messages::Language;
use terrace_sql::{Diagnostic, Span};

use crate::adoption::allow::encloses;
use crate::adoption::{base, baseline};
use crate::edges::EdgeChanges;
use crate::judge::{judge, place};
use crate::levels::Levels;
use crate::{Base, Finding, Model, Severity};

pub struct Review {
    /// By file and line, the hidden ones too.
    pub findings: Vec<Finding>,
    /// What could not be read at all, and so was not checked.
    pub unread: Vec<Diagnostic>,
    /// The scripts that were read.
    pub(crate) files: usize,
    /// The lines of the baseline that match no finding.
    pub(crate) stale_lines: usize,
    pub(crate) edges: Option<EdgeChanges>,
    /// The project's folder from the top of its repository: empty, or ending in `/`.
    pub(crate) prefix: String,
}

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub base: Option<&'a Base>,
    /// Whether to find the edges of lineage that the change adds and removes.
    pub compares_edges: bool,
    /// Of the errors that stop the check.
    pub language: Language,
}

impl Review {
    /// Fails on a mistake in the project's configuration, which would stop `run` as well.
    pub fn of(survey: &Survey, request: Request) -> Result<Self, Vec<Diagnostic>> {
        let levels = Levels::of(survey, request.language)?;
        let listed = baseline::read(&survey.project.root).map_err(|mistake| vec![mistake])?;
        let before = request.base.map(|base| survey.before(&base.files)).transpose()?;
        let (analysis, old_analysis) = match &before {
            None => (Analysis::build(survey), None),
            Some(before) => {
                let (now, old) = Analysis::build_pair(survey, before);
                (now, Some(old))
            }
        };
        let (mistakes, unread): (Vec<_>, _) =
            problems(survey, &analysis).partition(|problem| survey.is_configured && problem.span.is_some());
        if !mistakes.is_empty() {
            return Err(mistakes);
        }

        let base =
            before.as_ref().zip(old_analysis.as_ref()).map(|(survey, analysis)| Model::new(survey, analysis, None));
        let model = Model::new(survey, &analysis, base.as_ref());
        let (mut findings, old) =
            rayon::join(|| judge(&model, levels, base.is_some()), || base.as_ref().map(|it| judge(it, levels, true)));
        old.iter().for_each(|old| base::hide_old(&mut findings, old));
        let stale_lines = baseline::hide_listed(&mut findings, &listed);
        let edges =
            base.as_ref().filter(|_| request.compares_edges).map(|it| EdgeChanges::between(it.lineage, model.lineage));
        // Freeing a large graph takes a fair share of the time of making it, and the caller need not wait.
        rayon::spawn(move || drop((analysis, old_analysis, before, old)));
        let prefix = prefix(&survey.project.root);
        Ok(Self { findings, unread, files: survey.files.len(), stale_lines, edges, prefix })
    }

    pub fn reported(&self) -> impl Iterator<Item = &Finding> {
        self.shown(false)
    }

    /// With `all`, the hidden ones too. Findings with the same line and subject read alike, so one stands for them.
    pub(crate) fn shown(&self, all: bool) -> impl Iterator<Item = &Finding> {
        let shown = self.findings.iter().filter(move |finding| all || finding.hidden.is_none());
        shown.dedup_by(|one, other| place(one) == place(other))
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.reported().filter(|finding| finding.severity == severity).count()
    }
}

/// What the survey could not read, less the queries in YAML that the parse rules report.
fn problems(survey: &Survey, analysis: &Analysis) -> impl Iterator<Item = Diagnostic> {
    let is_in_query =
        |place: &Span| analysis.jobs.iter().flat_map(|job| &job.unparsed).any(|it| encloses(&it.span, place));
    let problems = survey.problems.iter().chain(&survey.rule_problems);
    problems.filter(move |problem| !problem.span.as_ref().is_some_and(is_in_query)).cloned()
}

fn prefix(root: &Path) -> String {
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    root.iter().skip(top.iter().count()).map(|part| format!("{}/", part.to_string_lossy())).collect()
}
