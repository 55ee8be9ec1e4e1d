use terrace_messages::message;

use crate::rule::{Rule, rule};
use crate::{Findings, Model, Subject};

rule! {
    /// Finds `tables` of a route or a scheduled report that matches no table, task or layer.
    ///
    /// The table has usually been renamed. Such a route takes the incidents of every table, and `terrace serve` does not
    /// start with such a report.
    ///
    /// 中文：查找路由或定时报告中匹配不到任何表、任务或分层的 `tables`，通常是因为表已改名。这样的路由会接收所有表的事件；
    /// 存在这样的报告时，`terrace serve` 无法启动。
    ///
    /// # Given
    /// ```yaml terrace.yaml
    /// name: example
    /// alerts:
    ///   channels: {ops: {wecom: "${env:WECOM_URL}"}}
    ///   routes: [{tables: dim.dim_store+, to: ops}]
    /// ```
    ///
    /// # Reported
    /// ```sql ddl.sql
    /// CREATE TABLE dim.dim_shop (store_id bigint);
    /// ```
    ///
    /// # Accepted
    /// ```sql ddl.sql
    /// CREATE TABLE dim.dim_store (store_id bigint);
    /// ```
    SelectsNothing("selects-nothing", Warning)
}

impl Rule for SelectsNothing {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let project = &model.survey.project;
        let of_routes = project.operations.alerts.routes.iter().map(|route| &route.tables);
        for selection in of_routes.chain(project.operations.reports.iter().map(|report| &report.tables)) {
            let Some(span) = &selection.span else { continue };
            for selector in selection.selectors.iter().filter(|it| model.lineage.select_tables(project, it).is_none()) {
                let text = message!("selects-nothing", selector = selector);
                findings.add(span, Subject::of(selector), text).help(message!("selects-nothing-help"));
            }
        }
    }
}
