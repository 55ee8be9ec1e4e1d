//! Subqueries in expressions. IN is spelled out with EXISTS, because DataFusion's loses track of NULLs under OR.

use std::sync::Arc;

use arrow::datatypes::Field as ArrowField;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, Spans};
use datafusion::functions_aggregate::expr_fn::count;
use datafusion::logical_expr::expr::Exists;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, Subquery, lit};
use sqlparser::ast;
use terrace_engine::arrow_type;
use terrace_sql::Type;

use super::scope::{Binder, Field, Place, Relation};
use super::{columns_of, filter, project};
use crate::coerce::widest;
use crate::error::{Result, invalid, refuse, refuse_any};
use crate::operators::comparable;
use crate::typed::Typed;

impl Binder<'_, '_> {
    pub fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Typed> {
        let Relation { plan, fields, .. } = self.planner.query(query, self.fields)?;
        let [Field { value, .. }] = &fields[..] else {
            return invalid(format!("a subquery used as a value must select one column, not {}", fields.len()));
        };
        Ok(Typed::new(Expr::ScalarSubquery(subquery(project(plan, vec![value.expr.clone()])?)), value.kind.clone()))
    }

    pub fn exists_subquery(&mut self, query: &ast::Query) -> Result<Expr> {
        let rows = self.rows_to_test(query)?;
        self.exists(rows.plan)
    }

    /// Unless `exact`, it may give false for NULL, as a filter can allow.
    pub fn in_subquery(&mut self, left: &ast::Expr, query: &ast::Query, exact: bool) -> Result<Expr> {
        let values = match left {
            ast::Expr::Tuple(values) => self.bind_all(values)?,
            value => vec![self.bind(value)?],
        };
        let rows = self.rows_to_test(query)?;
        if values.len() != rows.fields.len() {
            return invalid(format!(
                "IN has {} values on its left, but its subquery selects {}",
                values.len(),
                rows.fields.len()
            ));
        }
        let (mut columns, mut pairs) = (Vec::new(), Vec::new());
        for (mut value, field) in values.into_iter().zip(rows.fields) {
            refuse_any(&[(value.expr.contains_outer(), "an outer query's column before IN (SELECT …)")])?;
            if self.place.aggregates {
                self.grouping.regroup(&mut value.expr)?;
            }
            let kind = widest("IN", [&value.kind, &field.value.kind].into_iter())?;
            let column =
                self.planner.define(&field.name, comparable(field.value.cast(&kind, self.clock)?)?, &mut columns);
            let outside = Typed::new(self.seen_from_inside(&value)?, value.kind.clone());
            pairs.push((value.expr, comparable(outside.cast(&kind, self.clock)?)?.expr, column.expr));
        }
        let rows = project(rows.plan, columns)?;
        let mut any = |condition: Option<Expr>| self.exists(filter(rows.clone(), condition)?);
        let found = any(conjunction(pairs.iter().map(|(_, value, column)| column.clone().eq(value.clone()))))?;
        if !exact {
            return Ok(found);
        }
        let might_be = match &pairs[..] {
            [(value, _, column)] => any(Some(column.clone().is_null()))?.or(value.clone().is_null().and(any(None)?)),
            _ => any(conjunction(pairs.into_iter().map(|(_, value, column)| column.eq(value).is_not_false())))?,
        };
        Ok(found.or(might_be.and(Typed::null(&Type::Boolean)?.expr)))
    }

    fn seen_from_inside(&self, value: &Typed) -> Result<Expr> {
        match &value.expr {
            Expr::Column(column) => Ok(outer_column(column.clone(), &value.kind)),
            other => as_outer(other.clone(), self.fields),
        }
    }

    fn rows_to_test(&mut self, query: &ast::Query) -> Result<Relation> {
        let rows = self.planner.query(query, self.fields)?;
        // Such an aggregate gives a row even if nothing matches, which the join that DataFusion makes of it does not.
        let aggregates_all = |plan: &LogicalPlan| {
            Ok(matches!(plan, LogicalPlan::Aggregate(step) if step.group_expr.is_empty() && is_correlated(plan)))
        };
        if rows.plan.exists(aggregates_all)? {
            return refuse("an aggregate without GROUP BY in a correlated EXISTS or IN");
        }
        Ok(rows)
    }

    /// DataFusion runs EXISTS only in a filter; elsewhere the rows are counted.
    fn exists(&mut self, rows: LogicalPlan) -> Result<Expr> {
        let correlated = is_correlated(&rows);
        if correlated && [Place::WHERE.name, Place::HAVING.name].contains(&self.place.name) {
            return Ok(Expr::Exists(Exists::new(subquery(rows), false)));
        }
        let rows = LogicalPlanBuilder::new(rows);
        let rows = if correlated { rows } else { rows.limit(0, Some(1))? };
        let counted = rows.aggregate(Vec::<Expr>::new(), [count(lit(1)).alias(self.planner.fresh("rows"))])?.build()?;
        let columns = columns_of(&counted);
        Ok(Expr::ScalarSubquery(subquery(project(counted, columns)?)).gt(lit(0_i64)))
    }
}

fn is_correlated(plan: &LogicalPlan) -> bool {
    !plan.all_out_ref_exprs().is_empty()
}

fn subquery(plan: LogicalPlan) -> Subquery {
    Subquery { outer_ref_columns: plan.all_out_ref_exprs(), subquery: Arc::new(plan), spans: Spans::new() }
}

fn outer_column(column: Column, kind: &Type) -> Expr {
    Expr::OuterReferenceColumn(Arc::new(ArrowField::new(&column.name, arrow_type(kind), true)), column)
}

/// An expression over `fields`, as a subquery refers to it.
pub(super) fn as_outer(expr: Expr, fields: &[Field]) -> Result<Expr> {
    let outer = expr.transform_up(|part| match &part {
        Expr::Column(column) => match fields.iter().find(|field| field.value.expr.try_as_col() == Some(column)) {
            Some(field) => Ok(Transformed::yes(outer_column(column.clone(), &field.value.kind))),
            None => refuse("a subquery that depends on a value computed from an aggregate"),
        },
        _ => Ok(Transformed::no(part)),
    });
    Ok(outer?.data)
}
