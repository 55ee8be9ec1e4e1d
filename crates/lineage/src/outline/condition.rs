//! What the conditions of a `SELECT` say of its joins and dates. Only `check` asks for this.

use std::ops::ControlFlow;

use sqlparser::ast::{
    self, BinaryOperator, Expr, GroupByExpr, Ident, TableFactor, TableWithJoins, UnaryOperator, Value,
    visit_expressions,
};
use terrace_sql::Span;

use super::formula::column;
use super::moment::{Moment, upper_limit};
use super::{Name, Outliner, arguments, last_part, name};

/// Functions that give NULL if their first argument is NULL.
#[rustfmt::skip]
pub(super) const STRICT: [&str; 30] = [
    "abs", "add_months", "ceil", "date", "date_add", "date_format", "date_sub", "datediff", "day", "floor",
    "from_unixtime", "get_json_object", "hour", "instr", "length", "lower", "ltrim", "month", "regexp_replace",
    "replace", "round", "rtrim", "substr", "substring", "to_date", "trim", "trunc", "unix_timestamp", "upper", "year",
];

/// A column as it is written: the parts of its name, and its place.
pub(crate) struct Named(pub Box<[Name]>, pub Span);

pub(crate) struct Shape {
    pub conditions: Vec<Condition>,
    /// Whether it aggregates with no `GROUP BY`.
    pub is_total: bool,
}

/// One of the tests that `AND` joins in a `WHERE` or an `ON`.
pub(crate) struct Condition {
    /// The names in it, those of its subqueries too. `None` if it is a variable, which may name anything.
    pub names: Option<Vec<Named>>,
    /// Of a `WHERE`.
    pub needs: Needs,
    pub equates: Option<[Named; 2]>,
    /// The column that it holds to one value.
    pub pins: Option<Named>,
    pub limit: Option<(Named, Moment)>,
    pub filters: Filters,
}

/// The tables of which a condition lets no failing row through.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Filters {
    /// `WHERE`.
    All,
    /// The `ON` of an inner or left join, by the alias of its right side.
    Joined(Name),
    Nothing,
}

/// The columns that must not be NULL if a condition is to hold.
pub(crate) enum Needs {
    Column(Named),
    /// With none, it needs nothing.
    All(Vec<Needs>),
    OneOf(Vec<Needs>),
}

const NOTHING: Needs = Needs::All(Vec::new());

impl Outliner<'_> {
    pub(super) fn shape(&self, select: &ast::Select, ons: Vec<(&Expr, Filters)>, aggregates: bool) -> Shape {
        let is_joined = !matches!(&select.from[..], [TableWithJoins { relation, joins }]
            if joins.is_empty() && !matches!(relation, TableFactor::NestedJoin { .. }));
        let clauses = ons.into_iter().chain(select.selection.iter().map(|it| (it, Filters::All)));
        let tests = clauses.flat_map(|(clause, filters)| {
            operands(clause, &BinaryOperator::And).into_iter().map(move |test| (test, filters.clone()))
        });
        let condition = |(test, filters): (&Expr, Filters)| {
            let sides = match test {
                Expr::BinaryOp { left, op: BinaryOperator::Eq | BinaryOperator::Spaceship, right } => {
                    Some([&**left, &**right])
                }
                _ => None,
            };
            let pinned = |[one, other]: [&Expr; 2]| self.named(one).filter(|_| self.names(other).is_empty());
            Condition {
                names: (!is_variable(test)).then(|| if is_joined { self.names(test) } else { Vec::new() }),
                needs: if filters == Filters::All && is_joined { self.needs(test, true) } else { NOTHING },
                equates: sides.and_then(|[left, right]| Some([self.named(left)?, self.named(right)?])),
                pins: sides.and_then(|[left, right]| pinned([left, right]).or_else(|| pinned([right, left]))),
                limit: upper_limit(self, test),
                filters,
            }
        };
        let is_ungrouped =
            matches!(&select.group_by, GroupByExpr::Expressions(keys, more) if keys.is_empty() && more.is_empty());
        Shape { conditions: tests.map(condition).collect(), is_total: aggregates && is_ungrouped }
    }

    pub(super) fn named(&self, expr: &Expr) -> Option<Named> {
        column(expr).map(|idents| self.written(idents))
    }

    fn written(&self, idents: &[Ident]) -> Named {
        let place = idents.iter().map(|ident| ident.span).reduce(|all, next| all.union(&next));
        Named(idents.iter().map(name).collect(), self.place(place.unwrap_or(sqlparser::tokenizer::Span::empty())))
    }

    pub(super) fn names(&self, expr: &Expr) -> Vec<Named> {
        let mut names = Vec::new();
        let _: ControlFlow<()> = visit_expressions(expr, |inner| {
            if let Expr::Identifier(_) | Expr::CompoundIdentifier(_) = inner {
                names.extend(self.named(inner));
            }
            ControlFlow::Continue(())
        });
        names
    }

    /// What `test` needs in order to be `outcome`, and not its opposite or NULL.
    fn needs(&self, test: &Expr, outcome: bool) -> Needs {
        use BinaryOperator::{And, Or};
        match test {
            Expr::Nested(inner) => self.needs(inner, outcome),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => self.needs(expr, !outcome),
            Expr::BinaryOp { op: op @ (And | Or), .. } => {
                let each = operands(test, op).into_iter().map(|it| self.needs(it, outcome)).collect();
                if (*op == And) == outcome { Needs::All(each) } else { Needs::OneOf(each) }
            }
            Expr::IsNotNull(inner) if outcome => self.not_null(inner),
            Expr::IsNull(inner) if !outcome => self.not_null(inner),
            Expr::IsTrue(inner) if outcome => self.needs(inner, true),
            Expr::IsFalse(inner) if outcome => self.needs(inner, false),
            // Nothing is in an empty result, not even NULL.
            Expr::InSubquery { expr, negated, .. } if *negated != outcome => self.not_null(expr),
            Expr::Between { expr, negated, low, high } if *negated != outcome => {
                Needs::All([expr, low, high].map(|it| self.not_null(it)).into())
            }
            _ => self.not_null(test),
        }
    }

    /// What `value` needs in order not to be NULL.
    fn not_null(&self, value: &Expr) -> Needs {
        use BinaryOperator::{Divide, Eq, Gt, GtEq, Lt, LtEq, Minus, Modulo, Multiply, NotEq, Plus};
        match value {
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => self.named(value).map_or(NOTHING, Needs::Column),
            Expr::Nested(expr)
            | Expr::Cast { expr, .. }
            | Expr::UnaryOp { expr, .. }
            | Expr::InList { expr, .. }
            | Expr::Between { expr, .. } => self.not_null(expr),
            Expr::BinaryOp {
                left,
                op: Eq | NotEq | Lt | LtEq | Gt | GtEq | Plus | Minus | Multiply | Divide | Modulo,
                right,
            }
            | Expr::Like { expr: left, pattern: right, .. }
            | Expr::ILike { expr: left, pattern: right, .. }
            | Expr::RLike { expr: left, pattern: right, .. } => {
                Needs::All(vec![self.not_null(left), self.not_null(right)])
            }
            Expr::Function(call) if STRICT.contains(&last_part(&call.name).as_str()) => {
                arguments(call).next().map_or(NOTHING, |first| self.not_null(first))
            }
            _ => NOTHING,
        }
    }
}

/// The operands of a chain of one operator, whatever its brackets.
pub(super) fn operands<'e>(chain: &'e Expr, operator: &BinaryOperator) -> Vec<&'e Expr> {
    let (mut found, mut pending) = (Vec::new(), vec![chain]);
    while let Some(next) = pending.pop() {
        match next {
            Expr::Nested(inner) => pending.push(inner),
            // The parser's form for conditions with a variable between them.
            Expr::Tuple(tests) if *operator == BinaryOperator::And => pending.extend(tests.iter().rev()),
            Expr::BinaryOp { left, op, right } if op == operator => pending.extend([&**right, &**left]),
            operand => found.push(operand),
        }
    }
    found
}

/// Whether it is a variable with no value, which may stand for any SQL.
pub(super) fn is_variable(expr: &Expr) -> bool {
    matches!(expr, Expr::Value(it) if matches!(&it.value, Value::Placeholder(text) if text.contains("${")))
}
