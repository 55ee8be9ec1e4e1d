//! All that is printed passes through here: results to standard output, and remarks to standard error.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;

use serde::Serialize;
use terrace_sql::Diagnostic;

use crate::args::Format;
use crate::exit::{Exit, Stop};

/// A command's result.
pub trait Report {
    /// `format` is one that [`crate::args::Args::format`] allows for the command.
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()>;

    /// Errors, warnings and notes. They are printed in every format.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    fn exit(&self) -> Exit {
        Exit::Done
    }
}

pub fn print(report: &dyn Report, format: Format) -> Result<Exit, Stop> {
    report.remarks().iter().for_each(|text| remark(text));
    to_stdout(|out| report.write(format, out))?;
    Ok(report.exit())
}

pub fn save(report: &dyn Report, format: Format, path: &Path) -> Result<Exit, Stop> {
    report.remarks().iter().for_each(|text| remark(text));
    let written = File::create(path).map(BufWriter::new).and_then(|mut file| {
        report.write(format, &mut file)?;
        file.flush()
    });
    written.map_err(|error| Stop::failed(Diagnostic::new(format!("cannot write {}: {error}", path.display()))))?;
    remark(&format!("wrote {}", path.display()));
    Ok(report.exit())
}

/// A file or a pipe gets the bytes as they are. A terminal gets no control character that it would obey.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Stop> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = if stdout.get_ref().is_terminal() {
        let mut bytes = Vec::new();
        write(&mut bytes).and_then(|()| stdout.write_all(escape_lines(&String::from_utf8_lossy(&bytes)).as_bytes()))
    } else {
        write(&mut stdout)
    };
    match written.and_then(|()| stdout.flush()) {
        // A reader such as `head` closes the pipe when it has seen enough.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Stop::failed(Diagnostic::new(format!("cannot write the output: {error}"))))
        }
        _ => Ok(()),
    }
}

pub fn remark(text: &str) {
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{}", escape_lines(text));
}

pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Spells control characters as Rust does: `\t`, `\n`, `\u{1b}`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn escape_lines(text: &str) -> String {
    text.split('\n').map(escape).collect::<Vec<_>>().join("\n")
}

/// `1 task`, `2 tasks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
