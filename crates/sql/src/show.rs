//! Statements that only tell something: `SHOW`, `DESCRIBE`, `EXPLAIN` and `SET name`.

use crate::{Query, TableRef};

#[derive(Clone, Debug)]
pub enum Show {
    Names {
        of: Listed,
        /// Patterns between `|`, in which `*` and `%` stand for any text.
        like: Option<String>,
    },
    Table(TableRef, Aspect),
    /// `DESCRIBE SELECT …`.
    Result(Query),
    /// The queries of the statement that is explained.
    Plan(Vec<Query>),
    Setting(String),
}

#[derive(Clone, Debug)]
pub enum Listed {
    Databases,
    /// Views too. With the database.
    Tables(String),
    Views(String),
    Functions,
}

#[derive(Clone, Debug)]
pub enum Aspect {
    /// Those that have these values.
    Partitions(Vec<(String, String)>),
    ColumnNames,
    /// With types and comments: all, or the one named.
    Columns(Option<String>),
    Definition,
}
