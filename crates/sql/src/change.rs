//! `UPDATE`, `DELETE` and `MERGE` as they are run. The first two are a `MERGE` with no source and one `WHEN`.

use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, visit_expressions};

use crate::limits::with_stack;
use crate::{Expression, Query, TableRef};

#[derive(Clone, Debug)]
pub struct Change {
    pub table: TableRef,
    /// In lower case, as all names here.
    pub alias: Option<String>,
    pub source: Option<MergeSource>,
    /// Of those that fit a row, the first is applied.
    pub clauses: Vec<When>,
}

#[derive(Clone, Debug)]
pub struct MergeSource {
    pub rows: Query,
    pub alias: String,
    pub on: Expression,
}

#[derive(Clone, Debug)]
pub struct When {
    pub rows: Matching,
    pub condition: Option<Expression>,
    /// What is written in place of the row, or as a new one. `None` deletes it.
    pub values: Option<Values>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// With no source, every row of the table.
    Both,
    SourceOnly,
    TargetOnly,
}

#[derive(Clone, Debug)]
pub enum Values {
    Named(Vec<(String, Expression)>),
    InOrder(Vec<Expression>),
    /// `*`: each column takes the source's of the same name.
    OfSource,
}

impl Change {
    pub fn expressions_mut(&mut self) -> Vec<&mut Expression> {
        let mut all: Vec<_> = self.source.iter_mut().map(|source| &mut source.on).collect();
        for When { condition, values, .. } in &mut self.clauses {
            all.extend(condition);
            match values {
                Some(Values::Named(pairs)) => all.extend(pairs.iter_mut().map(|(_, value)| value)),
                Some(Values::InOrder(values)) => all.extend(values),
                Some(Values::OfSource) | None => {}
            }
        }
        all
    }

    /// Whether it computes a column from its own old value, as `n = n + 1` does, so that twice is not the same as once.
    pub fn accumulates(&self) -> bool {
        let updates = self.clauses.iter().filter(|when| when.rows != Matching::SourceOnly);
        updates.filter_map(|when| when.values.as_ref()).any(|values| match values {
            Values::Named(pairs) => pairs.iter().any(|(column, value)| self.builds_on(column, value.ast())),
            Values::InOrder(_) | Values::OfSource => false,
        })
    }

    fn builds_on(&self, column: &str, value: &Expr) -> bool {
        let is_source = |name: &str| self.source.as_ref().is_some_and(|it| it.alias == name.to_lowercase());
        let is_old_value = |expr: &Expr| match expr {
            Expr::Identifier(name) => name.value.to_lowercase() == column,
            Expr::CompoundIdentifier(parts) => {
                !is_source(&parts[0].value) && parts.last().is_some_and(|it| it.value.to_lowercase() == column)
            }
            _ => false,
        };
        with_stack(|| has(value, |expr| computes(expr) && has(expr, is_old_value)))
    }
}

fn has(tree: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    visit_expressions(tree, |expr| if test(expr) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        .is_break()
}

/// As opposed to choosing among values, or tidying one.
fn computes(expr: &Expr) -> bool {
    use BinaryOperator::*;
    const SETTLING: [&str; 11] =
        ["coalesce", "nvl", "ifnull", "nullif", "if", "greatest", "least", "trim", "upper", "lower", "round"];
    match expr {
        Expr::BinaryOp { op, .. } => !matches!(op, And | Or | Eq | NotEq | Lt | LtEq | Gt | GtEq | Spaceship),
        Expr::UnaryOp { .. } => true,
        Expr::Function(call) => !SETTLING.contains(&call.name.to_string().to_lowercase().as_str()),
        _ => false,
    }
}
