use terrace_messages::{Message, message};

use crate::rule::{Rule, rule};
use crate::rules::governed;
use crate::{Findings, Model};

rule! {
    /// Finds a table that the project declares or writes, and that has no layer.
    ///
    /// Any layer may read such a table, and it may read any layer, so it is a way round the other layering rules. Give
    /// it a layer's prefix or database, or `layer` in its YAML. Scratch tables and `external` ones need none, nor does
    /// a table of another system that is only exported to.
    ///
    /// 中文：查找项目中声明或写入、但不属于任何分层的表。任何分层都可以读这样的表，它也可以读任何分层，分层规则就此被绕过。
    /// 请给它加上分层前缀、放入分层的库，或在 YAML 中写明 `layer`。临时表、`external` 表和仅作为导出目标的
    /// 外部系统表不需要分层。
    ///
    /// # Reported
    /// ```sql
    /// CREATE TABLE shop.store_rank (store_id bigint);
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// CREATE TABLE shop.ads_store_rank (store_id bigint);
    /// ```
    UnknownLayer("unknown-layer", Warning)
}

impl Rule for UnknownLayer {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let prefixes = model.survey.project.layers.iter().filter_map(|layer| layer.prefixes.first());
        let prefixes = Message::list(prefixes.map(|prefix| format!("{prefix}_")), 10);
        for table in governed::tables(model).filter(|table| table.layer.is_none() && !table.is_partly_unknown()) {
            if table.described.is_none_or(|described| described.external.is_none()) {
                let cause = message!("unknown-layer", table = table.name.to_string());
                let way_out = message!("unknown-layer-help", prefixes = prefixes.clone());
                findings.add(table.place, table.subject(), cause).help(way_out);
            }
        }
    }
}
