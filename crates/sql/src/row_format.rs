//! How a table's DDL says that its files are written. Only `LOAD DATA` and `INSERT OVERWRITE DIRECTORY` heed it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::quote_text;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowFormat {
    /// What follows `STORED AS` or `USING`, in lower case.
    pub stored_as: Option<String>,
    pub serde: Option<String>,
    /// `TBLPROPERTIES`, `SERDEPROPERTIES` and `OPTIONS`; also the `DELIMITED` clauses, under the keys that Hive gives them.
    pub properties: BTreeMap<String, String>,
}

/// The kinds of file that a format may stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileKind {
    Delimited,
    Csv,
    Json,
    Parquet,
    /// Its name.
    Other(String),
}

impl RowFormat {
    pub const FIELDS: &str = "field.delim";
    pub const ESCAPE: &str = "escape.delim";
    pub const ITEMS: &str = "collection.delim";
    pub const KEYS: &str = "mapkey.delim";
    pub const LINES: &str = "line.delim";
    pub const NULL: &str = "serialization.null.format";

    pub fn get(&self, key: &str) -> Option<&str> {
        self.properties.get(key).map(String::as_str)
    }

    /// What `other` says replaces what this does.
    pub fn update(&mut self, other: &RowFormat) {
        self.stored_as = other.stored_as.clone().or(self.stored_as.take());
        self.serde = other.serde.clone().or(self.serde.take());
        self.properties.extend(other.properties.clone());
    }

    pub fn serde_name(&self) -> Option<&str> {
        self.serde.as_deref()?.rsplit('.').next()
    }

    pub fn kind(&self) -> FileKind {
        let stored_as = self.stored_as.as_deref().unwrap_or("textfile");
        match self.serde_name() {
            _ if stored_as.contains("parquet") => FileKind::Parquet,
            _ if stored_as == "jsonfile" => FileKind::Json,
            _ if stored_as != "textfile" && !stored_as.ends_with("textinputformat") => {
                FileKind::Other(stored_as.to_owned())
            }
            None | Some("LazySimpleSerDe" | "MultiDelimitSerDe") => FileKind::Delimited,
            Some("OpenCSVSerde") => FileKind::Csv,
            Some("JsonSerDe") => FileKind::Json,
            Some(other) => FileKind::Other(other.to_owned()),
        }
    }

    /// Clauses of `CREATE TABLE` that give this format again, one to a line.
    pub fn clauses(&self) -> Vec<String> {
        let visible = |text: &str| {
            let escape = |c: char| if c.is_ascii_control() { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
            quote_text(text).chars().map(escape).collect::<String>()
        };
        let serde = self.serde.iter().map(|name| format!("ROW FORMAT SERDE {}", visible(name)));
        let stored_as = self.stored_as.iter().map(|name| match name.contains('.') {
            true => format!("STORED AS INPUTFORMAT {}", visible(name)),
            false => format!("STORED AS {}", name.to_uppercase()),
        });
        let pairs: Vec<_> =
            self.properties.iter().map(|(key, it)| format!("{}={}", visible(key), visible(it))).collect();
        let properties = (!pairs.is_empty()).then(|| format!("TBLPROPERTIES ({})", pairs.join(", ")));
        serde.chain(stored_as).chain(properties).collect()
    }
}
