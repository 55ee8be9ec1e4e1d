//! Which table a path in HDFS or an object store belongs to.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use terrace_sql::{Alteration, Diagnostic, TableName};

use super::Unit;
use crate::script::nowhere;
use crate::step::{Action, Mention, Step};
use crate::{Problem, ProblemKind, is_temporary};

/// Spark reads ``parquet.`/a/b` `` as the files at that path.
const FILE_FORMATS: [&str; 7] = ["parquet", "orc", "csv", "json", "text", "avro", "delta"];

type Tables = HashMap<Vec<String>, BTreeSet<TableName>>;

#[derive(Default)]
struct Places {
    located: Tables,
    /// Where `LOAD DATA` takes a table's files from. What a tool leaves there is on its way into that table.
    loaded: Tables,
}

/// Gives each path the name of its table. One that has none is dropped, and with it any step that writes there.
pub(super) fn resolve(units: &mut [Unit]) {
    let mut places = Places::default();
    units
        .iter()
        .flat_map(|unit| &unit.steps)
        .filter(|it| !is_temporary(&it.target.name))
        .for_each(|it| places.note(it));
    for Unit { steps, problems, .. } in units {
        steps.retain_mut(|step| {
            let is_tool = matches!(step.action, Action::Copy { is_tool: true });
            let mut find = |name: &mut TableName, is_target: bool| {
                if !is_path(name) {
                    return true;
                }
                match places.table(&name.table, is_target) {
                    Ok(Some(table)) => {
                        *name = table;
                        return true;
                    }
                    // SQL reads and writes plain files as a matter of course.
                    Ok(None) if !is_tool => {}
                    failure => {
                        let diagnostic = failure.err().unwrap_or_else(|| no_table(&name.table)).at(step.span.clone());
                        problems.push((Some(step.statement), Problem { kind: ProblemKind::Unresolved, diagnostic }));
                    }
                }
                !name.database.is_empty()
            };
            let has_target = find(&mut step.target.name, true);
            step.reads.retain_mut(|read| find(&mut read.name, false));
            if matches!(step.action, Action::Copy { is_tool: false }) {
                step.reads.retain(|read| read.name != step.target.name);
            }
            if let (false, Some(_), Action::Insert(insert)) = (has_target, &step.detail, &step.action) {
                (step.action, step.target) = (Action::Select(Arc::clone(&insert.query)), Mention::new(nowhere()));
                return true;
            }
            has_target
        });
    }
}

fn is_path(name: &TableName) -> bool {
    name.database.is_empty() || FILE_FORMATS.contains(&name.database.as_str()) && name.table.contains('/')
}

fn no_table(path: &str) -> Diagnostic {
    Diagnostic::new(format!("no table is known to be kept at /{}", folders(path).join("/")))
        .help("add the CREATE TABLE that has this LOCATION to the project")
}

impl Places {
    fn note(&mut self, step: &Step) {
        let add = |tables: &mut Tables, folders: Vec<String>| {
            tables.entry(folders).or_default().insert(step.target.name.clone());
        };
        let details = match &step.action {
            Action::Declare(_, details) | Action::Like(details) => details,
            Action::Create(create) => &create.details,
            Action::Alter(changes) => {
                return locations(changes).into_iter().for_each(|it| add(&mut self.located, folders(it)));
            }
            Action::Copy { is_tool: false } => {
                return step.reads.iter().for_each(|it| add(&mut self.loaded, undated(&it.name.table)));
            }
            _ => return,
        };
        details.location.iter().for_each(|path| add(&mut self.located, folders(path)));
    }

    fn table(&self, path: &str, is_target: bool) -> Result<Option<TableName>, Diagnostic> {
        let all = folders(path);
        for folders in (1..=all.len()).rev().map(|length| &all[..length]) {
            let by_name = match folders {
                [.., database, table] => database.strip_suffix(".db").map(|database| TableName::new(database, table)),
                _ => None,
            };
            match Vec::from_iter(self.located.get(folders).into_iter().flatten())[..] {
                [table] => return Ok(Some(table.clone())),
                _ if by_name.is_some() => return Ok(by_name),
                [one, other, ..] => {
                    return Err(Diagnostic::new(format!(
                        "/{} is the LOCATION of both {one} and {other}",
                        folders.join("/")
                    ))
                    .help("remove or `exclude` the DDL that is out of date"));
                }
                [] => {}
            }
        }
        let loaded = self.loaded.get(&undated(path)).filter(|tables| is_target && tables.len() == 1);
        Ok(loaded.and_then(|tables| tables.first()).cloned())
    }
}

fn locations(changes: &[Alteration]) -> Vec<&str> {
    fn of(change: &Alteration) -> Vec<&str> {
        match change {
            Alteration::Locate(path) => vec![path],
            Alteration::Several(changes) => locations(changes),
            _ => Vec::new(),
        }
    }
    changes.iter().flat_map(of).collect()
}

/// The folders after any scheme and host, up to the first partition.
fn folders(path: &str) -> Vec<String> {
    let path = path.split_once("://").map_or(path, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    path.split('/').filter(|it| !it.is_empty()).take_while(|it| !it.contains('=')).map(str::to_lowercase).collect()
}

/// Without the last folder, if that is a variable or a pattern: each script has its own name for the day.
fn undated(path: &str) -> Vec<String> {
    let mut folders = folders(path);
    folders.pop_if(|last| last.starts_with(['$', '*']));
    folders
}
