//! `sum` and `avg`.

use arrow::array::AsArray;
use arrow::datatypes::{DataType, Decimal256Type};
use datafusion::functions_aggregate::sum::sum_udaf;
use datafusion::logical_expr::{Expr, cast};
use terrace_sql::Type;

use super::count::count_of;
use super::floating::Floating;
use super::{Options, aggregate};
use crate::coerce::MAX_PRECISION;
use crate::error::Result;
use crate::functions::Call;
use crate::kernel::kernel;
use crate::operators::{Arithmetic, arithmetic, comparable, decimal, number};
use crate::rows::write_decimals;
use crate::time::Clock;
use crate::typed::{Family, Typed};

/// The digits that a decimal sum has more than its values.
const SUM_DIGITS: u8 = 10;
/// The places that a decimal average has more than its values.
const AVERAGE_PLACES: u8 = 4;

pub(super) fn sum(call: Call, options: Options) -> Result<Typed> {
    let value = number(call.name, call.args[0].clone(), call.clock)?;
    total(value, options.distinct, call.clock)
}

pub(super) fn avg(call: Call, Options { distinct, .. }: Options) -> Result<Typed> {
    let value = number(call.name, call.args[0].clone(), call.clock)?;
    let count = count_of(if distinct { comparable(value.clone())?.expr } else { value.expr.clone() }, distinct);
    if let Type::Decimal { precision, scale } = value.kind {
        let widen = |digits: u8| (digits + AVERAGE_PLACES).min(MAX_PRECISION);
        return decimal::average(
            total(value, distinct, call.clock)?,
            count,
            widen(precision),
            widen(scale),
            call.clock,
        );
    }
    let sum = total(value.cast(&Type::Double, call.clock)?, distinct, call.clock)?;
    arithmetic(Arithmetic::Divide, sum, count, call.clock)
}

fn total(value: Typed, distinct: bool, clock: Clock) -> Result<Typed> {
    let sum = |value| Expr::AggregateFunction(aggregate(sum_udaf(), vec![value], distinct));
    Ok(match value.kind {
        Type::Decimal { precision, scale } if precision + SUM_DIGITS <= MAX_PRECISION => {
            Typed::new(sum(value.expr), Type::Decimal { precision: precision + SUM_DIGITS, scale })
        }
        // Summed in 128 bits this could wrap around, where it must give NULL.
        Type::Decimal { precision, scale } => {
            let kind = Type::Decimal { precision: MAX_PRECISION, scale };
            let wide = Typed::new(sum(cast(value.expr, DataType::Decimal256(precision, scale as i8))), kind.clone());
            kernel("fit_sum", vec![wide], kind, move |sums| {
                write_decimals(
                    sums[0].as_primitive::<Decimal256Type>().iter().map(|sum| sum?.to_i128()),
                    MAX_PRECISION,
                    scale,
                )
            })
        }
        _ if value.kind.is_integer() => Typed::new(sum(value.cast(&Type::BigInt, clock)?.expr), Type::BigInt),
        _ if distinct => Typed::new(sum(comparable(value.cast(&Type::Double, clock)?)?.expr), Type::Double),
        _ => Floating::Sum.of(vec![value.cast(&Type::Double, clock)?]),
    })
}
