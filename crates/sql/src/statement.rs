//! What a statement asks for, in the few shapes that Terrace runs.

use crate::{Column, Diagnostic, Query, Schema, Span, TableName};

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Every statement in order, the invalid ones too.
    pub statements: Vec<Statement>,
    /// Invalid statements, and variables with no value. A script with any problem must not be run.
    pub problems: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub span: Span,
    /// The database that the last `USE` chose.
    pub database: String,
    pub kind: StatementKind,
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
    /// Complete, with the statement's leading `WITH` and `FROM`.
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartitionColumn {
    /// In lower case.
    pub name: String,
    /// The literal's text, or `None` if the rows give the value.
    pub value: Option<String>,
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
    pub if_not_exists: bool,
    pub query: Query,
}

#[derive(Clone, Debug)]
pub enum Alteration {
    AddColumns(Vec<Column>),
    /// Each entry gives values for some partition columns, and drops every partition that has them.
    DropPartitions {
        partitions: Vec<Vec<(String, String)>>,
        if_exists: bool,
    },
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
