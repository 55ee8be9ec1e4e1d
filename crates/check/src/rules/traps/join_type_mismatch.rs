use terrace_messages::message;
use terrace_sql::{Dialect, Type};

use super::queries;
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A join equates a string column and a numeric one, with no cast.
    ///
    /// Hive and Spark compare the two as doubles, which hold about 16 digits, so long ids that differ are taken for equal.
    /// Cast one side to the type of the other. PostgreSQL and Oracle do not compare doubles, so nothing is said of them.
    ///
    /// 中文：关联条件直接比较字符串字段和数值字段。Hive 和 Spark 会把两边都转成 double，只有约 16 位精度，
    /// 不同的长 ID 会被当成相等。请把一侧 CAST 成另一侧的类型。
    ///
    /// # Given
    ///
    /// ```sql tables.sql
    /// CREATE TABLE ods.orders (order_id bigint, member_id string);
    /// CREATE TABLE ods.members (member_id bigint, city string);
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid
    /// SELECT o.order_id, m.city FROM ods.orders o
    /// JOIN ods.members m ON o.member_id = m.member_id;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid
    /// SELECT o.order_id, m.city FROM ods.orders o
    /// JOIN ods.members m ON o.member_id = cast(m.member_id AS string);
    /// ```
    JoinTypeMismatch("join-type-mismatch", Warning)
}

impl Rule for JoinTypeMismatch {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let is_numeric = |kind: &Type| kind.exact_digits().is_some() || matches!(kind, Type::Float | Type::Double);
        for (_, statement) in
            queries(model).filter(|(_, it)| !matches!(it.dialect, Dialect::Postgres | Dialect::Oracle))
        {
            for [left, right] in &statement.query.join_keys {
                let (text, number) = if left.kind == Type::String { (left, right) } else { (right, left) };
                if text.kind == Type::String && is_numeric(&number.kind) {
                    let [text, named] = [text, number].map(|key| model.column(key.origin.0, &key.origin.1));
                    let message =
                        message!("join-type-mismatch", text = &text, number = &named, kind = number.kind.to_string());
                    findings
                        .add(&left.span, model.subject(statement).and_all([text, named]), message)
                        .help(message!("join-type-mismatch-help", number = number.name.as_str()));
                }
            }
        }
    }
}
