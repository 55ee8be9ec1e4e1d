//! The outline of a `FROM`.

use sqlparser::ast::{
    Expr, JoinConstraint, JoinOperator, Spanned, TableAlias, TableFactor, TableVersion, TableWithJoins,
};
use terrace_sql::TableName;

use super::{Alias, Filters, Generated, Input, Join, JoinKind, Moment, On, Outliner, Select, last_part, name, parts};
use crate::Site;
use crate::step::Mention;

impl Outliner<'_> {
    pub(super) fn joins(&mut self, tables: &TableWithJoins) -> Vec<Join> {
        let mut joins = vec![self.factor(&tables.relation)];
        for join in &tables.joins {
            let (kind, constraint) = kind_of(&join.join_operator);
            let joined = self.factor(&join.relation);
            let using = |names| On::Using(names, Site::new("USING", self.statement.clone(), false));
            let on = match constraint {
                JoinConstraint::Using(names) => using(names.iter().map(last_part).collect()),
                JoinConstraint::Natural => using(Vec::new()),
                JoinConstraint::On(condition) => self.clause("JOIN", [condition]).map_or(On::Nothing, On::Condition),
                JoinConstraint::None => On::Nothing,
            };
            joins.push(Join { kind, on, ..joined });
        }
        joins
    }

    pub(super) fn factor(&mut self, factor: &TableFactor) -> Join {
        let mut join = self.input(factor);
        if self.is_detailed {
            if let TableFactor::Table { alias: Some(alias), .. } | TableFactor::Derived { alias: Some(alias), .. } =
                factor
            {
                self.is_vague |= alias.name.value.contains("${");
            }
            join.span = match factor {
                TableFactor::Table { name, .. } => Some(self.place(name.span())),
                TableFactor::Derived { alias: Some(alias), .. } => Some(self.place(alias.name.span)),
                _ => None,
            };
        }
        join
    }

    fn input(&mut self, factor: &TableFactor) -> Join {
        let derived =
            |query, written: &Option<TableAlias>| Join::of(Input::Query(Box::new(query)), alias(written.as_ref()));
        match factor {
            TableFactor::Table { name: table, alias: written, args: None, version, .. } => {
                let join = match parts(table).collect::<Vec<_>>()[..] {
                    [database, table] => {
                        let name = TableName { database: database.value.clone(), table: table.value.clone() };
                        let as_of = |version: &TableVersion| match version {
                            TableVersion::ForSystemTimeAsOf(time) => Moment::of(time),
                            _ => None,
                        };
                        self.table(match self.is_detailed {
                            true => Mention::written(name, self.place(table.span), version.as_ref().map(as_of)),
                            false => Mention::new(name),
                        })
                    }
                    _ => Join::of(Input::Cte(last_part(table)), Alias { name: last_part(table), columns: Vec::new() }),
                };
                if written.is_some() { Join { alias: alias(written.as_ref()), ..join } } else { join }
            }
            TableFactor::Table { name: called, alias: written, args: Some(arguments), .. } => {
                let Alias { name, columns } = alias(written.as_ref());
                let mut generator = self.table_function(&last_part(called), &arguments.args);
                if !columns.is_empty() {
                    generator.columns = Generated::Named(columns);
                }
                let name = if written.is_some() { name } else { last_part(called) };
                Join::of(Input::Generator(generator), Alias { name, columns: Vec::new() })
            }
            TableFactor::TableFunction { expr, alias: written } => {
                let Alias { name, columns } = alias(written.as_ref());
                Join::of(Input::Generator(self.generator(expr, columns)), Alias { name, columns: Vec::new() })
            }
            TableFactor::Derived { lateral: true, subquery, alias: written, .. } => {
                Join::of(Input::Lateral(Box::new(self.query(subquery))), alias(written.as_ref()))
            }
            TableFactor::Derived { subquery, alias, .. } => derived(self.query(subquery), alias),
            TableFactor::NestedJoin { table_with_joins, alias } => {
                let joined = Join::of(Input::Joins(self.joins(table_with_joins)), Alias::default());
                if alias.is_some() { derived(self.all_of(joined).into(), alias) } else { joined }
            }
            TableFactor::Pivot { table, aggregate_functions, value_column, value_source, alias, .. } => {
                derived(self.pivot(table, aggregate_functions, value_column, value_source).into(), alias)
            }
            TableFactor::Unpivot { table, value, name, columns, alias, .. } => {
                derived(self.unpivot(table, value, name, columns).into(), alias)
            }
            // The parser gives no other kind.
            _ => derived(Select::default().into(), &None),
        }
    }
}

fn kind_of(operator: &JoinOperator) -> (JoinKind, &JoinConstraint) {
    use JoinOperator::*;
    match operator {
        Join(on) | Inner(on) | StraightJoin(on) => (JoinKind::Inner, on),
        CrossJoin(on) => (JoinKind::Cross, on),
        Left(on) | LeftOuter(on) => (JoinKind::Left, on),
        Right(on) | RightOuter(on) => (JoinKind::Right, on),
        RightSemi(on) | RightAnti(on) => (JoinKind::RightOnly, on),
        FullOuter(on) => (JoinKind::Full, on),
        Semi(on) | LeftSemi(on) | Anti(on) | LeftAnti(on) => (JoinKind::LeftOnly, on),
        _ => (JoinKind::Cross, &JoinConstraint::None),
    }
}

/// Every `ON`, those inside brackets too.
pub(super) fn conditions<'e>(tables: &'e TableWithJoins, found: &mut Vec<(&'e Expr, Filters)>) {
    for factor in [&tables.relation].into_iter().chain(tables.joins.iter().map(|join| &join.relation)) {
        if let TableFactor::NestedJoin { table_with_joins, alias: None } = factor {
            conditions(table_with_joins, found);
        }
    }
    for join in &tables.joins {
        let (kind, JoinConstraint::On(condition)) = kind_of(&join.join_operator) else { continue };
        found.push(match (kind, &join.relation) {
            (JoinKind::Inner | JoinKind::Left, TableFactor::Table { name: table, alias, .. }) => {
                (condition, Filters::Joined(alias.as_ref().map_or_else(|| last_part(table), |it| name(&it.name))))
            }
            _ => (condition, Filters::Nothing),
        });
    }
}

pub(super) fn alias(written: Option<&TableAlias>) -> Alias {
    let given =
        |it: &TableAlias| Alias { name: name(&it.name), columns: it.columns.iter().map(|it| name(&it.name)).collect() };
    written.map(given).unwrap_or_default()
}
