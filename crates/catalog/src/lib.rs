//! A project's definitions, merged into one model.
//!
//! [`Project::open`] is the only way in, and the only place that reads files. A project that opens has no mistake
//! that its definitions alone can show.

mod allowance;
mod batch_date;
mod calendar;
mod chain;
mod date_format;
mod layer;
mod load;
mod project;
mod read;
mod rule;
mod table;
#[cfg(test)]
mod tests;
mod variables;

pub use allowance::Allowance;
pub use batch_date::{BatchDate, Period};
pub use calendar::Calendar;
pub use chain::{Chain, ChainSql, Intervals};
pub use date_format::DateFormat;
pub use layer::Layer;
pub use load::{Changes, Drift, FileFormat, Files, Input, Load, Merge, Origin, Strategy, Zipper};
pub use project::{Project, ScriptFile, View, When};
pub use rule::{Bound, Dimension, Nulls, Pattern, Rule, RuleKind, Scope, Severity};
pub use table::{ColumnNote, Table};
