//! Hive SQL as DataFusion plans.
