use rustc_hash::FxHashMap;
use terrace_messages::message;

use super::change::changes;
use super::lost;
use super::uses::{self, Used, Words};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a use of a column that the change takes out of its table.
    ///
    /// A statement that reads it, even only to filter or join, will fail; so will a load, a quality rule or an
    /// indicator that names it. Change those in the same merge request, or keep the column until they have changed.
    ///
    /// 中文：查找被本次变更删除、但仍在使用的字段。读取它的语句（即使只用于过滤或关联）会失败，引用它的加载、质量规则和指标也一样。
    /// 请在同一个合并请求里修改使用方，或等使用方改完再删除字段。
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
    /// CREATE TABLE ods.ods_order_di (id bigint, remark string);
    /// ```
    ///
    /// # Accepted
    /// ```sql ddl.sql
    /// CREATE TABLE ods.ods_order_di (id bigint, amt decimal(16,2));
    /// ```
    ColumnDropped("column-dropped", Error)
}

impl Rule for ColumnDropped {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let mut dropped = FxHashMap::default();
        for change in changes(model) {
            let columns = change.lost().filter(|(_, heir)| heir.is_none());
            dropped.extend(columns.map(|(old, _)| (Used { table: change.name, column: Some(old) }, change.ddl)));
        }
        if !dropped.is_empty() {
            uses::report(model, &dropped, lost::uses_of(model, &dropped), findings, |column, &ddl| Words {
                cause: message!("column-dropped", column = column),
                way_out: message!("column-dropped-help"),
                ddl,
            });
        }
    }
}
