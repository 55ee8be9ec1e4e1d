//! The stored rows that a take may remove.

use std::sync::Arc;

use arrow::array::AsArray;
use datafusion::common::DFSchema;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::expr_rewriter::unnormalize_col;
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use datafusion::physical_expr::PhysicalExpr;
use rayon::prelude::*;
use roaring::RoaringTreemap;
use terrace_engine::{Result, arrow_schema};
use terrace_hive::explain_error;
use terrace_sql::{Column, Expression, Query, Schema, TableName};

use super::key_set::KeySet;
use super::remove::Removal;
use crate::delta::{DataFile, Table};
use crate::files::{Verdict, read_file, verdicts};
use crate::internal;
use crate::planner::Planner;

pub struct Condition {
    on_table: Arc<dyn PhysicalExpr>,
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
        let filter = filter_of(&planner.plan(&query).await?.logical).ok_or_else(|| internal("a filter was lost"))?;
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

    fn holds_at(&self, file: &DataFile, schema: &Schema) -> Result<RoaringTreemap> {
        let (mut positions, mut first) = (RoaringTreemap::new(), 0);
        for batch in read_file(file, schema, &self.used, None)? {
            let batch = batch?;
            let holds = self.on_used.evaluate(&batch).and_then(|holds| holds.into_array(batch.num_rows()));
            let holds = holds.map_err(explain_error)?;
            positions
                .extend((first..).zip(holds.as_boolean()).filter(|(_, holds)| *holds == Some(true)).map(|(at, _)| at));
            first += batch.num_rows() as u64;
        }
        Ok(positions)
    }
}

fn filter_of(plan: &LogicalPlan) -> Option<Expr> {
    let mut found = None;
    _ = plan.apply(|node| {
        if let LogicalPlan::Filter(filter) = node {
            found = Some(unnormalize_col(filter.predicate.clone()));
        }
        Ok(TreeNodeRecursion::Continue)
    });
    found
}

/// One entry for each file of the table, in the table's order.
pub struct Candidates(pub Vec<InFile>);

pub struct InFile {
    pub positions: RoaringTreemap,
    /// Whether the condition holds for all the file's rows.
    pub uniform: bool,
    /// The number of the file's first row, counting through the whole table.
    pub first: u64,
}

impl Candidates {
    pub fn find(table: &Table, condition: Option<&Condition>) -> Result<Self> {
        let verdicts = match condition {
            Some(condition) => verdicts(&condition.on_table, &table.schema, &table.files),
            None => vec![Verdict::EveryRow; table.files.len()],
        };
        let firsts = table.files.iter().scan(0, |next, file| Some(std::mem::replace(next, *next + file.rows())));
        let in_file = |(file, verdict, first): (&DataFile, Verdict, u64)| {
            let positions = match (verdict, condition) {
                (Verdict::NoRow, _) => RoaringTreemap::new(),
                (Verdict::Unknown, Some(condition)) => {
                    file.live_positions()? & condition.holds_at(file, &table.schema)?
                }
                _ => file.live_positions()?,
            };
            Ok(InFile { uniform: positions.len() == file.live_rows(), positions, first })
        };
        (&table.files, verdicts, Vec::from_iter(firsts)).into_par_iter().map(in_file).collect::<Result<_>>().map(Self)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|file| file.positions.len()).sum()
    }

    pub fn keep_keys(&mut self, keys: &KeySet, removal: &Removal) -> Result<()> {
        let files = (&mut self.0, &removal.table.files).into_par_iter().with_max_len(1);
        files.filter(|(candidates, _)| !candidates.positions.is_empty()).try_for_each(|(candidates, file)| {
            let sidecar = removal.sidecar(file)?;
            candidates.positions = candidates.positions.iter().filter(|at| keys.may_hold(sidecar.at(*at).0)).collect();
            Ok(())
        })
    }

    /// `kept` counts through the whole table, and is sorted.
    pub fn keep_positions(&mut self, mut kept: Vec<u64>) {
        for file in self.0.iter_mut().rev() {
            let own = kept.drain(kept.partition_point(|position| *position < file.first)..);
            file.positions = own.map(|position| position - file.first).collect();
        }
    }
}
