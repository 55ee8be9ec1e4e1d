use rustc_hash::FxHashSet;
use terrace_lineage::{Insertion, Value};
use terrace_messages::{Message, message};

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Two or more values of an `INSERT` each bear the name of another column of the target, and not of their own.
    ///
    /// Values go to columns by position and their names count for nothing, so the statement runs and fills the wrong
    /// columns. Put the values in the table's order. If it is meant, give each value the name of its column with `AS`.
    ///
    /// 中文：INSERT 中有两个或更多的值，名字是目标表的另一个字段，而不是它所在位置的字段。值按位置写入，与名字无关，
    /// 所以语句能运行却会写错列。请按表的字段顺序排列；若确属有意，请用 AS 写上目标字段名。
    ///
    /// # Given
    ///
    /// ```sql tables.sql
    /// CREATE TABLE dwd.paid (order_id bigint, member_id bigint);
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT member_id, order_id FROM ods.orders;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT order_id, member_id FROM ods.orders;
    /// ```
    InsertColumnsSwapped("insert-columns-swapped", Warning)
}

impl Rule for InsertColumnsSwapped {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for (_, statement) in model.analysis.statements() {
            let Some(Insertion { values, columns, .. }) = &statement.insertion else { continue };
            let is_own = |value: &Value, column: &str| value.name.as_deref().is_none_or(|name| name == column);
            if values.len() != columns.len() || values.iter().zip(columns).all(|(value, column)| is_own(value, column))
            {
                continue;
            }
            // A name that is in its own place too is a second use of it.
            let lacking = values.iter().zip(columns).filter(|(value, column)| value.name.as_ref() != Some(column));
            let names: FxHashSet<&str> = lacking.map(|(_, column)| column.as_str()).collect();
            let misplaced: Vec<(&Value, &str, &str)> = (values.iter().zip(columns))
                .filter_map(|(value, column)| Some((value, value.name.as_deref()?, column.as_str())))
                .filter(|&(_, name, column)| name != column && names.contains(name))
                // `order_id AS member_id` in the place of `order_id` has only the wrong alias.
                .filter(|(value, _, column)| !matches!(&value.sources[..], [(_, source)] if source == column))
                .collect();
            let [(first, ..), _, ..] = misplaced[..] else { continue };
            let moves =
                misplaced.iter().map(|&(_, name, column)| message!("value-goes-to", value = name, column = column));
            let message = message!("insert-columns-swapped", moves = Message::list(moves, 4));
            let named = |&(.., column): &(_, _, &str)| match &statement.target {
                Some(target) => model.column(target.table, column),
                None => column.to_owned(),
            };
            let subject = model.subject(statement).and_all(misplaced.iter().map(named));
            findings.add(&first.span, subject, message).help(message!("insert-columns-swapped-help"));
        }
    }
}
