//! Names that do not resolve, and writes that do not fit.

mod ambiguous_column;
mod insert_column_count;
mod insert_columns_swapped;
mod task_cycle;
mod two_writers;
mod unknown_column;
mod unknown_table;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[
    &unknown_table::UnknownTable,
    &unknown_column::UnknownColumn,
    &ambiguous_column::AmbiguousColumn,
    &insert_column_count::InsertColumnCount,
    &insert_columns_swapped::InsertColumnsSwapped,
    &task_cycle::TaskCycle,
    &two_writers::TwoWriters,
];
