//! The embedded engine: DataFusion over Delta Lake tables.
