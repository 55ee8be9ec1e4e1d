//! The layers of a warehouse, and which one a table is in.

use chrono::TimeDelta;
use terrace_sql::TableName;

#[derive(Clone, Debug)]
pub struct Layer {
    /// In lower case. It is also the prefix of its tables, and a word of their databases.
    pub name: String,
    pub label: String,
    /// The template of its tables' names, such as `dwd_{domain}_{name}_{di,df}`.
    pub table_names: String,
    /// The other layers that it may read.
    pub reads: Vec<String>,
    /// Its columns mirror the source.
    pub raw: bool,
    /// Its tables are marts.
    pub serving: bool,
    /// Its marts share nothing.
    pub isolated: bool,
    /// For tables that set none.
    pub retention: Option<TimeDelta>,
}

/// The layer of a table's prefix, else of the first or last word of its database.
pub fn layer_by_name<'a>(layers: &'a [Layer], name: &TableName) -> Option<&'a Layer> {
    if is_scratch_name(name) {
        return None;
    }
    let prefix = name.table.split_once('_').map(|(prefix, _)| prefix);
    let words = [prefix, name.database.split('_').next(), name.database.rsplit('_').next()];
    words.into_iter().flatten().find_map(|word| layers.iter().find(|layer| layer.name == word))
}

pub(crate) fn is_scratch_name(name: &TableName) -> bool {
    let table = &name.table;
    name.database == "tmp" || table.starts_with("tmp_") || table.starts_with("temp_") || table.ends_with("_tmp")
}
