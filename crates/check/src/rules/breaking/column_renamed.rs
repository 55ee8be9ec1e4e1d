use rustc_hash::FxHashMap;
use terrace_messages::message;

use super::change::changes;
use super::lost;
use super::uses::{self, Used, Words};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a use of a column by the name that it had before the change.
    ///
    /// A column counts as renamed when a name that is new to the table stands in its position, with its type. Use the
    /// new name everywhere in the same merge request.
    ///
    /// 中文：查找已被本次变更改名、但仍按旧名使用的字段。同一位置出现了类型相同的新字段名，即视为改名。
    /// 请在同一个合并请求里把所有使用方改为新名字。
    ///
    /// # Given
    /// ```sql ddl.sql
    /// CREATE TABLE ods.ods_order_di (id bigint, amt decimal(16,2), remark string);
    /// ```
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.dwd_trade_order_di SELECT id, amt FROM ods.ods_order_di;
    /// ```
    ///
    /// # Reported
    /// ```sql ddl.sql
    /// CREATE TABLE ods.ods_order_di (id bigint, pay_amt decimal(16,2), remark string);
    /// ```
    ///
    /// # Accepted
    /// ```sql ddl.sql
    /// CREATE TABLE ods.ods_order_di (id bigint, pay_amt decimal(16,2), remark string);
    /// ```
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.dwd_trade_order_di SELECT id, pay_amt FROM ods.ods_order_di;
    /// ```
    ColumnRenamed("column-renamed", Error)
}

impl Rule for ColumnRenamed {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let mut renamed = FxHashMap::default();
        for change in changes(model) {
            let used = |old| Used { table: change.name, column: Some(old) };
            renamed.extend(change.lost().filter_map(|(old, heir)| Some((used(old), (heir?, change.ddl)))));
        }
        if !renamed.is_empty() {
            uses::report(model, &renamed, lost::uses_of(model, &renamed), findings, |column, &(new, ddl)| Words {
                cause: message!("column-renamed", column = column, new = new),
                way_out: message!("column-renamed-help", new = new),
                ddl,
            });
        }
    }
}
