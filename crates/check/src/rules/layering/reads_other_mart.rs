use terrace_messages::message;

use super::reads::reads;
use crate::rule::{Rule, rule};
use crate::{Findings, Model};

rule! {
    /// Finds a table of one mart that is filled from a table of another, in a layer that is `isolated`.
    ///
    /// Each mart must be free to change or drop its own tables. What two of them need belongs in a layer below. A
    /// table's mart is `mart` in its YAML, else a word of its name or database that is listed under `marts`. A table
    /// with no known mart is not judged.
    ///
    /// 中文：在 `isolated` 的分层中，查找由另一个集市的表加工而来的表。各集市应当能自行修改或下线自己的表，共用的数据应下沉
    /// 到下层。表所属的集市是其 YAML 中的 `mart`，否则是表名或库名中出现的、列在 `marts` 下的单词。集市未知的表不检查。
    ///
    /// # Given
    /// ```yaml standards/marts.yaml
    /// marts: [risk, finance]
    /// layers:
    ///   ads: {isolated: true}
    /// ```
    ///
    /// # Reported
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_risk_exposure SELECT loan_id FROM ads.ads_finance_loan;
    /// ```
    ///
    /// # Accepted
    /// ```sql
    /// INSERT OVERWRITE TABLE ads.ads_risk_exposure SELECT loan_id FROM ads.ads_risk_loan;
    /// ```
    ReadsOtherMart("reads-other-mart", Error)
}

impl Rule for ReadsOtherMart {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let project = &model.survey.project;
        for read in reads(model).iter().filter(|it| it.target.layer.isolated && it.source.height == it.target.height) {
            let (own, other) = (project.marts_of(read.target.name), project.marts_of(read.source.name));
            // A name that shows two marts may be of either.
            if !own.is_empty() && !other.is_empty() && !own.iter().any(|mart| other.contains(mart)) {
                let cause = message!("reads-other-mart", own = own, other = other);
                read.report(cause, findings).help(message!("reads-other-mart-help"));
            }
        }
    }
}
