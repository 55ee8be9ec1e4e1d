//! Which parts of a table a scan's filters leave to read.

use datafusion::common::DFSchema;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::logical_expr::expr_rewriter::unnormalize_col;
use datafusion::physical_expr::create_physical_expr;
use terrace_engine::arrow_schema;

use crate::files::{Parts, Verdict, verdicts};

/// The positions of the parts, in order. A filter that cannot be judged rules nothing out.
pub fn parts_that_may_match<'a>(parts: &dyn Parts, filters: impl IntoIterator<Item = &'a Expr>) -> Vec<usize> {
    let mut kept: Vec<_> = (0..parts.count()).collect();
    let Ok(schema) = DFSchema::try_from(arrow_schema(parts.columns())) else { return kept };
    let physical = |filter: &Expr| {
        create_physical_expr(&unnormalize_col(filter.clone()), &schema, &ExecutionProps::new(), &Default::default())
    };
    for filter in filters.into_iter().flat_map(physical) {
        let verdicts = verdicts(&filter, parts);
        kept.retain(|part| verdicts[*part] != Verdict::NoRow);
    }
    kept
}
