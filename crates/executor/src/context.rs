//! What the steps of one task or command share: its session, and ways to say SQL to it.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use terrace_catalog::Project;
use terrace_engine::{BatchSource, Relation, Session, Value};
use terrace_sql::{Query, TableName, quote_name};

use crate::dry_run::Findings;
use crate::folders::Waiting;
use crate::{Accept, Result, Warehouse};

/// No stored table can be here: a query that named it would have been refused.
const SESSION_DATABASE: &str = "_session.";

pub struct Context<'a> {
    pub warehouse: &'a Warehouse,
    pub project: &'a Project,
    pub session: &'a dyn Session,
    pub accept: Option<&'a Accept>,
    /// Statements are planned, and no file is opened or written.
    pub is_dry: bool,
    findings: Mutex<Findings>,
    notes: Mutex<Vec<String>>,
    names: AtomicUsize,
    externals: Mutex<Externals>,
    shaped: Mutex<HashSet<TableName>>,
    folders: Mutex<Waiting>,
}

/// The files of external tables that were opened, by table and filled path.
type Externals = HashMap<(TableName, String), Arc<dyn BatchSource>>;

impl<'a> Context<'a> {
    pub fn new(warehouse: &'a Warehouse, session: &'a dyn Session) -> Self {
        Self {
            warehouse,
            project: &warehouse.project,
            session,
            accept: None,
            is_dry: false,
            findings: Mutex::default(),
            notes: Mutex::default(),
            names: AtomicUsize::default(),
            externals: Mutex::default(),
            shaped: Mutex::default(),
            folders: Mutex::default(),
        }
    }

    /// Tells the user of something that is no failure, but that they would want to know.
    pub fn note(&self, text: String) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if !notes.contains(&text) {
            notes.push(text);
        }
    }

    pub fn into_notes(self) -> Vec<String> {
        self.notes.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn externals(&self) -> MutexGuard<'_, Externals> {
        self.externals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The tables and views whose columns a script has settled, so that their DDL is not applied over them.
    pub fn shaped(&self) -> MutexGuard<'_, HashSet<TableName>> {
        self.shaped.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn folders(&self) -> MutexGuard<'_, Waiting> {
        self.folders.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Only a dry run keeps any.
    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn fresh_name(&self) -> TableName {
        TableName::new(SESSION_DATABASE, &format!("rows_{}", self.names.fetch_add(1, Ordering::Relaxed)))
    }

    pub async fn name(&self, relation: Relation) -> Result<TableName> {
        let name = self.fresh_name();
        self.session.define(&name, relation).await?;
        Ok(name)
    }

    pub async fn view(&self, sql: &str) -> Result<TableName> {
        self.name(Relation::View(Query::parse(sql)?)).await
    }

    pub async fn cache(&self, sql: &str) -> Result<TableName> {
        self.name(Relation::Cached(Query::parse(sql)?)).await
    }

    pub async fn rows(&self, sql: &str) -> Result<Vec<Vec<Value>>> {
        Ok(self.session.query(&Query::parse(sql)?).await?.values())
    }

    /// `source` is what follows FROM.
    pub async fn any(&self, source: &str) -> Result<bool> {
        Ok(!self.rows(&format!("SELECT 1 FROM {source} LIMIT 1")).await?.is_empty())
    }

    pub async fn count(&self, source: &str) -> Result<u64> {
        let rows = self.rows(&format!("SELECT count(*) FROM {source}")).await?;
        Ok(rows.iter().flatten().find_map(Value::as_u64).unwrap_or_default())
    }
}

/// `` `a`, `b` ``
pub fn name_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|name| quote_name(name.as_ref())).join(", ")
}

/// ``left.`a` = right.`a` AND …``, with `=` or `<=>`.
pub fn same(names: impl IntoIterator<Item = impl AsRef<str>>, left: &str, equals: &str, right: &str) -> String {
    let pair = |name: String| format!("{left}.{name} {equals} {right}.{name}");
    names.into_iter().map(|name| pair(quote_name(name.as_ref()))).join(" AND ")
}

/// `1 row`, `2 rows`.
pub fn row_count(rows: u64) -> String {
    format!("{rows} row{}", if rows == 1 { "" } else { "s" })
}
