//! Files in, as Arrow batches.
