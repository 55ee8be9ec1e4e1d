//! DataFusion's optimizer, with a guard before each rule that could change a query's answer.

mod dependencies;
mod null_safe_join;

use std::sync::Arc;

use datafusion::optimizer::{Optimizer, OptimizerRule};

use self::dependencies::ForgetDependencies;
use self::null_safe_join::PlainJoinKeys;

type Rule = Arc<dyn OptimizerRule + Send + Sync>;

pub(crate) fn rules() -> Vec<Rule> {
    Optimizer::new().rules.into_iter().flat_map(|rule| guard(rule.name()).into_iter().chain([rule])).collect()
}

fn guard(rule: &str) -> Option<Rule> {
    match rule {
        "eliminate_join" | "eliminate_duplicated_expr" | "optimize_projections" => Some(Arc::new(ForgetDependencies)),
        "extract_equijoin_predicate" => Some(Arc::new(PlainJoinKeys)),
        _ => None,
    }
}
