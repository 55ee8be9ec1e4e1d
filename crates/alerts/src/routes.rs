//! Which channels an incident goes to.

use std::collections::{BTreeSet, HashSet};

use terrace_catalog::{Project, Route, Severity};
use terrace_lineage::TaskGraph;
use terrace_sql::Diagnostic;
use terrace_store::Incident;

pub(crate) struct Routes<'a> {
    /// Each with the tables that it is limited to.
    routes: Vec<(&'a Route, Option<HashSet<String>>)>,
    pub problems: Vec<Diagnostic>,
}

impl<'a> Routes<'a> {
    /// A route whose `tables` cannot be worked out takes every table: a message too many does less harm than none.
    pub fn new(project: &'a Project) -> Self {
        let mut graph = None;
        let mut problems = Vec::new();
        let mut tables_of = |route: &Route| {
            let span = route.tables.span.clone()?;
            let graph = graph.get_or_insert_with(|| TaskGraph::build(project, project.today()).ok()).as_ref()?;
            let tables = graph.select_tables(project, &route.tables.selectors).map_err(|mut problem| {
                problem.message.push_str(", so this route takes every table");
                problems.push(problem.at(span));
            });
            Some(tables.ok()?.iter().map(ToString::to_string).collect())
        };
        let routes = project.operations.alerts.routes.iter().map(|route| (route, tables_of(route))).collect();
        Self { routes, problems }
    }

    pub fn channels(&self, incident: &Incident) -> BTreeSet<&'a str> {
        let fitting = self.routes.iter().filter(|(route, tables)| {
            route.takes_owner(incident.owner.as_deref())
                && (route.severity == Severity::Warn || incident.severity == Severity::Fail)
                && tables.as_ref().is_none_or(|tables| incident.tables.iter().any(|table| tables.contains(table)))
        });
        fitting.flat_map(|(route, _)| &route.to).map(String::as_str).collect()
    }
}
