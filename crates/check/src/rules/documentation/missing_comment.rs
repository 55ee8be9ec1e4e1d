use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::rules::governed;
use crate::{Findings, Model, Subject};

rule! {
    /// Finds a table that the project declares or writes, or a column in its DDL, that has no comment.
    ///
    /// The comment is what someone who did not write the table has to go by. It may be in the DDL or in the table's
    /// YAML. A column that many tables have, such as `dt`, needs only one, under `fields` in the standards. Scratch
    /// tables and the columns of a raw layer need none.
    ///
    /// 中文：查找项目中声明或写入、但没有注释的表，以及其 DDL 中没有注释的字段。别人只能靠注释理解这张表。注释可以写在 DDL
    /// 或表的 YAML 中；`dt` 这类许多表共有的字段，在规范的 `fields` 下写一次即可。临时表和贴源层的字段不需要注释。
    ///
    /// # Reported
    /// ```sql
    /// CREATE TABLE dim.dim_store (store_id bigint) COMMENT '门店';
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// CREATE TABLE dim.dim_store (store_id bigint COMMENT '门店编号') COMMENT '门店';
    /// ```
    MissingComment("missing-comment", Warning)
}

impl Rule for MissingComment {
    fn check(&self, model: &Model, findings: &mut Findings) {
        for table in governed::tables(model) {
            let described = table.described.and_then(|described| described.comment.as_deref());
            let may_have_one =
                table.may_have_unread_ddl() || (table.is_partly_unknown() && table.node.schema.is_none());
            if is_blank(table.node.comment.as_deref()) && is_blank(described) && !may_have_one {
                let cause = message!("table-without-comment", table = table.name.to_string());
                findings.add(table.place, table.subject(), cause).help(message!("table-without-comment-help"));
            }
            for column in table.node.schema.iter().filter(|_| !table.is_raw()).flat_map(|schema| schema.all()) {
                if is_blank(column.comment.as_deref()) {
                    let name = table.column(&column.name);
                    let cause = message!("column-without-comment", column = &name);
                    let way_out = message!("column-without-comment-help");
                    findings.add(table.place_of(&column.name), Subject::of(name), cause).help(way_out);
                }
            }
        }
    }
}

fn is_blank(comment: Option<&str>) -> bool {
    comment.is_none_or(|text| text.trim().is_empty())
}
