//! What DataFusion believes about which columns decide others.

use std::sync::Arc;

use datafusion::common::FunctionalDependencies;
use datafusion::common::tree_node::Transformed;
use datafusion::logical_expr::LogicalPlan;
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};

use crate::error::Result;

/// DataFusion takes the keys of a GROUP BY to be unique, and to decide the other columns, even after `explode` has
/// repeated the rows. It then drops a key of a later GROUP BY or ORDER BY.
#[derive(Debug)]
pub(super) struct ForgetDependencies;

impl OptimizerRule for ForgetDependencies {
    fn name(&self) -> &str {
        "forget_dependencies"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(&self, mut plan: LogicalPlan, _: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        let schema = match &mut plan {
            LogicalPlan::Aggregate(step) => &mut step.schema,
            LogicalPlan::Projection(step) => &mut step.schema,
            LogicalPlan::Window(step) => &mut step.schema,
            LogicalPlan::Join(step) => &mut step.schema,
            LogicalPlan::Union(step) => &mut step.schema,
            LogicalPlan::Unnest(step) => &mut step.schema,
            LogicalPlan::SubqueryAlias(step) => &mut step.schema,
            _ => return Ok(Transformed::no(plan)),
        };
        if schema.functional_dependencies().is_empty() {
            return Ok(Transformed::no(plan));
        }
        *schema = Arc::new(schema.as_ref().clone().with_functional_dependencies(FunctionalDependencies::empty())?);
        Ok(Transformed::yes(plan))
    }
}
