use terrace_lineage::{Operator, TableId};
use terrace_messages::message;

use super::scheduled_queries;
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A scheduled task sets a partition column to a date that is written out, or chooses rows by `=` with one.
    ///
    /// It is most often left over from debugging, and the task then works on that one day for ever. Write `${date}`, or
    /// mark a script for one day `when: manual`. Dates from 2999 on mark open ends and those before 1971 the start of time,
    /// so they are not reported.
    ///
    /// 中文：调度任务把分区字段写成固定日期，或用 `=` 与固定日期比较。这多半是调试遗留，任务会永远只处理那一天。
    /// 请改用 `${date}`；一次性脚本请标为 `when: manual`。2999 年及以后的日期视为开链标记，不报告。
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
    /// INSERT OVERWRITE TABLE dwd.paid PARTITION (dt = '${date}')
    /// SELECT order_id FROM ods.orders WHERE dt = '2024-03-01';
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid PARTITION (dt = '${date}')
    /// SELECT order_id FROM ods.orders WHERE dt = '${date}';
    /// ```
    HardCodedDate("hard-coded-date", Warning)
}

impl Rule for HardCodedDate {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for statement in scheduled_queries(model) {
            let set = statement.target.iter().flat_map(|target| {
                target
                    .partition
                    .iter()
                    .filter_map(|it| Some(("hard-coded-date-set", target.table, &it.column, it.value.as_ref()?)))
            });
            let tested =
                statement.query.comparisons.iter().filter(|it| it.operator == Operator::Equal && it.chooses_rows);
            let tested = tested.map(|it| ("hard-coded-date-tested", it.table, &it.column, &it.literal));
            for (key, table, column, literal) in set.chain(tested) {
                if literal.is_fixed_date() && is_partition(model, table, column) {
                    let column = model.column(table, column);
                    let message = message!(key, column = &column, date = literal.text.as_str());
                    findings
                        .add(&literal.span, model.subject(statement).and(column), message)
                        .help(message!("hard-coded-date-help"));
                }
            }
        }
    }
}

/// By its DDL, its YAML, or the `PARTITION` clause of a statement that writes it.
fn is_partition(model: &Model, table: TableId, column: &str) -> bool {
    let (analysis, facts) = (model.analysis, model.analysis.table(table));
    let written = facts.writers.iter().flat_map(|&id| &analysis.statement(id).target).flat_map(|it| &it.partition);
    let loaded = model.survey.project.tables.get(analysis.name(table)).filter(|table| {
        facts.partitions.is_empty() && table.load.as_ref().is_some_and(|load| load.strategy.is_partitioned())
    });
    facts.partitions.iter().chain(&facts.batch_partition).chain(written.map(|it| &it.column)).any(|it| it == column)
        || loaded.and_then(|table| table.partition.as_ref()).is_some_and(|it| it.name == column)
}
