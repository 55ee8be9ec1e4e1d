//! The database's schema, step by step. A released step never changes, and each works on SQLite and PostgreSQL alike.

mod m0001_run_log;

use sea_orm_migration::{MigrationTrait, MigratorTrait};

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(m0001_run_log::Migration)]
    }
}
