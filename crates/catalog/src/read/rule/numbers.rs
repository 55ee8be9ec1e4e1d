//! The numbers in a rule's options.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, Signed};

use super::super::node::{Fields, Node};
use crate::Limits;

/// The most periods that a rule looks back over.
const MAX_PERIODS: i16 = 1_000;
/// More than any engine's numbers have. An exponent beyond it would only cost memory.
const MAX_DIGITS: u64 = 400;

/// A bound as it was written.
pub(super) struct Amount {
    pub number: BigDecimal,
    pub is_percent: bool,
}

pub(super) fn number(text: &str) -> Option<BigDecimal> {
    text.parse::<f64>().ok()?;
    let number: BigDecimal = text.parse().ok()?;
    (number.digits().max(number.fractional_digit_count().unsigned_abs()) <= MAX_DIGITS).then_some(number)
}

pub(super) fn amount(node: Node<'_>) -> Option<Amount> {
    let text = node.text()?.trim();
    let digits = text.strip_suffix(['%', '％']);
    match number(digits.unwrap_or(text).trim()) {
        Some(number) => Some(Amount { number, is_percent: digits.is_some() }),
        None => node.fail(format!("`{text}` is not a number"), "write it like 500 or -0.25, with no separators"),
    }
}

/// What `within` takes.
pub(super) fn margin(node: Node<'_>) -> Option<Amount> {
    let amount = amount(node)?;
    if amount.number.is_negative() {
        return node.fail("`within` cannot be negative", "it stands for both directions; remove the sign");
    }
    Some(amount)
}

/// `min` and `max`, or `within`, and whether they are percents.
pub(super) fn limits_or_percents(fields: &Fields<'_>) -> Option<(Limits, bool)> {
    if let Some(within) = fields.get("within") {
        fields.forbid(["min", "max"], "`within`", "`within: x` means from -x to x; keep it, or the two bounds");
        return margin(within).map(|within| (Limits::within(within.number), within.is_percent));
    }
    let (min, max) =
        bounds(fields, amount, |min, max| (min.is_percent == max.is_percent).then(|| min.number.cmp(&max.number)))?;
    let in_percent = min.iter().chain(&max).any(|bound| bound.is_percent);
    Some((Limits { min: min.map(|min| min.number), max: max.map(|max| max.number) }, in_percent))
}

pub(super) fn limits(fields: &Fields<'_>) -> Option<Limits> {
    match limits_or_percents(fields)? {
        (limits, false) => Some(limits),
        (_, true) => fields.node.key().fail("this rule's bounds cannot be percents", "write plain numbers"),
    }
}

/// `default` if no bound is given.
pub(super) fn limits_or(fields: &Fields<'_>, default: Limits) -> Option<Limits> {
    if ["min", "max", "within"].iter().any(|key| fields.get(key).is_some()) { limits(fields) } else { Some(default) }
}

pub(super) fn bounds<'a, T>(
    fields: &Fields<'a>,
    read: fn(Node<'a>) -> Option<T>,
    compare: fn(&T, &T) -> Option<Ordering>,
) -> Option<(Option<T>, Option<T>)> {
    if fields.get("min").or(fields.get("max")).is_none() {
        return fields.lacks(&["min", "max"], "add at least one, as in `min: 1`");
    }
    let (min, max) = (fields.read("min", read), fields.read("max", read));
    match min.as_ref().zip(max.as_ref()).map(|(min, max)| compare(min, max)) {
        Some(None) => fields.get("max")?.fail("`min` and `max` are of two kinds", "write both in the same way"),
        Some(Some(Ordering::Greater)) => fields.get("max")?.fail("`max` is below `min`", "swap them"),
        _ => Some((min, max)),
    }
}

pub(super) fn periods(node: Node<'_>, least: i16) -> Option<i16> {
    let count = node.count()?;
    let periods = i16::try_from(count).ok().filter(|count| (least..=MAX_PERIODS).contains(count));
    periods.or_else(|| node.fail(format!("this cannot be {count}"), format!("write {least} to {MAX_PERIODS}")))
}
