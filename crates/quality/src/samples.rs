//! A few bad rows for the message of a breach.

use itertools::Itertools;
use terrace_catalog::Table;
use terrace_engine::{Reader, Value};

use crate::sql::select;

const MAX_SHOWN: usize = 5;
const MAX_CHARACTERS: usize = 40;

/// Sorting all bad rows would cost a whole scan. Up to this many, the samples are the same on every run.
const MAX_FETCHED: usize = 200;

#[derive(Default)]
pub struct Samples {
    /// What follows `FROM` in a query for the bad rows.
    pub source: String,
    /// The name of a column of the table, and the SQL that gives its value in `source`.
    pub columns: Vec<(String, String)>,
    /// SQL for a few words about the row, which hold none of its values.
    pub remark: Option<String>,
}

impl Samples {
    /// Text such as `, such as id=7; id=9`. It is empty if there is nothing to show; the verdict stands without it.
    pub async fn describe(&self, reader: &dyn Reader, table: &Table, wanted: usize) -> String {
        let columns = self.columns.iter().filter(|(name, _)| !table.is_sensitive(name));
        let columns: Vec<_> = columns.unique_by(|(name, _)| name).collect();
        let list = columns.iter().map(|(_, sql)| sql).chain(&self.remark);
        let list = list.enumerate().map(|(index, sql)| format!("{sql} AS sample{index}")).join(", ");
        if list.is_empty() || wanted == 0 {
            return String::new();
        }
        let rows = select(reader, &format!("SELECT {list} FROM {} LIMIT {MAX_FETCHED}", self.source)).await;
        let spell = |row: &Vec<Value>| {
            let values = columns.iter().zip(row).map(|((name, _), value)| format!("{name}={}", spell(value)));
            values.chain(row.get(columns.len()).map(|remark| format!("({remark})"))).join(" ")
        };
        match rows.iter().flatten().map(spell).sorted().dedup().take(wanted.min(MAX_SHOWN)).join("; ") {
            samples if samples.is_empty() => samples,
            samples => format!(", such as {samples}"),
        }
    }
}

/// Text is quoted and escaped where that shows something: a space, a control character, the word NULL.
fn spell(value: &Value) -> String {
    let whole = value.to_string();
    let mut text: String = whole.chars().take(MAX_CHARACTERS).collect();
    if text.len() < whole.len() {
        text.push('…');
    }
    let is_plain =
        !text.is_empty() && text != "NULL" && text.chars().all(|c| c.is_alphanumeric() || ".-_:@…".contains(c));
    if is_plain || *value == Value::Null { text } else { format!("{text:?}") }
}
