//! A first terrace.yaml for a folder that has none.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use chrono_tz::Tz;
use itertools::Itertools;
use rayon::prelude::*;
use terrace_sql::{Diagnostic, Dialect, Source, TableName};

use crate::read::SETTINGS_FILE;
use crate::{PresetFit, Survey};

#[derive(Clone, Debug)]
pub struct Draft {
    pub name: String,
    pub dialect: Dialect,
    pub preset: PresetFit,
    /// Those that have no value.
    pub variables: Vec<String>,
    timezone: Tz,
    tables: usize,
}

impl Draft {
    pub fn check_absent(folder: &Path) -> Result<(), Diagnostic> {
        let file = folder.join(SETTINGS_FILE);
        if file.symlink_metadata().is_ok() {
            return Err(Diagnostic::new(format!("{} is already there", file.display()))
                .help("edit it, or move it away and run `terrace init` again"));
        }
        Ok(())
    }

    /// `tables` and `variables` are those that the scripts name.
    pub fn new(survey: &Survey, tables: &[&TableName], variables: &BTreeSet<String>) -> Self {
        // `date` is built in, and a name such as `env:HOME` or `date-1` is not for a project to define.
        let can_be_set = |name: &&str| *name != "date" && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
        let bare = variables.iter().map(|name| name.trim_start_matches("hiveconf:").trim_start_matches("hivevar:"));
        let is_argument = |name: &&str| name.chars().all(|c| c.is_ascii_digit());
        Self {
            name: survey.project.name.clone(),
            dialect: usual_dialect(survey),
            preset: PresetFit::best(tables),
            variables: bare.filter(can_be_set).filter(|it| !is_argument(it)).sorted().dedup().map_into().collect(),
            timezone: survey.project.timezone,
            tables: tables.len(),
        }
    }

    /// Never replaces a file.
    pub fn save(&self, folder: &Path) -> Result<PathBuf, Diagnostic> {
        let path = folder.join(SETTINGS_FILE);
        File::create_new(&path)
            .and_then(|mut file| file.write_all(self.text().as_bytes()))
            .map_err(|error| Diagnostic::new(format!("cannot write {}: {error}", path.display())))?;
        Ok(path)
    }

    fn text(&self) -> String {
        let Self { preset, timezone, tables, .. } = self;
        let dialects = Dialect::ALL.map(Dialect::name).join(" | ");
        let presets = PresetFit::names().join(" | ");
        let fit = match preset.layered {
            0 => "No preset's layers fit enough of the tables' names.".to_owned(),
            layered => format!("The names of {layered} of the {tables} tables show one of this preset's layers."),
        };
        let variables = match self.variables.is_empty() {
            true => "  # batch_date: \"${date}\"\n".to_owned(),
            false => self.variables.iter().map(|name| format!("  # {name}: \"\"\n")).join(""),
        };
        format!(
            r#"name: {name}

# {dialects}
# Lineage reads all of them; `terrace run` takes the first two.
dialect: {dialect}

# {presets}
# {fit}
preset: {preset}

timezone: {timezone}

# How ${{date}} and date partitions are spelled.
# date_format: yyyy-MM-dd

# Variables that the scripts use and do not set. Take the # off a line and give the value: text, or the batch's date
# as "${{date}}" or "${{date-1:yyyyMM}}". Until then, a table's name keeps its variable as ${{x}}.
variables:
{variables}
# Files and folders to leave out.
# exclude: ["old/**"]
"#,
            name = quoted(&self.name),
            dialect = self.dialect.name(),
            preset = preset.name,
        )
    }
}

/// The one that most files show, of those that show any.
fn usual_dialect(survey: &Survey) -> Dialect {
    let shown: Vec<Dialect> = survey.files.par_iter().filter_map(|file| shown_dialect(&file.source)).collect();
    Dialect::usual(shown)
}

/// In other files the SQL is inside strings, and the engine that they call says more.
fn shown_dialect(source: &Source) -> Option<Dialect> {
    const ENGINES: [(&str, Dialect); 4] =
        [("odps", Dialect::MaxCompute), ("spark", Dialect::Spark), ("hive", Dialect::Hive), ("beeline", Dialect::Hive)];
    if matches!(source.path.to_lowercase().rsplit('.').next(), Some("sql" | "hql")) {
        return Dialect::detect(&source.text);
    }
    let text = source.text.to_lowercase();
    ENGINES.into_iter().find(|(word, _)| text.contains(word)).map(|(_, dialect)| dialect)
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace(char::is_control, " ").replace('\'', "''"))
}
