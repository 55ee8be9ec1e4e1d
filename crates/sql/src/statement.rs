//! What a statement asks for, in a few shapes.
//!
//! What is marked "not run" comes only from [`crate::read_script`]. [`crate::parse_script`] refuses it by name.

use crate::{Alteration, Change, Diagnostic, Dialect, Query, RowFormat, Schema, Show, Span, TableName};

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Every statement in order, the invalid ones too.
    pub statements: Vec<Statement>,
    /// Invalid statements, and variables with no value. A script with any problem must not be run.
    pub problems: Vec<Diagnostic>,
    /// The variables that had no value, each once. Only `read_script` lists them, and takes them for no problem.
    pub unfilled: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub span: Span,
    /// The database that the last `USE` chose.
    pub database: String,
    pub kind: StatementKind,
    /// The one that its text shows, or that was asked for. `None` if it is read as Hive for want of any other.
    pub dialect: Option<Dialect>,
    pub has_unknown_variable: bool,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Query(Query),
    /// More than one for `FROM t INSERT … INSERT …`, whose queries all see the tables as they were before it.
    Insert(Vec<Insert>),
    CreateTable(Box<CreateTable>),
    CreateView(Box<CreateView>),
    DropTable {
        table: TableRef,
        if_exists: bool,
    },
    DropView {
        view: TableRef,
        if_exists: bool,
    },
    /// With no partition values, the whole table.
    Truncate {
        table: TableRef,
        partition: Vec<(String, String)>,
    },
    AlterTable {
        table: TableRef,
        change: Alteration,
    },
    Change(Box<Change>),
    LoadData(Box<LoadData>),
    Show(Show),
    /// `UPDATE`, or `MERGE` with one entry for each `WHEN`, restated as the rows that it writes. The target is among
    /// the tables of each query. A `WHEN … DELETE` selects no columns. Not run.
    Update(Vec<Insert>),
    /// Not run.
    Delete(TableRef),
    /// Old and new names, of tables or views.
    Rename(Vec<(TableRef, TableRef)>),
    /// `LOAD DATA`, `IMPORT` or `COPY … FROM`: rows from the files at `path`. Not run.
    LoadFiles {
        table: TableRef,
        path: String,
    },
    /// Already applied to the statements that follow.
    Use(String),
    /// Already applied to the statements that follow, as a variable.
    Set {
        name: String,
        value: String,
    },
    /// Changes no rows and no columns: `CREATE DATABASE`, `ANALYZE`, `MSCK` and the like.
    NoOp,
    /// SQL that Terrace does not run. Running it is this error.
    Unsupported(Refusal),
    /// Text that could not be parsed. Its error is also among the script's problems.
    Invalid(Refusal),
}

/// A table that a statement names as its object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableRef {
    /// In the statement's database, if no other was written.
    pub name: TableName,
    /// Whether the database was written.
    pub qualified: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Insert {
    pub table: TableRef,
    pub overwrite: bool,
    /// `PARTITION (dt = '2024-01-01', hour)`, in the order written.
    pub partition: Vec<PartitionColumn>,
    /// `IF NOT EXISTS`: a partition that has rows is left as it is.
    pub if_not_exists: bool,
    /// `INSERT INTO t (a, b)`, in lower case. Empty if there is no list.
    pub columns: Vec<String>,
    /// The query's columns go to those of the same name, and not by position. Not run.
    pub by_name: bool,
    /// `REPLACE`, `IGNORE`, `ON CONFLICT` or `ON DUPLICATE KEY`: a row whose key is there is not added. Not run.
    pub is_upsert: bool,
    /// The path of `INSERT OVERWRITE DIRECTORY`. `table` then has that for a name, and an empty database.
    pub directory: Option<String>,
    /// Of the files in `directory`.
    pub format: RowFormat,
    /// Complete, with the statement's leading `WITH` and `FROM`.
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartitionColumn {
    /// In lower case.
    pub name: String,
    /// The literal's text, or `None` if the rows give the value.
    pub value: Option<String>,
    /// Of the value, or else of the name.
    pub place: sqlparser::tokenizer::Span,
}

#[derive(Clone, Debug)]
pub struct CreateTable {
    pub table: TableRef,
    /// Empty with `like`, and usually with `query`.
    pub schema: Schema,
    /// `PARTITIONED BY (dt)` with no types: columns of `query` that become partition columns.
    pub partitioned_by: Vec<String>,
    pub comment: Option<String>,
    pub external: bool,
    pub temporary: bool,
    pub if_not_exists: bool,
    pub or_replace: bool,
    pub format: RowFormat,
    pub location: Option<String>,
    pub like: Option<TableRef>,
    pub query: Option<Query>,
}

/// `CACHE TABLE t AS …` is a temporary view.
#[derive(Clone, Debug)]
pub struct CreateView {
    pub view: TableRef,
    /// New names for the query's columns, in lower case. Empty if there is no list.
    pub columns: Vec<String>,
    pub comment: Option<String>,
    pub temporary: bool,
    pub or_replace: bool,
    /// `ALTER VIEW … AS`.
    pub is_alteration: bool,
    pub if_not_exists: bool,
    pub query: Query,
}

#[derive(Clone, Debug)]
pub struct LoadData {
    pub table: TableRef,
    /// A file, folder or glob.
    pub path: String,
    pub overwrite: bool,
    pub partition: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub error: Diagnostic,
    /// The tables that the text evidently puts rows in, so that their readers can be held back.
    pub writes: Vec<TableRef>,
    /// The tables that it evidently reads.
    pub reads: Vec<TableRef>,
    /// Whether it evidently only defines or shows something, and moves no rows.
    pub declares_only: bool,
}

impl StatementKind {
    /// Whether it evidently changes rows, which makes its script a task and not mere DDL.
    pub fn writes_data(&self) -> bool {
        match self {
            Self::Insert(_) | Self::Change(_) | Self::LoadData(_) | Self::Rename(_) => true,
            Self::AlterTable { change: Alteration::RenamePartition { .. }, .. } => true,
            Self::CreateTable(create) => create.query.is_some() && !create.temporary,
            Self::Unsupported(refusal) => !refusal.declares_only,
            Self::Invalid(refusal) => !refusal.writes.is_empty(),
            _ => false,
        }
    }
}
