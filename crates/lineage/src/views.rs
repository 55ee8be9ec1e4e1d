//! Looking through the project's stored views to the tables behind them.

use std::collections::HashSet;

use terrace_catalog::Project;
use terrace_sql::{Diagnostic, Query, TableName, quote_name};

use crate::{Read, resolve_query};

/// Views defined on views, one inside another.
const MAX_VIEW_DEPTH: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Expanded {
    /// Resolved, with their column names applied. Each comes after the views that it reads.
    pub views: Vec<(TableName, Query)>,
    /// The reads that are not of views, those inside the views included.
    pub tables: Vec<Read>,
}

pub fn expand_views<'a>(project: &Project, reads: impl IntoIterator<Item = &'a Read>) -> Result<Expanded, Diagnostic> {
    let mut walk = Walk { project, open: Vec::new(), done: HashSet::new(), found: Expanded::default() };
    reads.into_iter().try_for_each(|read| walk.read(read))?;
    Ok(walk.found)
}

struct Walk<'a> {
    project: &'a Project,
    /// The views being expanded, outermost first.
    open: Vec<&'a TableName>,
    done: HashSet<&'a TableName>,
    found: Expanded,
}

impl Walk<'_> {
    fn read(&mut self, read: &Read) -> Result<(), Diagnostic> {
        let Some(view) = self.project.views.get(&read.table) else {
            self.found.tables.push(read.clone());
            return Ok(());
        };
        let refuse = |message: String, help: &str| Err(Diagnostic::new(message).at(read.span.clone()).help(help));
        if self.done.contains(&view.name) {
            return Ok(());
        } else if self.open.contains(&&view.name) {
            return refuse(format!("the view {} is defined in terms of itself", view.name), "read a table here");
        } else if self.open.len() == MAX_VIEW_DEPTH {
            return refuse(format!("views are nested more than {MAX_VIEW_DEPTH} deep"), "make one of them a table");
        }
        let resolved = resolve_query(&view.query, &view.database)?;
        self.open.push(&view.name);
        resolved.reads.iter().try_for_each(|inner| self.read(inner))?;
        self.open.pop();
        self.done.insert(&view.name);
        self.found.views.push((view.name.clone(), with_columns(resolved.sql, &view.columns)?));
        Ok(())
    }
}

/// A view's query under the names of its column list, if it has one.
pub fn with_columns(query: Query, names: &[String]) -> Result<Query, Diagnostic> {
    if names.is_empty() {
        return Ok(query);
    }
    let columns: Vec<_> = names.iter().map(|column| quote_name(column)).collect();
    Query::parse(&format!("SELECT * FROM ({query}) AS renamed ({})", columns.join(", ")))
}
