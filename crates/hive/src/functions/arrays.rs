//! Arrays. `a[0]` is the first element, and an index outside the array gives NULL.

use std::collections::HashSet;
use std::ops::Range;

use arrow::array::{ArrayRef, new_empty_array};
use arrow::compute::interleave;
use arrow::row::Rows;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::lit;
use itertools::{Itertools, izip};
use terrace_engine::arrow_type;
use terrace_sql::Type;

use super::{Call, maps};
use crate::coerce::{unify, wider};
use crate::error::{Result, invalid};
use crate::kernel::kernel;
use crate::nested::{Shape, gather, pick, presence, sortable};
use crate::rows::Cell;
use crate::time::Clock;
use crate::typed::{Family, Typed, array_of};

pub(super) fn array(call: Call) -> Result<Typed> {
    let (args, element) = unify(call.name, call.args, call.clock)?;
    if args.is_empty() {
        let empty = Shape::from_lengths([Some(0)].into_iter()).list(new_empty_array(&arrow_type(&element)))?;
        return Ok(Typed::new(lit(ScalarValue::try_from_array(&empty, 0)?), array_of(element)));
    }
    Ok(kernel("array", args, array_of(element), |args| {
        let rows = args[0].len();
        let picked: Vec<_> = (0..rows).flat_map(|row| (0..args.len()).map(move |arg| (arg, row))).collect();
        let elements = interleave(&args.iter().map(AsRef::as_ref).collect_vec(), &picked)?;
        Shape::from_lengths(std::iter::repeat_n(Some(args.len()), rows)).list(elements)
    }))
}

/// -1 for NULL.
pub(super) fn size(call: Call) -> Result<Typed> {
    match call.args[0].kind {
        Type::Void => Ok(Typed::int(-1)),
        Type::Array(_) | Type::Map(..) => Ok(kernel("size", call.args, Type::Int, |args| {
            Ok(i32::write(Shape::of(&args[0]).0.rows().map(|row| Some(row.map_or(-1, |row| row.len() as i32)))))
        })),
        _ => call.wrong_type(0, "an array or a map"),
    }
}

pub(super) fn element_type(call: &Call) -> Result<Type> {
    match &call.args[0].kind {
        Type::Array(element) => Ok((**element).clone()),
        _ => call.wrong_type(0, "an array"),
    }
}

pub(crate) fn subscript(value: Typed, index: Typed, clock: Clock) -> Result<Typed> {
    element(Call::new("`[]`", vec![value, index], clock), |index, _| Ok(usize::try_from(index).ok()))
}

/// Counts from 1, or from the end.
pub(super) fn element_at(call: Call) -> Result<Typed> {
    element(call, |index, length| match index {
        0 => invalid("element_at counts from 1, not from 0"),
        1.. => Ok(Some(index as usize - 1)),
        _ => Ok(length.checked_sub(index.unsigned_abs() as usize)),
    })
}

fn element(call: Call, position: fn(i64, usize) -> Result<Option<usize>>) -> Result<Typed> {
    if let Type::Map(key, value) = call.args[0].kind.clone() {
        return maps::lookup(call, &key, *value);
    }
    let kind = element_type(&call)?;
    Ok(kernel(call.name, vec![call.args[0].clone(), call.arg(1, &Type::BigInt)?], kind, move |args| {
        let (shape, elements) = Shape::of(&args[0]);
        let found = shape.rows().zip(i64::read(&args[1])).map(|(row, index)| match row.zip(index) {
            Some((mut row, index)) => position(index, row.len()).map(|at| row.nth(at?)),
            None => Ok(None),
        });
        found.process_results(|found| pick(&elements, found))?
    }))
}

/// NULL if the value is not found but an element is NULL.
pub(super) fn contains(call: Call) -> Result<Typed> {
    let (element, wanted) = (element_type(&call)?, &call.args[1].kind);
    let promotes_to_text = (element == Type::String) != (*wanted == Type::String) && element != Type::Void;
    let Some(kind) = wider(&element, wanted).filter(|_| !promotes_to_text) else {
        return call.wrong_type(1, &element.to_string());
    };
    let args = vec![
        call.args[0].clone().cast(&array_of(kind.clone()), call.clock)?,
        call.args[1].clone().cast(&kind, call.clock)?,
    ];
    Ok(kernel(call.name, args, Type::Boolean, |args| {
        let (shape, elements) = Shape::of(&args[0]);
        let (has_element, has_wanted) = (presence(&elements), presence(&args[1]));
        let (keys, wanted) = (sortable(&[elements])?, sortable(&args[1..])?);
        Ok(bool::write(izip!(0.., shape.rows(), &wanted).map(|(number, row, wanted)| {
            let mut row = row.filter(|_| has_wanted(number))?;
            let found = row.clone().any(|at| keys.row(at).data() == wanted.data());
            (found || row.all(&has_element)).then_some(found)
        })))
    }))
}

pub(super) fn sort(call: Call) -> Result<Typed> {
    let Some(ascending) = call.args.get(1).map_or(Some(true), Typed::constant_boolean) else {
        return invalid("the second argument of sort_array must be true or false");
    };
    rearrange(call, move |row, keys| {
        row.sorted_by(|&a, &b| if ascending { keys.row(a).cmp(&keys.row(b)) } else { keys.row(b).cmp(&keys.row(a)) })
            .collect()
    })
}

pub(super) fn distinct(call: Call) -> Result<Typed> {
    rearrange(call, |row, keys| row.unique_by(|&at| keys.row(at)).collect())
}

pub(super) fn union(call: Call) -> Result<Typed> {
    element_type(&call)?;
    super::call("array_distinct", vec![super::call("concat", call.args, call.clock)?], call.clock)
}

pub(super) fn intersect_or_except(call: Call) -> Result<Typed> {
    sortable_element(&call)?;
    let (keeps_shared, (args, kind)) = (call.name == "array_intersect", unify(call.name, call.args, call.clock)?);
    Ok(kernel(call.name, args, kind, move |args| {
        let ((shape, elements, keys), (other_shape, _, other_keys)) = (with_keys(&args[0])?, with_keys(&args[1])?);
        let kept = shape.rows().zip(other_shape.rows()).map(|(row, other)| {
            let other: HashSet<_> = other?.map(|at| other_keys.row(at).data()).collect();
            let distinct = row?.unique_by(|&at| keys.row(at));
            Some(distinct.filter(|&at| other.contains(keys.row(at).data()) == keeps_shared).collect())
        });
        gather(&elements, kept)
    }))
}

/// The start counts from 1, or from the end.
pub(super) fn slice(call: Call) -> Result<Typed> {
    let kind = array_of(element_type(&call)?);
    let args = vec![call.args[0].clone(), call.arg(1, &Type::Int)?, call.arg(2, &Type::Int)?];
    Ok(kernel(call.name, args, kind, |args| {
        if i32::read(&args[1]).any(|start| start == Some(0)) || i32::read(&args[2]).flatten().any(i32::is_negative) {
            return invalid("slice takes a start other than 0, and a length from 0 up");
        }
        let (shape, elements) = Shape::of(&args[0]);
        let kept = izip!(shape.rows(), i32::read(&args[1]), i32::read(&args[2])).map(|(row, start, length)| {
            let (row, start) = (row?, start?);
            let skipped = if start > 0 {
                start as usize - 1
            } else {
                row.len().checked_sub(start.unsigned_abs() as usize).unwrap_or(row.len())
            };
            Some(row.skip(skipped).take(length? as usize).collect())
        });
        gather(&elements, kept)
    }))
}

/// `choose` gets the positions of one array's elements and their sort keys, and gives the positions to keep.
pub(super) fn rearrange(
    call: Call,
    choose: impl Fn(Range<usize>, &Rows) -> Vec<usize> + Send + Sync + 'static,
) -> Result<Typed> {
    let kind = array_of(sortable_element(&call)?);
    Ok(kernel(call.name, call.args, kind, move |args| {
        let (shape, elements, keys) = with_keys(&args[0])?;
        gather(&elements, shape.rows().map(|row| Some(choose(row?, &keys))))
    }))
}

pub(super) fn min_or_max(call: Call) -> Result<Typed> {
    let (kind, greatest) = (sortable_element(&call)?, call.name == "array_max");
    Ok(kernel(call.name, call.args, kind, move |args| {
        let (shape, elements, keys) = with_keys(&args[0])?;
        let (has_element, key) = (presence(&elements), |at: &usize| keys.row(*at));
        let candidates = shape.rows().map(|row| row.unwrap_or_default().filter(|&at| has_element(at)));
        pick(&elements, candidates.map(|row| if greatest { row.max_by_key(key) } else { row.min_by_key(key) }))
    }))
}

fn sortable_element(call: &Call) -> Result<Type> {
    let element = element_type(call)?;
    if element.holds(|kind| matches!(kind, Type::Map(..))) {
        call.wrong_type(0, "an array without maps")
    } else {
        Ok(element)
    }
}

fn with_keys(lists: &ArrayRef) -> Result<(Shape, ArrayRef, Rows)> {
    let (shape, elements) = Shape::of(lists);
    let keys = sortable(std::slice::from_ref(&elements))?;
    Ok((shape, elements, keys))
}
