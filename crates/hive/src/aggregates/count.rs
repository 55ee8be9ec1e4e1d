//! `count` and `count_if`.

use datafusion::common::ScalarValue;
use datafusion::functions_aggregate::count::count_udaf;
use datafusion::logical_expr::{Case, Expr, lit};
use terrace_sql::Type;

use super::{Options, aggregate};
use crate::error::Result;
use crate::functions::Call;
use crate::operators::{Nulls, comparable, condition, encoded, true_or_null};
use crate::typed::{Family, Typed};

/// Counts the rows in which no argument is NULL.
pub(super) fn count(mut call: Call, options: Options) -> Result<Typed> {
    if options.distinct {
        call.args = call.args.into_iter().map(comparable).collect::<Result<_>>()?;
    }
    let counted = match &call.args[..] {
        [one] if one.constant_integer().is_some() && !options.distinct => lit(1_i64),
        [one]
            if !options.distinct
                && let Some(holds) = condition_for_constant(&one.expr) =>
        {
            true_or_null(holds.clone())
        }
        [one] if !one.kind.is_nested() && one.kind != Type::Void => one.expr.clone(),
        _ if options.distinct => encoded(call.args, Nulls::Kept).expr,
        several => {
            let whole = several.iter().fold(lit(true), |whole, arg| whole.and(arg.expr.clone().is_not_null()));
            true_or_null(whole)
        }
    };
    Ok(count_of(counted, options.distinct))
}

/// The condition of `CASE WHEN condition THEN 1 END`.
fn condition_for_constant(value: &Expr) -> Option<&Expr> {
    let Expr::Case(Case { expr: None, when_then_expr, else_expr }) = value else { return None };
    let [(holds, then)] = &when_then_expr[..] else { return None };
    let is_null = |value: &Expr| value.as_literal().map(ScalarValue::is_null);
    (is_null(then) == Some(false) && else_expr.as_deref().is_none_or(|other| is_null(other) == Some(true)))
        .then_some(holds)
}

pub(super) fn count_if(call: Call, _: Options) -> Result<Typed> {
    let holds = condition(call.name, call.args[0].clone())?;
    Ok(count_of(true_or_null(holds), false))
}

pub(super) fn count_of(value: Expr, distinct: bool) -> Typed {
    Typed::new(Expr::AggregateFunction(aggregate(count_udaf(), vec![value], distinct)), Type::BigInt)
}
