//! The types that Spark converts to without being asked.

use itertools::Itertools;
use terrace_sql::Type;

use crate::error::{Result, invalid};
use crate::time::Clock;
use crate::typed::{Family, Typed, array_of, map_of};

pub(crate) const MAX_PRECISION: u8 = 38;

/// The precision and scale that an integer or decimal type has in decimal arithmetic.
pub(crate) fn as_decimal(kind: &Type) -> Option<(u8, u8)> {
    match kind {
        Type::BigInt => Some((20, 0)),
        _ => kind.exact_digits().map(|(whole, scale)| (whole + scale, scale)),
    }
}

/// The type for values of either type, as in UNION, CASE and `coalesce`.
pub(crate) fn wider(left: &Type, right: &Type) -> Option<Type> {
    use Type::*;
    Some(match (left, right) {
        _ if left == right => left.clone(),
        (Void, other) | (other, Void) => other.clone(),
        _ if left.is_number() && right.is_number() => wider_number(left, right)?,
        _ if left.is_time() && right.is_time() => Timestamp,
        (String, other) | (other, String) if other.is_number() || other.is_time() => String,
        (Array(left), Array(right)) => array_of(wider(left, right)?),
        (Map(key, value), Map(other_key, other_value)) => map_of(wider(key, other_key)?, wider(value, other_value)?),
        (Struct(left), Struct(right)) if left.len() == right.len() => {
            let fields = left.iter().zip(right).map(|((name, kind), (other_name, other_kind))| {
                Some((
                    name.clone(),
                    wider(kind, other_kind).filter(|_| name.to_lowercase() == other_name.to_lowercase())?,
                ))
            });
            Struct(fields.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn wider_number(left: &Type, right: &Type) -> Option<Type> {
    use Type::*;
    if !left.is_decimal() && !right.is_decimal() {
        return [Double, Float, BigInt, Int, SmallInt].into_iter().find(|kind| kind == left || kind == right);
    }
    let Some(((p1, s1), (p2, s2))) = as_decimal(left).zip(as_decimal(right)) else { return Some(Double) };
    let whole = (p1 - s1).max(p2 - s2);
    let scale = s1.max(s2).min(MAX_PRECISION - whole);
    Some(Decimal { precision: whole + scale, scale })
}

/// `what` names the place for the error.
pub(crate) fn widest<'a>(what: &str, kinds: impl Iterator<Item = &'a Type>) -> Result<Type> {
    // Strings go first, as they also reconcile types that have nothing else in common.
    let kinds: Vec<_> = kinds.unique().sorted_by_key(|kind| **kind != Type::String).collect();
    match kinds.iter().try_fold(Type::Void, |so_far, kind| wider(&so_far, kind)) {
        Some(kind) => Ok(kind),
        None => invalid(format!("{what} mixes {}; cast them to one type", kinds.iter().join(" and "))),
    }
}

/// Casts all values to their widest type, and gives that too.
pub(crate) fn unify(what: &str, values: Vec<Typed>, clock: Clock) -> Result<(Vec<Typed>, Type)> {
    let kind = widest(what, values.iter().map(|value| &value.kind))?;
    Ok((values.into_iter().map(|value| value.cast(&kind, clock)).collect::<Result<_>>()?, kind))
}

/// The type in which `=` and `<` compare. Text is read as whatever it is compared with, but as a double beside a decimal
/// with a fraction.
pub(crate) fn compared_as(left: &Type, right: &Type) -> Option<Type> {
    use Type::*;
    match (left, right) {
        (String, Decimal { scale: 1.., .. }) | (Decimal { scale: 1.., .. }, String) => Some(Double),
        (String, other) | (other, String) if !other.is_nested() && *other != Void => Some(other.clone()),
        _ => wider(left, right),
    }
}

/// Whether a function that takes `to` accepts `from`.
pub(crate) fn is_implicit(from: &Type, to: &Type) -> bool {
    match (from, to) {
        _ if from == to => true,
        (Type::Void, _) => true,
        (_, Type::String) => !from.is_nested(),
        (Type::String, _) => to.is_number() || to.is_time() || *to == Type::Binary,
        (Type::Array(from), Type::Array(to)) => is_implicit(from, to),
        _ => from.is_number() && to.is_number() || from.is_time() && to.is_time(),
    }
}
