//! `partitions`: each of the last periods has rows, from the table's first rows on.

use std::collections::BTreeMap;

use itertools::Itertools;
use terrace_catalog::BatchDate;
use terrace_sql::quote_name;

use crate::finding::{Finding, Size};
use crate::measure::as_count;
use crate::plan::Measured;
use crate::sql::{count_if, dates};
use crate::trial::Trial;

const MAX_NAMED: usize = 7;

pub async fn find(trial: &Trial<'_>, last: i16, size: Size) -> Result<Finding, String> {
    let (subject, date) = (trial.subject, trial.audit.date);
    if subject.table.external.as_ref().is_some_and(|files| files.is_dated(trial.audit.project, date)) {
        return Err("the table's path holds the date, so it shows one partition; write `*` there".to_owned());
    }
    let no_partition = || format!("{} has no batch partition; name it with `partition`", subject.table.name);
    let column = subject.column(subject.batch_partition().ok_or_else(no_partition)?)?;
    let (table, name) = (subject.table.name.quoted(), quote_name(&column.name));
    let periods: Vec<BatchDate> =
        trial.audit.batches.when.before(date).take(last as usize - 1).chain([date]).sorted().collect();
    let literals: Vec<String> = periods.iter().map(|it| subject.calendar.literal(*it, &column.kind)).try_collect()?;

    let (seen, list) = (count_if(&trial.seen), literals.join(", "));
    let sql = format!("SELECT CAST({name} AS STRING), {seen} FROM {table} WHERE {name} IN ({list}) GROUP BY {name}");
    let mut rows = BTreeMap::new();
    for row in trial.select(&sql).await? {
        let period = subject.calendar.read_value(&row[0].to_string(), &column.kind);
        rows.extend(period.zip(Some(as_count(&row[1])?)));
    }
    let is_date = format!("{} IS NOT NULL", dates::read(subject.calendar, column));
    let earlier = format!("SELECT 1 FROM {table} WHERE {name} < {} AND {is_date} LIMIT 1", literals[0]);
    let began_earlier = !rows.contains_key(&periods[0]) && !trial.select(&earlier).await?.is_empty();

    let tested = periods.iter().skip_while(|period| !began_earlier && !rows.contains_key(period)).collect_vec();
    let missing = tested.iter().filter(|period| rows.get(period).is_none_or(|rows| *rows == 0)).collect_vec();
    let measured = Measured { scope: size.scope, tested: tested.len() as u64, bad: missing.len() as u64 };
    let mut finding = Finding::of_rows(measured, trial.rule.tolerance, "empty period");
    if !missing.is_empty() {
        let more = if missing.len() > MAX_NAMED { "…, " } else { "" };
        finding.words += &format!(": {more}{}", missing.iter().tail(MAX_NAMED).join(", "));
    }
    Ok(finding)
}
