//! What the rules that judge each row by itself have in common.

use terrace_catalog::Nulls;
use terrace_sql::{Column, quote_name};

use crate::measure::Scan;
use crate::plan::{Bad, Plan};
use crate::samples::SampleQuery;
use crate::sql::{ALWAYS, both};
use crate::subject::Subject;

pub struct RowTest {
    /// True of the rows that are tested when NULLs are skipped.
    pub known: String,
    /// True of a good row; false or NULL of any other.
    pub good: String,
    /// The columns that it looks at.
    pub columns: Vec<String>,
}

impl RowTest {
    /// A test of one column, of which `good` is not true when it is NULL.
    pub fn of(column: &Column, good: String) -> Self {
        Self { known: format!("{} IS NOT NULL", quote_name(&column.name)), good, columns: vec![column.name.clone()] }
    }

    pub fn plan(self, subject: &Subject, nulls: Nulls, scope: &Scan, seen: &str) -> Plan {
        let tested = both(seen, if nulls == Nulls::Skip { &self.known } else { ALWAYS });
        let bad = both(&tested, &format!("({}) IS NOT TRUE", self.good));
        // Without a key, people mostly know a row by its first column.
        let first = subject.columns.first().map(|column| &column.name).filter(|_| subject.key().is_empty());
        let shown = subject.key().iter().chain(first).chain(&self.columns).filter(|name| subject.column(name).is_ok());
        Plan {
            scope: scope.rows(ALWAYS),
            tested: scope.rows(&tested),
            bad: Bad::Counted(scope.rows(&bad)),
            samples: SampleQuery {
                source: format!("{} WHERE {}", scope.relation, both(&scope.condition, &bad)),
                columns: shown.map(|name| (name.clone(), quote_name(name))).collect(),
                remark: None,
            },
        }
    }
}

/// Says that a kind of rule has no meaning for a column.
pub fn unfit(column: &Column, wanted: &str) -> String {
    format!("`{}` is of type {}, not {wanted}; test it with an `expression` rule", column.name, column.kind)
}
