//! "Which rows differ": the one step of keyed loads that an engine may make faster than SQL would.

use terrace_sql::{Expression, TableName};

/// Removes the *candidates*, less those that are `offered` again. With nothing offered it is `DELETE … RETURNING`.
#[derive(Clone, Copy, Debug)]
pub struct Take<'a> {
    pub table: &'a TableName,
    /// Candidates are the rows for which this is true…
    pub condition: Option<&'a Expression>,
    /// …and whose key is in this relation.
    pub keys_in: Option<&'a TableName>,
    /// Each row here keeps one equal candidate in the table. Its columns have the table's names and types.
    pub offered: Option<&'a TableName>,
    pub compared: &'a Compared,
    /// Becomes the name of the rows that were removed.
    pub removed: &'a TableName,
    /// Becomes the name of the offered rows that kept no candidate.
    pub unmatched: &'a TableName,
}

/// Rows are equal when all these columns are. NULL equals NULL, NaN equals NaN, -0.0 equals 0.0, and the order of
/// a map's entries does not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compared {
    pub key: Vec<String>,
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Taken {
    pub candidates: u64,
    pub removed: u64,
    pub offered: u64,
    /// True if, given candidates with distinct keys, the offered rows surely have distinct keys. False says nothing.
    pub keys_distinct: bool,
}
