//! `count` and `count_if`.

use datafusion::functions_aggregate::count::count_udaf;
use datafusion::logical_expr::{Expr, lit};
use terrace_sql::Type;

use super::{Options, aggregate};
use crate::error::Result;
use crate::functions::Call;

use crate::operators::{Nulls, case, comparable, condition, encoded};

use crate::typed::{Family, Typed};

/// Counts the rows in which no argument is NULL.
pub(super) fn count(mut call: Call, options: Options) -> Result<Typed> {
    if options.distinct {
        call.args = call.args.into_iter().map(comparable).collect::<Result<_>>()?;
    }
    let counted = match &call.args[..] {
        [one] if one.constant_integer().is_some() && !options.distinct => lit(1_i64),
        [one] if !one.kind.is_nested() && one.kind != Type::Void => one.expr.clone(),
        _ if options.distinct => encoded(call.args, Nulls::Kept).expr,
        several => {
            let whole = several.iter().fold(lit(true), |whole, arg| whole.and(arg.expr.clone().is_not_null()));
            case(vec![whole], vec![Typed::int(1)], call.clock)?.expr
        }
    };
    Ok(count_of(counted, options.distinct))
}

pub(super) fn count_if(call: Call, _: Options) -> Result<Typed> {
    let holds = condition(call.name, call.args[0].clone())?;
    Ok(count_of(case(vec![holds], vec![Typed::int(1)], call.clock)?.expr, false))
}

pub(super) fn count_of(value: Expr, distinct: bool) -> Typed {
    Typed::new(Expr::AggregateFunction(aggregate(count_udaf(), vec![value], distinct)), Type::BigInt)
}
