//! Who still uses a table or a column: statements, loads, quality rules, indicators and dimensions.

use std::cell::LazyCell;
use std::hash::Hash;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use terrace_catalog::{Definition, Indicators, Named, Strategy, Table};
use terrace_lineage::{ColumnUse, Statement, Verb};
use terrace_messages::{Message, message};
use terrace_sql::{Span, TableName};

use crate::downstream::{Dependent, Dependents};
use crate::{Finding, Findings, Model, Subject};

/// A table, or one of its columns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Used<'a> {
    pub table: &'a TableName,
    pub column: Option<&'a str>,
}

pub(super) struct Use<'a> {
    pub used: Used<'a>,
    pub span: Span,
    pub user: User<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum User<'a> {
    Statement(&'a Statement),
    /// The load or a quality rule of this table.
    Yaml(&'a TableName),
    /// A position among the indicators, or their dimensions.
    Indicator(usize),
    Dimension(usize),
}

impl<'a> Use<'a> {
    pub fn new(table: &'a TableName, column: Option<&'a str>, span: &Span, user: User<'a>) -> Self {
        Self { used: Used { table, column }, span: span.clone(), user }
    }

    /// One finding stands for all uses of one thing by one statement or definition.
    fn identity(&self) -> impl Hash + Eq + use<'a> {
        let user = match self.user {
            User::Statement(statement) => (std::ptr::from_ref(statement).addr(), 0),
            User::Yaml(_) => (self.span.line(), 1),
            User::Indicator(at) => (at, 2),
            User::Dimension(at) => (at, 3),
        };
        (self.used, user, self.span.source.path.clone())
    }
}

/// Reports each use of what is among `broken`. `describe` is given its name and its entry there.
pub(super) fn report<'a, T>(
    model: &'a Model<'a>,
    broken: &FxHashMap<Used<'a>, T>,
    uses: impl IntoIterator<Item = Use<'a>>,
    findings: &mut Findings,
    describe: impl Fn(&str, &T) -> Words<'a>,
) {
    let dependents = LazyCell::new(|| Dependents::new(model));
    let groups = uses.into_iter().filter(|it| broken.contains_key(&it.used)).into_group_map_by(Use::identity);
    for group in groups.into_values() {
        let Some(first) = group.iter().min_by_key(|it| it.span.line()) else { continue };
        let Used { table, column } = first.used;
        let name = column.map_or_else(|| table.to_string(), |column| format!("{table}.{column}"));
        let words = describe(&name, &broken[&first.used]);
        let finding = add(model, &dependents, first, Subject::of(name), words, findings);
        let replaced = if column.is_some() { "unknown-column" } else { "unknown-table" };
        finding.replaces.extend(group.iter().map(|it| (replaced, it.span.clone())));
    }
}

pub(super) struct Words<'a> {
    pub cause: Message,
    pub way_out: Message,
    /// The DDL that changed.
    pub ddl: Option<&'a Span>,
}

/// A finding at a use, with what is downstream of its user.
pub(super) fn add<'f>(
    model: &Model,
    dependents: &Dependents,
    at: &Use,
    at_fault: Subject,
    words: Words,
    findings: &'f mut Findings,
) -> &'f mut Finding {
    let indicators = &model.survey.indicators;
    let (user, start) = match at.user {
        User::Statement(statement) => {
            let target = statement.target.as_ref().map(|target| target.table);
            (target.map(|table| model.analysis.name(table).to_string()), target.map(Dependent::Table))
        }
        User::Yaml(table) => (Some(table.to_string()), model.analysis.find(table).map(Dependent::Table)),
        User::Indicator(at) => (Some(indicators.list[at].name.text.clone()), Some(Dependent::Indicator(at))),
        User::Dimension(at) => (Some(indicators.dimensions[at].name.text.clone()), Some(Dependent::Dimension(at))),
    };
    let finding = findings.add(&at.span, Subject::default().and_all(user).and_all(at_fault.0), words.cause);
    finding.downstream = start.map(|start| dependents.from(start));
    words.ddl.iter().for_each(|ddl| _ = finding.also(ddl, message!("breaking-changed-here")));
    finding.help(words.way_out)
}

/// The uses of columns that their tables no longer have. A statement cannot resolve such a name.
pub(super) fn of_lost_columns<'a, T>(model: &'a Model<'a>, lost: &FxHashMap<Used<'a>, T>) -> Vec<Use<'a>> {
    let mut found: Vec<_> = in_yaml(model).collect();
    let Some(base) = model.base else { return found };
    let key = |model: &Model<'a>, it: &'a Statement| {
        (it.span.source.path.as_str(), it.span.text(), it.target.as_ref().map(|it| model.analysis.name(it.table)))
    };
    let before: FxHashMap<_, _> = base.analysis.statements().map(|(_, it)| (key(base, it), it)).collect();
    let tables: FxHashSet<_> = lost.keys().filter_map(|used| base.analysis.find(used.table)).collect();
    for (_, statement) in model.analysis.statements() {
        let user = User::Statement(statement);
        let names = statement.query.unknown.iter().filter(|it| !it.is_filled && !it.is_qualifier_unknown);
        for name in names.filter(|name| name.is_certain || name.tables.len() == 1) {
            let tables = name.tables.iter().map(|&table| model.analysis.name(table));
            found.extend(tables.map(|table| Use::new(table, Some(&name.name), &name.span, user)));
        }
        let Some(old) = before.get(&key(model, statement)) else { continue };
        for used in old.query.uses.iter().filter(|used| tables.contains(&used.table)) {
            let table = base.analysis.name(used.table);
            let place = still_at(model, statement, old, used, table);
            found.extend(place.map(|place| Use::new(table, Some(&used.column), &place, user)));
        }
    }
    found
}

/// Where a statement whose text has not changed still needs a column that it used at the base. Beside a table of
/// unknown columns, only the base shows whose an unqualified name is; and a load takes the columns of its target from
/// its source without naming them.
fn still_at(model: &Model, now: &Statement, old: &Statement, used: &ColumnUse, table: &TableName) -> Option<Span> {
    let has_it = |table| model.analysis.table(table).columns.iter().flatten().any(|it| it.name == used.column);
    let scan = now.scans.iter().find(|scan| model.analysis.name(scan.table) == table)?;
    match now.verb {
        Verb::Load => (used.by_star && has_it(now.target.as_ref()?.table)).then(|| scan.span.clone()),
        _ if used.by_star || !Arc::ptr_eq(&used.span.source, &old.span.source) => None,
        _ => {
            let start = now.span.range.start + used.span.range.start.checked_sub(old.span.range.start)?;
            let place = now.span.source.span(start..start + used.span.range.len());
            let is_anothers = now.query.uses.iter().any(|it| it.span.range == place.range && has_it(it.table));
            (!is_anothers).then_some(place)
        }
    }
}

/// All that YAML names, but for the tables and columns that a load reads, which are those of a statement.
pub(super) fn in_yaml<'a>(model: &'a Model<'a>) -> impl Iterator<Item = Use<'a>> {
    model.survey.project.tables.values().flat_map(in_table).chain(in_indicators(&model.survey.indicators))
}

fn in_table(table: &Table) -> Vec<Use<'_>> {
    let user = User::Yaml(&table.name);
    let mut found = Vec::new();
    if let Some(load) = &table.load {
        let columns: Vec<&String> = match &load.strategy {
            Strategy::Increment { drift } => drift.iter().map(|drift| &drift.event_time).collect(),
            Strategy::Snapshot | Strategy::Overwrite => Vec::new(),
            Strategy::Append { key } => key.iter().collect(),
            Strategy::Merge(merge) => merge.key.iter().chain(&merge.previous).collect(),
            Strategy::Zipper(zipper) => zipper.chain.key.iter().chain(&zipper.chain.ignore).collect(),
        };
        found.extend(columns.into_iter().map(|column| Use::new(&table.name, Some(column), &load.span, user)));
    }
    // A rule that is written for many tables passes over one that does not suit it.
    for rule in table.rules.iter().filter(|rule| !rule.is_shared) {
        let own = [None].into_iter().chain(rule.own_columns.iter().map(|column| Some(column.as_str())));
        found.extend(own.map(|column| Use::new(&table.name, column, &rule.span, user)));
        if let Some((other, span)) = rule.kind.other_table() {
            let columns = [None].into_iter().chain(rule.kind.other_columns().into_iter().map(|it| Some(it.as_str())));
            found.extend(columns.map(|column| Use::new(other, column, span, user)));
        }
    }
    found
}

fn in_indicators(indicators: &Indicators) -> Vec<Use<'_>> {
    fn column<'a>(table: &'a TableName, name: &'a Named, user: User<'a>) -> Use<'a> {
        Use::new(table, Some(&name.text), &name.span, user)
    }
    let mut found = Vec::new();
    let mut facts = Vec::new();
    for (at, indicator) in indicators.list.iter().enumerate() {
        let user = User::Indicator(at);
        if let Definition::Atomic(atomic) = &indicator.definition {
            facts.push(&atomic.table.name);
            found.push(Use::new(&atomic.table.name, None, &atomic.table.span, user));
            found
                .extend(atomic.measure.names.iter().chain(&atomic.time).map(|it| column(&atomic.table.name, it, user)));
        }
        if let Some(atomic) = indicators.atomic_of(indicator) {
            let modifiers = indicator.modifiers.iter().filter_map(|name| indicators.modifier(&name.text));
            found.extend(modifiers.flat_map(|it| &it.condition.names).map(|it| column(&atomic.table.name, it, user)));
        }
        if let Some((table, name)) = &indicator.bound {
            found.extend([Use::new(table, None, &name.span, user), column(table, name, user)]);
        }
    }
    let facts: Vec<_> = facts.into_iter().unique().collect();
    for (at, dimension) in indicators.dimensions.iter().enumerate() {
        let user = User::Dimension(at);
        let mut of_facts: Vec<&Named> = dimension.key.iter().map(|[own, _]| own).collect();
        match &dimension.table {
            None => of_facts.push(&dimension.column),
            Some(table) => {
                found.push(Use::new(&table.name, None, &table.span, user));
                let names = dimension.key.iter().map(|[_, theirs]| theirs).chain([&dimension.column]);
                found.extend(names.map(|name| column(&table.name, name, user)));
            }
        }
        found.extend(facts.iter().cartesian_product(of_facts).map(|(table, name)| column(table, name, user)));
    }
    found
}
