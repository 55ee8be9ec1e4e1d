//! Conditions and CASE.

use datafusion::logical_expr::{Case, Expr};
use terrace_sql::Type;

use crate::coerce::unify;
use crate::error::{Result, invalid};
use crate::time::Clock;
use crate::typed::{Typed, exprs};

/// `what` names the place for the error.
pub(crate) fn condition(what: &str, value: Typed) -> Result<Expr> {
    match value.kind {
        Type::Boolean => Ok(value.expr),
        Type::Void => Ok(Typed::null(&Type::Boolean)?.expr),
        kind => invalid(format!("{what} takes a condition, not {kind}")),
    }
}

/// `results` has one value for each condition, and may end with one for ELSE.
pub(crate) fn case(conditions: Vec<Expr>, results: Vec<Typed>, clock: Clock) -> Result<Typed> {
    let (results, kind) = unify("CASE or IF", results, clock)?;
    if kind == Type::Void {
        return Typed::null(&kind);
    }
    let mut results = exprs(results).into_iter().map(Box::new);
    let branches = conditions.into_iter().map(Box::new).zip(results.by_ref()).collect();
    Ok(Typed::new(Expr::Case(Case::new(None, branches, results.next())), kind))
}
