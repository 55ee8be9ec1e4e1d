//! Changes to tables that others still use.

mod change;
mod column_dropped;
mod column_renamed;
mod column_reordered;
mod column_retyped;
mod lost;
mod named;
mod table_dropped;
mod uses;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[
    &table_dropped::TableDropped,
    &column_dropped::ColumnDropped,
    &column_renamed::ColumnRenamed,
    &column_retyped::ColumnRetyped,
    &column_reordered::ColumnReordered,
];
