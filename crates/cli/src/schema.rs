//! `terrace schema`: the JSON Schemas of the YAML files, for editors.

use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use terrace_catalog::{SchemaKind, json_schema};
use terrace_sql::Diagnostic;

use crate::exit::{Exit, Stop};
use crate::output;

#[derive(clap::Args)]
pub struct Schemas {
    /// The kind of file whose schema is printed
    #[arg(value_parser = kinds(), required_unless_present = "output")]
    kind: Option<String>,

    /// Write KIND.json into this folder; with no KIND, one for each
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
}

fn kinds() -> PossibleValuesParser {
    SchemaKind::ALL.map(|kind| PossibleValue::new(kind.name()).help(kind.files())).into()
}

impl Schemas {
    pub fn show(&self) -> Result<Exit, Stop> {
        let is_wanted = |kind: &SchemaKind| self.kind.as_deref().is_none_or(|name| name == kind.name());
        for kind in SchemaKind::ALL.into_iter().filter(is_wanted) {
            let text = format!("{:#}\n", json_schema(kind, &terrace_check::summaries()));
            match &self.output {
                Some(folder) => save(folder, kind, &text)?,
                None => output::to_stdout(|out| out.write_all(text.as_bytes()))?,
            }
        }
        Ok(Exit::Done)
    }
}

fn save(folder: &Path, kind: SchemaKind, text: &str) -> Result<(), Stop> {
    let file = folder.join(format!("{}.json", kind.name()));
    let written = fs::create_dir_all(folder).and_then(|()| fs::write(&file, text));
    written.map_err(|error| Stop::failed(Diagnostic::new(format!("cannot write {}: {error}", file.display()))))?;
    output::remark(&format!("wrote {}, for {}", file.display(), kind.files()));
    Ok(())
}
