//! The functions that number the rows of a window.

use datafusion::functions_window::{cume_dist, ntile, rank, row_number};
use datafusion::logical_expr::lit;
use terrace_sql::Type;

use super::{Options, window};
use crate::error::{Result, invalid};
use crate::functions::Call;
use crate::typed::Typed;

pub(super) fn rank(call: Call, _: Options) -> Result<Typed> {
    let (function, kind) = match call.name {
        "rank" => (rank::rank_udwf(), Type::Int),
        "dense_rank" => (rank::dense_rank_udwf(), Type::Int),
        "percent_rank" => (rank::percent_rank_udwf(), Type::Double),
        "cume_dist" => (cume_dist::cume_dist_udwf(), Type::Double),
        _ => (row_number::row_number_udwf(), Type::Int),
    };
    Ok(Typed::conformed(window(function, Vec::new()).into(), kind))
}

pub(super) fn ntile(call: Call, _: Options) -> Result<Typed> {
    match call.args[0].constant_integer() {
        Some(buckets @ 1..) => Ok(Typed::conformed(window(ntile::ntile_udwf(), vec![lit(buckets)]).into(), Type::Int)),
        _ => invalid("ntile takes a constant number of buckets, from 1 up"),
    }
}
