//! A project's definitions, merged into one model.
