//! What a warehouse's team has agreed on: the preset, with `standards/*.yaml` merged into it.

use std::collections::BTreeMap;

use ignore::gitignore::Gitignore;
use terrace_sql::{Span, TableName, Type};

use crate::{ColumnNote, Template};

/// Names are in lower case, but for codes and their lists.
#[derive(Clone, Debug, Default)]
pub struct Standards {
    pub domains: BTreeMap<String, Domain>,
    pub marts: Vec<String>,
    pub names: Names,
    pub roots: BTreeMap<String, Root>,
    /// By column name.
    pub fields: BTreeMap<String, Field>,
    pub codes: BTreeMap<String, CodeList>,
    pub rules: Vec<RuleSetting>,
}

impl Standards {
    /// The code list of any column of this name, and what the list is called.
    pub fn codes_of(&self, column: &str) -> Option<(&str, &CodeList)> {
        let name = self.fields.get(column)?.codes.as_ref()?;
        Some((name, self.codes.get(name)?))
    }

    /// Those of every domain.
    pub fn processes(&self) -> impl Iterator<Item = &str> {
        self.domains.values().flat_map(|domain| domain.processes.keys()).map(String::as_str)
    }
}

#[derive(Clone, Debug)]
pub struct Domain {
    pub label: Option<String>,
    /// Its business processes, with their labels.
    pub processes: BTreeMap<String, String>,
}

/// The templates of all names but tables', which are their layers'.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub task: Option<Template>,
    pub column: Option<Template>,
    /// Of derived indicators.
    pub indicator: Option<Template>,
}

/// The one word for a meaning.
#[derive(Clone, Debug)]
pub struct Root {
    pub label: Option<String>,
    pub avoid: Vec<String>,
}

/// What holds for every column of one name.
#[derive(Clone, Debug)]
pub struct Field {
    pub kind: Option<Type>,
    /// Other names for the same thing.
    pub avoid: Vec<String>,
    /// The name of one of [`Standards::codes`].
    pub codes: Option<String>,
    pub note: ColumnNote,
}

/// In the order written.
#[derive(Clone, Debug)]
pub struct CodeList {
    pub codes: Vec<Code>,
}

#[derive(Clone, Debug)]
pub struct Code {
    /// The text that was written: `01` keeps its zero.
    pub value: String,
    pub label: String,
}

impl CodeList {
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.codes.iter().map(|code| code.value.as_str())
    }
}

/// What a project says of one rule of `terrace check`.
#[derive(Clone, Debug)]
pub struct RuleSetting {
    /// As it was written. Only `check` knows whether there is such a rule.
    pub rule: String,
    pub span: Span,
    /// `None` keeps the rule's default.
    pub level: Option<Level>,
    pub(crate) except: Gitignore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Off,
}

impl RuleSetting {
    /// `path` is from the project's folder, with `/`.
    pub fn excepts_file(&self, path: &str) -> bool {
        self.except.matched_path_or_any_parents(path.trim_start_matches('/'), false).is_ignore()
    }

    /// A glob may leave the database out.
    pub fn excepts_table(&self, name: &TableName) -> bool {
        [&name.to_string(), &name.table].into_iter().any(|name| self.except.matched(name, false).is_ignore())
    }
}
