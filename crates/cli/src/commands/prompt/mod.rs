//! `query` on a terminal, with no SQL given.

mod completion;

use std::pin::pin;
use std::time::Duration;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};
use terrace_executor::{Conversation, QueryOptions, Warehouse};
use terrace_sql::{Diagnostic, statement_ranges};
use tokio::signal::ctrl_c;
use tokio::time::timeout;

use self::completion::Completion;
use crate::args::Format;
use crate::exit::Stop;
use crate::output;

const HISTORY_FILE: &str = "query_history";
const HISTORY_ENTRIES: usize = 1000;

pub async fn converse(warehouse: &Warehouse, options: QueryOptions, format: Format) -> Result<(), Stop> {
    let unusable = |cause: ReadlineError| Stop::failed(Diagnostic::new(format!("cannot use the terminal: {cause}")));
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_ENTRIES);
    let mut editor: Editor<Completion, FileHistory> =
        config.and_then(|config| Editor::with_config(config.build())).map_err(unusable)?;
    // Someone who may only read the warehouse has a history for the session alone.
    let history = warehouse.project().state.join(HISTORY_FILE);
    _ = editor.load_history(&history);
    output::remark("End each statement with `;`. Tab completes, Ctrl-C cancels, and Ctrl-D or `exit` leaves.");

    let mut conversation = Conversation::new(warehouse, options);
    let (mut typed, mut completion) = (String::new(), Completion::default());
    let mut may_have_new_names = true;
    loop {
        if std::mem::take(&mut may_have_new_names) {
            completion.vocabulary = conversation.vocabulary().await.unwrap_or_default();
        }
        (completion.database, completion.earlier_lines) = (conversation.database().to_owned(), typed.clone());
        let name = if typed.is_empty() { completion.database.clone() } else { " ".repeat(completion.database.len()) };
        // It listens from its first poll, which must come before the line ends.
        let mut interrupt = pin!(ctrl_c());
        if let Ok(ended) = timeout(Duration::ZERO, &mut interrupt).await {
            ended.map_err(|cause| unusable(cause.into()))?;
            continue;
        }
        editor.set_helper(Some(completion));
        let line = editor.readline(&format!("{name}> "));
        completion = editor.helper_mut().map(std::mem::take).unwrap_or_default();
        match line {
            Ok(line) if typed.is_empty() && is_farewell(&line) => return Ok(()),
            Ok(line) => typed.extend([&line, "\n"]),
            Err(ReadlineError::Interrupted) => typed.clear(),
            Err(ReadlineError::Eof) => return Ok(()),
            Err(cause) => return Err(unusable(cause)),
        }
        match statement_ranges(&typed).last() {
            Some(last) if !is_ended(&typed, last.end) => continue,
            Some(_) => {
                _ = editor.add_history_entry(typed.trim()).and_then(|_| editor.append_history(&history));
                tokio::select! {
                    biased;
                    _ = interrupt => output::remark("cancelled"),
                    rows = conversation.say(&typed) => {
                        _ = rows.map_err(Stop::from).and_then(|rows| output::print(&rows, format)).map_err(Stop::print);
                    }
                }
                may_have_new_names = options.write;
            }
            None => {}
        }
        typed.clear();
    }
}

fn is_farewell(line: &str) -> bool {
    ["exit", "quit", "!quit", "!q"].contains(&line.trim().trim_end_matches(';').to_lowercase().as_str())
}

/// Whether a `;` follows the statement that ends at `end`: only then would another word be a statement of its own.
fn is_ended(text: &str, end: usize) -> bool {
    // A `;` in a quote or comment that is still open ends nothing, so whichever is open is closed first.
    statement_ranges(&format!("{text}\n'\"`*/ x")).last().is_some_and(|last| last.start > end)
}
