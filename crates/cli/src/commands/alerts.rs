use std::io::{self, Write};

use chrono_tz::Tz;
use clap::Subcommand;
use itertools::Itertools;
use serde_json::json;
use terrace_alerts::{Notifier, Trial};
use terrace_catalog::Channel;
use terrace_executor::Warehouse;
use terrace_messages::Language;
use terrace_sql::Diagnostic;
use terrace_store::{Notice, NoticeStatus};

use crate::args::Format;
use crate::exit::{Exit, Stop};
use crate::output::{self, Report, write_json};
use crate::table::Heading::{Number, Text};
use crate::table::{or_blank, write_table};

#[derive(clap::Args)]
pub struct Alerts {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Send a test message to each channel
    Test {
        /// Only these channels
        channels: Vec<String>,
    },
    /// Show the messages that wait or were refused, and why (the default)
    List {
        /// Those that were delivered too
        #[arg(long)]
        all: bool,
    },
    /// Send the reminders that are due and the messages that wait
    Send {
        /// Try the refused ones again too
        #[arg(long)]
        refused: bool,
    },
}

struct Trials {
    trials: Vec<Trial>,
    problems: Vec<Diagnostic>,
}

struct Notices {
    notices: Vec<Notice>,
    zone: Tz,
    exit: Exit,
}

impl Alerts {
    pub async fn execute(self, warehouse: &Warehouse, language: Language) -> Result<Box<dyn Report>, Stop> {
        let (project, store) = (warehouse.project(), warehouse.store().await.map_err(Stop::failed)?);
        let notifier = Notifier::new(project, &store, language);
        let mut statuses = vec![NoticeStatus::Waiting, NoticeStatus::Refused];
        let mut exit = Exit::Done;
        match self.action.unwrap_or(Action::List { all: false }) {
            Action::Test { channels } => {
                let trials = notifier.test(&chosen(&project.operations.alerts.channels, &channels)?).await;
                return Ok(Box::new(Trials { trials, problems: notifier.route_problems().to_vec() }));
            }
            Action::List { all } => statuses.extend(all.then_some(NoticeStatus::Delivered)),
            Action::Send { refused } => {
                if refused {
                    store.restore_refused_notices().await?;
                }
                let warnings = notifier.catch_up().await.map_err(Stop::failed)?;
                exit = if warnings.is_empty() { Exit::Done } else { Exit::Failed };
                warn(&warnings);
            }
        }
        Ok(Box::new(Notices { notices: store.notices(&statuses).await?, zone: project.timezone, exit }))
    }
}

/// Does `work`, and tells the project's channels of the incidents that it opens and closes.
pub async fn alongside<T>(warehouse: &Warehouse, language: Language, work: impl Future<Output = T>) -> T {
    let project = warehouse.project();
    if project.operations.alerts.channels.is_empty() {
        return work.await;
    }
    // The work needs the store too, and says what is wrong with it.
    let Ok(store) = warehouse.store().await else { return work.await };
    let (result, warnings) = Notifier::new(project, &store, language).alongside(work).await;
    warn(&warnings);
    result
}

fn warn(warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| output::remark(&warning.as_warning()));
}

fn chosen<'a>(channels: &'a [Channel], names: &[String]) -> Result<Vec<&'a Channel>, Diagnostic> {
    if channels.is_empty() {
        return Err(Diagnostic::new("the project has no channel").help("add `alerts.channels` to terrace.yaml"));
    }
    let known = channels.iter().map(|channel| &channel.name).collect_vec();
    if let Some(name) = names.iter().find(|name| !known.contains(name)) {
        let help = format!("use one of: {}", known.iter().join(", "));
        return Err(Diagnostic::new(format!("there is no channel `{name}`")).help(help));
    }
    Ok(channels.iter().filter(|channel| names.is_empty() || names.contains(&channel.name)).collect())
}

impl Report for Trials {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        if format == Format::Json {
            return write_json(&json!({"channels": self.trials}), out);
        }
        self.trials.iter().try_for_each(|trial| match &trial.error {
            None => writeln!(out, "{}: delivered", trial.channel),
            Some(cause) => writeln!(out, "{}: not delivered: {cause}", trial.channel),
        })
    }

    fn remarks(&self) -> Vec<String> {
        self.problems.iter().map(Diagnostic::as_warning).collect()
    }

    fn exit(&self) -> Exit {
        if self.trials.iter().all(|trial| trial.delivered) { Exit::Done } else { Exit::Failed }
    }
}

impl Report for Notices {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        if format == Format::Json {
            return write_json(&json!({"notices": self.notices}), out);
        }
        if self.notices.is_empty() {
            return writeln!(out, "No message waits, and none was refused.");
        }
        let headings = [Text("made"), Text("channel"), Text("status"), Number("tries"), Text("message"), Text("cause")];
        let row = |notice: &Notice| {
            [
                notice.created_at.with_timezone(&self.zone).format("%F %R").to_string(),
                notice.channel.clone(),
                notice.status.to_string(),
                notice.attempts.to_string(),
                notice.title.clone(),
                or_blank(notice.error.as_ref()),
            ]
        };
        write_table(&headings, self.notices.iter().map(row), out)
    }

    fn exit(&self) -> Exit {
        self.exit
    }
}
