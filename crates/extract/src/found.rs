//! What a file turned out to hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use terrace_sql::{Diagnostic, Dialect, Source, Span, Variables};

/// No span in here has the text of a script's own line, which may hold a password: only SQL, or a short label.
#[derive(Clone, Debug, Default)]
pub struct Extracted {
    /// In the script's order, each once.
    pub calls: Vec<Call>,
    pub transfers: Vec<Transfer>,
    /// The paths of the other files that this one runs or reads in. Their SQL is among `calls`, with the variables
    /// and the database that they were given, so they need not be read on their own.
    pub included: BTreeSet<String>,
    /// The names that the script needs in its SQL or its tables' names, and gives no value.
    pub variables: BTreeSet<String>,
    pub problems: Vec<Diagnostic>,
}

/// One call of an engine. `USE`, `SET` and temporary views last to its end.
#[derive(Clone, Debug)]
pub struct Call {
    /// A part for each run of statements that are written in one file, with its path and lines. An unknown value is
    /// `${x}`.
    pub sql: Vec<Arc<Source>>,
    pub database: Option<String>,
    /// The project's, and those that the call passes.
    pub variables: Variables,
    pub dialect: Option<Dialect>,
    /// Whether it is never run: a Kettle entry that no hop reaches.
    pub is_idle: bool,
}

impl Call {
    pub(crate) fn text(&self) -> String {
        self.sql.iter().map(|part| part.text.as_str()).collect()
    }
}

/// Rows that a tool copies. It gives an edge from each table of `from` to `to`, and no column edges.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// Its text names the tool, as in `sqoop import`.
    pub span: Span,
    pub from: Vec<Rows>,
    pub to: Store,
}

#[derive(Clone, Debug)]
pub enum Rows {
    Stored(Store),
    /// Every table that these statements read.
    Query(Call),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Store {
    Table(terrace_sql::TableName),
    /// In HDFS or an object store: the table whose `LOCATION` holds it, or `db.db/table`. It may end in partitions,
    /// a file's name or `*`.
    Path(String),
}
