//! How late a date a condition lets through, which decides whether a task waits for the day's batch.

use sqlparser::ast::{BinaryOperator, Expr, TypedString, UnaryOperator, Value};

use super::condition::{Named, operands};
use super::{Name, Outliner, arguments, last_part};
use crate::facts::is_past_date;

/// Functions that move their first argument by their second, each with the way that it moves it.
const SHIFTS: [(&str, i64); 6] =
    [("date_add", 1), ("dateadd", 1), ("adddate", 1), ("add_months", 1), ("date_sub", -1), ("subdate", -1)];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Moment {
    /// Nothing says how it stands to the batch's date.
    Unknown,
    /// So many days or periods after that of the variable of this name.
    After(Name, i64),
}

impl Moment {
    /// The variable of the batch's date.
    pub const DATE: &str = "date";

    /// That of a literal's text. `None` if it is no date, or an open end.
    pub fn of_text(text: &str) -> Option<Self> {
        let Some((_, variable)) = text.split_once("${") else { return is_past_date(text).then_some(Self::Unknown) };
        let variable = variable.split('}').next().unwrap_or_default();
        let name = variable.split(':').next().unwrap_or_default();
        Some(match name.strip_prefix(Self::DATE).and_then(|shift| shift.parse().ok()) {
            Some(shift) if name == variable => Self::After(Self::DATE.into(), shift),
            // The day before is mostly in the same month.
            Some(_) => Self::Unknown,
            None => Self::After(name.into(), 0),
        })
    }

    pub fn of(value: &Expr) -> Option<Self> {
        match value {
            Expr::Value(literal) | Expr::TypedString(TypedString { value: literal, .. }) => match &literal.value {
                Value::SingleQuotedString(text) | Value::Number(text, _) | Value::Placeholder(text) => {
                    Self::of_text(text)
                }
                _ => None,
            },
            Expr::Nested(expr) | Expr::Cast { expr, .. } => Self::of(expr),
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => None,
            Expr::Function(call) => {
                let values: Vec<_> = arguments(call).collect();
                match (direction(value), &values[..]) {
                    (Some(direction), [date, amount, ..]) => Some(match (Self::of(date), count(amount)) {
                        (Some(date), Some(count)) => date.moved(count.saturating_mul(direction)),
                        _ => Self::Unknown,
                    }),
                    // It is the clock, whose date is not the batch's.
                    (_, []) => Some(Self::Unknown),
                    _ => values.into_iter().find_map(Self::of).map(Self::respelled),
                }
            }
            _ => Some(Self::Unknown),
        }
    }

    fn moved(self, by: i64) -> Self {
        match self {
            Self::After(name, shift) => Self::After(name, shift.saturating_add(by)),
            Self::Unknown => self,
        }
    }

    /// Passed through a function, which may cut it to its month.
    fn respelled(self) -> Self {
        if matches!(self, Self::After(_, 0)) { self } else { Self::Unknown }
    }
}

/// The column that `test` keeps from being later than some moment.
pub(super) fn upper_limit(outliner: &Outliner, test: &Expr) -> Option<(Named, Moment)> {
    use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, Or};
    let limit = |limited: &Expr, moment: Option<Moment>, is_reached: bool| {
        let moment = moment?.moved(if is_reached { 0 } else { -1 });
        let [column] = outliner.names(limited).try_into().ok()?;
        Some(match limited {
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => (column, moment),
            Expr::Function(call) if direction(limited).is_none() && last_part(&call.name) != "datediff" => {
                (column, moment.respelled())
            }
            _ => (column, Moment::Unknown),
        })
    };
    match test {
        Expr::BinaryOp { left, op: Eq, right } => {
            limit(left, Moment::of(right), true).or_else(|| limit(right, Moment::of(left), true))
        }
        Expr::BinaryOp { left, op: op @ (Lt | LtEq), right } => limit(left, Moment::of(right), *op == LtEq),
        Expr::BinaryOp { left, op: op @ (Gt | GtEq), right } => limit(right, Moment::of(left), *op == GtEq),
        Expr::Between { expr, negated: false, high, .. } => limit(expr, Moment::of(high), true),
        Expr::InList { expr, list, negated: false } => limit(expr, latest(list.iter().map(Moment::of)), true),
        Expr::InSubquery { expr, negated: false, .. } => limit(expr, Some(Moment::Unknown), true),
        Expr::BinaryOp { op: Or, .. } => {
            let each = operands(test, &Or).into_iter().map(|choice| upper_limit(outliner, choice));
            let (mut columns, moments): (Vec<_>, Vec<_>) = each.collect::<Option<_>>()?;
            columns.dedup_by(|one, other| one.0 == other.0);
            let [column] = columns.try_into().ok()?;
            Some((column, latest(moments.into_iter().map(Some))?))
        }
        _ => None,
    }
}

/// One that reaches the day of its variable settles it, whatever else is among them.
fn latest(moments: impl Iterator<Item = Option<Moment>>) -> Option<Moment> {
    let moments: Vec<_> = moments.collect::<Option<_>>()?;
    let latest = moments.iter().max()?;
    let is_sure =
        |it: &Moment| matches!((it, latest), (Moment::After(one, _), Moment::After(other, _)) if one == other);
    let is_settled = matches!(latest, Moment::After(_, 0..)) || moments.iter().all(is_sure);
    Some(if is_settled { latest.clone() } else { Moment::Unknown })
}

fn direction(value: &Expr) -> Option<i64> {
    let Expr::Function(call) = value else { return None };
    let called = last_part(&call.name);
    SHIFTS.iter().find(|(name, _)| *name == called).map(|(_, direction)| *direction)
}

/// `None` unless the amount is written out.
fn count(amount: &Expr) -> Option<i64> {
    match amount {
        Expr::Value(literal) => literal.to_string().trim_matches('\'').parse().ok(),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => count(expr)?.checked_neg(),
        Expr::Nested(expr) | Expr::UnaryOp { op: UnaryOperator::Plus, expr } => count(expr),
        Expr::Function(call) if last_part(&call.name) == "interval" => count(arguments(call).next()?),
        _ => None,
    }
}
