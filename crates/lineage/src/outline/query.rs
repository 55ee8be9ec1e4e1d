//! The outline of a query's clauses.

use smol_str::format_smolstr;
use sqlparser::ast::{
    self, AccessExpr, ConnectByKind, Distinct, Expr, GroupByExpr, GroupByWithModifier, LimitClause, OrderByKind,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, SetOperator, SetQuantifier, WildcardAdditionalOptions,
};
use terrace_sql::ColumnPattern;

use super::condition::{STRICT, is_variable};
use super::formula::column;
use super::from::{alias, conditions};
use super::generator::generated_by;
use super::remark::{AGGREGATES, KEEP_WHOLE};
use super::{
    Alias, Aliases, Body, Cte, Formula, Generated, Generator, Input, Item, Join, Name, Outliner, Query, Select,
    SetOperation, Star, Use, last_part, name, parts,
};
use crate::Site;

impl Outliner<'_> {
    /// Its tables must have been qualified, so that a name of one part is a CTE.
    pub fn query(&mut self, query: &ast::Query) -> Query {
        let ctes = query.with.iter().flat_map(|with| &with.cte_tables);
        let ctes = ctes.map(|cte| Cte { alias: alias(Some(&cte.alias)), query: self.query(&cte.query) }).collect();
        let mut body = self.body(&query.body);
        if let Some(OrderByKind::Expressions(keys)) = query.order_by.as_ref().map(|order| &order.kind)
            && let Some(keys) = self.clause("ORDER BY", keys.iter().map(|key| &key.expr))
        {
            let mut select = match body {
                Body::Select(select) => select,
                other => Box::new(self.all_of(Join::of(Input::Query(Box::new(other.into())), Alias::default()))),
            };
            select.clauses.push((keys, Aliases::First));
            body = Body::Select(select);
        }
        let is_one_row = matches!(&query.limit_clause,
            Some(LimitClause::LimitOffset { limit: Some(Expr::Value(rows)), .. }) if rows.to_string() == "1");
        Query { ctes, recursive: query.with.as_ref().is_some_and(|with| with.recursive), body, is_one_row }
    }

    fn body(&mut self, body: &SetExpr) -> Body {
        match body {
            SetExpr::Select(select) => Body::Select(Box::new(self.select(select))),
            SetExpr::Query(query) => Body::Query(Box::new(self.query(query))),
            SetExpr::SetOperation { left, op, set_quantifier, right } => Body::Set(Box::new(SetOperation {
                left: self.body(left),
                right: self.body(right),
                subtracts: matches!(op, SetOperator::Except | SetOperator::Minus),
                compares: *op != SetOperator::Union || *set_quantifier != SetQuantifier::All,
                site: Site::new(op.to_string(), self.statement.clone(), false),
            })),
            SetExpr::Values(values) => {
                let width = values.rows.first().map_or(0, |row| row.content.len());
                let item = |at: usize| {
                    let cells = values.rows.iter().filter_map(|row| row.content.get(at));
                    let formula = self.clause("VALUES", cells).unwrap_or_else(|| self.constant());
                    Item::One(Some(format_smolstr!("col{}", at + 1)), formula)
                };
                let items = (0..width).map(item).collect();
                self.is_vague |= values.rows.iter().any(|row| row.content.iter().any(is_variable));
                let rows = Select { items, ..Select::default() };
                Body::Query(Box::new(Query { is_one_row: values.rows.len() == 1, ..rows.into() }))
            }
            // The parser gives no other kind.
            _ => Body::Select(Box::default()),
        }
    }

    pub(super) fn constant(&self) -> Formula {
        self.with_site(Name::default(), false, Vec::new())
    }

    fn select(&mut self, select: &ast::Select) -> Select {
        let outer_windows = std::mem::replace(&mut self.windows, select.named_window.clone());
        let outer_aggregates = std::mem::take(&mut self.aggregates);
        let mut from: Vec<Join> = select.from.iter().flat_map(|tables| self.joins(tables)).collect();
        for view in &select.lateral_views {
            let generator = self.generator(&view.lateral_view, view.lateral_col_alias.iter().map(name).collect());
            let alias = Alias { name: last_part(&view.lateral_view_name), columns: Vec::new() };
            from.push(Join::of(Input::Generator(generator), alias));
        }
        let items = select.projection.iter().map(|item| self.item(item)).collect();
        self.is_vague |= self.is_detailed && (may_call_own_generator(select) || may_join_more(select));

        let mut groups = Vec::new();
        if let GroupByExpr::Expressions(keys, modifiers) = &select.group_by {
            groups.extend(keys);
            groups.extend(modifiers.iter().filter_map(|modifier| match modifier {
                GroupByWithModifier::GroupingSets(sets) => Some(sets),
                _ => None,
            }));
        }
        let hierarchy = select.connect_by.iter().flat_map(|clause| match clause {
            ConnectByKind::ConnectBy { relationships, .. } => &relationships[..],
            ConnectByKind::StartWith { condition, .. } => std::slice::from_ref(&**condition),
        });
        let distinct = match &select.distinct {
            Some(Distinct::Distinct) => {
                let span = self.statement.source.locate(select.select_token.0.span);
                Some(Formula { site: Site::new("DISTINCT", span, false), uses: vec![Use::Items] })
            }
            Some(Distinct::On(keys)) => self.clause("DISTINCT ON", keys),
            _ => None,
        };
        let clauses = [
            (self.clause("WHERE", &select.selection), Aliases::Last),
            (self.clause("CONNECT BY", hierarchy), Aliases::Last),
            (self.clause("GROUP BY", groups), Aliases::Second),
            (self.clause("HAVING", &select.having), Aliases::Second),
            (self.clause("QUALIFY", &select.qualify), Aliases::Second),
            (self.clause("CLUSTER BY", &select.cluster_by), Aliases::First),
            (self.clause("DISTRIBUTE BY", &select.distribute_by), Aliases::First),
            (self.clause("SORT BY", select.sort_by.iter().map(|key| &key.expr)), Aliases::First),
            (distinct, Aliases::First),
        ];
        self.windows = outer_windows;
        let aggregates = std::mem::replace(&mut self.aggregates, outer_aggregates);
        let shape = self.is_detailed.then(|| {
            let mut ons = Vec::new();
            select.from.iter().for_each(|tables| conditions(tables, &mut ons));
            Box::new(self.shape(select, ons, aggregates))
        });
        let clauses = clauses.into_iter().filter_map(|(it, aliases)| Some((it?, aliases))).collect();
        Select { from, items, clauses, shape }
    }

    fn item(&mut self, item: &SelectItem) -> Item {
        self.is_vague |= self.is_detailed
            && match item {
                SelectItem::UnnamedExpr(expr) => is_variable(expr),
                SelectItem::ExprWithAlias { alias, .. } => alias.value.contains("${"),
                _ => false,
            };
        match item {
            SelectItem::UnnamedExpr(call) if generated_by(call).is_some() => {
                Item::Generator(self.generator(call, Vec::new()))
            }
            SelectItem::UnnamedExpr(expr) => Item::One(own_name(expr), self.formula(expr)),
            SelectItem::ExprWithAlias { expr, alias } => Item::One(Some(name(alias)), self.formula(expr)),
            SelectItem::ExprWithAliases { expr, aliases } => {
                Item::Generator(self.generator(expr, aliases.iter().map(name).collect()))
            }
            SelectItem::Wildcard(options) => self.star(Vec::new(), options),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(table), options) => {
                self.star(parts(table).map(name).collect(), options)
            }
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::Expr(record), _) => {
                Item::Generator(Box::new(Generator { call: self.formula(record), columns: Generated::Unknown }))
            }
        }
    }

    fn star(&mut self, qualifier: Vec<Name>, options: &WildcardAdditionalOptions) -> Item {
        let except =
            options.opt_except.iter().flat_map(|it| [&it.first_element].into_iter().chain(&it.additional_elements));
        let replace = options.opt_replace.iter().flat_map(|replace| &replace.items);
        let span = self.place(options.wildcard_token.0.span);
        let text: String = qualifier.iter().flat_map(|part| [part, "."]).chain(["*"]).collect();
        Item::Star(Box::new(Star {
            except: except.map(name).collect(),
            pattern: options.opt_ilike.as_ref().and_then(|regex| ColumnPattern::new(&regex.pattern)),
            replace: replace.map(|it| (name(&it.column_name), self.formula(&it.expr))).collect(),
            site: Site::new(text, span, true),
            qualifier,
        }))
    }
}

/// A team's own table function stands alone in its select list, needs no alias, and gives any columns.
fn may_call_own_generator(select: &ast::Select) -> bool {
    let [SelectItem::UnnamedExpr(expr @ Expr::Function(call))] = &select.projection[..] else { return false };
    let called = last_part(&call.name);
    let is_scalar = [&AGGREGATES[..], &KEEP_WHOLE, &STRICT].iter().any(|names| names.contains(&called.as_str()));
    call.over.is_none() && !is_scalar && generated_by(expr).is_none()
}

/// The parser takes a variable that follows the tables for the first of a list of conditions.
fn may_join_more(select: &ast::Select) -> bool {
    matches!(&select.selection, Some(Expr::Tuple(conditions)) if conditions.first().is_some_and(is_variable))
}

/// What Hive calls an item with no alias, if not `_cN`.
fn own_name(expr: &Expr) -> Option<Name> {
    match expr {
        Expr::Cast { expr, .. } | Expr::Nested(expr) => own_name(expr),
        Expr::CompoundFieldAccess { access_chain, .. } => match access_chain.last()? {
            AccessExpr::Dot(field) => own_name(field),
            AccessExpr::Subscript(_) => None,
        },
        _ => column(expr)?.last().map(name),
    }
}
