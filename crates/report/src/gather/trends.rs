//! Which rules are charted, and their recent results.

use std::collections::HashMap;

use itertools::Itertools;
use terrace_catalog::BatchDate;
use terrace_store::Store;

use super::Error;
use crate::action::Action;
use crate::model::{Reading, Tested, Trend};

const MAX_TRENDS: usize = 5;
/// Fewer make no line.
const MIN_READINGS: usize = 3;

/// The findings in the order of their actions, and then, one a table, the rules that have a moving band.
pub async fn read(
    actions: &[Action],
    results: &[Tested],
    first: BatchDate,
    last: BatchDate,
    store: &Store,
) -> Result<Vec<Trend>, Error> {
    let findings = actions.iter().flat_map(|action| &action.findings);
    let steady = results.iter().filter(|tested| tested.result.point.is_some_and(|point| point.baseline.is_some()));
    let steady = steady.filter(|tested| !tested.result.is_trouble()).unique_by(|tested| &tested.result.table);
    let candidates = findings.chain(steady).filter(|tested| Reading::of(last, &tested.result).value.is_some());
    let mut trends = Vec::new();
    for tested in candidates.take(4 * MAX_TRENDS) {
        let (table, id) = (tested.result.table.to_string(), tested.result.id.clone());
        let history = store.rule_history(&table, &id, &first.to_string(), &last.to_string()).await?;
        let by_date: HashMap<_, _> = history.into_iter().map(|stored| (stored.date, stored.result)).collect();
        let readings = first.through(last).map(|date| {
            by_date.get(&date.to_string()).map_or(Reading::plain(date, None), |result| Reading::of(date, result))
        });
        let readings: Vec<Reading> = readings.skip_while(|reading| reading.value.is_none()).collect();
        if readings.iter().filter(|reading| reading.value.is_some()).count() >= MIN_READINGS {
            trends.push(Trend { latest: tested.clone(), table, id, readings });
        }
        if trends.len() == MAX_TRENDS {
            break;
        }
    }
    Ok(trends)
}
