//! The names that an expression uses, and for what.

use std::convert::Infallible;
use std::ops::ControlFlow;

use smol_str::ToSmolStr;
use sqlparser::ast::{
    self, AccessExpr, BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentClause,
    FunctionArguments, Ident, NamedWindowExpr, Subscript, Visit, Visitor, WindowType,
};
use terrace_sql::{Expression, Span};

use super::remark::keeps_whole;
use super::{Formula, Name, Outliner, Passage, Use, last_part, name, parts, value_of};
use crate::{Operator, Site};

impl Outliner<'_> {
    pub(super) fn formula(&mut self, expr: &Expr) -> Formula {
        let mut uses = Vec::new();
        self.passing(if column(expr).is_some() { Passage::Copy } else { Passage::Whole }, expr, &mut uses);
        // A constant starts no edge, so nobody will ask for its text.
        let mut text = if uses.is_empty() { Name::default() } else { expr.to_smolstr() };
        // sqlparser prints strings unescaped. Doing better takes a copy of the tree.
        if text.contains('\\') {
            text = Expression::from_ast(expr.clone(), self.statement.clone()).to_smolstr();
        }
        self.with_site(text, column(expr).is_some(), uses)
    }

    /// `None` if it uses no column.
    pub fn clause<'e>(&mut self, label: &'static str, keys: impl IntoIterator<Item = &'e Expr>) -> Option<Formula> {
        let mut uses = Vec::new();
        for key in keys {
            match key {
                Expr::Value(literal) if label.ends_with(" BY") => {
                    let position = literal.to_smolstr().parse::<usize>().ok();
                    uses.extend(position.and_then(|position| position.checked_sub(1)).map(Use::Item));
                }
                _ if label == "VALUES" => self.passing(Passage::Whole, key, &mut uses),
                _ => self.masked(key, &mut uses),
            }
        }
        (!uses.is_empty()).then(|| self.with_site(Name::new_static(label), false, uses))
    }

    pub(super) fn with_site(&self, text: Name, is_copy: bool, mut uses: Vec<Use>) -> Formula {
        uses.shrink_to_fit();
        let mut places = uses.iter().filter_map(|it| match it {
            Use::Column(_, place, _) => Some(place.clone()),
            Use::Keys(keys) => Some(keys.site.span.range.clone()),
            _ => None,
        });
        let first = places.next().unwrap_or_else(|| self.statement.range.clone());
        let range = places.fold(first, |all, next| all.start.min(next.start)..all.end.max(next.end));
        Formula { site: Site::new(text, Span { source: self.statement.source.clone(), range }, is_copy), uses }
    }

    fn passing(&mut self, passage: Passage, expr: &Expr, found: &mut Vec<Use>) {
        let outer = std::mem::replace(&mut self.passage, passage);
        self.uses(expr, found);
        self.passage = outer;
    }

    /// For an operand whose value cannot be read from the result.
    pub(super) fn masked(&mut self, expr: &Expr, found: &mut Vec<Use>) {
        self.passing(Passage::Masked, expr, found);
    }

    fn uses(&mut self, expr: &Expr, found: &mut Vec<Use>) {
        match expr {
            Expr::Value(_) => {}
            Expr::Identifier(ident) => self.column(&[ident], found),
            Expr::CompoundIdentifier(idents) => self.column(idents, found),
            Expr::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain, found),
            Expr::Nested(inner) | Expr::Cast { expr: inner, .. } | Expr::Trim { expr: inner, trim_what: None, .. } => {
                self.uses(inner, found);
            }
            Expr::Trim { expr, trim_what: Some(what), .. } => {
                self.masked(what, found);
                self.uses(expr, found);
            }
            Expr::IsNull(inner) | Expr::IsNotNull(inner) => self.masked(inner, found),
            Expr::BinaryOp { left, op: BinaryOperator::StringConcat, right } => {
                [left, right].into_iter().for_each(|it| self.uses(it, found));
            }
            Expr::BinaryOp { left, op: op @ (BinaryOperator::Eq | BinaryOperator::NotEq), right } => {
                let operator = if *op == BinaryOperator::Eq { Operator::Equal } else { Operator::NotEqual };
                self.compared(left, operator, [&**right], found);
                self.compared(right, operator, [&**left], found);
            }
            Expr::BinaryOp { left, right, .. } => [left, right].into_iter().for_each(|it| self.masked(it, found)),
            Expr::InList { expr, list, .. } => {
                self.compared(expr, Operator::In, list, found);
                list.iter().for_each(|it| self.masked(it, found));
            }
            Expr::Case { operand, conditions, else_result, .. } => {
                if let Some(operand) = operand {
                    self.compared(operand, Operator::Equal, conditions.iter().map(|it| &it.condition), found);
                }
                for branch in conditions {
                    self.masked(&branch.condition, found);
                    self.uses(&branch.result, found);
                }
                else_result.iter().for_each(|it| self.uses(it, found));
            }
            Expr::Subquery(query) => found.push(Use::Query(Box::new(self.query(query)), self.passage)),
            Expr::Function(function) => self.call(function, found),
            Expr::Exists { subquery, .. } => found.push(Use::Exists(Box::new(self.query(subquery)))),
            Expr::Lambda(lambda) => {
                let outer = self.parameters.len();
                self.parameters.extend(lambda.params.iter().map(|parameter| name(&parameter.name)));
                self.uses(&lambda.body, found);
                self.parameters.truncate(outer);
            }
            _ => {
                let ControlFlow::Continue(()) = expr.visit(&mut Operands { outliner: self, found, depth: 0 });
            }
        }
    }

    fn column(&mut self, idents: &[impl std::borrow::Borrow<Ident>], found: &mut Vec<Use>) {
        let (Some(first), Some(last)) = (idents.first(), idents.last()) else { return };
        let names: Box<[Name]> = idents.iter().map(|ident| name(ident.borrow())).collect();
        if !self.parameters.contains(&names[0]) {
            let place = self.place(first.borrow().span.union(&last.borrow().span));
            found.push(Use::Column(names, place.range, self.passage));
        }
    }

    /// `t.items[0].price`: the dotted names in front are the column, and later ones are fields.
    fn access(&mut self, root: &Expr, chain: &[AccessExpr], found: &mut Vec<Use>) {
        let fields = chain.iter().map_while(|step| match step {
            AccessExpr::Dot(Expr::Identifier(field)) => Some(field),
            _ => None,
        });
        match column(root) {
            Some(idents) => self.column(&idents.iter().chain(fields).collect::<Vec<_>>(), found),
            None => self.uses(root, found),
        }
        for step in chain {
            match step {
                AccessExpr::Dot(Expr::Identifier(_)) => {}
                AccessExpr::Dot(inner) | AccessExpr::Subscript(Subscript::Index { index: inner }) => {
                    self.masked(inner, found)
                }
                AccessExpr::Subscript(Subscript::Slice { lower_bound, upper_bound, stride }) => {
                    [lower_bound, upper_bound, stride].into_iter().flatten().for_each(|it| self.masked(it, found));
                }
            }
        }
    }

    fn call(&mut self, function: &Function, found: &mut Vec<Use>) {
        let called = last_part(&function.name);
        let mut order: Vec<&Expr> = function.within_group.iter().map(|key| &key.expr).collect();
        match &function.args {
            FunctionArguments::None => {}
            FunctionArguments::Subquery(query) => found.push(Use::Query(Box::new(self.query(query)), Passage::Masked)),
            FunctionArguments::List(list) => {
                self.arguments(&called, &list.args, called == "count" && list.duplicate_treatment.is_none(), found);
                if self.is_detailed {
                    self.remark_on(function, &called, found);
                }
                for clause in &list.clauses {
                    if let FunctionArgumentClause::OrderBy(keys) = clause {
                        order.extend(keys.iter().map(|key| &key.expr));
                    }
                }
            }
        }
        // These return one of the values that they are given in order.
        if called.starts_with("percentile") || called == "mode" {
            order.drain(..).for_each(|it| self.masked(it, found));
        }
        let window = function.over.as_ref().and_then(|over| self.window(over));
        let keys = [self.clause("WITHIN GROUP", order), self.clause("FILTER", function.filter.as_deref()), window];
        found.extend(keys.into_iter().flatten().map(|keys| Use::Keys(Box::new(keys))));
    }

    pub(super) fn arguments(
        &mut self,
        called: &str,
        arguments: &[FunctionArg],
        counts_rows: bool,
        found: &mut Vec<Use>,
    ) {
        for (at, argument) in arguments.iter().map(value_of).enumerate() {
            let passage = if self.is_detailed && keeps_whole(called, at) { self.passage } else { Passage::Masked };
            match argument {
                FunctionArgExpr::Expr(expr) => self.passing(passage, expr, found),
                _ if counts_rows => {}
                FunctionArgExpr::QualifiedWildcard(table) => {
                    found.push(Use::Star(parts(table).map(name).collect(), passage))
                }
                FunctionArgExpr::Wildcard | FunctionArgExpr::WildcardWithOptions(_) => {
                    found.push(Use::Star(Vec::new(), passage))
                }
            }
        }
    }

    fn window(&mut self, over: &WindowType) -> Option<Formula> {
        // They are taken away meanwhile, so that a window that names itself ends the search.
        let defined = std::mem::take(&mut self.windows);
        let mut unused: Vec<_> = defined.iter().collect();
        let mut specs = Vec::new();
        let (mut spec, mut base) = match over {
            WindowType::WindowSpec(spec) => (Some(spec), spec.window_name.as_ref()),
            WindowType::NamedWindow(window) => (None, Some(window)),
        };
        specs.extend(spec);
        while let Some(at) = base.and_then(|base| unused.iter().position(|it| name(&it.0) == name(base))) {
            (spec, base) = match &unused.swap_remove(at).1 {
                NamedWindowExpr::WindowSpec(spec) => (Some(spec), spec.window_name.as_ref()),
                NamedWindowExpr::NamedWindow(window) => (None, Some(window)),
            };
            specs.extend(spec);
        }
        let keys = specs.iter().flat_map(|it| it.partition_by.iter().chain(it.order_by.iter().map(|key| &key.expr)));
        let keys = self.clause("OVER", keys);
        self.windows = defined;
        keys
    }
}

/// Hands the operands of any other expression to the outliner, so that no kind of expression can hide a column.
struct Operands<'o, 'a> {
    outliner: &'o mut Outliner<'a>,
    found: &'o mut Vec<Use>,
    depth: usize,
}

impl Operands<'_, '_> {
    fn enter(&mut self, outline: impl FnOnce(&mut Outliner, &mut Vec<Use>)) -> ControlFlow<Infallible> {
        if self.depth == 1 {
            outline(self.outliner, self.found);
        }
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn leave(&mut self) -> ControlFlow<Infallible> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}

impl Visitor for Operands<'_, '_> {
    type Break = Infallible;

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<Infallible> {
        self.enter(|outliner, found| outliner.masked(expr, found))
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<Infallible> {
        self.leave()
    }

    fn pre_visit_query(&mut self, query: &ast::Query) -> ControlFlow<Infallible> {
        self.enter(|outliner, found| found.push(Use::Query(Box::new(outliner.query(query)), Passage::Masked)))
    }

    fn post_visit_query(&mut self, _: &ast::Query) -> ControlFlow<Infallible> {
        self.leave()
    }
}

/// The parts of a name that is all of the expression.
pub(super) fn column(expr: &Expr) -> Option<&[Ident]> {
    match expr {
        Expr::Identifier(ident) => Some(std::slice::from_ref(ident)),
        Expr::CompoundIdentifier(idents) => Some(idents),
        Expr::Nested(inner) => column(inner),
        _ => None,
    }
}
