//! Answers `x IS NULL` and `count(x)` from the files' statistics, so that a column which is only tested for NULL is
//! not read. Most of a batch's audit is such tests, on files that were just written.

use std::collections::HashMap;

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, Result};
use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{Expr, LogicalPlan, TableScan, lit};
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};

use super::{SourceProvider, StoredProvider, parts_that_may_match};
use crate::files::Parts;

#[derive(Debug)]
pub struct AnswerNullTests;

impl OptimizerRule for AnswerNullTests {
    fn name(&self) -> &str {
        "answer_null_tests"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(&self, plan: LogicalPlan, _: &dyn OptimizerConfig) -> Result<Transformed<LogicalPlan>> {
        let input = match &plan {
            LogicalPlan::Aggregate(step) if step.group_expr.is_empty() => step.input.clone(),
            LogicalPlan::Projection(step) => step.input.clone(),
            _ => return Ok(Transformed::no(plan)),
        };
        let mut known = HashMap::new();
        let mut is_never_null = |value: &Expr| match value {
            Expr::Column(column) => {
                *known.entry(column.clone()).or_insert_with(|| is_never_null(&input, column, Vec::new()))
            }
            _ => false,
        };
        let names = NamePreserver::new(&plan);
        plan.map_expressions(|expr| {
            let name = names.save(&expr);
            let answered = expr.transform_up(|part| {
                Ok(match part {
                    Expr::IsNull(value) if is_never_null(&value) => Transformed::yes(lit(false)),
                    Expr::IsNotNull(value) if is_never_null(&value) => Transformed::yes(lit(true)),
                    Expr::AggregateFunction(mut call) if call.func.name() == "count" && !call.params.distinct => {
                        let counts_rows = call.params.args.iter().all(&mut is_never_null);
                        if counts_rows {
                            call.params.args = vec![lit(1_i64)];
                        }
                        Transformed::new_transformed(Expr::AggregateFunction(call), counts_rows)
                    }
                    other => Transformed::no(other),
                })
            });
            Ok(answered?.update_data(|expr| name.restore(expr)))
        })
    }
}

/// Follows a column down to its scan, through steps that add no NULLs. `filters` are those passed on the way: unlike
/// the scan's own, which are only a hint, they surely hold for every row that arrives.
fn is_never_null<'a>(plan: &'a LogicalPlan, column: &Column, mut filters: Vec<&'a Expr>) -> bool {
    let Some(position) = plan.schema().maybe_index_of_column(column) else { return false };
    match plan {
        LogicalPlan::Filter(step) => {
            filters.push(&step.predicate);
            is_never_null(&step.input, column, filters)
        }
        // Above these two, a filter's names may mean other columns than the table's.
        LogicalPlan::SubqueryAlias(step) => {
            is_never_null(&step.input, &step.input.schema().qualified_field(position).into(), Vec::new())
        }
        LogicalPlan::Projection(step) => match step.expr[position].clone().unalias_nested().data {
            Expr::Column(inner) => is_never_null(&step.input, &inner, Vec::new()),
            _ => false,
        },
        LogicalPlan::TableScan(scan) => scan_has_no_nulls(scan, &column.name, filters),
        _ => false,
    }
}

fn scan_has_no_nulls(scan: &TableScan, column: &str, filters: Vec<&Expr>) -> bool {
    let Ok(provider) = source_as_provider(&scan.source) else { return false };
    let parts: &dyn Parts = match (provider.downcast_ref::<StoredProvider>(), provider.downcast_ref::<SourceProvider>())
    {
        (Some(stored), _) => &*stored.table,
        (_, Some(source)) => source,
        _ => return false,
    };
    let extents = parts.extents(column);
    let conditions = filters.into_iter().flat_map(split_conjunction);
    extents.iter().all(|extent| extent.no_nulls)
        || parts_that_may_match(parts, conditions).into_iter().all(|part| extents[part].no_nulls)
}
