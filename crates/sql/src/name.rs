//! Table names, and the quoting that keeps users' text from being read as SQL.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Source, TableRef, parse};

/// A qualified table name in lower case, as Hive keeps it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TableName {
    pub database: String,
    pub table: String,
}

impl TableName {
    pub const DEFAULT_DATABASE: &str = "default";

    pub fn new(database: &str, table: &str) -> Self {
        Self { database: database.to_lowercase(), table: table.to_lowercase() }
    }

    /// Reads `db.t`, or `t` for a table of the default database. Either part may be in backquotes.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let span = Source::new("", text).whole();
        let name = parse::fragment(&span, None, parse::table_name)
            .map_err(|_| Diagnostic::new(format!("`{text}` is not a table's name")).help("write database.table"))?;
        Ok(TableRef::new(&name, Self::DEFAULT_DATABASE, &span)?.name)
    }

    /// The name as it is written in SQL.
    pub fn quoted(&self) -> String {
        format!("{}.{}", quote_name(&self.database), quote_name(&self.table))
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.database, self.table)
    }
}

/// A column, table or database name as a Hive identifier.
pub fn quote_name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

/// Text as a Hive string literal.
pub fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}
