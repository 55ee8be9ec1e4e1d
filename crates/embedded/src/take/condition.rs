//! A take's condition, ready to be tried on one file at a time.

use std::sync::Arc;

use arrow::array::{AsArray, BooleanBufferBuilder};
use arrow::buffer::BooleanBuffer;
use datafusion::common::DFSchema;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::expr_rewriter::unnormalize_col;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use datafusion::physical_expr::PhysicalExpr;
use terrace_engine::{Result, arrow_schema};
use terrace_hive::explain_error;
use terrace_sql::{Column, Expression, Query, Schema, TableName};

use crate::delta::DataFile;
use crate::files::read_file;
use crate::internal;
use crate::planner::Planner;

pub struct Condition {
    pub on_table: Arc<dyn PhysicalExpr>,
    /// The columns that it uses, and the same condition over those alone.
    used: Vec<Column>,
    on_used: Arc<dyn PhysicalExpr>,
}

impl Condition {
    pub async fn plan(
        planner: &Planner<'_>,
        table: &TableName,
        schema: &Schema,
        condition: &Expression,
    ) -> Result<Self> {
        let query = Query::parse(&format!("SELECT 1 FROM {} WHERE {condition}", table.quoted())).map_err(internal)?;
        let filter = filter_of(&planner.plan(&query).await?.logical).map_err(explain_error)?;
        let filter = filter.ok_or_else(|| internal("a filter was lost"))?;
        let is_used = |column: &&Column| filter.column_refs().iter().any(|used| used.name == column.name);
        let used: Vec<Column> = schema.all().filter(is_used).cloned().collect();
        let over = |columns| {
            let schema = Arc::new(DFSchema::try_from(columns)?);
            let simplifier = ExprSimplifier::new(SimplifyContext::builder().with_schema(schema.clone()).build());
            planner
                .state
                .create_physical_expr(simplifier.simplify(simplifier.coerce(filter.clone(), &schema)?)?, &schema)
        };
        let on_table = over(arrow_schema(schema.all())).map_err(explain_error)?;
        Ok(Self { on_table, on_used: over(arrow_schema(&used)).map_err(explain_error)?, used })
    }

    pub fn holds_for(&self, file: &DataFile, schema: &Schema) -> Result<BooleanBuffer> {
        let mut rows = BooleanBufferBuilder::new(file.rows() as usize);
        for batch in read_file(file, schema, &self.used, None)? {
            let batch = batch?;
            let holds = self.on_used.evaluate(&batch).and_then(|holds| holds.into_array(batch.num_rows()));
            holds.map_err(explain_error)?.as_boolean().iter().for_each(|holds| rows.append(holds == Some(true)));
        }
        Ok(rows.finish())
    }
}

/// The plan's filter, in terms of the table's own columns.
fn filter_of(plan: &LogicalPlan) -> datafusion::common::Result<Option<Expr>> {
    let mut found = None;
    plan.apply(|node| {
        found = match (node, found.take()) {
            (LogicalPlan::Filter(filter), _) => Some(filter.predicate.clone()),
            (LogicalPlan::Projection(below), Some(filter)) => {
                let resolved = filter.transform_up(|part| match &part {
                    Expr::Column(column) => {
                        Ok(Transformed::yes(below.expr[below.schema.index_of_column(column)?].clone().unalias()))
                    }
                    _ => Ok(Transformed::no(part)),
                });
                Some(resolved?.data)
            }
            (_, found) => found,
        };
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok(found.map(unnormalize_col))
}
