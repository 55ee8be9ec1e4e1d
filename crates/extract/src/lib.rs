//! Finds SQL, and rows copied between tables, wherever a team keeps them. Nothing is executed.

mod collector;
mod folder;
mod found;
mod grammar;
mod jinja;
mod kettle;
mod python;
mod rounds;
mod shape;
mod shell;
#[cfg(test)]
mod tests;
mod text;
mod tools;
mod ways;

use std::sync::Arc;

use terrace_sql::limits::with_stack;
use terrace_sql::{Source, Variables};

use crate::collector::{Collector, Session, Stop};
use crate::text::{Place, Text};

pub use folder::Folder;
pub use found::{Call, Extracted, Rows, Store, Transfer};
pub use shell::Launch;

/// Reads one file as its extension says. `variables` stand in for what the file gives no value, and `args` are a
/// shell script's arguments, if they are known.
pub fn extract(file: &Arc<Source>, folder: &Folder, variables: &Variables, args: Option<&[String]>) -> Extracted {
    let extension = file.path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
    let mut out = Collector::new(folder, variables);
    let start = Place::new(&file.path, 1);
    let read = with_stack(|| match extension.as_str() {
        "sh" | "bash" | "ksh" if !shape::is_bare_sql(&file.text) => {
            let args = args.map(|args| args.iter().map(|arg| Text::from(arg.as_str())).collect());
            shell::read(&Text::of_file(file), args, &mut out)
        }
        "sh" | "bash" | "ksh" => out.call(&without_rulers(&Text::of_file(file)), &Session::default(), &start),
        "sql" | "hql" => out.call_file(file, &Session::default()),
        "py" => python::read(file, &mut out),
        "kjb" | "ktr" => kettle::read(file, &mut out),
        "json" => tools::datax::read(&Text::of_file(file), &[], &mut out),
        _ => Ok(()),
    });
    if let Err(stop) = read {
        let help = "split it, or list it under `exclude` in terrace.yaml";
        out.problem(&start, format!("the rest of this file was not read: {stop}"), help);
    }
    let mut found = out.finish();
    found.included.remove(&file.path);
    found
}

/// The calls that a shell script makes when it is started so, in order. If there is a problem, they are not all.
pub fn rehearse(file: &Arc<Source>, folder: &Folder, variables: &Variables, launch: &Launch) -> Extracted {
    if shape::is_bare_sql(&file.text) {
        return extract(file, folder, variables, None);
    }
    let mut out = Collector::new(folder, variables);
    out.is_strict = true;
    match with_stack(|| shell::rehearse(&Text::of_file(file), launch, &mut out)) {
        Ok(()) | Err(Stop::Refused) => {}
        Err(stop) => out.problem(&Place::new(&file.path, 1), format!("this cannot be run: {stop}"), "split it"),
    }
    out.finish()
}

/// SQL that is kept for pasting is often set apart by lines of stars, with no `;`.
fn without_rulers(notes: &Text) -> Text {
    let is_ruler = |line: &str| line.trim().len() >= 10 && line.trim().bytes().all(|byte| b"*=".contains(&byte));
    notes.mapped(|line| if is_ruler(line) { ";\n".to_owned() } else { line.to_owned() })
}
