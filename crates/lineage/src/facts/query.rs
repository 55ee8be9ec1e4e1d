//! What the queries of one statement name, compare and join.

use smol_str::SmolStr;
use terrace_sql::{Span, Type};

use crate::TableId;
use crate::outline::Moment;

/// One mention of a stored table or view that is read.
#[derive(Debug)]
pub struct Scan {
    pub table: TableId,
    pub span: Span,
    pub as_of: bool,
    /// Its columns that a `WHERE`, `ON` or `HAVING` tests: here, in an enclosing query, or over a temporary view.
    /// A variable with no value that stands for a condition may test any.
    pub tested: Vec<SmolStr>,
    pub(crate) limits: Vec<Limit>,
}

/// The latest date that a condition lets a column have.
#[derive(Debug)]
pub(crate) struct Limit {
    /// `None` for `AS OF`.
    pub column: Option<SmolStr>,
    pub moment: Moment,
    /// Whether no row of the read can escape it, as one may by way of a CTE that is also read elsewhere.
    pub is_certain: bool,
}

#[derive(Debug, Default)]
pub struct QueryFacts {
    /// Each place where it names a stored column, as value or influence, and each that a `*` passes to its target.
    pub uses: Vec<ColumnUse>,
    pub unknown: Vec<UnknownColumn>,
    /// Only those that are certain.
    pub ambiguous: Vec<AmbiguousColumn>,
    pub comparisons: Vec<Comparison>,
    /// The columns of known types that its joins equate as they are.
    pub join_keys: Vec<[JoinKey; 2]>,
    /// The first table, and each that no condition links to it, unless the join is `CROSS` or a side is one row.
    pub unlinked: Vec<[Side; 2]>,
    /// The optional side of an outer join, at the column by which `WHERE` rejects every row where that side is NULL.
    pub made_inner: Vec<Side>,
    pub sums: Vec<Sum>,
}

/// `sum` of a stored column, unchanged but for a cast or a default for NULL.
#[derive(Clone, Debug)]
pub struct Sum {
    pub table: TableId,
    pub column: SmolStr,
    pub span: Span,
    /// The stored columns in its `GROUP BY`, or in its window's `PARTITION BY`.
    pub keys: Vec<(TableId, SmolStr)>,
    /// The columns of its table that a `WHERE` or `ON` holds to one value.
    pub pinned: Vec<(TableId, SmolStr)>,
}

#[derive(Clone, Debug)]
pub struct ColumnUse {
    pub table: TableId,
    pub column: SmolStr,
    pub span: Span,
    pub by_star: bool,
}

/// A name that none of the tables it could come from has, as their definitions were read.
#[derive(Clone, Debug)]
pub struct UnknownColumn {
    pub name: SmolStr,
    /// The alias written before it.
    pub qualifier: Option<SmolStr>,
    /// Whether no table in sight has that alias.
    pub is_qualifier_unknown: bool,
    pub span: Span,
    /// The stored tables that it would be a column of, also through `*`. Empty if only subqueries list the columns.
    pub tables: Vec<TableId>,
    /// The column, or else the alias, that it may be a misspelling of.
    pub nearest: Option<SmolStr>,
    /// Whether it is a column of the target that the statement fills, and so no use.
    pub is_filled: bool,
    /// Whether it is a column of a load's target, which the load takes from its input by name.
    pub is_loaded: bool,
    /// Whether all that it could come from is certainly known, so that any engine would refuse it.
    pub is_certain: bool,
}

#[derive(Clone, Debug)]
pub struct AmbiguousColumn {
    pub name: SmolStr,
    pub span: Span,
    /// The aliases of two tables that have it. That of a subquery may be empty.
    pub sides: [SmolStr; 2],
}

/// A stored column, unchanged, beside a literal.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub table: TableId,
    pub column: SmolStr,
    pub operator: Operator,
    /// Whether it is in a `WHERE`, `ON` or `HAVING`.
    pub chooses_rows: bool,
    pub literal: Literal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// Also `CASE column WHEN`.
    Equal,
    NotEqual,
    /// Also `NOT IN`.
    In,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    /// Without quotes, and with its variables filled.
    pub text: SmolStr,
    pub span: Span,
    /// Whether it is written out, and no variable has a part in it.
    pub is_written: bool,
    pub is_number: bool,
}

#[derive(Clone, Debug)]
pub struct JoinKey {
    /// As it is written, in lower case.
    pub name: SmolStr,
    pub span: Span,
    pub kind: Type,
    /// The stored column that it is a copy of.
    pub origin: (TableId, SmolStr),
}

/// A table or subquery of a join.
#[derive(Clone, Debug)]
pub struct Side {
    /// Its alias, or its own name.
    pub alias: SmolStr,
    /// If it is a stored table.
    pub table: Option<TableId>,
    pub span: Span,
}
