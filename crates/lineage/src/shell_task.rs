//! Tasks that are shell scripts: the engine calls that one makes on a date, as one script.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use terrace_catalog::{BatchDate, Project, ShellTask, SurveyedFile, When};
use terrace_extract::{Call, Folder, Launch, extract, rehearse};
use terrace_sql::{Diagnostic, Source, StatementKind, Variables, fill};

use crate::{
    Effect, ResolvedScript, ResolvedStatement, Task, TaskGraph, Work, is_temporary, is_unfilled, resolve_session,
};

/// How many of the scripts that are left out are named.
const NAMED: usize = 20;

/// Also gives the paths of the files that they run or source, in any branch.
pub(crate) fn shell_tasks(project: &Project, date: BatchDate) -> (Vec<Task>, BTreeSet<String>) {
    if project.shell_tasks.is_empty() {
        return Default::default();
    }
    let folder = folder(project);
    let found = project.shell_tasks.par_iter().map(|script| shell_task(project, &folder, script, date));
    let (tasks, included): (Vec<_>, Vec<_>) = found.unzip();
    (tasks, included.into_iter().flatten().collect())
}

fn shell_task(project: &Project, folder: &Folder, script: &ShellTask, date: BatchDate) -> (Task, BTreeSet<String>) {
    let (file, variables) = (&script.file, project.variables(date));
    let filled = script.args.iter().map(|arg| fill(arg, &variables)).map(|it| (it.text, it.problems));
    let (args, problems): (Vec<_>, Vec<_>) = filled.unzip();
    let mut possible = extract(&file.source, folder, &variables, Some(&args));
    // A batch is run once its period is over, so `date -d '-1 day'` is the date of a daily one.
    let now = date.end_instant(project.timezone).with_timezone(&project.timezone);
    let launch = Launch { root: project.root.to_string_lossy().replace('\\', "/"), args, now };
    let mut certain = rehearse(&file.source, folder, &variables, &launch);
    possible.included.append(&mut certain.included);
    let problems: Vec<_> = problems.into_iter().flatten().chain(certain.problems).collect();
    // One that is stopped still holds back the readers of whatever it might have written.
    let (script, calls) = match problems.is_empty() {
        true => (resolve_calls(&certain.calls), certain.calls),
        false => (ResolvedScript { problems, ..resolve_calls(&possible.calls) }, Vec::new()),
    };
    let mut task = Task::of_statements(project, file, Work::Shell(calls), script);
    if matches!(&task.work, Work::Shell(calls) if calls.is_empty()) {
        task.writes.retain(|write| !is_unfilled(&write.table));
        task.writes.iter_mut().for_each(|write| write.effect = Effect::Unknown);
    }
    (task, possible.included)
}

/// Each call starts afresh, so its temporary tables and views are dropped at its end.
pub(crate) fn resolve_calls(calls: &[Call]) -> ResolvedScript {
    let mut whole = ResolvedScript { statements: Vec::new(), problems: Vec::new() };
    for call in calls {
        let ResolvedScript { statements, problems } =
            resolve_session(&call.sql, &call.variables, call.database.as_deref());
        let drops: Vec<_> = statements.iter().filter_map(drop_of_temporary).collect();
        whole.statements.extend(statements.into_iter().chain(drops));
        whole.problems.extend(problems);
    }
    whole
}

fn drop_of_temporary(statement: &ResolvedStatement) -> Option<ResolvedStatement> {
    let kind = match &statement.kind {
        StatementKind::CreateTable(create) if is_temporary(&create.table.name) => {
            StatementKind::DropTable { table: create.table.clone(), if_exists: true }
        }
        StatementKind::CreateView(create) if is_temporary(&create.view.name) => {
            StatementKind::DropView { view: create.view.clone(), if_exists: true }
        }
        _ => return None,
    };
    let (span, reads, writes) = (statement.span.clone(), Vec::new(), Vec::new());
    Some(ResolvedStatement { span, kind, reads, writes, dialect: None, has_unknown_variable: false })
}

fn folder(project: &Project) -> Folder {
    let scripts = project.scripts.iter().chain(project.shell_tasks.iter().map(|task| &task.file));
    Folder::new(scripts.map(|file| &file.source).chain(&project.companions).cloned())
}

/// The shell tasks and the files that they take in, for lineage.
pub(crate) fn surveyed(project: &Project) -> Vec<SurveyedFile> {
    let (variables, (_, included)) = (project.symbolic_variables(), shell_tasks(project, project.today()));
    let task = |ShellTask { file, args }: &ShellTask| SurveyedFile {
        source: file.source.clone(),
        when: file.when,
        args: Some(args.iter().map(|arg| fill(arg, &variables).text).collect()),
    };
    let companions = project.companions.iter().filter(|source| included.contains(&source.path));
    let companion = |source: &Arc<Source>| SurveyedFile { source: source.clone(), when: When::Always, args: None };
    project.shell_tasks.iter().map(task).chain(companions.map(companion)).collect()
}

impl TaskGraph {
    /// A warning that names the shell scripts which hold SQL, and which no task runs.
    pub fn left_out(&self, project: &Project) -> Option<Diagnostic> {
        let (folder, variables) = (folder(project), Variables::default());
        let idle = project.companions.par_iter().filter(|source| !self.included.contains(&source.path));
        let with_sql = idle.filter(|source| !extract(source, &folder, &variables, None).calls.is_empty());
        let paths: Vec<_> = with_sql.map(|source| &source.path).collect();
        let more = paths.len().checked_sub(NAMED + 1).map_or(String::new(), |more| format!(" and {} more", more + 1));
        let named = paths.iter().take(NAMED).join(", ");
        let warning = Diagnostic::new(format!("these shell scripts hold SQL, and are not run: {named}{more}"));
        let help = "list each under `tasks` in terrace.yaml to run it, or under `exclude` to leave it out";
        (!paths.is_empty()).then(|| warning.help(help))
    }
}
