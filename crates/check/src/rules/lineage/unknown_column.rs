use terrace_messages::{Message, message};

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A column is in none of the tables that it could come from.
    ///
    /// The statement fails when it runs. Correct the name, or bring the DDL up to date. It is reported only if the columns
    /// of all those tables are certain: they come from DDL, with every `ALTER` applied, no two definitions disagree, and no
    /// statement that was not understood may change them.
    ///
    /// 中文：字段不在它可能来自的任何一张表中，语句运行时会失败。请改正字段名，或更新 DDL。
    /// 只有这些表的字段都能确定（来自 DDL，且各处定义一致）时才会报告。
    ///
    /// # Given
    ///
    /// ```sql tables.sql
    /// CREATE TABLE ods.orders (order_id bigint, member_id bigint, pay_amt decimal(16,2));
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT o.order_id, o.pay_amount FROM ods.orders o;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT o.order_id, o.pay_amt FROM ods.orders o;
    /// ```
    UnknownColumn("unknown-column", Error)
}

impl Rule for UnknownColumn {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in model.analysis.statements() {
            for unknown in statement.query.unknown.iter().filter(|unknown| unknown.is_certain) {
                let column = unknown.name.as_str();
                let tables = Message::list(unknown.tables.iter().map(|&table| model.table(table)), 3);
                let message = match (unknown.qualifier.as_deref(), unknown.tables.len()) {
                    (Some(alias), _) if unknown.is_qualifier_unknown => message!("unknown-column-alias", alias = alias),
                    (Some(alias), 0) => message!("unknown-column-of-query", alias = alias),
                    (None, 0) => message!("unknown-column-of-queries"),
                    (_, count) => message!("unknown-column", tables = tables, count = count),
                };
                let help = match &unknown.nearest {
                    Some(near) => message!("unknown-column-near", near = near.as_str()),
                    None if unknown.is_qualifier_unknown => message!("unknown-column-alias-help"),
                    None if unknown.tables.is_empty() => message!("unknown-column-of-query-help"),
                    None => message!("unknown-column-help"),
                };
                let subject = model.subject(statement).and(column);
                findings.add(&unknown.span, subject, message.with("column", column)).help(help);
            }
        }
    }
}
