//! Joins.

use std::sync::Arc;

use datafusion::common::NullEquality;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, Join, JoinConstraint, JoinType, LogicalPlan, Operator, lit};
use sqlparser::ast::{self, JoinOperator};

use super::Planner;
use super::scope::{Binder, Field, Relation, find, name_parts};
use crate::error::{Result, invalid, refuse};
use crate::functions::call;
use crate::operators::compare;
use crate::typed::Typed;

impl Planner<'_> {
    pub(super) fn joined(&mut self, table: &ast::TableWithJoins) -> Result<Relation> {
        let first = self.factor(&table.relation)?;
        table.joins.iter().try_fold(first, |left, join| {
            let (kind, constraint) = match &join.join_operator {
                JoinOperator::Join(on) | JoinOperator::Inner(on) | JoinOperator::CrossJoin(on) => (JoinType::Inner, on),
                JoinOperator::Left(on) | JoinOperator::LeftOuter(on) => (JoinType::Left, on),
                JoinOperator::Right(on) | JoinOperator::RightOuter(on) => (JoinType::Right, on),
                JoinOperator::FullOuter(on) => (JoinType::Full, on),
                JoinOperator::LeftSemi(on) => (JoinType::LeftSemi, on),
                JoinOperator::LeftAnti(on) => (JoinType::LeftAnti, on),
                _ => return refuse(format!("`{}`", join.to_string().trim())),
            };
            let right = self.factor(&join.relation)?;
            self.join(left, right, kind, constraint)
        })
    }

    pub(super) fn join(
        &mut self,
        mut left: Relation,
        mut right: Relation,
        kind: JoinType,
        constraint: &ast::JoinConstraint,
    ) -> Result<Relation> {
        let shared: Vec<String> = match constraint {
            ast::JoinConstraint::Using(names) => names.iter().map(|name| name_parts(name).join(".")).collect(),
            ast::JoinConstraint::Natural => {
                let names = |side: &Relation| {
                    side.fields
                        .iter()
                        .filter(|field| field.is_under(&[]))
                        .map(|field| field.name.clone())
                        .collect::<Vec<_>>()
                };
                let on_right = names(&right);
                names(&left).into_iter().filter(|name| on_right.contains(name)).collect()
            }
            _ => Vec::new(),
        };
        let (mut fields, mut conditions) = (Vec::new(), Vec::new());
        for name in shared {
            let (from_left, from_right) = (take_key(&mut left, &name, "left")?, take_key(&mut right, &name, "right")?);
            conditions.push(compare(Operator::Eq, from_left.clone(), from_right.clone(), self.clock)?.expr);
            let merged = match kind {
                JoinType::Full => call("coalesce", vec![from_left, from_right], self.clock)?,
                JoinType::Right => from_right,
                _ => from_left,
            };
            fields.push(Field::new(name, merged));
        }
        fields.extend(left.fields);
        let left_width = fields.len();
        fields.extend(right.fields);
        if let ast::JoinConstraint::On(on) = constraint {
            conditions.push(Binder::new(self, &fields, "ON").condition(on)?);
        }
        if matches!(kind, JoinType::LeftSemi | JoinType::LeftAnti) {
            fields.truncate(left_width);
        }
        Ok(Relation::new(join_plans(left.plan, right.plan, kind, conjunction(conditions))?, fields))
    }
}

pub(super) fn join_plans(
    left: LogicalPlan,
    right: LogicalPlan,
    kind: JoinType,
    on: Option<Expr>,
) -> Result<LogicalPlan> {
    let on = on.or_else(|| (kind != JoinType::Inner).then(|| lit(true)));
    let (left, right) = (Arc::new(left), Arc::new(right));
    Join::try_new(left, right, Vec::new(), on, kind, JoinConstraint::On, NullEquality::NullEqualsNothing, false)
        .map(LogicalPlan::Join)
}

/// A side's USING column, which from now on needs its table's name.
fn take_key(side: &mut Relation, name: &str, which: &str) -> Result<Typed> {
    let Some(key) = find(&side.fields, &[], name)?.map(|field| field.value.clone()) else {
        return invalid(format!("USING names `{name}`, which is not a column on the {which} of the join"));
    };
    side.fields.iter_mut().filter(|field| field.name == name).for_each(|field| field.needs_qualifier = true);
    Ok(key)
}
