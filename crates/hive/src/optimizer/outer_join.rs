//! The sides of a join that can be padded with NULLs.

use std::fmt;
use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{JoinType, Statistics};
use datafusion::config::ConfigOptions;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, PhysicalExpr};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::filter_pushdown::{FilterDescription, FilterPushdownPhase};
use datafusion::physical_plan::joins::{HashJoinExec, NestedLoopJoinExec, SortMergeJoinExec};
use datafusion::physical_plan::{
    ChildStats, DisplayAs, DisplayFormatType, ExecutionPlan, PlanProperties, StatisticsArgs,
    replace_children_if_necessary,
};

use crate::error::Result;

type Plan = Arc<dyn ExecutionPlan>;

/// DataFusion takes a column that is constant before an outer join to be constant after it, NULLs and all. It then
/// leaves that column out of a sort, and splits its groups.
#[derive(Debug)]
pub(super) struct HidePaddedSides;

impl PhysicalOptimizerRule for HidePaddedSides {
    fn name(&self) -> &str {
        "hide_padded_sides"
    }

    fn schema_check(&self) -> bool {
        true
    }

    fn optimize(&self, plan: Plan, _: &ConfigOptions) -> Result<Plan> {
        let hidden = plan.transform_up(|step| {
            let padded = match join_type(&step) {
                Some(JoinType::Left) => [false, true],
                Some(JoinType::Right) => [true, false],
                Some(JoinType::Full) => [true, true],
                _ => return Ok(Transformed::no(step)),
            };
            let sides = step.children().into_iter().cloned().zip(padded);
            let sides = sides.map(|(side, padded)| if padded { Opaque::over(side) } else { side }).collect();
            replace_children_if_necessary(step, sides).map(Transformed::yes)
        });
        Ok(hidden?.data)
    }
}

fn join_type(step: &Plan) -> Option<JoinType> {
    (step.downcast_ref::<HashJoinExec>().map(|join| *join.join_type()))
        .or_else(|| step.downcast_ref::<NestedLoopJoinExec>().map(|join| *join.join_type()))
        .or_else(|| step.downcast_ref::<SortMergeJoinExec>().map(SortMergeJoinExec::join_type))
}

/// Passes rows on, and says nothing certain about their values.
#[derive(Debug)]
struct Opaque {
    input: Plan,
    properties: Arc<PlanProperties>,
}

impl Opaque {
    fn over(input: Plan) -> Plan {
        let properties =
            input.properties().as_ref().clone().with_eq_properties(EquivalenceProperties::new(input.schema()));
        Arc::new(Self { input, properties: Arc::new(properties) })
    }
}

impl DisplayAs for Opaque {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl ExecutionPlan for Opaque {
    fn name(&self) -> &str {
        "Opaque"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Plan> {
        vec![&self.input]
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Plan>) -> Result<Plan> {
        Ok(Self::over(children.swap_remove(0)))
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false]
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        self.input.execute(partition, context)
    }

    fn child_stats_requests(&self, partition: Option<usize>) -> Vec<ChildStats> {
        vec![ChildStats::At(partition)]
    }

    fn statistics_from_inputs(&self, inputs: &[Arc<Statistics>], _: &StatisticsArgs) -> Result<Arc<Statistics>> {
        Ok(Arc::new(inputs[0].as_ref().clone().to_inexact()))
    }

    fn gather_filters_for_pushdown(
        &self,
        _: FilterPushdownPhase,
        filters: Vec<Arc<dyn PhysicalExpr>>,
        _: &ConfigOptions,
    ) -> Result<FilterDescription> {
        FilterDescription::from_children(filters, &self.children())
    }
}
