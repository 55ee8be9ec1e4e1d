//! One thing that a statement or a load does to one table, in the form that is kept until columns are traced.

use std::sync::Arc;

use terrace_sql::{Alteration, Schema, Span, TableName};

use crate::TableId;
use crate::outline::{Name, Query};

pub(crate) struct Step {
    /// Of the statement.
    pub span: Span,
    /// The same for the steps of one statement, however often it is called.
    pub statement: u64,
    /// Its file or load, counted in order of name.
    pub unit: usize,
    pub target: Mention,
    pub reads: Vec<Mention>,
    pub action: Action,
}

impl Step {
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.reads.iter().chain([&self.target])
    }

    pub fn mentions_mut(&mut self) -> impl Iterator<Item = &mut Mention> {
        self.reads.iter_mut().chain([&mut self.target])
    }
}

pub(crate) struct Mention {
    /// A path has an empty database until the table that is kept there is found.
    pub name: TableName,
    pub table: TableId,
    /// The step that leaves the table as this one finds it.
    pub definition: Option<usize>,
}

impl Mention {
    pub fn new(name: TableName) -> Self {
        Self { name, table: TableId::default(), definition: None }
    }

    pub fn path(path: &str) -> Self {
        Self::new(TableName::new("", path))
    }
}

pub(crate) enum Action {
    Declare(Arc<Schema>, Details),
    /// Takes the columns of the table that it reads, and no rows.
    Like(Details),
    Alter(Vec<Alteration>),
    /// `CREATE TABLE … AS`, or a view.
    Create(Box<Create>),
    /// Its query is all of the table under its old name.
    Rename(Query),
    Insert(Box<Insert>),
    Load(Box<Load>),
    /// Rows whose columns are not followed, as a tool such as Sqoop moves them, or else `LOAD DATA`.
    Copy {
        is_tool: bool,
    },
}

#[derive(Clone, Default)]
pub(crate) struct Details {
    pub comment: Option<String>,
    pub location: Option<String>,
    pub is_view: bool,
}

pub(crate) struct Create {
    pub query: Query,
    /// New names for its columns.
    pub columns: Vec<Name>,
    /// Those that are moved to the end.
    pub partitions: Vec<Name>,
    pub details: Details,
}

pub(crate) struct Insert {
    pub query: Query,
    pub columns: Vec<Name>,
    /// Each with whether the rows give its value.
    pub partition: Vec<(Name, bool)>,
    pub by_name: bool,
    /// `VALUES` has no select list to name the columns of a table with no DDL.
    pub is_values: bool,
    /// Whether no earlier row is left.
    pub replaces: bool,
    /// Of an `UPDATE` or `MERGE`, whose query has the target among its tables whether or not it reads it.
    pub is_update: bool,
}

pub(crate) struct Load {
    /// `None` for files.
    pub query: Option<Query>,
    /// Whether it reads one partition of its first table, without the partition column.
    pub reads_batch: bool,
    /// Columns of the source that are passed on only if the target's DDL has them.
    pub on_request: Vec<Name>,
    /// The columns that it adds to those of the DDL. Those that its query lacks have no source.
    pub added: Vec<Name>,
    /// The column that it fills with the date, unless DDL names another.
    pub batch: Option<Name>,
}
