//! Rows on their way into and out of an engine.

use std::fmt::Debug;

use arrow::array::RecordBatch;
use terrace_sql::Column;

use crate::Result;

/// A query's whole result. The batches have the Arrow types that [`crate::arrow_type`] gives for `columns`.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub columns: Vec<Column>,
    pub batches: Vec<RecordBatch>,
}

pub type Batches = Box<dyn Iterator<Item = Result<RecordBatch>> + Send>;

/// Rows from outside the engine, such as a set of files. They can be read more than once.
pub trait BatchSource: Debug + Send + Sync {
    fn columns(&self) -> &[Column];

    /// The columns whose values come from `key=value` folders, outermost first.
    fn partitions(&self) -> &[String];

    /// How many parts there are that can be read side by side. Read in order, they give the rows in order.
    fn pieces(&self) -> usize;

    /// The columns at the positions `projection`, in that order and with the types of [`crate::arrow_schema`].
    /// An empty projection gives batches with a row count alone.
    fn read(&self, piece: usize, projection: &[usize]) -> Result<Batches>;
}
