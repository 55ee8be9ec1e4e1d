use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::{Findings, Model, Subject};

rule! {
    /// A column of a mart is filled with the whole value of a sensitive column, and is not itself marked `sensitive`.
    ///
    /// Marts are read widely, so the value leaks. Mask or hash it, or mark the mart's column `sensitive` too. A value stays
    /// whole through any number of tables, aliases, casts, `trim`, `upper`, `lower`, `concat`, `concat_ws`, `nvl`,
    /// `coalesce`, `min`, `max`, `collect_list`, `collect_set` and the results of `CASE` and `IF`. Any other function masks
    /// it, and so does use as a condition.
    ///
    /// 中文：集市表的字段被写入了敏感字段的完整值，而它自己没有标为 `sensitive`，敏感数据会因此泄露。
    /// 请先脱敏或哈希，或把该字段也标为 `sensitive`。别名、类型转换、trim、concat、nvl 等都不算脱敏。
    ///
    /// # Given
    ///
    /// ```yaml tables/members.yaml
    /// table: ods.members
    /// columns:
    ///   phone: {sensitive: true}
    /// ```
    ///
    /// ```sql dim.sql
    /// INSERT OVERWRITE TABLE dim.members SELECT member_id, trim(phone) AS mobile FROM ods.members;
    /// ```
    ///
    /// # Reported
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.callers SELECT member_id, mobile FROM dim.members;
    /// ```
    ///
    /// # Accepted
    ///
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.callers SELECT member_id, mask_show_last_n(mobile, 4) AS mobile FROM dim.members;
    /// ```
    SensitiveUnmasked("sensitive-unmasked", Error)
}

impl Rule for SensitiveUnmasked {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let (analysis, project) = (model.analysis, &model.survey.project);
        for exposure in analysis.exposures(project) {
            let Some(target) = &analysis.statement(exposure.statement).target else { continue };
            let name = analysis.name(target.table);
            let is_mart = !analysis.table(target.table).is_scratch && project.layer(name).is_some_and(|it| it.serving);
            if !is_mart || project.note(name, &exposure.column).sensitive {
                continue;
            }
            let column = model.column(target.table, &exposure.column);
            let [source, origin] = [&exposure.source, &exposure.origin].map(|(table, it)| model.column(*table, it));
            let message = message!("sensitive-unmasked", column = &column, origin = &origin);
            let finding = findings.add(&exposure.span, Subject::of(name).and(column), message);
            finding.notes.extend((source != origin).then(|| message!("sensitive-unmasked-through", source = source)));
            finding.help(message!("sensitive-unmasked-help", column = exposure.column.as_str()));
        }
    }
}
