//! `schema`: a batch has the columns of the batch before it, or those listed. Order and partitions do not count.

use std::collections::BTreeMap;

use itertools::{EitherOrBoth, Itertools};
use terrace_catalog::{BatchDate, Limits, SchemaChange, SchemaRule};
use terrace_sql::{Column, Type};

use crate::finding::{Finding, Size};
use crate::history::History;
use crate::number::Judged;
use crate::trial::Trial;
use crate::{Audit, Unit};

const KEY: &str = "columns";
/// How far back the last audit of an external table is looked for.
const MAX_PERIODS_BACK: i16 = 400;
const MAX_NAMED: usize = 10;

/// Types by column name. A column that has had no value yet has no type.
type Columns = BTreeMap<String, Option<String>>;

/// Every batch records its columns, so a rule that is added later has a baseline at once.
pub fn keep_columns(history: &History) {
    let Audit { batches, date, .. } = history.audit;
    if has_current_columns(history.audit) {
        history.keep(date, KEY, String::new(), &columns(&batches.schema.columns));
    }
}

pub async fn find(trial: &Trial<'_>, rule: &SchemaRule, size: Size, history: &History<'_>) -> Result<Finding, String> {
    let Audit { batches, date, .. } = trial.audit;
    let limits = Limits::at_most(rule.max);
    let finding = Finding::open(size, Unit::Number, &limits);
    let recorded = if has_current_columns(trial.audit) { None } else { latest_record(history, &[date]).await? };
    let now = recorded.map_or_else(|| columns(&batches.schema.columns), |(_, columns)| columns);

    let (expected, since) = match &rule.columns {
        Some(listed) => (columns(listed), String::new()),
        None => match batch_before(history).await? {
            Some((date, columns)) => (columns, format!(" since {date}")),
            None => return Ok(finding.lacking("no earlier batch to compare with")),
        },
    };
    let is_partition = |name: &str| {
        trial.subject.batch_partition() == Some(name) || batches.schema.partitions.iter().any(|it| it.name == name)
    };
    let changes = changes(&expected, &now).filter(|(name, sort, _)| !is_partition(name) && !rule.allow.contains(sort));
    let changes = changes.map(|(name, sort, detail)| format!("`{name}` {sort}{detail}")).collect_vec();
    let words = match changes.len() {
        0 => format!("no such change{since}"),
        1..=MAX_NAMED => format!("{}{since}", changes.join(", ")),
        all => format!("{} and {} more{since}", changes[..MAX_NAMED].join(", "), all - MAX_NAMED),
    };
    Ok(finding.judge(&Judged::Finite((changes.len() as u64).into()), &limits, words))
}

/// A stored table's columns are those of its last batch, and not always those of the audited date.
fn has_current_columns(Audit { batches, date, .. }: Audit) -> bool {
    batches.is_staged || (batches.loaded.is_none() && batches.holds == Some(date))
}

fn columns(columns: &[Column]) -> Columns {
    columns.iter().map(|it| (it.name.clone(), (it.kind != Type::Void).then(|| it.kind.to_string()))).collect()
}

fn changes<'c>(before: &'c Columns, now: &'c Columns) -> impl Iterator<Item = (&'c String, SchemaChange, String)> {
    before.iter().merge_join_by(now, |old, new| old.0.cmp(new.0)).filter_map(|pair| match pair {
        EitherOrBoth::Left((name, _)) => Some((name, SchemaChange::Dropped, String::new())),
        EitherOrBoth::Right((name, _)) => Some((name, SchemaChange::Added, String::new())),
        EitherOrBoth::Both((name, Some(old)), (_, Some(new))) if old != new => {
            Some((name, SchemaChange::Retyped, format!(" from {old} to {new}")))
        }
        EitherOrBoth::Both(..) => None,
    })
}

async fn batch_before(history: &History<'_>) -> Result<Option<(BatchDate, Columns)>, String> {
    let Audit { batches, date, .. } = history.audit;
    let dates: Vec<BatchDate> = match &batches.loaded {
        Some(loaded) => loaded.range(..date).next_back().copied().into_iter().collect(),
        None => (1..=MAX_PERIODS_BACK).map(|back| date.plus(-back)).collect(),
    };
    // The period before nearly always has it.
    let (last, others) = dates.split_at(dates.len().min(1));
    match latest_record(history, last).await? {
        None => latest_record(history, others).await,
        found => Ok(found),
    }
}

/// `dates` has the latest first.
async fn latest_record(history: &History<'_>, dates: &[BatchDate]) -> Result<Option<(BatchDate, Columns)>, String> {
    let recalled = history.recall(dates).await?;
    Ok(dates.iter().find_map(|date| Some((*date, recalled.get(*date, KEY)?.1))))
}
