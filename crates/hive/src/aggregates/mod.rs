//! Aggregate and window functions. Each gives an expression around bare calls of DataFusion's, to which the planner
//! then adds the FILTER and OVER clauses.

mod collect;
mod count;
mod distinct;
mod extreme;
mod floating;
mod key_set;
mod offset;
mod rank;
mod statistics;
mod sum;

use std::sync::Arc;

use datafusion::logical_expr::expr::{AggregateFunction, WindowFunction};
use datafusion::logical_expr::{AggregateUDF, Expr, SortExpr, WindowUDF};
pub(crate) use distinct::count_distinct;

use crate::error::{Result, invalid};
use crate::functions::{ANY, Call, Entry, entry, names_in};
use crate::typed::Typed;

pub(crate) struct Options {
    pub distinct: bool,
    pub ignore_nulls: bool,
    pub windowed: bool,
    /// The order of the subquery that the rows come from.
    pub input_order: Vec<SortExpr>,
}

type Build = fn(Call, Options) -> Result<Typed>;

const AGGREGATES: &[Entry<Build>] = &[
    ("count", 1..=ANY, count::count),
    ("count_if", 1..=1, count::count_if),
    ("sum", 1..=1, sum::sum),
    ("avg mean", 1..=1, sum::avg),
    ("min max", 1..=1, extreme::min_or_max),
    ("min_by max_by", 2..=2, extreme::by),
    ("bool_and every bool_or any some", 1..=1, extreme::all_or_any),
    ("collect_list array_agg", 1..=1, collect::list),
    ("collect_set", 1..=1, collect::set),
    ("percentile", 2..=2, statistics::percentile),
    ("median", 1..=1, statistics::percentile),
    ("stddev std stddev_samp stddev_pop variance var_samp var_pop", 1..=1, statistics::spread),
    ("covar_samp covar_pop corr", 2..=2, statistics::spread),
    ("first first_value last last_value", 1..=2, offset::first_or_last),
    ("nth_value", 2..=2, offset::nth),
    ("lag lead", 1..=3, offset::lag_or_lead),
    ("row_number rank dense_rank percent_rank cume_dist", 0..=0, rank::rank),
    ("ntile", 1..=1, rank::ntile),
];

const TAKE_DISTINCT: &str = "count sum avg mean min max collect_list array_agg collect_set";
const TAKE_IGNORE_NULLS: &str = "first first_value last last_value nth_value lag lead";

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    names_in(AGGREGATES)
}

pub(crate) fn is_known(name: &str) -> bool {
    names().any(|known| known == name)
}

pub(crate) fn call(call: Call, options: Options) -> Result<Typed> {
    for (used, takers, words) in
        [(options.distinct, TAKE_DISTINCT, "DISTINCT"), (options.ignore_nulls, TAKE_IGNORE_NULLS, "IGNORE NULLS")]
    {
        if used && !takers.split(' ').any(|name| name == call.name) {
            return invalid(format!("{words} is not supported in {}", call.name));
        }
    }
    entry(AGGREGATES, &call)?(call, options)
}

fn aggregate(function: Arc<AggregateUDF>, args: Vec<Expr>, distinct: bool) -> AggregateFunction {
    AggregateFunction::new_udf(function, args, distinct, None, Vec::new(), None)
}

fn window(function: Arc<WindowUDF>, args: Vec<Expr>) -> WindowFunction {
    WindowFunction::new(function, args)
}
