//! The uses of columns that their tables no longer have.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_lineage::{ColumnUse, Statement, Verb};
use terrace_sql::{Span, TableName};

use super::named::in_yaml;
use super::uses::{Use, Used, User};
use crate::Model;

/// A statement cannot resolve such a name, so it is not among the columns that it is known to use.
pub(super) fn uses_of<'a, T>(model: &'a Model<'a>, lost: &FxHashMap<Used<'a>, T>) -> Vec<Use<'a>> {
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
