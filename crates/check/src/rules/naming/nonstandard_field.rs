use rustc_hash::FxHashMap;
use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::rules::governed;
use crate::{Findings, Model, Subject};

rule! {
    /// Finds a column that has a standard field's name and another type, or a name that a field standard avoids.
    ///
    /// Tables are joined on such columns. Under two names the join is missed, and with two types Hive compares them as
    /// doubles. The standards are listed under `fields`. The columns of a raw layer are not judged, nor is a type that
    /// no DDL states.
    ///
    /// 中文：查找与字段标准同名但类型不同的字段，以及使用了字段标准所禁用名称的字段。表与表靠这些字段关联：名称不一就容易
    /// 漏掉关联，类型不一 Hive 就会转成 double 再比较。字段标准列在 `fields` 下。贴源层的字段和 DDL 未写明的类型不检查。
    ///
    /// # Given
    /// ```yaml standards/fields.yaml
    /// fields:
    ///   member_id: {type: bigint, avoid: [user_id]}
    /// ```
    ///
    /// # Reported
    /// ```sql
    /// CREATE TABLE dim.dim_member (member_id string);
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// CREATE TABLE dim.dim_member (member_id bigint);
    /// ```
    NonstandardField("nonstandard-field", Warning)
}

impl Rule for NonstandardField {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let fields = &model.survey.project.standards.fields;
        if fields.is_empty() {
            return;
        }
        let avoided = fields.iter().flat_map(|(name, field)| field.avoid.iter().map(move |it| (it.as_str(), name)));
        let avoided: FxHashMap<&str, &String> = avoided.collect();
        for table in governed::tables(model) {
            for (column, kind) in table.named_columns() {
                let standard = fields.get(column).and_then(|field| field.kind.as_ref());
                let (cause, way_out) = match (avoided.get(column), kind.zip(standard)) {
                    (Some(&field), _) => {
                        (message!("avoided-field", field = field), message!("rename-to", name = field))
                    }
                    (None, Some((kind, standard))) if kind != standard => (
                        message!("field-type", kind = kind.to_string(), standard = standard.to_string()),
                        message!("field-type-help", standard = standard.to_string()),
                    ),
                    _ => continue,
                };
                let name = table.column(column);
                findings.add(table.place_of(column), Subject::of(&name), cause.with("column", name)).help(way_out);
            }
        }
    }
}
