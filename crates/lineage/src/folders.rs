//! The folders that tasks fill with `INSERT OVERWRITE DIRECTORY`, and the tasks that read files there.

use std::path::PathBuf;

use itertools::Itertools;
use terrace_catalog::{Origin, Project, When};
use terrace_sql::{Diagnostic, Span, StatementKind, TableName, Variables};

use crate::order::{Edge, Reason};
use crate::{Read, Task, Work};

/// A file, folder or glob that a task names.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    path: PathBuf,
    /// As a [`Reason`] shows it.
    written: Read,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Paths {
    filled: Vec<Named>,
    read: Vec<Named>,
}

impl Named {
    fn new(project: &Project, path: &str, span: &Span) -> Self {
        let name = TableName { database: String::new(), table: path.to_owned() };
        Self { path: project.root.join(path), written: Read::new(&name, span) }
    }

    /// Whether reading it may read files in `folder`. A glob may match anything below its first wildcard.
    fn reaches(&self, folder: &Named) -> bool {
        let is_plain = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[']);
        self.path.iter().take_while(is_plain).zip(&folder.path).all(|(own, other)| own == other)
    }
}

impl Paths {
    pub fn add(&mut self, project: &Project, statement: &StatementKind) {
        match statement {
            StatementKind::LoadData(load) => self.read.push(Named::new(project, &load.path, &load.table.span)),
            StatementKind::Insert(inserts) => self.filled.extend(
                inserts.iter().filter_map(|it| Some(Named::new(project, it.directory.as_ref()?, &it.table.span))),
            ),
            _ => {}
        }
    }
}

/// Adds the files of each task's load and of the external tables that it reads.
pub(crate) fn add_declared_files(project: &Project, tasks: &mut [Task], variables: &Variables) {
    if tasks.iter().all(|task| task.paths.filled.is_empty()) {
        return;
    }
    for task in tasks {
        let load = if let Work::Load(name) = &task.work { project.tables[name].load.as_ref() } else { None };
        let loaded = load.and_then(|load| if let Origin::File(files) = &load.from { Some(files) } else { None });
        let external = task.reads.iter().filter_map(|read| project.tables.get(&read.table)?.external.as_ref());
        for files in external.chain(loaded) {
            task.paths.read.extend(files.glob(variables).map(|path| Named::new(project, &path, &files.pattern)));
        }
    }
}

fn filled(tasks: &[Task]) -> impl Iterator<Item = (usize, &Named)> {
    tasks.iter().enumerate().flat_map(|(at, task)| task.paths.filled.iter().map(move |folder| (at, folder)))
}

pub(crate) fn edges(tasks: &[Task]) -> Vec<Edge<'_>> {
    let mut edges = Vec::new();
    for (writer, folder) in filled(tasks) {
        for (reader, task) in tasks.iter().enumerate().filter(|(reader, _)| *reader != writer) {
            let reached = task.paths.read.iter().filter(|read| read.reaches(folder));
            edges.extend(reached.map(|read| (writer, reader, Reason::reading(&read.written))));
        }
    }
    edges
}

pub(crate) fn clashes(tasks: &[Task]) -> Vec<Diagnostic> {
    let scheduled = filled(tasks).filter(|(at, _)| tasks[*at].when != When::Manual);
    let neighbours = scheduled.sorted_by_key(|(_, folder)| &folder.path).tuple_windows();
    let clash = |((first, one), (second, other)): ((usize, &Named), (usize, &Named))| {
        (first != second && one.path == other.path).then(|| {
            let (first, second, folder) = (&tasks[first].name, &tasks[second].name, &one.written.table.table);
            Diagnostic::new(format!("{first} and {second} both overwrite the folder {folder}"))
                .at(one.written.span.clone())
                .also(other.written.span.clone(), "also overwritten here")
                .help("give each its own folder, or mark one `when: manual`")
        })
    };
    neighbours.filter_map(clash).collect()
}
