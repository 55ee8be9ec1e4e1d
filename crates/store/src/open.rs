//! Connecting, and bringing the schema up to date.

use std::path::Path;
use std::time::{Duration, Instant};

use sea_orm::sqlx::sqlite::{SqliteJournalMode, SqliteSynchronous};
use sea_orm::{
    ConnectOptions, Database, DatabaseConnection, DatabaseTransaction, DbErr, EntityTrait, SqliteTransactionMode,
    TransactionOptions, TransactionTrait,
};
use sea_orm_migration::{MigratorTrait, SchemaManager, seaql_migrations};
use terrace_migrations::Migrator;

use crate::{Clock, Error, Result, Store};

/// How long to wait for another process's write.
const PATIENCE: Duration = Duration::from_secs(30);

impl Store {
    /// Opens the SQLite database at `path`, creating it and its folder if need be.
    pub async fn open(path: impl AsRef<Path>, clock: Clock) -> Result<Self> {
        let path = path.as_ref().to_owned();
        if let Some(Err(cause)) = path.parent().map(std::fs::create_dir_all) {
            return Err(Error::Other { path, cause: format!("cannot create its folder: {cause}") });
        }
        let store = Self { database: connect(&path).await?, path, clock };

        let known: Vec<_> = Migrator::migrations().iter().map(|step| step.name().to_owned()).collect();
        let applied = store.applied_steps().await.map_err(|cause| store.explain(cause))?;
        if applied.iter().any(|step| !known.contains(step)) {
            return Err(Error::Newer(store.path));
        }
        if applied.len() < known.len() {
            store.migrate().await.map_err(|cause| store.explain(cause))?;
        }
        Ok(store)
    }

    /// Takes the write lock at once. SQLite does not wait for it on behalf of a transaction that has already read.
    pub(crate) async fn begin_write(&self) -> Result<DatabaseTransaction, DbErr> {
        let sqlite_transaction_mode = Some(SqliteTransactionMode::Immediate);
        self.database.begin_with_options(TransactionOptions { sqlite_transaction_mode, ..Default::default() }).await
    }

    async fn applied_steps(&self) -> Result<Vec<String>, DbErr> {
        if !SchemaManager::new(&self.database).has_table(Migrator::migration_table_name().to_string()).await? {
            return Ok(Vec::new());
        }
        let steps = seaql_migrations::Entity::find().all(&self.database).await?;
        Ok(steps.into_iter().map(|step| step.version).collect())
    }

    /// The migrator looks again under the write lock, so of several processes one does the work.
    async fn migrate(&self) -> Result<(), DbErr> {
        let transaction = self.begin_write().await?;
        Migrator::up(&transaction, None).await?;
        transaction.commit().await
    }
}

async fn connect(path: &Path) -> Result<DatabaseConnection> {
    let file = path.to_owned();
    // The path is not put in the URL, where `?` and `%` would mean something else.
    let mut options = ConnectOptions::new("sqlite://");
    options.sqlx_logging(false).test_before_acquire(false).acquire_timeout(PATIENCE * 10);
    options.map_sqlx_sqlite_opts(move |sqlite| {
        sqlite
            .filename(&file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            // A receipt is forgotten once its record is here, so the record must outlast a power cut.
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(PATIENCE)
    });
    let started = Instant::now();
    loop {
        match Database::connect(options.clone()).await.map_err(|cause| Error::new(path, &cause)) {
            // Two processes that switch a new file to WAL together would deadlock, so SQLite turns one away at once.
            Err(Error::Busy(_)) if started.elapsed() < PATIENCE => tokio::time::sleep(Duration::from_millis(5)).await,
            outcome => return outcome,
        }
    }
}
