//! Looking after a running warehouse: incidents, deadlines, stale batches, and the ways to run again.

mod deadlines;
mod incidents;
mod second_tries;
mod stale;

use std::process::Command;

use crate::support::{DAILY_FILE, Outcome, Project};

const GOOD: &str = "id,n\n1,10\n2,20\n";
const REPEATED_ID: &str = "id,n\n1,10\n1,20\n";

/// ods.o, which `details` describe further, then dw.a and dw.b, each a copy of the one before.
fn chain(details: &str) -> Project {
    let project = Project::new();
    project.table("ods.o", &format!("owner: li\nload: {{strategy: increment, {DAILY_FILE}}}\n{details}"));
    project.table("dw.a", "load: {strategy: increment, from: {table: ods.o}}");
    project.table("dw.b", "load: {strategy: increment, from: {table: dw.a}}");
    project
}

fn open_incidents(project: &Project, fields: &[&str]) -> Vec<String> {
    project.json(&["incidents"]).exits(0).fields("incidents", fields)
}

/// Also moves the clock of commands that are running.
pub fn set_clock(project: &Project, time: &str) {
    project.write(".clock", time);
}

pub fn on_clock(project: &Project, words: &str) -> Command {
    let mut command = project.command(&["--format", "json"]);
    command.args(words.split_whitespace()).env("TERRACE_CLOCK", project.path(".clock"));
    command
}

fn at(project: &Project, time: &str, words: &str) -> Outcome {
    set_clock(project, time);
    Outcome::of(&mut on_clock(project, words))
}
