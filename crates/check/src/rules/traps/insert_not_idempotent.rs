use rustc_hash::FxHashMap;
use terrace_lineage::{Job, Statement, TableId, Target, Verb};
use terrace_messages::message;
use terrace_sql::Dialect;

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A scheduled `INSERT INTO` adds its rows again each time that it is run.
    ///
    /// Tasks are retried and dates are run again, and each time the rows double. Use `INSERT OVERWRITE`; or first
    /// overwrite, truncate, delete from or drop that table or partition in the same script; or leave out the rows that the
    /// target already has. Nothing is said of Doris and MySQL, where a table's key may keep the rows from doubling.
    ///
    /// 中文：调度任务中的 INSERT INTO 每运行一次就多写一份数据，重试或重跑都会造成重复。请改用 INSERT OVERWRITE，
    /// 或在同一脚本中先清空该表或分区，或排除目标表中已有的行。
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT INTO dwd.paid PARTITION (dt = '${date}') SELECT order_id FROM ods.orders;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid PARTITION (dt = '${date}') SELECT order_id FROM ods.orders;
    /// ```
    InsertNotIdempotent("insert-not-idempotent", Warning)
}

impl Rule for InsertNotIdempotent {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for job in model.analysis.jobs.iter().filter(|job| job.is_scheduled()) {
            let mut emptied: FxHashMap<TableId, Vec<&Target>> = FxHashMap::default();
            for statement in &job.statements {
                let Some(target) = &statement.target else { continue };
                let earlier = emptied.entry(target.table).or_default();
                match statement.verb {
                    Verb::InsertInto
                        if !earlier.iter().any(|it| it.overlaps(target)) && doubles(model, job, statement, target) =>
                    {
                        let message = message!("insert-not-idempotent", table = model.table(target.table));
                        findings
                            .add(&target.span, model.subject(statement), message)
                            .help(message!("insert-not-idempotent-help"));
                    }
                    Verb::InsertOverwrite | Verb::Rename => earlier.push(target),
                    // A second run would stop there.
                    Verb::Declare | Verb::Create if !target.if_not_exists => earlier.push(target),
                    verb if verb.removes_rows() => earlier.push(target),
                    _ => {}
                }
            }
        }
    }
}

/// Whether nothing else keeps a second run from adding the same rows.
fn doubles(model: &Model, job: &Job, statement: &Statement, target: &Target) -> bool {
    let (analysis, name) = (model.analysis, model.analysis.name(target.table));
    let is_dropped =
        |it: &Statement| it.verb == Verb::Drop && it.target.as_ref().is_some_and(|it| it.table == target.table);
    !matches!(statement.dialect, Dialect::Doris | Dialect::MySql)
        && statement.insertion.as_ref().is_none_or(|insertion| !insertion.is_upsert)
        && !statement.sources.contains(&target.table)
        && analysis.through_scratch(job, statement).iter().all(|(source, _)| *source != target.table)
        && !(analysis.table(target.table).is_scratch && job.statements.iter().any(is_dropped))
        && job.unparsed.iter().flat_map(|unparsed| &unparsed.refusal.writes).all(|written| written.name != *name)
}
