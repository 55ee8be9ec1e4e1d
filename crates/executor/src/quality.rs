//! `quality`: rules on published data.

use terrace_catalog::{BatchDate, Table};
use terrace_engine::Access;
use terrace_lineage::TaskGraph;
use terrace_quality::{Batch, RuleResult, not_computed};

use crate::context::Context;
use crate::due::is_due;
use crate::{Error, Result, Warehouse};

impl Warehouse {
    /// With no date, the latest that any of the tables has loaded.
    pub async fn quality(&self, date: Option<BatchDate>, select: &[String]) -> Result<Vec<RuleResult>, Error> {
        let project = &*self.project;
        let graph = TaskGraph::build(project, date.unwrap_or_else(|| self.today())).map_err(Error::Usage)?;
        let names = graph.select_tables(project, select).map_err(Error::usage)?;
        let tables: Vec<&Table> =
            names.iter().filter_map(|name| project.tables.get(name)).filter(|table| !table.rules.is_empty()).collect();
        let reads = tables.iter().map(|table| table.name.clone()).collect();
        let session = self.engine.begin(Access { reads, ..Access::default() }).await?;
        let context = Context::new(project, session.as_ref());

        let mut latest = None;
        for table in tables.iter().filter(|_| date.is_none()) {
            latest = latest.max(context.history(&table.name).await?.latest());
        }
        let date = date.or(latest).unwrap_or_else(|| self.today());
        let mut results = Vec::new();
        for table in tables.into_iter().filter(|table| is_due(&graph, &table.name, date)) {
            let audited = audit_published(&context, table, date).await;
            results.extend(audited.unwrap_or_else(|problem| not_computed(table, &problem.message)));
        }

        self.record_audit(&graph, date, &names, &mut results).await?;
        Ok(results)
    }
}

async fn audit_published(context: &Context<'_>, table: &Table, date: BatchDate) -> Result<Vec<RuleResult>> {
    context.bind_table(table, &context.project.variables(date)).await?;
    let loaded = table.external.is_some() || context.history(&table.name).await?.loaded.contains(&date);
    context.audit(table, date, Batch { loaded }).await
}
