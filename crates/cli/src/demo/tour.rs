//! Runs the demo's commands and shows them, on a clock of its own.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;
use clap::Parser;
use itertools::Itertools;
use serde_json::json;
use terrace_executor::{Clock, Warehouse};
use terrace_lineage::open_project;
use terrace_messages::Language;
use terrace_sql::Diagnostic;

use super::days::Day;
use super::folder::STATE;
use crate::args::Format;
use crate::commands::{self, Morning, ProjectCommand};
use crate::exit::{Exit, Stop};
use crate::lineage::{Question, Traced};
use crate::output::{self, Report, to_stdout};

/// A step's words are read as the real command line is, so what the tour shows is what it runs.
#[derive(Parser)]
#[command(no_binary_name = true)]
enum Typed {
    Lineage(Question),
    #[command(flatten)]
    OnProject(ProjectCommand),
}

pub struct Tour<'a> {
    path: PathBuf,
    warehouse: Warehouse,
    traced: &'a Traced,
    format: Format,
    language: Language,
    /// Kept for the end if the format is JSON.
    pub steps: Vec<serde_json::Value>,
}

impl<'a> Tour<'a> {
    pub async fn open(path: &Path, traced: &'a Traced, format: Format, language: Language) -> Result<Self, Stop> {
        // TERRACE_STATE may name a real warehouse.
        let mut project = open_project(path)?;
        project.state = project.root.join(STATE);
        let engine = commands::engine(&project);
        let warehouse = Warehouse::open(project, engine, Clock::stopped_at(Default::default())).await?;

        Ok(Self { path: path.to_owned(), warehouse, traced, format, language, steps: Vec::new() })
    }

    /// Sets the clock.
    pub fn morning_after(&self, day: &Day, hour: i64, minute: i64) {
        let project = self.warehouse.project();
        let date = project.calendar.parse(&day.date).expect("the demo's dates are dates");
        self.warehouse.clock().set(date.end_instant(project.timezone) + TimeDelta::minutes(60 * hour + minute));
    }

    pub async fn step(&mut self, title: &str, words: &[&str], expected: Exit) -> Result<(), Stop> {
        let command = self.announce(title, words)?;
        let report = self.execute(words).await?;
        self.conclude(title, &command, &*report, expected)
    }

    /// A command that is shown only if it goes wrong.
    pub async fn unseen(&mut self, words: &[&str]) -> Result<(), Stop> {
        let report = self.execute(words).await?;
        if report.exit() == Exit::Done { Ok(()) } else { self.conclude("", &typed(words), &*report, Exit::Done) }
    }

    /// `terrace report`, with its page kept where it is easily found.
    pub async fn report(&mut self, title: &str, file: &str) -> Result<(), Stop> {
        let command = self.announce(title, &["report"])?;
        let report = Morning::default().gather(&self.warehouse, self.language).await?;
        self.conclude(title, &command, &report, Exit::Done)?;
        output::save(&report, Format::Html, &self.path.join(file)).map(drop)
    }

    pub fn announce(&self, title: &str, words: &[&str]) -> Result<String, Stop> {
        let command = typed(words);
        if self.format == Format::Text {
            to_stdout(|out| writeln!(out, "# {title}\n$ {command}"))?;
        }
        Ok(command)
    }

    pub fn conclude(&mut self, title: &str, command: &str, report: &dyn Report, expected: Exit) -> Result<(), Stop> {
        if self.format == Format::Text {
            output::print(report, Format::Text)?;
            to_stdout(|out| writeln!(out))?;
        } else {
            report.remarks().iter().for_each(|text| output::remark(text));
            self.steps.push(json!({"title": title, "command": command, "exit": report.exit() as u8}));
        }
        match report.exit() {
            exit if exit == expected => Ok(()),
            Exit::Interrupted => Exit::Interrupted.now(),
            _ => Err(Stop::failed(
                Diagnostic::new(format!("`{command}` did not end as the demo expects"))
                    .help("if you added files to the demo's folder, run the demo in a new one"),
            )),
        }
    }

    async fn execute(&self, words: &[&str]) -> Result<Box<dyn Report + 'a>, Stop> {
        Ok(match Typed::parse_from(words) {
            Typed::Lineage(question) => Box::new(question.answer(self.traced, Format::Text)?),
            Typed::OnProject(command) => command.execute(&self.warehouse, self.language).await?,
        })
    }
}

fn typed(words: &[&str]) -> String {
    format!("terrace {}", words.iter().map(|word| quoted(word)).join(" "))
}

/// For showing a command that can be pasted into a shell.
pub fn quoted(word: &str) -> String {
    if word.contains([' ', '\'']) { format!("\"{word}\"") } else { word.to_owned() }
}
