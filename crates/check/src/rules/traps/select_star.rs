use terrace_messages::message;

use super::queries;
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A `*` over a stored table supplies the values of an `INSERT`.
    ///
    /// Values go to columns by position, so a column that is added to that table or moved in it breaks the statement, or
    /// fills the wrong columns. List the columns. A `*` over a scratch table, or over a subquery that lists its columns, is
    /// not reported.
    ///
    /// 中文：INSERT 的值来自对实体表的 `*`。值按位置写入，上游表一旦增加或调整字段，语句就会失败或写错列。
    /// 请逐个列出字段。
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT * FROM ods.orders;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT * FROM (SELECT order_id, pay_amt FROM ods.orders) o;
    /// ```
    SelectStar("select-star", Warning)
}

impl Rule for SelectStar {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in queries(model) {
            let stars = statement.insertion.iter().flat_map(|insertion| &insertion.stars);
            for (table, span) in stars.filter(|(table, _)| !model.analysis.table(*table).is_scratch) {
                let table = model.table(*table);
                let message = message!("select-star", table = &table);
                findings.add(span, model.subject(statement).and(table), message).help(message!("select-star-help"));
            }
        }
    }
}
