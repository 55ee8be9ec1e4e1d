//! What a table's rows are like (数据探查), and the rules that follow from that.
//!
//! `totals` takes what is always exact, many columns to a query. `tally` then counts each column's values, or a sample
//! of them if they are many, and everything about their distribution is worked out from that.

mod keys;
mod personal;
mod selection;
mod shapes;
mod suggest;
mod tally;
mod totals;

use std::collections::HashMap;

use itertools::Itertools;
use serde::Serialize;
use terrace_catalog::Project;
use terrace_engine::{Reader, Value};
use terrace_sql::{Column, Type};

pub use self::personal::Personal;
pub use self::selection::Selection;
pub use self::shapes::Shape;
pub use self::suggest::{Suggestion, suggest};
use self::tally::Tally;
pub use self::tally::{Bin, Frequent, Quantile};
pub use self::totals::{Lengths, Totals};
use crate::samples::MASK;

/// Planning a query on a wide table costs more than reading a small column, so such columns share one.
const MAX_TALLIED_CELLS: u64 = 1_000_000;

#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    pub table: String,
    /// `None` if the rows are not those of one date.
    pub date: Option<String>,
    pub rows: u64,
    pub columns: Vec<ColumnProfile>,
    /// Sets of columns that have no NULL and tell all rows apart, the likeliest first.
    pub keys: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ColumnProfile {
    pub name: String,
    #[serde(rename = "type", serialize_with = "write_type")]
    pub kind: Type,
    pub comment: Option<String>,
    /// Why its values are not shown.
    pub personal: Option<Personal>,
    #[serde(flatten)]
    pub totals: Totals,
    /// Whether what follows comes from a sample of the rows.
    pub sampled: bool,
    pub quantiles: Vec<Quantile>,
    pub histogram: Vec<Bin>,
    pub commonest: Vec<Frequent>,
    pub shapes: Vec<Shape>,
}

/// `is_sensitive` says which columns are marked so, or derived from one that is.
pub async fn profile(
    reader: &dyn Reader,
    project: &Project,
    selection: &Selection<'_>,
    is_sensitive: &(dyn Fn(&str) -> bool + Sync),
) -> Result<Profile, String> {
    let table = selection.table;
    let (rows, totals) = totals::take(reader, selection).await?;
    let describe = |((column, totals), tally): (&(&Column, Totals), Tally)| {
        let declared = || table.schema.as_ref()?.column(&column.name)?.comment.clone();
        let comment = project.note(&table.name, &column.name).comment.or_else(declared);
        let column = Column { comment, ..(*column).clone() };
        let personal = match is_sensitive(&column.name) {
            true => Some(Personal::Sensitive),
            false => Personal::by_values(&tally).or_else(|| Personal::by_name(&table.name.table, &column)),
        };
        (column.name.clone(), ColumnProfile::new(column, totals.clone(), &tally, personal))
    };
    let mut described = HashMap::new();
    for alike in selection.columns.iter().zip(totals).into_group_map_by(|(column, _)| column.kind.clone()).values() {
        for columns in alike.chunks(totals::columns_at_once(MAX_TALLIED_CELLS, rows)) {
            let tallies = Tally::take(reader, selection, rows, columns).await?;
            described.extend(columns.iter().zip(tallies).map(describe));
        }
    }
    let columns = selection.columns.iter().filter_map(|column| described.remove(&column.name)).collect_vec();
    let keys = keys::find(reader, selection, rows, &columns).await?;
    Ok(Profile { table: table.name.to_string(), date: selection.date.map(|it| it.to_string()), rows, columns, keys })
}

impl ColumnProfile {
    fn new(column: Column, totals: Totals, tally: &Tally, personal: Option<Personal>) -> Self {
        let mut profile = Self {
            personal,
            totals,
            sampled: tally.is_sample(),
            quantiles: tally.quantiles(),
            histogram: tally.histogram(),
            commonest: tally.commonest(),
            shapes: if column.kind == Type::String { shapes::commonest(tally) } else { Vec::new() },
            name: column.name,
            kind: column.kind,
            comment: column.comment,
        };
        profile.mask();
        profile
    }

    /// In a column that is not personal, a single value may still be: a phone number in a remark.
    fn mask(&mut self) {
        if self.personal.is_some() {
            (self.quantiles, self.histogram, self.totals.mean) = (Vec::new(), Vec::new(), None);
        }
        let shown = self.commonest.iter_mut().map(|frequent| &mut frequent.value);
        for value in shown.chain([&mut self.totals.min, &mut self.totals.max]).filter(|it| **it != Value::Null) {
            let holds_personal = self.kind == Type::String && value.as_str().is_some_and(personal::is_within);
            if self.personal.is_some() || holds_personal {
                *value = Value::Text(MASK.to_owned());
            }
        }
    }
}

fn write_type<S: serde::Serializer>(kind: &Type, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(kind)
}

fn is_number(kind: &Type) -> bool {
    kind.exact_digits().is_some() || matches!(kind, Type::Float | Type::Double)
}

fn is_time(kind: &Type) -> bool {
    matches!(kind, Type::Date | Type::Timestamp)
}

/// Whether single values of it can be ordered and shown.
fn is_plain(kind: &Type) -> bool {
    is_number(kind) || is_time(kind) || matches!(kind, Type::String | Type::Boolean)
}

/// The words of a name such as `cust_phone2`.
fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    name.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
}

/// Whether `word` is among those of `list`, which spaces part.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
