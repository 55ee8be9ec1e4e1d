use std::collections::HashSet;

use itertools::Itertools;
use terrace_catalog::Route;
use terrace_messages::{Message, message};

use crate::rule::{Rule, rule};
use crate::rules::governed;
use crate::{Findings, Model, Subject};

rule! {
    /// Finds an owner whom no route of `alerts` reaches.
    ///
    /// The incidents of that owner's tables would be told to nobody. Add a route with that `owner`, or one with no filter.
    /// A project without channels is not checked.
    ///
    /// 中文：查找 `alerts` 中没有任何路由能通知到的负责人。该负责人名下各表的事件将无人知晓。请添加一条带有该 `owner`
    /// 的路由，或一条不带过滤条件的路由。未配置渠道的项目不做此项检查。
    ///
    /// # Given
    /// ```yaml terrace.yaml
    /// name: example
    /// alerts:
    ///   channels: {ops: {wecom: "${env:WECOM_URL}"}}
    ///   routes: [{owner: data-team, to: ops}]
    /// ```
    ///
    /// # Reported
    /// ```yaml tables/dim.yaml
    /// table: dim.dim_store
    /// owner: model-team
    /// ```
    ///
    /// # Accepted
    /// ```yaml tables/dim.yaml
    /// table: dim.dim_store
    /// owner: data-team
    /// ```
    OwnerWithoutRoute("owner-without-route", Warning)
}

const TABLES_NAMED: usize = 3;

impl Rule for OwnerWithoutRoute {
    fn check(&self, model: &Model, findings: &mut Findings) {
        let project = &model.survey.project;
        let alerts = &project.operations.alerts;
        if alerts.channels.is_empty() {
            return;
        }
        let routes = alerts.routes.iter().map(|route| (route, tables_of(route, model))).collect_vec();
        let owned = governed::tables(model).filter_map(|table| Some((project.owner_of(table.name)?, table)));
        for (owner, tables) in owned.into_group_map() {
            let names = tables.iter().map(|table| table.name.to_string()).collect_vec();
            let is_reached = routes.iter().any(|(route, taken)| {
                route.takes_owner(Some(owner))
                    && taken.as_ref().is_none_or(|taken| names.iter().any(|name| taken.contains(name)))
            });
            if !is_reached {
                let place = project.tables.get(tables[0].name).map_or(tables[0].place, |table| &table.span);
                let text = message!("owner-without-route", owner = owner, tables = Message::list(names, TABLES_NAMED));
                findings.add(place, Subject::of(owner), text).help(message!("owner-without-route-help", owner = owner));
            }
        }
    }
}

/// `None` is every table, which is also what a route takes if a selector of it names nothing.
fn tables_of(route: &Route, model: &Model) -> Option<HashSet<String>> {
    let select = |selector: &String| model.lineage.select_tables(&model.survey.project, selector);
    let selected: Vec<_> = route.tables.selectors.iter().map(select).collect::<Option<_>>()?;
    (!selected.is_empty()).then(|| selected.into_iter().flatten().map(|table| model.table(table)).collect())
}
