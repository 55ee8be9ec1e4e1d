//! Hive SQL text to statements with positions.

mod column_places;
mod diagnostic;
mod dialect;
mod layout;
mod lex;
pub mod limits;
mod name;
mod parse;
mod pattern;
mod print;
mod query;
mod script;
mod secrets;
mod source;
mod statement;
#[cfg(test)]
mod tests;
mod types;
mod variables;

pub use column_places::column_places;
pub use diagnostic::{Diagnostic, excerpt, nearest};
pub use dialect::Dialect;
pub use layout::{Flaw, Layout};
pub use name::{TableName, quote_name, quote_text};
pub use pattern::ColumnPattern;
pub use query::{Expression, Query, SortKeys};
pub use script::{Reading, parse_script, read_script, read_session, statement_ranges};
pub use source::{Assembly, Source, Span};
pub use statement::{
    Alteration, ColumnPlace, CreateTable, CreateView, Insert, PartitionColumn, Refusal, Script, Statement,
    StatementKind, TableRef,
};
pub use types::{Column, Schema, Type};
pub use variables::{Filled, Variables, fill};
