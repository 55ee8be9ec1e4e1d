use terrace_lineage::Comparison;
use terrace_messages::{Message, message};
use terrace_sql::nearest;

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A column that has a code list is compared by `=`, `<>` or `IN` with a literal that the list lacks.
    ///
    /// The test is never true, or always, and rows are lost or let through in silence. Correct the literal, or add the code
    /// to the list. A column has the list that its entry under `fields` names, whatever a query calls it.
    ///
    /// 中文：有码表的字段通过 `=`、`<>` 或 `IN` 与码表中没有的值比较。这样的条件永远不成立（或永远成立），数据会悄悄出错。
    /// 请改正该值，或把它加入码表。
    ///
    /// # Given
    ///
    /// ```yaml standards/codes.yaml
    /// fields:
    ///   order_status: {codes: order_status}
    /// codes:
    ///   order_status: {paid: 已支付, refunded: 已退款}
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT order_id FROM ods.orders WHERE order_status = 'payed';
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT order_id FROM ods.orders WHERE order_status = 'paid';
    /// ```
    UnknownCode("unknown-code", Warning)
}

impl Rule for UnknownCode {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in model.analysis.statements() {
            for Comparison { table, column, literal, .. } in &statement.query.comparisons {
                let Some((list, codes)) = model.survey.project.standards.codes_of(column) else { continue };
                // Beside a number, a string is read as one: `status = 1` finds '01'.
                let number = literal.text.parse::<f64>().ok().filter(|_| literal.is_number);
                let is_it = |code: &str| code == literal.text || number.is_some() && code.parse().ok() == number;
                if literal.text.contains("${") || codes.values().any(is_it) {
                    continue;
                }
                let help = match nearest(&literal.text, codes.values()) {
                    Some(near) => message!("unknown-code-near", near = near),
                    None => message!("unknown-code-help", codes = Message::list(codes.values(), 8)),
                };
                let message =
                    message!("unknown-code", value = literal.text.as_str(), column = column.as_str(), list = list);
                let subject = model.subject(statement).and(model.column(*table, column)).and(&literal.text);
                findings.add(&literal.span, subject, message).help(help);
            }
        }
    }
}
