//! Comparisons. NaN equals NaN and is greater than every number; -0.0 equals 0.0.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StructArray};
use arrow::datatypes::{DataType, Float32Type, Float64Type};
use datafusion::logical_expr::{Expr, Operator, binary_expr, lit};
use itertools::Itertools;
use terrace_sql::Type;

use crate::coerce::{compared_as, unify};
use crate::error::{Result, invalid};
use crate::kernel::kernel;
use crate::nested::{Shape, presence, sortable};
use crate::rows::write_texts;
use crate::time::Clock;
use crate::typed::{Family, Typed, exprs};

/// The value in the form that Arrow compares, sorts and groups as Spark does.
pub(crate) fn comparable(value: Typed) -> Result<Typed> {
    if value.kind.holds(|kind| matches!(kind, Type::Map(..))) {
        return invalid(format!("values of type {} cannot be compared, sorted or grouped", value.kind));
    }
    if !value.kind.holds(Type::is_float) {
        return Ok(value);
    }
    let kind = value.kind.clone();
    Ok(kernel("canonical", vec![value], kind, |args| canonical(&args[0])))
}

/// Arrays and structs become text, as DataFusion's steps do not agree on where the NULLs inside them sort.
pub(crate) fn sort_key(value: Typed) -> Result<Expr> {
    let value = comparable(value)?;
    Ok(if value.kind.is_nested() { encoded(vec![value], Nulls::Kept) } else { value }.expr)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Nulls {
    /// A NULL among the values gives NULL.
    Kept,
    Encoded,
}

/// Text that compares as the values do. It is not bytes, because a window cannot be ordered by those.
pub(crate) fn encoded(values: Vec<Typed>, nulls: Nulls) -> Typed {
    let name = encoding(nulls) + &values.iter().map(|value| &value.kind).join("_");
    kernel(&name, values, Type::String, move |columns| {
        let (rows, present): (_, Vec<_>) = (sortable(columns)?, columns.iter().map(presence).collect());
        Ok(write_texts(rows.num_rows(), |at, text| {
            let has_text = nulls == Nulls::Encoded || present.iter().all(|has_value| has_value(at));
            has_text.then(|| text.extend(rows.row(at).data().iter().copied().map(char::from)))
        }))
    })
}

/// The values of a call that [`encoded`] made with [`Nulls::Kept`].
pub(crate) fn encoded_values(expr: &Expr) -> Option<&[Expr]> {
    let Expr::ScalarFunction(call) = expr else { return None };
    call.name().starts_with(&encoding(Nulls::Kept)).then_some(&call.args)
}

fn encoding(nulls: Nulls) -> String {
    format!("encode_{nulls:?}_")
}

/// Leaves one bit pattern for NaN and one for zero.
pub(crate) fn canonical(array: &ArrayRef) -> Result<ArrayRef> {
    Ok(match array.data_type() {
        DataType::Float32 => Arc::new(
            array
                .as_primitive::<Float32Type>()
                .unary::<_, Float32Type>(|x| if x.is_nan() { f32::NAN } else { x + 0.0 }),
        ),
        DataType::Float64 => Arc::new(
            array
                .as_primitive::<Float64Type>()
                .unary::<_, Float64Type>(|x| if x.is_nan() { f64::NAN } else { x + 0.0 }),
        ),
        DataType::List(_) => {
            let (shape, elements) = Shape::of(array);
            shape.list(canonical(&elements)?)?
        }
        DataType::Struct(fields) => {
            let columns = array.as_struct().columns().iter().map(canonical).collect::<Result<_>>()?;
            Arc::new(StructArray::try_new(fields.clone(), columns, array.nulls().cloned())?)
        }
        _ => array.clone(),
    })
}

pub(crate) fn compare(operator: Operator, left: Typed, right: Typed, clock: Clock) -> Result<Typed> {
    let ordering = matches!(operator, Operator::Lt | Operator::LtEq | Operator::Gt | Operator::GtEq);
    let kind = match (&left.kind, &right.kind) {
        (Type::Void, Type::Void) => Some(Type::Boolean),
        (Type::Boolean, other) | (other, Type::Boolean) if other.is_number() && !ordering => Some(other.clone()),
        (left, right) => compared_as(left, right),
    };
    let Some(kind) = kind else {
        return invalid(format!("{} cannot be compared with {}; cast one of them", left.kind, right.kind));
    };
    let (left, right) = (comparable(left.cast(&kind, clock)?)?, comparable(right.cast(&kind, clock)?)?);
    Ok(Typed::boolean(binary_expr(left.expr, operator, right.expr)))
}

/// Unlike `=`, it compares a number with text as text.
pub(crate) fn in_list(value: Typed, mut list: Vec<Typed>, clock: Clock) -> Result<Typed> {
    list.push(value);
    let (list, kind) = unify("IN", list, clock)?;
    let mut list = exprs(list.into_iter().map(comparable).collect::<Result<_>>()?);
    let Some(value) = list.pop().filter(|_| kind != Type::Void) else { return Typed::null(&Type::Boolean) };
    // DataFusion merges IN lists as if they were sets of distinct constants, so nothing else may be in one.
    let is_listed = |item: &Expr| item.as_literal().is_some_and(|item| !item.is_null()) || value.is_volatile();
    let (listed, others): (Vec<_>, Vec<_>) = list.into_iter().partition(is_listed);
    let listed = (!listed.is_empty()).then(|| value.clone().in_list(listed, false));
    let others = others.into_iter().map(|other| value.clone().eq(other));
    Ok(Typed::boolean(listed.into_iter().chain(others).tree_reduce(Expr::or).unwrap_or_else(|| lit(false))))
}
