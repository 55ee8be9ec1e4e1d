//! The command line. Each command's own options are beside its code.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use terrace_sql::Diagnostic;

use crate::commands::ProjectCommand;
use crate::demo::Demo;

/// Loads a layered, Hive-style warehouse, and audits each batch before anyone can read it.
#[derive(Parser)]
#[command(name = "terrace", version, after_help = "New here? Try `terrace demo`.")]
pub struct Args {
    /// The project's folder
    #[arg(short = 'C', value_name = "DIR", default_value = ".", global = true, display_order = 100)]
    pub folder: PathBuf,

    /// How results are printed; csv is for `query`
    #[arg(long, value_enum, default_value_t = Format::Text, global = true, display_order = 101)]
    pub format: Format,

    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a sample warehouse, run its days and show the result
    Demo(Demo),
    #[command(flatten)]
    OnProject(ProjectCommand),
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
}

impl Args {
    /// Checked first, so that no work is done whose result cannot be printed.
    pub fn check_format(&self) -> Result<(), Diagnostic> {
        if self.format == Format::Csv && !matches!(self.command, Command::OnProject(ProjectCommand::Query(_))) {
            return Err(Diagnostic::new("only `query` prints csv").help("use `--format text` or `--format json`"));
        }
        Ok(())
    }
}
