//! `PIVOT` and `UNPIVOT`, restated as the `SELECT` that they stand for.

use smol_str::{StrExt, format_smolstr};
use sqlparser::ast::{Expr, ExprWithAlias, Ident, PivotValueSource, TableFactor};

use super::formula::column;
use super::{Aliases, Formula, Generated, Generator, Item, Name, Outliner, Passage, Select, Use, name};

impl Outliner<'_> {
    /// A pivoted column chooses which rows are summed, as the condition of a `CASE` does, so its value flows.
    pub(super) fn pivot(
        &mut self,
        table: &TableFactor,
        aggregates: &[ExprWithAlias],
        keys: &[Expr],
        values: &PivotValueSource,
    ) -> Select {
        // Engines differ in what they call its columns.
        self.is_vague = true;
        let from = vec![self.factor(table)];
        let mut measure = |aggregate: &ExprWithAlias| self.joined(std::iter::once(&aggregate.expr).chain(keys));
        let consumed = aggregates.iter().flat_map(|it| column_names(&measure(it))).collect();
        let mut items = Vec::new();
        match values {
            PivotValueSource::List(values) => {
                for (value, aggregate) in values.iter().flat_map(|value| aggregates.iter().map(move |it| (value, it))) {
                    let name = match aggregates.len() {
                        1 => label(value),
                        _ => format_smolstr!("{}_{}", label(value), label(aggregate)),
                    };
                    items.push(Item::One(Some(name), measure(aggregate)));
                }
            }
            _ => items.extend(aggregates.iter().map(|aggregate| {
                Item::Generator(Box::new(Generator { call: measure(aggregate), columns: Generated::Unknown }))
            })),
        }
        items.insert(0, self.all_but(consumed));
        let groups = self.with_site(Name::new_static("PIVOT"), false, vec![Use::Star(Vec::new(), Passage::Masked)]);
        Select { from, items, clauses: vec![(groups, Aliases::Last)], shape: None }
    }

    pub(super) fn unpivot(
        &mut self,
        table: &TableFactor,
        value: &Expr,
        key: &Ident,
        columns: &[ExprWithAlias],
    ) -> Select {
        let from = vec![self.factor(table)];
        let consumed = column_names(&self.joined(columns.iter().map(|it| &it.expr)));
        let mut items = vec![self.all_but(consumed), Item::One(Some(name(key)), self.constant())];
        for (at, target) in members(value).iter().enumerate() {
            let sources = self.joined(columns.iter().filter_map(|it| members(&it.expr).get(at)));
            items.push(Item::One(column(target).and_then(<[_]>::last).map(name), sources));
        }
        Select { from, items, ..Select::default() }
    }

    fn joined<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>) -> Formula {
        let (mut uses, mut texts) = (Vec::new(), Vec::new());
        for expr in exprs {
            self.masked(expr, &mut uses);
            texts.push(expr.to_string());
        }
        self.with_site(texts.join(", ").into(), false, uses)
    }
}

fn members(expr: &Expr) -> &[Expr] {
    match expr {
        Expr::Tuple(members) => members,
        one => std::slice::from_ref(one),
    }
}

fn label(it: &ExprWithAlias) -> Name {
    it.alias.as_ref().map_or_else(|| it.expr.to_string().trim_matches('\'').to_lowercase_smolstr(), name)
}

fn column_names(formula: &Formula) -> Vec<Name> {
    let last_part = |it: &Use| if let Use::Column(parts, ..) = it { parts.last().cloned() } else { None };
    formula.uses.iter().filter_map(last_part).collect()
}
