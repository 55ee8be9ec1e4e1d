//! Runs, tasks and rule results in a database. Any number of processes may use one store at a time.

mod entity;
mod error;
mod open;
mod record;
mod results;
mod runs;
mod tasks;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use error::{Error, Result};
pub use record::{RunStatus, TaskRecord, TaskStatus};
use sea_orm::{DatabaseConnection, DbErr};

/// Clones share one connection. A write is durable when its call returns.
#[derive(Clone, Debug)]
pub struct Store {
    database: DatabaseConnection,
    path: PathBuf,
}

impl Store {
    fn explain(&self, cause: DbErr) -> Error {
        Error::new(&self.path, &cause)
    }
}
