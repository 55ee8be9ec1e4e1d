//! How late a date a condition lets through, which decides whether a task waits for the day's batch.

use sqlparser::ast::{BinaryOperator, Expr, TypedString, UnaryOperator, Value};

use super::condition::{Named, operands};
use super::{Name, Outliner, arguments, last_part};
use crate::facts::is_past_date;

/// Functions that move their first argument by their second, each with whether it moves it forwards.
const SHIFTS: [(&str, bool); 7] = [
    ("date_add", true),
    ("dateadd", true),
    ("adddate", true),
    ("add_months", true),
    ("date_sub", false),
    ("subdate", false),
    ("datediff", true),
];

/// Later is greater.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    /// Before the batch's date, or not known to reach it.
    MaybeEarlier,
    /// That of the variable of this name.
    Of(Name),
}

impl Moment {
    /// That of a literal's text. `None` if it is no date, or a later one than the batch's.
    pub fn of_text(text: &str) -> Option<Self> {
        let Some((_, variable)) = text.split_once("${") else {
            return is_past_date(text).then_some(Self::MaybeEarlier);
        };
        match variable.split(['}', ':']).next().unwrap_or_default() {
            shifted if shifted.starts_with("date-") => Some(Self::MaybeEarlier),
            shifted if shifted.starts_with("date+") => None,
            name => Some(Self::Of(name.into())),
        }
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
            Expr::BinaryOp { op: BinaryOperator::Plus, .. } => None,
            Expr::Function(call) => {
                let mut values = arguments(call);
                let Some(forwards) = shift(value) else {
                    // With no argument it is the clock, whose date is not the batch's.
                    let mut values = values.peekable();
                    return if values.peek().is_none() { Some(Self::MaybeEarlier) } else { values.find_map(Self::of) };
                };
                let (date, amount) = (values.next()?, values.next()?);
                match sign(amount) {
                    Some(0) => Self::of(date),
                    Some(sign) if (sign > 0) == forwards => None,
                    _ => Some(Self::MaybeEarlier),
                }
            }
            _ => Some(Self::MaybeEarlier),
        }
    }
}

/// The column that `test` keeps from being later than some moment.
pub(super) fn upper_limit(outliner: &Outliner, test: &Expr) -> Option<(Named, Moment)> {
    use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, Or};
    let limit = |limited: &Expr, moment: Option<Moment>, is_reached: bool| {
        let moment = moment?;
        let [column] = outliner.names(limited).try_into().ok()?;
        let is_moved = shift(limited).is_some() || matches!(limited, Expr::BinaryOp { .. });
        Some((column, if is_reached && !is_moved { moment } else { Moment::MaybeEarlier }))
    };
    match test {
        Expr::BinaryOp { left, op: Eq, right } => {
            limit(left, Moment::of(right), true).or_else(|| limit(right, Moment::of(left), true))
        }
        Expr::BinaryOp { left, op: op @ (Lt | LtEq), right } => limit(left, Moment::of(right), *op == LtEq),
        Expr::BinaryOp { left, op: op @ (Gt | GtEq), right } => limit(right, Moment::of(left), *op == GtEq),
        Expr::Between { expr, negated: false, high, .. } => limit(expr, Moment::of(high), true),
        Expr::InList { expr, list, negated: false } => {
            limit(expr, list.iter().map(Moment::of).collect::<Option<Vec<_>>>()?.into_iter().max(), true)
        }
        Expr::InSubquery { expr, negated: false, .. } => limit(expr, Some(Moment::MaybeEarlier), true),
        Expr::BinaryOp { op: Or, .. } => {
            let each = operands(test, &Or).into_iter().map(|choice| upper_limit(outliner, choice));
            let each = each.collect::<Option<Vec<_>>>()?;
            let is_one_column = each.windows(2).all(|pair| pair[0].0.0 == pair[1].0.0);
            each.into_iter().max_by(|one, other| one.1.cmp(&other.1)).filter(|_| is_one_column)
        }
        _ => None,
    }
}

fn shift(value: &Expr) -> Option<bool> {
    let Expr::Function(call) = value else { return None };
    let called = last_part(&call.name);
    SHIFTS.iter().find(|(name, _)| *name == called).map(|(_, forwards)| *forwards)
}

/// `None` unless the amount is written out.
fn sign(amount: &Expr) -> Option<i64> {
    match amount {
        Expr::Value(literal) => literal.to_string().trim_matches('\'').parse().ok().map(i64::signum),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => sign(expr).map(|sign| -sign),
        Expr::Nested(expr) | Expr::UnaryOp { op: UnaryOperator::Plus, expr } => sign(expr),
        Expr::Function(call) if last_part(&call.name) == "interval" => sign(arguments(call).next()?),
        _ => None,
    }
}
