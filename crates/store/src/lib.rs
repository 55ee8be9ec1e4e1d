//! Runs, tasks and rule results in a database.
