//! `profile --suggest`: rules as they are written in a table's file.

use std::io::{self, Write};

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;
use serde_saphyr::{FlowMap, FlowSeq};
use terrace_quality::profile::{Profile, Suggestion};

use super::text::{personal_columns, rows_in_words};
use crate::args::Format;
use crate::output::{Report, escape, write_json};

pub struct Suggested {
    pub profile: Profile,
    pub rules: Vec<Suggestion>,
}

#[derive(serde::Serialize)]
struct Rules<'a> {
    rules: Vec<Item<'a>>,
}

struct Item<'a>(&'a Suggestion);

impl Report for Suggested {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let rules: Vec<_> = self.rules.iter().map(Item).collect();
        if format == Format::Json {
            let mut whole = json!(self.profile);
            whole["rules"] = json!(rules);
            return write_json(&whole, out);
        }
        writeln!(out, "# Suggested by {}.", escape(&rows_in_words(&self.profile)))?;
        if let Some(personal) = personal_columns(&self.profile) {
            writeln!(out, "# {}", escape(&personal))?;
        }
        if rules.is_empty() {
            return writeln!(out, "# No new rule follows from them.");
        }
        writeln!(out, "# Remove `severity: warn` from a rule that should keep a bad batch from being published.")?;
        out.write_all(serde_saphyr::to_string(&Rules { rules }).map_err(io::Error::other)?.as_bytes())
    }
}

/// A guess should not stop the night's batch, so each rule only warns.
impl Serialize for Item<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Suggestion { kind, options, tolerance, .. } = self.0;
        let mut item = serializer.serialize_map(None)?;
        match options.is_array() {
            true => item.serialize_entry(kind, &FlowSeq(options))?,
            false => item.serialize_entry(kind, &FlowMap(options))?,
        }
        if let Some(tolerance) = tolerance {
            item.serialize_entry("tolerance", tolerance)?;
        }
        item.serialize_entry("severity", "warn")?;
        item.end()
    }
}
