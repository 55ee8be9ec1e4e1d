use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::rules::governed;
use crate::{Findings, Model};

rule! {
    /// Finds a table that the project declares or writes, and that has no owner.
    ///
    /// The owner is who hears of a failed batch, and who is named when a change would break the table. Set `owner` in
    /// the table's YAML, or once for a whole layer under its `defaults`. Scratch tables need none.
    ///
    /// 中文：查找项目中声明或写入、但没有负责人的表。批次失败要通知负责人，变更影响到这张表时也会列出负责人。请在表的 YAML
    /// 中设置 `owner`，或在分层的 `defaults` 下统一设置。临时表不需要负责人。
    ///
    /// # Given
    /// ```sql ddl.sql
    /// CREATE TABLE dim.dim_store (store_id bigint);
    /// ```
    ///
    /// # Reported
    /// ```yaml tables/dim.yaml
    /// table: dim.dim_store
    /// ```
    ///
    /// # Accepted
    /// ```yaml tables/dim.yaml
    /// table: dim.dim_store
    /// owner: model-team
    /// ```
    MissingOwner("missing-owner", Warning)
}

impl Rule for MissingOwner {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for table in governed::tables(model).filter(|table| !table.is_partly_unknown()) {
            if model.survey.project.owner_of(table.name).is_none_or(|owner| owner.trim().is_empty()) {
                let name = table.name.to_string();
                let way_out = message!("missing-owner-help", table = &name);
                findings.add(table.place, table.subject(), message!("missing-owner", table = name)).help(way_out);
            }
        }
    }
}
