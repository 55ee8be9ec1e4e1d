use rustc_hash::FxHashMap;
use terrace_messages::message;
use terrace_sql::Type;

use super::change::changes;
use super::named::in_yaml;
use super::uses::{self, Use, Used, User, Words};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a use of a column whose type the change alters, other than to a wider one of its kind.
    ///
    /// Hive converts without a word: digits are cut, text that is no number becomes NULL, and numbers kept as text sort
    /// and compare differently. `int` to `bigint`, or a decimal that loses no digit, is not reported.
    ///
    /// 中文：查找类型被本次变更修改（同类加宽除外）、且仍在使用的字段。Hive 会静默转换：小数位被截断，非数字文本变成 NULL，
    /// 以文本保存的数字排序和比较的结果也不同。`int` 改为 `bigint`、不丢失位数的 decimal 不会被报告。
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
    /// CREATE TABLE ods.ods_order_di (id bigint, amt int, remark string);
    /// ```
    ///
    /// # Accepted
    /// ```sql ddl.sql
    /// CREATE TABLE ods.ods_order_di (id bigint, amt decimal(18,2), remark string);
    /// ```
    ColumnRetyped("column-retyped", Warning)
}

impl Rule for ColumnRetyped {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let mut retyped = FxHashMap::default();
        for change in changes(model) {
            retyped.extend(change.successors().filter_map(|(old, new)| {
                let (from, to) = (old.kind.as_ref()?, new?.kind.as_ref()?);
                let used = Used { table: change.name, column: Some(&old.name) };
                (!is_widened(from, to)).then_some((used, (from, to, change.ddl)))
            }));
        }
        if retyped.is_empty() {
            return;
        }
        let reads = model.analysis.statements().flat_map(|(_, statement)| {
            let (user, uses) = (User::Statement(statement), statement.query.uses.iter());
            uses.map(move |it| Use::new(model.analysis.name(it.table), Some(&it.column), &it.span, user))
        });
        uses::report(model, &retyped, reads.chain(in_yaml(model)), findings, |column, &(from, to, ddl)| Words {
            cause: message!("column-retyped", column = column, from = from.to_string(), to = to.to_string()),
            way_out: message!("column-retyped-help"),
            ddl,
        });
    }
}

/// An integer that becomes a decimal or a double keeps its value, but prints and divides differently.
fn is_widened(from: &Type, to: &Type) -> bool {
    let is_integer = |kind: &Type| matches!(kind, Type::TinyInt | Type::SmallInt | Type::Int | Type::BigInt);
    from.widens_to(to) && is_integer(from) == is_integer(to)
}
