//! Across what an indicator's values may be added.

use sqlparser::ast::{BinaryOperator, DuplicateTreatment, Expr, FunctionArguments};
use terrace_catalog::{Atomic, Definition, Strategy, Survey};
use terrace_sql::limits::with_stack;

/// Each allows what the one before does, and more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Additivity {
    /// A distinct count, a ratio, a maximum.
    Never,
    /// A balance, or a period that overlaps the next date's.
    AcrossDimensions,
    Always,
}

/// By position. An indicator that is invalid has none.
pub(super) fn additivities(survey: &Survey) -> Vec<Option<Additivity>> {
    super::fold(&survey.indicators, |at, of_part| {
        let indicator = &survey.indicators.list[at];
        let own = match &indicator.definition {
            Definition::Derived(name) => of_part(&name.text)?,
            Definition::Composite(formula) => of(formula.expression.ast(), of_part)?,
            Definition::Atomic(atomic) => of(atomic.measure.expression.ast(), &|_| Some(Additivity::Never))?
                .min(at_most(is_state(atomic, survey))),
        };
        let overlaps = indicator.period.as_ref().is_some_and(|period| !["1d", "1h", "1m"].contains(&&*period.text));
        Some(own.min(at_most(overlaps)))
    })
}

fn at_most(only_dimensions: bool) -> Additivity {
    if only_dimensions { Additivity::AcrossDimensions } else { Additivity::Always }
}

/// Whether each date holds the whole state again. Rows that a column of their own dates are events.
fn is_state(atomic: &Atomic, survey: &Survey) -> bool {
    let load = survey.project.tables.get(&atomic.table.name).and_then(|table| table.load.as_ref());
    let strategy = load.map(|load| load.strategy.name()).or_else(|| Strategy::name_by_suffix(&atomic.table.name));
    atomic.over_time.is_some() || (atomic.time.is_none() && matches!(strategy, Some("snapshot" | "zipper")))
}

fn of(expression: &Expr, of_name: &dyn Fn(&str) -> Option<Additivity>) -> Option<Additivity> {
    use BinaryOperator::{Divide, Minus, Multiply, Plus};
    let of = |part: &Expr| with_stack(|| of(part, of_name));
    let is_number = |part: &Expr| matches!(part, Expr::Value(_));
    match expression {
        Expr::Identifier(name) => of_name(&name.value.to_lowercase()),
        Expr::Nested(inner) | Expr::UnaryOp { expr: inner, .. } | Expr::Cast { expr: inner, .. } => of(inner),
        Expr::BinaryOp { left, op: Plus | Minus, right } => Some(of(left)?.min(of(right)?)),
        Expr::BinaryOp { left, op: Multiply | Divide, right } if is_number(right) => of(left),
        Expr::BinaryOp { left, op: Multiply, right } if is_number(left) => of(right),
        Expr::Function(function) if let FunctionArguments::List(arguments) = &function.args => {
            let adds = ["sum", "count", "count_if"].contains(&&*function.name.to_string().to_lowercase());
            let is_distinct = arguments.duplicate_treatment == Some(DuplicateTreatment::Distinct);
            Some(if adds && !is_distinct { Additivity::Always } else { Additivity::Never })
        }
        _ => Some(Additivity::Never),
    }
}
