//! The versions in a table's log.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use chrono::DateTime;
use serde_json::{Deserializer, Value};
use terrace_engine::{Result, Version};

use crate::state::disk::{self, cannot_read};
use crate::state::{LOG_FOLDER, commit_path};

/// Oldest first.
pub(super) fn version_numbers(table: &Path) -> Result<Vec<u64>> {
    let number = |path: &Path| path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok();
    let mut numbers: Vec<u64> = disk::list(&table.join(LOG_FOLDER))?.iter().filter_map(|path| number(path)).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

pub fn history(table: &Path) -> Result<Vec<Version>> {
    let version = |number| {
        let path = commit_path(table, number);
        let info = commit_info(&path).map_err(cannot_read(&path))?;
        Ok(Version {
            number,
            published_at: info["timestamp"].as_i64().and_then(DateTime::from_timestamp_millis).unwrap_or_default(),
            rows: info["terraceRows"].as_u64(),
            summary: info["userMetadata"].as_str().or(info["operation"].as_str()).unwrap_or_default().to_owned(),
        })
    };
    version_numbers(table)?.into_iter().map(version).collect()
}

fn commit_info(commit: &Path) -> io::Result<Value> {
    for action in Deserializer::from_reader(BufReader::new(File::open(commit)?)).into_iter::<Value>() {
        if let Some(info) = action?.get_mut("commitInfo") {
            return Ok(info.take());
        }
    }
    Ok(Value::Null)
}
