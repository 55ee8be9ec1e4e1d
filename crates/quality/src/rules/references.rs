//! `references`: each row's key is in another table.

use itertools::Itertools;
use terrace_catalog::{Nulls, References};
use terrace_sql::quote_name;

use crate::measure::Scan;
use crate::other_side::OtherSide;
use crate::plan::{Bad, Plan};
use crate::samples::{SampleQuery, masked};
use crate::sql::{ALWAYS, both};
use crate::trial::Trial;

pub async fn plan(trial: &Trial<'_>, rule: &References) -> Result<Plan, String> {
    let other = OtherSide::of_table(trial, &rule.table, &rule.span, rule.to_scope).await?;
    let names = || rule.columns.iter().zip(&rule.to);
    let pairs: Vec<[String; 2]> = names().map(|(ours, theirs)| other.pair(trial, ours, theirs)).try_collect()?;
    let known = rule.columns.iter().map(|name| format!("{} IS NOT NULL", quote_name(name))).join(" AND ");
    let tested = both(&trial.seen, if trial.rule.nulls == Nulls::Skip { &known } else { ALWAYS });

    let Scan { relation, condition } = &trial.scope;
    let keys = |side: usize| pairs.iter().enumerate().map(|(at, pair)| format!("{} AS key{at}", pair[side])).join(", ");
    let same = (0..pairs.len()).map(|at| format!("ours.key{at} = theirs.key{at}")).join(" AND ");
    // Our side is grouped first, since an engine may hold a join's first side in memory.
    let orphans = format!(
        "(SELECT {}, count(*) AS times FROM {relation} WHERE {} GROUP BY {}) ours
         LEFT ANTI JOIN (SELECT {} FROM {}) theirs ON {same}",
        keys(0),
        both(condition, &tested),
        pairs.iter().map(|[ours, _]| ours).join(", "),
        keys(1),
        other.rows,
    );
    let shown = names().enumerate().map(|(at, (ours, theirs))| match format!("key{at}") {
        key if other.is_sensitive(trial, theirs) => (ours.clone(), masked(&key)),
        key => (ours.clone(), key),
    });
    Ok(Plan {
        scope: trial.scope.rows(ALWAYS),
        tested: trial.scope.rows(&tested),
        bad: Bad::Counted(Scan::of(orphans.clone()).aggregate("coalesce(sum(times), 0)".to_owned())),
        samples: SampleQuery { source: orphans, columns: shown.collect(), remark: Some(("rows", "times".to_owned())) },
    })
}
