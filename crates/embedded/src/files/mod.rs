//! A table's Parquet files.

mod encode;
mod partition;
mod read;
mod verdict;
mod writer;

use arrow::array::{ArrayRef, AsArray, RecordBatch};
pub use partition::{canonical_partition, partition_scalar};
pub use read::{read_file, row_selection};
pub use verdict::{Verdict, verdicts};
pub use writer::{Writer, file_prefix};

/// Rows in a batch that Terrace decodes or gathers itself.
pub const BATCH_ROWS: usize = 8192;

/// A few rows picked from a batch still hold on to all its text. This copies what they use, so the rest can be freed.
pub fn release_unused_text(batch: &RecordBatch) -> RecordBatch {
    let release = |column: &ArrayRef| match column.as_string_view_opt() {
        Some(texts) => std::sync::Arc::new(texts.gc()),
        None => column.clone(),
    };
    RecordBatch::try_new(batch.schema(), batch.columns().iter().map(release).collect())
        .unwrap_or_else(|_| batch.clone())
}
