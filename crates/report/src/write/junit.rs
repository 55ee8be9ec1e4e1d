//! JUnit XML: a suite for the tasks and one for each table's rules. What blocks is red; a warning is not.

use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;
use terrace_quality::Status;

use crate::Report;
use crate::model::{Progress, TaskState, Tested};

#[derive(Template)]
#[template(path = "report/junit.xml")]
struct Junit {
    name: String,
    timestamp: String,
    suites: BTreeMap<String, Vec<Case>>,
}

struct Case {
    name: String,
    seconds: f64,
    /// The element that says how it ended, unless it passed: `failure`, `error` or `skipped`.
    ending: Option<&'static str>,
    message: String,
}

impl Report {
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut suites = BTreeMap::<String, Vec<Case>>::new();
        let tasks = self.tasks.iter().map(|task| ("tasks".to_owned(), of_task(task)));
        let rules = self.results.iter().map(|tested| (tested.result.table.to_string(), of_rule(tested)));
        let untested = self
            .untested
            .iter()
            .map(|rule| (rule.table.clone(), Case::new(&rule.id, Some("skipped"), "it was not tested for this date")));
        tasks
            .chain(rules)
            .chain(untested)
            .for_each(|(suite, case)| suites.entry(legal(&suite)).or_default().push(case));
        let name = legal(&format!("{} {}", self.project, self.date));
        Junit { name, timestamp: self.made_at.format("%FT%T").to_string(), suites }.write_into(out)
    }
}

impl Junit {
    fn count(cases: &[Case], ending: &str) -> usize {
        cases.iter().filter(|case| case.ending == Some(ending)).count()
    }
}

impl Case {
    fn new(name: &str, ending: Option<&'static str>, message: &str) -> Self {
        Self { name: legal(name), seconds: 0.0, ending, message: legal(message) }
    }
}

fn of_task(task: &TaskState) -> Case {
    let waiting = task.waits_for.as_ref().map(|root| format!("it waits for {root}"));
    let cause = waiting.or(task.error.clone()).unwrap_or_else(|| {
        if task.status == Progress::Failed { "it failed, or a rule stopped it" } else { "it has not run" }.to_owned()
    });
    let case = match task.status {
        Progress::Published => Case::new(&task.task, None, ""),
        _ => Case::new(&task.task, Some("failure"), &format!("not published: {cause}")),
    };
    Case { seconds: task.seconds.unwrap_or_default(), ..case }
}

fn of_rule(Tested { result, .. }: &Tested) -> Case {
    let ending = match result.status {
        Status::Pass => return Case::new(&result.id, None, ""),
        Status::Error if result.blocks => Some("error"),
        _ if result.blocks => Some("failure"),
        Status::NoData => Some("skipped"),
        _ => None,
    };
    Case::new(&result.id, ending, &format!("{}: {}", result.status, result.message))
}

/// XML has no way at all to write most control characters.
fn legal(text: &str) -> String {
    text.replace(|c: char| (c.is_control() && c != '\n') || matches!(c, '\u{FFFE}' | '\u{FFFF}'), "\u{FFFD}")
}
