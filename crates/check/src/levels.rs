//! Which rules run, and how severe their findings are: the defaults, under `rules:` of the standards.

use terrace_catalog::{Level, RuleSetting, Survey};
use terrace_messages::Language;
use terrace_sql::{Diagnostic, TableName};

use crate::rules::{Group, Needs};
use crate::{Finding, Manual, Severity};

#[derive(Clone, Copy)]
pub(crate) struct Levels<'a>(&'a Survey);

impl<'a> Levels<'a> {
    /// A misspelt rule would leave the real one at its default, so it is refused.
    pub fn of(survey: &'a Survey, language: Language) -> Result<Self, Vec<Diagnostic>> {
        let unknown = |it: &RuleSetting| Some(Manual::named(&it.rule, language).err()?.at(it.span.clone()));
        let mistakes: Vec<_> = survey.project.standards.rules.iter().filter_map(unknown).collect();
        if mistakes.is_empty() { Ok(Self(survey)) } else { Err(mistakes) }
    }

    fn setting(self, rule: &Manual) -> Option<&'a RuleSetting> {
        self.0.project.standards.rules.iter().find(|setting| setting.rule == rule.name)
    }

    pub fn is_on(self, group: &Group, rule: &Manual, has_base: bool) -> bool {
        match (self.setting(rule).and_then(|setting| setting.level), group.needs) {
            (Some(Level::Off), _) => false,
            (_, Needs::Base) => has_base,
            (None, Needs::Layers) => !self.0.project.layers.is_empty(),
            _ => true,
        }
    }

    /// Sets each finding's severity, and drops those that `except` names by their file or by a table of their subject.
    pub fn apply(self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            let Some(setting) = self.setting(finding.rule) else { return true };
            match setting.level {
                Some(Level::Error) => finding.severity = Severity::Error,
                Some(Level::Warning) => finding.severity = Severity::Warning,
                Some(Level::Off) | None => {}
            }
            let mut tables = finding.subject.0.iter().filter_map(|name| {
                let (database, rest) = name.split_once('.')?;
                Some(TableName::new(database, rest.split('.').next()?))
            });
            !setting.excepts_file(finding.file()) && !tables.any(|table| setting.excepts_table(&table))
        });
    }
}
