//! Cheap proofs that no version is bad. Where none holds the whole rule runs, so its counts are always exact.

use itertools::Itertools;
use terrace_catalog::{BatchDate, Chain, Load, Rule, RuleKind, Strategy, Table};
use terrace_engine::{Reader, Value};
use terrace_sql::quote_name;

use super::validity::Validity;
use super::{names, plan, renamed, value};
use crate::measure::{Counts, Scan};
use crate::plan::{Bad, Plan};
use crate::sql::{ALWAYS, both, count_if, select};
use crate::subject::Subject;
use crate::trial::Trial;

/// Whether the rule holds every row of the table to the very chain that its load keeps.
pub fn checks_load(table: &Table, rule: &Rule) -> bool {
    let (RuleKind::Zipper(chain), Some(Load { strategy: Strategy::Zipper(zipper), .. })) = (&rule.kind, &table.load)
    else {
        return false;
    };
    let is_whole = table.partition.as_ref().is_none_or(|it| it.name == chain.start || it.name == chain.end);
    *chain == zipper.chain && rule.filter.is_none() && is_whole
}

pub async fn quickest_plan(trial: &Trial<'_>, chain: &Chain) -> Result<Plan, String> {
    let Trial { audit, subject, rule, seen, .. } = trial;
    let versions = subject.versions(rule.scope, audit.date)?;
    let mut plan = plan(subject, chain, &versions, seen)?;
    let is_sound = match audit.sound_before.filter(|_| checks_load(subject.table, rule)) {
        Some(date) => is_sound_since(audit.reader, subject, chain, date).await?,
        None => {
            let rows = Scan { condition: both(&versions.condition, seen), ..versions };
            is_one_open_version_each(audit.reader, subject, chain, &rows).await?
        }
    };
    if is_sound {
        plan.bad = Bad::AllBut(plan.tested.clone());
    }
    Ok(plan)
}

/// For a table in which the versions that began before `date` are known to be sound among themselves.
///
/// A version that began since can clash only with another such, with one that ended about then or later, or with an
/// open one. The first two sorts are few, and go through the whole rule. Of the open ones the keys are enough.
pub(super) async fn is_sound_since(
    reader: &dyn Reader,
    subject: &Subject<'_>,
    chain: &Chain,
    date: BatchDate,
) -> Result<bool, String> {
    let (sql, table) = (subject.chain_sql(chain)?, subject.table.name.quoted());
    let (start, end, is_open) = (quote_name(&chain.start), quote_name(&chain.end), sql.is_open());
    let began = format!("{start} >= {}", sql.start_literal(date));
    // A period earlier, since a version that ends in the middle of a day counts as ending with it.
    let ended = format!("{end} >= {} AND NOT {is_open}", sql.end_literal(date.plus(-1)));
    let condition = format!("{began} OR ({ended}) OR {start} IS NULL OR {end} IS NULL");
    let recent = plan(subject, chain, &Scan { relation: table.clone(), condition }, ALWAYS)?;
    let (Bad::Counted(bad) | Bad::AllBut(bad)) = &recent.bad;
    if Counts::take(reader, vec![vec![bad]]).await.get(bad)? > 0 {
        return Ok(false);
    }
    let key = subject.columns(&chain.key)?;
    let keys = renamed("key", &key).join(", ");
    let same_key = names("key", &key).map(|name| format!("begun.{name} = earlier.{name}")).join(" AND ");
    let clash = format!(
        "SELECT 1 FROM (SELECT {keys} FROM {table} WHERE {began}) begun
         JOIN (SELECT {keys} FROM {table} WHERE {is_open} AND NOT {began}) earlier ON {same_key} LIMIT 1"
    );
    Ok(select(reader, &clash).await?.is_empty())
}

/// As after a first load.
pub(super) async fn is_one_open_version_each(
    reader: &dyn Reader,
    subject: &Subject<'_>,
    chain: &Chain,
    Scan { relation, condition }: &Scan,
) -> Result<bool, String> {
    let sql = subject.chain_sql(chain)?;
    let closed = both(condition, &format!("NOT {}", sql.is_open()));
    if !select(reader, &format!("SELECT 1 FROM {relation} WHERE {closed} LIMIT 1")).await?.is_empty() {
        return Ok(false);
    }
    let Validity { first, after } = Validity::new(subject.calendar, &sql, chain.intervals);
    let keys = subject.columns(&chain.key)?.into_iter().map(value).join(", ");
    let is_ever_valid = count_if(&format!("{first} < {after}"));
    let counts = format!("SELECT count(*), count(DISTINCT {keys}), {is_ever_valid} FROM {relation} WHERE {condition}");
    Ok(select(reader, &counts).await?.iter().flatten().map(Value::as_u64).all_equal())
}
