use terrace_messages::message;

use super::{is_zipper, scheduled_queries};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A scheduled task reads a partitioned table with no condition on its batch partition.
    ///
    /// It scans all of history on every run, and of a table of daily snapshots it gets each row once for each day. Add the
    /// condition to `WHERE` or `ON`; one in an enclosing query counts too. The batch partition is `partition` in the
    /// table's YAML, else the first partition column that is named for a time; if none is, any will do. Zippers are left
    /// to `zipper-without-date`.
    ///
    /// 中文：调度任务读取分区表时，没有对批次分区加任何条件。每次运行都会扫描全部历史；若是每日快照表，每行还会按天重复。
    /// 请在 WHERE 或 ON 中加上分区条件。
    ///
    /// # Given
    ///
    /// ```sql tables.sql
    /// CREATE TABLE ods.orders (order_id bigint, pay_amt decimal(16,2)) PARTITIONED BY (dt string);
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid PARTITION (dt = '${date}') SELECT order_id FROM ods.orders;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid PARTITION (dt = '${date}')
    /// SELECT order_id FROM ods.orders WHERE dt = '${date}';
    /// ```
    NoPartitionFilter("no-partition-filter", Warning)
}

impl Rule for NoPartitionFilter {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for statement in scheduled_queries(model) {
            for scan in &statement.scans {
                let facts = model.analysis.table(scan.table);
                let batch = facts.batch_partition.as_ref().filter(|it| facts.partitions.contains(it));
                let Some(column) = batch.or(facts.partitions.first()) else { continue };
                let is_filtered = match batch {
                    Some(column) => scan.tested.contains(column),
                    None => scan.tested.iter().any(|column| facts.partitions.contains(column)),
                };
                if !is_filtered && !facts.is_scratch && !is_zipper(model, scan.table) {
                    let (table, column) = (model.table(scan.table), column.as_str());
                    let message = message!("no-partition-filter", table = &table, column = column);
                    findings
                        .add(&scan.span, model.subject(statement).and(table), message)
                        .help(message!("no-partition-filter-help", column = column));
                }
            }
        }
    }
}
