use terrace_messages::message;

use super::{queries, side_name, side_subject};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// `WHERE` rejects every row in which the optional side of an outer join is NULL.
    ///
    /// The rows that the outer join kept are dropped again, so it is an inner join that does not look like one. Move the
    /// condition to `ON`, let NULL through with `OR … IS NULL`, or write `JOIN` if that is meant.
    ///
    /// 中文：WHERE 条件会滤掉外连接中可选一侧为 NULL 的所有行，外连接实际上变成了内连接，没匹配上的行会悄悄丢失。
    /// 请把条件移到 ON 中，或加上 `OR … IS NULL`；若确属有意，请写成 JOIN。
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid
    /// SELECT o.order_id, m.city FROM ods.orders o
    /// LEFT JOIN ods.members m ON o.member_id = m.member_id WHERE m.dt = '${date}';
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid
    /// SELECT o.order_id, m.city FROM ods.orders o
    /// LEFT JOIN ods.members m ON o.member_id = m.member_id AND m.dt = '${date}';
    /// ```
    OuterJoinMadeInner("outer-join-made-inner", Warning)
}

impl Rule for OuterJoinMadeInner {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in queries(model) {
            for side in &statement.query.made_inner {
                let message = message!("outer-join-made-inner", side = side_name(model, side));
                let subject = side_subject(model, statement, side);
                findings.add(&side.span, subject, message).help(message!("outer-join-made-inner-help"));
            }
        }
    }
}
