//! `compare`: each key is once on both sides, with the same values. Grouping finds NULL equal to NULL.

use itertools::Itertools;
use terrace_catalog::Compare;
use terrace_sql::quote_text;

use crate::measure::Scan;
use crate::other_side::OtherSide;
use crate::plan::{Bad, Plan};
use crate::samples::{SampleQuery, masked};
use crate::sql::{ALWAYS, as_text};
use crate::trial::Trial;

pub async fn plan(trial: &Trial<'_>, rule: &Compare) -> Result<Plan, String> {
    let other = OtherSide::of(trial, &rule.with).await?;
    let compared = rule.columns.clone().unwrap_or_else(|| shared_columns(trial, &other, &rule.key));
    let names = |prefix: &str, count: usize| (0..count).map(|at| format!("{prefix}{at}")).collect_vec();
    let (keys, values) = (names("key", rule.key.len()), names("value", compared.len()));
    let aliases = [&keys[..], &values].concat();
    let pairs: Vec<_> = rule.key.iter().chain(&compared).map(|name| other.pair(trial, name, name)).try_collect()?;
    let list =
        |side: usize| pairs.iter().zip(&aliases).map(|(pair, name)| format!("{} AS {name}", pair[side])).join(", ");

    let (key, all) = (keys.join(", "), aliases.join(", "));
    let both_sides = format!(
        "SELECT {}, 1 AS is_ours FROM {} UNION ALL SELECT {}, 0 FROM {}",
        list(0),
        trial.rows(),
        list(1),
        other.rows
    );
    let by_key = |more: &str| {
        format!(
            "(SELECT {key}, sum(ours) AS ours, sum(theirs) AS theirs, count(*) AS forms {more}
              FROM (SELECT {all}, sum(is_ours) AS ours, sum(1 - is_ours) AS theirs
                    FROM ({both_sides}) both_sides GROUP BY {all}) by_row
              GROUP BY {key}) by_key"
        )
    };
    let is_bad = "ours <> 1 OR theirs <> 1 OR forms > 1";

    let is_single = |name: &String| trial.subject.column(name).ok().and_then(as_text).is_some();
    let differing = compared.iter().zip(&values).filter(|(name, _)| is_single(name)).map(|(name, value)| {
        format!(", if(count({value}) = 1 OR min({value}) <> max({value}), {}, NULL)", quote_text(name))
    });
    let differing = format!(", concat_ws(', ', CAST(NULL AS STRING){}) AS differing", differing.format(""));
    let fault = "CASE WHEN theirs = 0 THEN 'only here' WHEN ours = 0 THEN 'only there'
                      WHEN ours > 1 THEN 'repeated here' WHEN theirs > 1 THEN 'repeated there'
                      WHEN differing = '' THEN 'differs' ELSE concat('differs in ', differing) END";
    let shown = rule.key.iter().zip(keys).map(|(name, key)| match other.is_sensitive(trial, name) {
        true => (name.clone(), masked(&key)),
        false => (name.clone(), key),
    });
    let scan = Scan::of(by_key(""));
    Ok(Plan {
        scope: trial.scope.rows(ALWAYS),
        tested: scan.rows(ALWAYS),
        bad: Bad::Counted(scan.rows(is_bad)),
        samples: SampleQuery {
            source: format!("{} WHERE {is_bad}", by_key(&differing)),
            columns: shown.collect(),
            remark: Some(("fault", fault.to_owned())),
        },
    })
}

fn shared_columns(trial: &Trial, other: &OtherSide, key: &[String]) -> Vec<String> {
    let partitions = [trial.subject.batch_partition(), other.partition.as_deref()];
    let names = trial.subject.columns.iter().map(|column| column.name.clone());
    names
        .filter(|name| other.column(name).is_ok() && !key.contains(name) && !partitions.contains(&Some(name)))
        .collect()
}
