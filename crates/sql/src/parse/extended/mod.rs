//! What lineage understands and Terrace does not run: the rest of Hive and Spark, and the other dialects.
//!
//! The dialects share this one grammar, because a script rarely says which it is in. What changes no lineage (samples,
//! hints, storage, locks) is read and dropped, so these trees must never reach an engine.

mod alter;
mod call;
mod change;
mod column;
mod create;
mod fetched;
mod from;
mod insert;
mod operators;
mod routine;
mod select;
mod statement;

pub(super) use alter::place;
pub(super) use call::{call, operand, parameter};
pub(super) use change::{alone, assignments, at_change, called, change, star};
pub(super) use column::flat_type;
pub(crate) use fetched::unfollowed_variable;
pub(super) use from::{after_table, before_table, ends_alias, is_dual, join, table_options};
pub(super) use insert::{column_list, insert, is_constant, names_partitions};
pub(super) use operators::{binding, operation};
pub(crate) use routine::Routine;
pub(super) use select::{after_where, group_key, query_ending, query_statement, select_list, transform, whole_table};
pub(super) use statement::statements;
