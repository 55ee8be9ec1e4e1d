use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A column with no qualifier is in two of the joined tables.
    ///
    /// The engine refuses the statement. This often starts when a column is added to one of the tables, far from the
    /// script that breaks. Write the table's alias before the name. A column of `USING`, and a name of the select list in
    /// `ORDER BY` or `HAVING`, need none.
    ///
    /// 中文：未加限定的字段同时存在于两张关联的表中，引擎会拒绝该语句。常见起因是其中一张表新增了同名字段。
    /// 请在字段前写上表的别名。
    ///
    /// # Given
    ///
    /// ```sql tables.sql
    /// CREATE TABLE ods.orders (order_id bigint, member_id bigint, pay_amt decimal(16,2));
    /// CREATE TABLE ods.members (member_id bigint, city string);
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid
    /// SELECT member_id, city FROM ods.orders o JOIN ods.members m ON o.member_id = m.member_id;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid
    /// SELECT o.member_id, city FROM ods.orders o JOIN ods.members m ON o.member_id = m.member_id;
    /// ```
    AmbiguousColumn("ambiguous-column", Error)
}

impl Rule for AmbiguousColumn {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in model.analysis.statements() {
            for ambiguous in &statement.query.ambiguous {
                let (column, [one, other]) =
                    (ambiguous.name.as_str(), ambiguous.sides.each_ref().map(|it| it.as_str()));
                let (message, help) = match one.is_empty() || other.is_empty() || one == other {
                    true => (message!("ambiguous-column-unnamed"), message!("ambiguous-column-unnamed-help")),
                    false => (message!("ambiguous-column"), message!("ambiguous-column-help")),
                };
                let [message, help] =
                    [message, help].map(|it| it.with("column", column).with("one", one).with("other", other));
                findings.add(&ambiguous.span, model.subject(statement).and(column), message).help(help);
            }
        }
    }
}
