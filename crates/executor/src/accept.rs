//! Publishing past one verdict, on somebody's word.

use terrace_catalog::{BatchDate, Project};
use terrace_quality::{Acceptance, RuleResult};
use terrace_sql::{Diagnostic, nearest};

use crate::{Result, TaskReport};

#[derive(Clone, Debug)]
pub struct Accept {
    /// Each as `db.table/ID`.
    pub rules: Vec<String>,
    pub acceptance: Acceptance,
    /// The last date that it holds for. A replay can reach later ones, which nobody has looked at.
    pub until: BatchDate,
}

impl Accept {
    pub(crate) fn check(&self, project: &Project) -> Result<()> {
        if self.acceptance.reason.trim().is_empty() {
            return Err(Diagnostic::new("--reason is empty").help("say why the batch may be published as it is"));
        }
        let rules = project.tables.values().flat_map(|table| table.rules.iter().map(|rule| (&table.name, &rule.id)));
        let known: Vec<_> = rules.map(|(table, id)| format!("{table}/{id}")).collect();
        let Some(unknown) = self.rules.iter().find(|given| !known.iter().any(|rule| is_same(given, rule))) else {
            return Ok(());
        };
        let help = match nearest(unknown, known.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "write it as the failed run does: db.table/ID".to_owned(),
        };
        Err(Diagnostic::new(format!("--accept: there is no rule `{unknown}`")).help(help))
    }

    /// Lets the result through if it blocks the batch of `date`, and is one of those named.
    pub(crate) fn apply(&self, result: &mut RuleResult, date: BatchDate) {
        if result.blocks && date <= self.until && self.rules.iter().any(|given| names(given, result)) {
            result.blocks = false;
            result.accepted = Some(self.acceptance.clone());
        }
    }

    /// A warning for each rule that was never tested, or never stood in the way.
    pub(crate) fn unused(&self, tasks: &[TaskReport]) -> impl Iterator<Item = Diagnostic> {
        let accepted: Vec<_> = tasks.iter().flat_map(|it| &it.results).filter(|it| it.accepted.is_some()).collect();
        let unused = self.rules.iter().filter(move |given| !accepted.iter().any(|result| names(given, result)));
        unused.map(|rule| Diagnostic::new(format!("--accept {rule} was not needed: that rule did not block the batch")))
    }
}

fn names(given: &str, result: &RuleResult) -> bool {
    is_same(given, &format!("{}/{}", result.table, result.id))
}

/// Letter case counts in an id, and not in a table's name.
fn is_same(given: &str, rule: &str) -> bool {
    given.split_once('/').is_some_and(|(table, id)| format!("{}/{id}", table.to_lowercase()) == rule)
}
