//! `quality`: rules on published data.

use serde::Serialize;
use terrace_catalog::{BatchDate, Table};
use terrace_engine::Access;
use terrace_lineage::TaskGraph;
use terrace_quality::{RuleResult, in_a_result, not_computed};

use crate::auditing::Stage;
use crate::context::Context;
use crate::due::{is_due, when_due};
use crate::{Error, Result, Warehouse};

#[derive(Serialize)]
pub struct QualityReport {
    pub date: BatchDate,
    pub results: Vec<RuleResult>,
}

impl Warehouse {
    /// With no date, the latest that any of the tables has loaded.
    pub async fn quality(&self, date: Option<BatchDate>, select: &[String]) -> Result<QualityReport, Error> {
        let project = &*self.project;
        let graph = TaskGraph::build(project, date.unwrap_or_else(|| self.today())).map_err(Error::Usage)?;
        let names = graph.select_tables(project, select).map_err(Error::usage)?;
        let tables: Vec<&Table> =
            names.iter().filter_map(|name| project.tables.get(name)).filter(|table| !table.rules.is_empty()).collect();
        let reads = tables.iter().map(|table| table.name.clone()).collect();
        let session = self.engine.begin(Access { reads, ..Access::default() }).await?;
        let context = Context::new(self, session.as_ref());

        let mut latest = None;
        for table in tables.iter().filter(|_| date.is_none()) {
            latest = latest.max(context.history(&table.name).await?.latest());
        }
        let date = date.or(latest).unwrap_or_else(|| self.today());
        let (mut results, mut measures, mut moved_on) = (Vec::new(), Vec::new(), Vec::new());
        for table in tables.into_iter().filter(|table| is_due(&graph, &table.name, date)) {
            let audited = async {
                context.bind_table(table, &project.variables(date)).await?;
                let mut audited = context.audit(table, when_due(&graph, &table.name), date, Stage::Published).await?;
                if context.has_moved_on(table, date).await? {
                    context.recall_verdicts(table, date, &mut audited.results).await?;
                    moved_on.push(&table.name);
                }
                Result::<_>::Ok(audited)
            };
            match audited.await {
                Ok(audited) => {
                    results.extend(audited.results);
                    measures.extend(audited.measures);
                }
                Err(problem) => results.extend(not_computed(table, &in_a_result(problem))),
            }
        }

        self.store().await?.keep_measures(&measures).await?;
        self.record_audit(&graph, date, &names, &moved_on, &mut results).await?;
        Ok(QualityReport { date, results })
    }
}
