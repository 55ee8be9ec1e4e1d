//! `count(DISTINCT …)` over all rows.

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};

use crate::aggregates::count_distinct;
use crate::error::Result;
use crate::operators::encoded_values;

/// DataFusion would group by the values, or gather them in one hash table that fits no cache. This puts in a counter
/// that is made for one large group. It is a rule because a correlated subquery gets its groups only in the optimizer.
#[derive(Debug)]
pub(super) struct CountDistinctInPlace;

impl OptimizerRule for CountDistinctInPlace {
    fn name(&self) -> &str {
        "count_distinct_in_place"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(&self, plan: LogicalPlan, _: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        let has_one_group = matches!(&plan, LogicalPlan::Aggregate(step) if step.group_expr.is_empty());
        if !has_one_group || !plan.all_out_ref_exprs().is_empty() {
            return Ok(Transformed::no(plan));
        }
        let names = NamePreserver::new(&plan);
        plan.map_expressions(|expr| {
            let name = names.save(&expr);
            let replaced = expr.transform_down(|part| match part {
                Expr::AggregateFunction(mut call) if call.func.name() == "count" && call.params.distinct => {
                    if let Some(values) = call.params.args.first().and_then(encoded_values) {
                        call.params.args = values.to_vec();
                    }
                    (call.func, call.params.distinct) = (count_distinct(), false);
                    Ok(Transformed::yes(Expr::AggregateFunction(call)))
                }
                other => Ok(Transformed::no(other)),
            });
            Ok(replaced?.update_data(|expr| name.restore(expr)))
        })
    }
}
