//! One thing that a statement or a load does to one table, in the form that is kept until columns are traced.

use std::sync::Arc;

use terrace_sql::{Alteration, Dialect, Schema, Span, TableName};

use crate::outline::{Moment, Name, Query};
use crate::{Partition, TableId, Verb};

#[derive(Clone)]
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
    /// Only where facts are asked for.
    pub detail: Option<Arc<Detail>>,
    /// How many tables the steps before it in its unit read.
    pub scans_before: usize,
}

/// What only `check` needs to know of a step.
pub(crate) struct Detail {
    pub verb: Verb,
    /// The one that its file shows, or that the project names.
    pub dialect: Option<Dialect>,
    pub partition: Vec<Partition>,
    /// Whether its queries may have columns or tables that their text does not show.
    pub is_vague: bool,
    pub is_upsert: bool,
    pub if_not_exists: bool,
    /// Whether it is never run.
    pub is_idle: bool,
}

/// Tells apart the reads of one unit, from 1. It is as small as it is because every traced value carries one. Where
/// facts are not asked for, or a file has too many reads, it is 0, of which nothing is known.
pub(crate) type ScanId = u16;

impl Detail {
    pub fn new(verb: Verb, dialect: Option<Dialect>) -> Self {
        Self {
            verb,
            dialect,
            partition: Vec::new(),
            is_vague: false,
            is_upsert: false,
            if_not_exists: false,
            is_idle: false,
        }
    }
}

impl Step {
    /// Its unit is set when all have been read.
    pub fn new(span: Span, statement: u64, target: Mention, reads: Vec<Mention>, action: Action) -> Self {
        Self { span, statement, unit: 0, target, reads, action, detail: None, scans_before: 0 }
    }

    pub fn scan(&self, read: usize) -> ScanId {
        if self.detail.is_some() { ScanId::try_from(self.scans_before + read + 1).unwrap_or(0) } else { 0 }
    }

    /// Whether it gives its target rows, or a view's query.
    pub fn fills_table(&self) -> bool {
        use Action::{Copy, Create, Insert, Load, Rename};
        matches!(self.action, Create(_) | Rename(_) | Insert(_) | Load(_) | Copy { .. })
    }

    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.reads.iter().chain([&self.target])
    }

    pub fn mentions_mut(&mut self) -> impl Iterator<Item = &mut Mention> {
        self.reads.iter_mut().chain([&mut self.target])
    }
}

#[derive(Clone)]
pub(crate) struct Mention {
    /// A path has an empty database until the table that is kept there is found.
    pub name: TableName,
    pub table: TableId,
    /// The step that leaves the table as this one finds it.
    pub definition: Option<usize>,
    /// Only where facts are asked for.
    pub written: Option<Arc<Written>>,
}

pub(crate) struct Written {
    pub span: Span,
    /// `AS OF`, with its time if that is no later than the batch's.
    pub as_of: Option<Option<Moment>>,
}

impl Mention {
    pub fn new(name: TableName) -> Self {
        Self { name, table: TableId::default(), definition: None, written: None }
    }

    pub fn written(name: TableName, span: Span, as_of: Option<Option<Moment>>) -> Self {
        Self { written: Some(Arc::new(Written { span, as_of })), ..Self::new(name) }
    }

    pub fn path(path: &str) -> Self {
        Self::new(TableName::new("", path))
    }
}

/// Two versions of a project share the outlines of the files that are the same in both.
#[derive(Clone)]
pub(crate) enum Action {
    Declare(Arc<Schema>, Details),
    /// Takes the columns of the table that it reads, and no rows.
    Like(Details),
    Alter(Vec<Alteration>),
    /// `CREATE TABLE … AS`, or a view.
    Create(Arc<Create>),
    /// Its query is all of the table under its old name.
    Rename(Arc<Query>),
    Insert(Arc<Insert>),
    Load(Arc<Load>),
    /// Rows whose columns are not followed, as a tool such as Sqoop moves them, or else `LOAD DATA`.
    Copy {
        is_tool: bool,
    },
    /// Rows that go to no table. Only where facts are asked for, as is the next.
    Select(Arc<Query>),
    /// Drops the table, or takes rows out of it.
    Remove,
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
    pub query: Arc<Query>,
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
