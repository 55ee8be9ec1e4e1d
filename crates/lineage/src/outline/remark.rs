//! What an expression does to a column besides using it: compares it, sums it, or keeps its value whole.

use sqlparser::ast::{Expr, Function, TypedString, UnaryOperator, Value, WindowType};
use terrace_sql::Span;

use super::condition::Named;
use super::formula::column;
use super::{Outliner, Use, arguments, last_part};
use crate::{Literal, Operator};

/// Functions from whose result the values of their arguments can be read, with their other names.
#[rustfmt::skip]
pub(super) const KEEP_WHOLE: [&str; 17] = [
    "coalesce", "collect_list", "collect_set", "concat", "concat_ws", "lower", "max", "min", "nvl", "trim", "upper",
    "array_agg", "group_concat", "ifnull", "lcase", "string", "ucase",
];

#[rustfmt::skip]
pub(super) const AGGREGATES: [&str; 27] = [
    "any_value", "approx_count_distinct", "approx_percentile", "array_agg", "avg", "collect_list", "collect_set", "corr",
    "count", "count_if", "first", "group_concat", "last", "listagg", "max", "max_by", "median", "min", "min_by",
    "percentile", "percentile_approx", "stddev", "stddev_pop", "stddev_samp", "string_agg", "sum", "variance",
];

/// How much of a column's value comes through to a result. More is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Passage {
    Masked,
    Whole,
    /// Unchanged.
    Copy,
    /// Unchanged and not yet named: it is there because its table's definition lists it.
    Listed,
}

/// About the column that is used just before it.
pub(crate) enum Remark {
    Compared(Operator, Vec<Literal>),
    /// With the `PARTITION BY` of its window, if it has one.
    Summed(Option<Vec<Named>>),
}

pub(super) fn keeps_whole(function: &str, argument: usize) -> bool {
    KEEP_WHOLE.contains(&function) || function == "if" && argument > 0
}

impl Literal {
    pub(crate) fn new(text: &str, span: Span, is_number: bool) -> Self {
        let is_written = !text.contains("${") && !span.text().contains(['$', '{']);
        Self { text: text.into(), span, is_written, is_number }
    }
}

impl Outliner<'_> {
    /// Uses `subject`, and notes those of `others` that are literals.
    pub(super) fn compared<'e>(
        &mut self,
        subject: &Expr,
        operator: Operator,
        others: impl IntoIterator<Item = &'e Expr>,
        found: &mut Vec<Use>,
    ) {
        let before = found.len();
        self.masked(subject, found);
        if self.is_detailed && found.len() > before && column(subject).is_some() {
            let literals: Vec<_> = others.into_iter().filter_map(|other| self.literal(other)).collect();
            found.extend((!literals.is_empty()).then(|| Use::Remark(Box::new(Remark::Compared(operator, literals)))));
        }
    }

    fn literal(&self, expr: &Expr) -> Option<Literal> {
        match expr {
            Expr::Value(literal) | Expr::TypedString(TypedString { value: literal, .. }) => match &literal.value {
                Value::SingleQuotedString(text) => Some(Literal::new(text, self.place(literal.span), false)),
                Value::Number(text, _) => Some(Literal::new(text, self.place(literal.span), true)),
                _ => None,
            },
            Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
                self.literal(expr).map(|it| Literal { text: format!("-{}", it.text).into(), ..it })
            }
            Expr::Nested(expr) | Expr::Cast { expr, .. } => self.literal(expr),
            _ => None,
        }
    }

    /// Notes a call whose arguments have just been used.
    pub(super) fn remark_on(&mut self, call: &Function, called: &str, found: &mut Vec<Use>) {
        self.aggregates |= call.over.is_none() && AGGREGATES.contains(&called);
        let Some(summed) = arguments(call).next().filter(|_| called == "sum").and_then(summed_column) else { return };
        // A remark is about the last use, and a default for NULL may have come after the column.
        let before = found.len();
        self.masked(summed, found);
        if found.len() > before {
            let keys = match &call.over {
                None => None,
                Some(WindowType::WindowSpec(window)) if window.window_name.is_none() => {
                    Some(window.partition_by.iter().filter_map(|key| self.named(key)).collect())
                }
                Some(_) => return,
            };
            found.push(Use::Remark(Box::new(Remark::Summed(keys))));
        }
    }
}

/// The column whose values an expression gives, but for their type and a default for NULL.
fn summed_column(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => summed_column(inner),
        Expr::Function(call) if matches!(&*last_part(&call.name), "nvl" | "coalesce" | "ifnull") => {
            summed_column(arguments(call).next()?)
        }
        _ => column(expr).map(|_| expr),
    }
}
