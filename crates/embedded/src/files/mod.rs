//! A table's Parquet files.

mod encode;
mod partition;
mod read;
mod verdict;
mod writer;

pub use partition::{canonical_partition, partition_scalar};
pub use read::{read_file, row_selection};
pub use verdict::{Parts, Verdict, verdicts};
pub use writer::{Writer, file_prefix, prefix_of};

/// Rows in a batch that Terrace decodes or gathers itself.
pub const BATCH_ROWS: usize = 8192;
