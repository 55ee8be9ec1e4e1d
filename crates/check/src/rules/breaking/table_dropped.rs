use rustc_hash::FxHashMap;
use terrace_lineage::{ProblemKind, TableFacts, TableId};
use terrace_messages::message;
use terrace_sql::Span;

use super::named::in_yaml;
use super::uses::{self, Use, Used, User, Words};
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a use of a table that had DDL or a writer before the change, and has neither now.
    ///
    /// Its readers will fail, or go on reading rows that nothing refreshes. Move them first, and drop the table after.
    /// If another system fills it now, keep its DDL.
    ///
    /// 中文：查找仍在使用、但建表语句和写入任务都已被本次变更删除的表。读取它的任务会失败，或一直读到不再更新的数据。
    /// 请先迁移使用方再删表；若该表改由其他系统写入，请保留建表语句。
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
    /// ```
    ///
    /// # Accepted
    /// ```sql ddl.sql
    /// ```
    /// ```sql
    /// ```
    TableDropped("table-dropped", Error)
}

impl Rule for TableDropped {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let Some(base) = model.base else { return };
        let dropped = (0..base.analysis.tables.len()).map(TableId::new).filter_map(|table| {
            Some((Used { table: base.analysis.name(table), column: None }, last_seen(model, base, table)?))
        });
        let dropped: FxHashMap<_, _> = dropped.collect();
        if dropped.is_empty() {
            return;
        }
        let reads = model.analysis.statements().flat_map(|(_, statement)| {
            let user = User::Statement(statement);
            statement.scans.iter().map(move |scan| Use::new(model.analysis.name(scan.table), None, &scan.span, user))
        });
        uses::report(model, &dropped, reads.chain(in_yaml(model)), findings, |table, place| Words {
            cause: message!("table-dropped", table = table, file = &place.source.path),
            way_out: message!("table-dropped-help"),
            ddl: None,
        });
    }
}

/// Where the base defined or wrote the table, if it is certainly gone now.
fn last_seen<'a>(model: &Model, base: &Model<'a>, table: TableId) -> Option<&'a Span> {
    let (name, before) = (base.analysis.name(table), base.analysis.table(table));
    let exists = |facts: &TableFacts| !facts.ddl.is_empty() || !facts.writers.is_empty();
    if !exists(before) || model.analysis.find(name).is_some_and(|now| exists(model.analysis.table(now))) {
        return None;
    }
    let places = || before.ddl.iter().chain(before.writers.iter().map(|&writer| &base.analysis.statement(writer).span));
    let is_external = model.survey.project.tables.get(name).is_some_and(|table| table.external.is_some());
    let is_unknown = model.analysis.may_be_defined(name) || places().any(|it| is_unreadable(model, &it.source.path));
    places().next().filter(|_| !is_external && !is_unknown)
}

/// Whether the file is still there, and some or all of it could not be read.
fn is_unreadable(model: &Model, path: &str) -> bool {
    let mut problems = model.lineage.problems.iter().filter(|problem| problem.kind == ProblemKind::Unreadable);
    problems.any(|problem| match &problem.diagnostic.span {
        Some(span) => span.source.path == path,
        None => problem.diagnostic.message.contains(path),
    })
}
