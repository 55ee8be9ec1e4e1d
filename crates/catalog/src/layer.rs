//! The layers of a warehouse, and which one a table is in.

use terrace_sql::TableName;

use crate::{Table, Template};

#[derive(Clone, Debug)]
pub struct Layer {
    /// In lower case.
    pub name: String,
    pub label: String,
    /// What its tables' names start with, before a `_`. Its own name, unless it lists others.
    pub prefixes: Vec<String>,
    /// The names of its databases, or their first or last words. Its own name, unless it lists others.
    pub databases: Vec<String>,
    pub table_names: Option<Template>,
    /// The other layers that it may read.
    pub reads: Vec<String>,
    /// Its columns mirror the source.
    pub raw: bool,
    /// Its tables are marts.
    pub serving: bool,
    /// Its marts share nothing.
    pub isolated: bool,
    /// What its `defaults` say of a table that has no YAML. The name in it is no table's.
    pub(crate) defaults: Option<Box<Table>>,
}

impl Layer {
    pub fn may_read(&self, other: &Layer) -> bool {
        self.name == other.name || self.reads.contains(&other.name)
    }

    /// The one of its prefixes that the table's name has.
    pub fn prefix_of(&self, name: &TableName) -> Option<&str> {
        self.prefixes
            .iter()
            .map(String::as_str)
            .filter(|it| starts_with_word(&name.table, it))
            .max_by_key(|it| it.len())
    }

    /// Whether the table's database shows this layer, so that its name need not.
    pub fn has_database_of(&self, name: &TableName) -> bool {
        self.database_match(&name.database).is_some()
    }

    /// A whole name counts for more than a first word, and that for more than a last; then the longer counts.
    fn database_match(&self, database: &str) -> Option<(u8, usize)> {
        let strength = |word: &String| match database {
            _ if database == word => Some((2, word.len())),
            _ if starts_with_word(database, word) => Some((1, word.len())),
            _ => database.strip_suffix(word)?.ends_with('_').then_some((0, word.len())),
        };
        self.databases.iter().filter_map(strength).max()
    }
}

fn starts_with_word(name: &str, word: &str) -> bool {
    name.strip_prefix(word).is_some_and(|rest| rest.starts_with('_'))
}

/// The layer of a table's prefix, else of its database.
pub fn layer_by_name<'a>(layers: &'a [Layer], name: &TableName) -> Option<&'a Layer> {
    if is_scratch_name(name) {
        return None;
    }
    let by_prefix = layers.iter().filter_map(|layer| Some((layer.prefix_of(name)?.len(), layer)));
    let by_database = layers.iter().filter_map(|layer| Some((layer.database_match(&name.database)?, layer)));
    let by_prefix = by_prefix.max_by_key(|(length, _)| *length).map(|(_, layer)| layer);
    by_prefix.or_else(|| by_database.max_by_key(|(strength, _)| *strength).map(|(_, layer)| layer))
}

/// A table is also scratch if one script creates it and later drops it, which only that script shows.
pub fn is_scratch_name(name: &TableName) -> bool {
    let table = &name.table;
    name.database == "tmp" || table.starts_with("tmp_") || table.starts_with("temp_") || table.ends_with("_tmp")
}
