//! Percentiles, variance and covariance.

use arrow::array::AsArray;
use arrow::datatypes::Float64Type;

use datafusion::logical_expr::lit;
use terrace_sql::Type;

use super::Options;
use super::collect::collect;
use super::floating::Floating;
use crate::error::{Result, invalid};
use crate::functions::Call;
use crate::kernel::kernel;
use crate::nested::Shape;
use crate::operators::comparable;
use crate::rows::Cell;
use crate::typed::{Typed, array_of};

pub(super) fn spread(call: Call, _: Options) -> Result<Typed> {
    let sample = !call.name.ends_with("_pop");
    let function = match call.name {
        name if name.starts_with("std") => Floating::Deviation { sample },
        name if name.starts_with("var") => Floating::Variance { sample },
        "corr" => Floating::Correlation,
        _ => Floating::Covariance { sample },
    };
    Ok(function.of(call.all_as(&Type::Double)?))
}

/// Exact, and interpolated between the two nearest values. An array of fractions gives an array.
pub(super) fn percentile(call: Call, options: Options) -> Result<Typed> {
    let call = call.or(1, Typed::new(lit(0.5), Type::Double));
    let several = matches!(call.args[1].kind, Type::Array(_));
    let kind = if several { array_of(Type::Double) } else { Type::Double };
    let values = collect(comparable(call.arg(0, &Type::Double)?)?, Options { input_order: Vec::new(), ..options });
    let wanted = call.arg(1, &kind)?;
    let given = wanted.constant().map(|constant| constant.to_array()).transpose()?;
    let given = given.map(|given| if several { Shape::of(&given).1 } else { given });
    let fractions = given.and_then(|given| {
        f64::read(&given).map(|fraction| fraction.filter(|it| (0.0..=1.0).contains(it))).collect::<Option<Vec<_>>>()
    });
    let Some(fractions) = fractions else { return invalid("percentile takes constant fractions from 0 to 1") };
    Ok(kernel("percentile", vec![values, wanted], kind, move |args| {
        let (shape, values) = Shape::of(&args[0]);
        let values = values.as_primitive::<Float64Type>().values();
        let rows = shape.rows().map(|row| {
            let mut sorted = values[row.filter(|row| !row.is_empty())?].to_vec();
            sorted.sort_unstable_by(f64::total_cmp);
            Some(fractions.iter().map(|fraction| interpolate(&sorted, *fraction)).collect::<Vec<_>>())
        });
        if !several {
            return Ok(f64::write(rows.map(|row| row?.pop())));
        }
        let rows: Vec<_> = rows.collect();
        let shape = Shape::from_lengths(rows.iter().map(|row| row.as_ref().map(Vec::len)));
        shape.list(f64::write(rows.into_iter().flatten().flatten().map(Some)))
    }))
}

fn interpolate(sorted: &[f64], fraction: f64) -> f64 {
    let position = (sorted.len() - 1) as f64 * fraction;
    let (low, high) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    if low == high { low } else { low + position.fract() * (high - low) }
}
