//! What rules read.

use terrace_catalog::Survey;
use terrace_lineage::{Analysis, Lineage, Statement, TableId};

use crate::Subject;

/// One version of a project, resolved.
pub(crate) struct Model<'a> {
    pub survey: &'a Survey,
    pub analysis: &'a Analysis,
    /// That of `analysis`.
    pub lineage: &'a Lineage,
    /// The version that the change starts from, under `--base`.
    pub base: Option<&'a Model<'a>>,
}

impl<'a> Model<'a> {
    pub fn new(survey: &'a Survey, analysis: &'a Analysis, base: Option<&'a Self>) -> Self {
        Self { survey, analysis, lineage: &analysis.lineage, base }
    }

    /// `db.table`.
    pub fn table(&self, table: TableId) -> String {
        self.analysis.name(table).to_string()
    }

    /// `db.table.column`.
    pub fn column(&self, table: TableId, column: &str) -> String {
        format!("{}.{column}", self.analysis.name(table))
    }

    /// The table that it writes, if it writes a stored one.
    pub fn subject(&self, statement: &Statement) -> Subject {
        Subject::default().and_all(statement.target.iter().map(|target| self.analysis.name(target.table)))
    }
}
