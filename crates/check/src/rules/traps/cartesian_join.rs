use terrace_lineage::{Side, TableId, Verb};
use terrace_messages::message;

use super::{queries, side_name, side_subject};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// No condition in `ON` or `WHERE` links the sides of a join.
    ///
    /// Every row of one side is paired with every row of the other, so sums are multiplied and the task may never end. Add
    /// the condition, or write `CROSS JOIN` if that is meant. A side of one row, such as an aggregate with no `GROUP BY` or
    /// a query with `LIMIT 1`, needs none, and nor does a table that is only ever overwritten with such a row.
    ///
    /// 中文：ON 和 WHERE 中都没有把关联两侧连起来的条件，结果是笛卡尔积：汇总值被放大，任务也可能跑不完。
    /// 请补上关联条件；若确属有意，请写成 CROSS JOIN。
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT o.order_id, m.city FROM ods.orders o JOIN ods.members m;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid
    /// SELECT o.order_id, m.city FROM ods.orders o JOIN ods.members m ON o.member_id = m.member_id;
    /// ```
    CartesianJoin("cartesian-join", Warning)
}

impl Rule for CartesianJoin {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in queries(model) {
            let multiplies =
                |sides: &&[Side; 2]| !sides.iter().filter_map(|it| it.table).any(|it| holds_one_row(model, it));
            for [_, side] in statement.query.unlinked.iter().filter(multiplies) {
                let message = message!("cartesian-join", side = side_name(model, side));
                findings
                    .add(&side.span, side_subject(model, statement, side), message)
                    .help(message!("cartesian-join-help"));
            }
        }
    }
}

/// Or one in each partition.
fn holds_one_row(model: &Model, table: TableId) -> bool {
    let writers = &model.analysis.table(table).writers;
    let mut statements = writers.iter().map(|&id| model.analysis.statement(id));
    !writers.is_empty()
        && statements
            .all(|it| it.verb == Verb::InsertOverwrite && it.insertion.as_ref().is_some_and(|it| it.is_one_row))
}
