//! `<=>` between the sides of a join.

use datafusion::common::DFSchema;
use datafusion::common::tree_node::Transformed;
use datafusion::logical_expr::utils::{conjunction, find_valid_equijoin_key_pair, split_conjunction_owned};
use datafusion::logical_expr::{BinaryExpr, Expr, ExprSchemable, LogicalPlan, Operator};
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};
use terrace_engine::hive_type;

use crate::error::Result;

use crate::operators::{Nulls, encoded};
use crate::typed::Typed;

/// DataFusion has one flag a join for whether NULL keys match, and its rules move keys between joins without regard
/// to it. So `a <=> b` becomes an equality of values that are never NULL, and the flag is never set.
#[derive(Debug)]
pub(super) struct PlainJoinKeys;

impl OptimizerRule for PlainJoinKeys {
    fn name(&self) -> &str {
        "plain_join_keys"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(&self, plan: LogicalPlan, _: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        let LogicalPlan::Join(mut join) = plan else { return Ok(Transformed::no(plan)) };
        let (mut conditions, mut changed) = (Vec::new(), false);
        for condition in join.filter.take().into_iter().flat_map(split_conjunction_owned) {
            if let Expr::BinaryExpr(BinaryExpr { left, op: Operator::IsNotDistinctFrom, right }) = &condition
                && let Some((left, right)) =
                    find_valid_equijoin_key_pair(left, right, join.left.schema(), join.right.schema())?
                && let Some(left) = never_null(left, join.left.schema())?
                && let Some(right) = never_null(right, join.right.schema())?
            {
                conditions.push(left.eq(right));
                changed = true;
            } else {
                conditions.push(condition);
            }
        }
        join.filter = conjunction(conditions);
        Ok(Transformed::new_transformed(LogicalPlan::Join(join), changed))
    }
}

fn never_null(key: Expr, schema: &DFSchema) -> Result<Option<Expr>> {
    Ok(hive_type(&key.get_type(schema)?).map(|kind| encoded(vec![Typed::conformed(key, kind)], Nulls::Encoded).expr))
}
