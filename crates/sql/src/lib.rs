//! Hive SQL text to statements with positions.

mod name;
mod types;

pub use name::{TableName, quote_name, quote_text};
pub use types::{Column, Schema, Type};
