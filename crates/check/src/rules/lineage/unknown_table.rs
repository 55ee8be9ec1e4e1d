use rustc_hash::FxHashMap;
use terrace_lineage::{TableId, Verb, is_unfilled};
use terrace_messages::message;
use terrace_sql::nearest;

use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// A table is read that has no DDL, YAML or writer, in a database where other tables have DDL.
    ///
    /// Its name is most likely misspelt, and the task fails when it runs. Correct the name, or add the table's DDL or YAML
    /// to the project. Nothing is said of a name with a variable in it, of a table that a statement which was not
    /// understood may define, or of a database in which only scratch tables and the results of queries are defined.
    ///
    /// 中文：读取的表既没有 DDL、YAML，也没有任务写入，而同库的其他表有 DDL。多半是表名拼错了，任务运行时会失败。
    /// 请改正表名，或把该表的 DDL 或 YAML 加入项目。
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
    /// INSERT OVERWRITE TABLE dwd.paid SELECT order_id FROM ods.order;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE dwd.paid SELECT order_id FROM ods.orders;
    /// ```
    UnknownTable("unknown-table", Warning)
}

impl Rule for UnknownTable {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let Model { analysis, survey, .. } = model;
        let is_known = |table: TableId| {
            let (facts, name) = (analysis.table(table), analysis.name(table));
            !facts.ddl.is_empty() || !facts.writers.is_empty() || survey.project.tables.contains_key(name)
        };
        // By database: whether a lasting table has a list of columns, and the names of those that are known.
        let mut databases: FxHashMap<&str, (bool, Vec<&str>)> = FxHashMap::default();
        for (table, node) in model.lineage.tables.iter().enumerate().map(|(at, node)| (TableId::new(at), node)) {
            let (has_ddl, names) = databases.entry(&node.name.database).or_default();
            *has_ddl |= node.schema.is_some() && !analysis.table(table).is_scratch;
            names.extend(is_known(table).then_some(node.name.table.as_str()));
        }
        let mut helps = FxHashMap::default();
        // What a tool copies from may be in another system.
        for (_, statement) in analysis.statements().filter(|(_, statement)| statement.verb != Verb::Copy) {
            for scan in statement.scans.iter().filter(|scan| !is_known(scan.table)) {
                let name = analysis.name(scan.table);
                let (has_ddl, names) = &databases[name.database.as_str()];
                if !has_ddl || is_unfilled(name) || analysis.table(scan.table).may_be_defined {
                    continue;
                }
                let help = helps.entry(scan.table).or_insert_with(|| {
                    let elsewhere = databases.iter().filter(|(_, (_, names))| names.contains(&name.table.as_str()));
                    let namesake = elsewhere.map(|(database, _)| format!("{database}.{}", name.table)).min();
                    let near = || Some(format!("{}.{}", name.database, nearest(&name.table, names.iter().copied())?));
                    namesake
                        .or_else(near)
                        .map_or(message!("unknown-table-help"), |it| message!("unknown-table-near", near = it))
                });
                let message = message!("unknown-table", table = name.to_string(), database = &name.database);
                findings.add(&scan.span, model.subject(statement).and(name), message).help(help.clone());
            }
        }
    }
}
