//! The result of `run --dry-run`: every refusal, and a line for each task that has any.

use std::io::{self, Write};

use serde_json::{Value, json};
use terrace_executor::{DryRun, PlannedTask};
use terrace_sql::Diagnostic;

use crate::args::Format;
use crate::exit::Exit;
use crate::output::{Report, count, write_json};

const STATUSES: [&str; 3] = ["ok", "refused", "unchecked"];

impl Report for DryRun {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        if format == Format::Json {
            let problems = |problems: &[Diagnostic]| problems.iter().map(describe).collect::<Vec<_>>();
            let task = |task: &PlannedTask| {
                let (refused, unchecked) = (problems(&task.refused), problems(&task.unchecked));
                json!({"task": task.name, "status": status(task), "refused": refused, "unchecked": unchecked})
            };
            let tasks: Vec<_> = self.tasks.iter().map(task).collect();
            let warnings: Vec<_> = self.warnings.iter().map(Diagnostic::as_warning).collect();
            return write_json(&json!({"date": self.date, "tasks": tasks, "warnings": warnings}), out);
        }
        for task in self.tasks.iter().filter(|task| status(task) != "ok") {
            writeln!(out, "{}: {}\n", task.name, status(task))?;
            task.refused.iter().try_for_each(|problem| writeln!(out, "{problem}\n"))?;
            task.unchecked.iter().try_for_each(|problem| writeln!(out, "{}\n", problem.as_warning()))?;
        }
        let tally = STATUSES.map(|name| (self.tasks.iter().filter(|task| status(task) == name).count(), name));
        let tally = tally.iter().filter(|(tasks, _)| *tasks > 0).map(|(tasks, name)| format!(", {tasks} {name}"));
        let (tasks, tally) = (count(self.tasks.len(), "task"), tally.collect::<String>());
        writeln!(out, "{}: planned {tasks}{tally}; nothing was written", self.date)
    }

    fn remarks(&self) -> Vec<String> {
        self.warnings.iter().map(Diagnostic::as_warning).collect()
    }

    fn exit(&self) -> Exit {
        if self.tasks.iter().all(|task| task.refused.is_empty()) { Exit::Done } else { Exit::Failed }
    }
}

fn status(task: &PlannedTask) -> &'static str {
    match (&task.refused[..], &task.unchecked[..]) {
        ([], []) => "ok",
        ([], _) => "unchecked",
        _ => "refused",
    }
}

fn describe(Diagnostic { message, span, help, .. }: &Diagnostic) -> Value {
    let (file, line) = span.as_ref().map(|span| (&span.source.path, span.line())).unzip();
    json!({"file": file, "line": line, "message": message, "help": help})
}
