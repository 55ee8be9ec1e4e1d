mod graph;
mod resolve;
mod select;

use std::fs;

use terrace_catalog::Project;
use terrace_sql::Diagnostic;

use crate::TaskGraph;

/// A project of these files. `settings` are added to its terrace.yaml.
fn project(settings: &str, files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Project {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("terrace.yaml"), format!("name: test\npreset: onedata\n{settings}")).unwrap();
    for (path, text) in files {
        let path = folder.path().join(path.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.as_ref()).unwrap();
    }
    Project::open(folder.path()).unwrap_or_else(|problems| panic!("{}", problems[0]))
}

fn build(project: &Project) -> Result<TaskGraph, Vec<Diagnostic>> {
    TaskGraph::build(project, project.calendar.parse("2024-03-01").unwrap())
}
