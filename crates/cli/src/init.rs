//! `terrace init`: a first terrace.yaml, from what the scripts show.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;
use terrace_catalog::{Draft, Survey};
use terrace_lineage::Lineage;

use crate::args::Format;
use crate::exit::Stop;
use crate::lineage::table_names;
use crate::output::{Report, count, write_json};

pub struct Written {
    file: PathBuf,
    draft: Draft,
}

pub fn write_settings(folder: &Path) -> Result<Written, Stop> {
    Draft::check_absent(folder)?;
    let survey = Survey::open(folder)?;
    let lineage = Lineage::build(&survey);
    let draft = Draft::new(&survey, &table_names(&lineage), &lineage.variables);
    Ok(Written { file: draft.save(folder).map_err(Stop::failed)?, draft })
}

impl Report for Written {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let Draft { name, dialect, preset, variables, .. } = &self.draft;
        let (file, dialect, preset) = (self.file.to_string_lossy(), dialect.name(), preset.name);
        if format == Format::Json {
            let written =
                json!({"file": file, "name": name, "dialect": dialect, "preset": preset, "variables": variables});
            return write_json(&written, out);
        }
        let variables = count(variables.len(), "variable");
        writeln!(out, "Wrote {file}: dialect {dialect}, preset {preset}, {variables} with no value yet.")
    }
}
