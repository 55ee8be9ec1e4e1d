use terrace_lineage::Insertion;
use terrace_messages::{Message, message};
use terrace_sql::Dialect;

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// An `INSERT` gives more or fewer values than its target takes.
    ///
    /// Values go to columns by position, so the engine refuses the statement. The target takes the columns that the
    /// statement lists, or else all of its own; a dynamic partition takes a value too, and a static one does not.
    /// PostgreSQL fills the last columns with their defaults, so there only too many values are a fault.
    ///
    /// 中文：INSERT 给出的值比目标表需要的多或少。值按位置对应字段，引擎会拒绝该语句。动态分区也要占一个值，静态分区不占。
    /// 请让 SELECT 列表与表结构保持一致。
    ///
    /// # Given
    ///
    /// ```sql tables.sql
    /// CREATE TABLE dwd.paid (order_id bigint, pay_amt decimal(16,2)) PARTITIONED BY (dt string);
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid PARTITION (dt) SELECT order_id, pay_amt FROM ods.orders;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid PARTITION (dt) SELECT order_id, pay_amt, dt FROM ods.orders;
    /// ```
    InsertColumnCount("insert-column-count", Error)
}

impl Rule for InsertColumnCount {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in model.analysis.statements() {
            let Some(insertion) = &statement.insertion else { continue };
            let (first, wanted) = (insertion.values.len(), insertion.columns.len());
            let given = insertion.other_count.filter(|_| first == wanted).unwrap_or(first);
            let may_leave_out = statement.dialect == Dialect::Postgres && !insertion.has_list;
            if given == 0 || wanted == 0 || given == wanted || given < wanted && may_leave_out {
                continue;
            }
            let target = statement.target.as_ref();
            let table = target.map_or(message!("temporary-table"), |it| Message::verbatim(model.table(it.table)));
            let key = if insertion.has_list { "insert-column-count-listed" } else { "insert-column-count" };
            let message = message!(key, table = table, given = given, wanted = wanted);
            let finding =
                findings.add(target.map_or(&statement.span, |it| &it.span), model.subject(statement), message);
            finding.notes.extend(if given == first {
                unmatched(insertion)
            } else {
                Some(message!("insert-column-count-union"))
            });
            finding.help(message!("insert-column-count-help"));
        }
    }
}

/// Where the names show which value is missing or spare.
fn unmatched(Insertion { values, columns, .. }: &Insertion) -> Option<Message> {
    let named: Vec<_> = values.iter().filter_map(|value| value.name.as_ref()).collect();
    let (key, names): (_, Vec<_>) = match values.len() < columns.len() {
        true => ("insert-column-count-missing", columns.iter().filter(|it| !named.contains(it)).collect()),
        false => ("insert-column-count-spare", named.into_iter().filter(|it| !columns.contains(it)).collect()),
    };
    let is_told = names.len() == values.len().abs_diff(columns.len());
    is_told.then(|| message!(key, names = Message::list(names.into_iter().map(|it| it.as_str()), 5)))
}
