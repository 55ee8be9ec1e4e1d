//! Load strategies and write-audit-publish.
