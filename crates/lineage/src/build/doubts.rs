//! The tables that may be defined or filled where it cannot be seen.

use globset::{GlobSet, GlobSetBuilder};
use rustc_hash::FxHashSet;
use terrace_sql::TableName;

use super::Unit;
use crate::script::unfilled_pattern;
use crate::step::{Action, Step};
use crate::{Unparsed, is_temporary};

/// The words that may stand between `CREATE` or `ALTER` and a name.
#[rustfmt::skip]
const BEFORE_NAME: [&str; 18] = [
    "create", "alter", "or", "replace", "global", "local", "temporary", "temp", "volatile", "external", "materialized",
    "transactional", "unlogged", "table", "view", "if", "not", "exists",
];

#[derive(Debug, Default)]
pub(crate) struct Doubts {
    /// The names, without a database, that statements which were not parsed create or alter.
    defined: FxHashSet<String>,
    filled: FxHashSet<TableName>,
    /// Of targets with a variable in their names: all of them, and those that are altered.
    named: GlobSet,
    altered: GlobSet,
}

impl Doubts {
    pub(super) fn of(units: &[Unit], steps: &[Step]) -> Self {
        let unparsed = || units.iter().flat_map(|unit| &unit.unparsed);
        let filled: FxHashSet<_> = unparsed().flat_map(|it| &it.refusal.writes).map(|it| it.name.clone()).collect();
        let targets = |is_wanted: fn(&Action) -> bool| steps.iter().filter(move |it| is_wanted(&it.action));
        let named = targets(|action| !matches!(action, Action::Remove)).map(|step| &step.target.name).chain(&filled);
        let altered = targets(|action| matches!(action, Action::Alter(_))).map(|step| &step.target.name);
        let (named, altered) = (patterns(named), patterns(altered));
        Self { defined: unparsed().flat_map(defined_by).collect(), filled, named, altered }
    }

    pub fn may_define(&self, name: &TableName) -> bool {
        self.defined.contains(&name.table) || self.filled.contains(name) || is_match(&self.named, name)
    }

    /// Whether its columns may be other than those that were read.
    pub(super) fn may_reshape(&self, name: &TableName) -> bool {
        self.defined.contains(&name.table) || is_match(&self.altered, name)
    }
}

fn is_match(patterns: &GlobSet, name: &TableName) -> bool {
    !patterns.is_empty() && patterns.is_match(name.to_string())
}

/// A name that is all variable could be any, which would leave nothing known, unless its database is written.
fn patterns<'a>(names: impl Iterator<Item = &'a TableName>) -> GlobSet {
    let is_all_variable = |name: &str| name.starts_with("${") && name.find('}') == Some(name.len() - 1);
    let is_unsaid = |database: &str| database.contains("${") || database == TableName::DEFAULT_DATABASE;
    let names: FxHashSet<_> = names
        .filter(|name| !(is_temporary(name) || is_all_variable(&name.table) && is_unsaid(&name.database)))
        .collect();
    let mut patterns = GlobSetBuilder::new();
    names.into_iter().filter_map(unfilled_pattern).for_each(|pattern| _ = patterns.add(pattern));
    patterns.build().unwrap_or_default()
}

/// Goes by words alone, because an unclosed quote may have swallowed any number of statements.
pub(super) fn defined_by(unparsed: &Unparsed) -> Vec<String> {
    let text = unparsed.span.text().to_lowercase();
    let words = text.split(|c: char| c.is_whitespace() || "(;".contains(c)).filter(|word| !word.is_empty());
    let (mut names, mut before, mut is_defining) = (Vec::new(), "", false);
    for word in words {
        let is_name = is_defining && !BEFORE_NAME.contains(&word);
        if is_name {
            names.extend(word.rsplit('.').next().map(|name| name.trim_matches(['`', '"']).to_owned()));
        }
        is_defining = is_defining && !is_name || matches!((before, word), (_, "create" | "alter") | ("rename", "to"));
        before = word;
    }
    names
}
