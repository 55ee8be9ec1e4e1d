//! Names that are unknown or ambiguous, and what it takes to be sure of that.

use terrace_sql::nearest;

use super::Tracer;
use super::flow::Flow;
use super::notes::{Basis, basis};
use super::scope::{Member, Place, Scope, listed, nearest_column};
use crate::outline::{Aliases, Name};
use crate::{AmbiguousColumn, UnknownColumn};

/// Words that are no column to some engine, whatever dialect the file seems to be in.
#[rustfmt::skip]
const KEYWORDS: [&str; 13] = [
    "all", "current_database", "default", "grouping_id", "oid", "rowid", "rownum", "sysdate", "systimestamp",
    "tableoid", "user", "xmax", "xmin",
];

/// The structs that Spark adds to a query that groups by the function of the same name.
const TIME_WINDOWS: [&str; 2] = ["window", "session_window"];

/// What some engine calls a column of a function or of `VALUES`, with any number after it.
const DEFAULT_NAMES: [&str; 8] = ["_c", "c", "col", "column", "key", "pos", "val", "value"];

pub(crate) struct Fault {
    pub kind: FaultKind,
    /// `None` if it is uncertain whatever the definitions are.
    pub basis: Option<Basis>,
    /// Whether engines other than Hive and Spark may accept it.
    pub is_of_hive: bool,
}

pub(crate) enum FaultKind {
    Unknown(UnknownColumn),
    Ambiguous(AmbiguousColumn),
}

/// Spark, Iceberg, Hudi and Delta give a table columns that no DDL lists: `_metadata`, `_file`, `_hoodie_record_key`.
fn is_metadata(name: &str) -> bool {
    name.strip_prefix('_').is_some_and(|rest| rest.strip_prefix('c').is_none_or(|it| it.parse::<usize>().is_err()))
}

impl Tracer<'_> {
    pub(super) fn faults_so_far(&self) -> usize {
        self.notes.as_ref().map_or(0, |notes| notes.faults.len())
    }

    /// A name that was found.
    pub(super) fn note_column(&mut self, parts: &[Name], flow: &Flow, scope: &Scope, place: Place) {
        self.note_use(flow, place);
        if let [name] = parts
            && flow.values.lost.is_some()
            && (scope.aliases == Aliases::Last || !scope.items.has(name))
        {
            self.note_ambiguous(name, scope, false, place);
        }
    }

    /// A name in a clause that the select list gives too. Hive lets `WHERE` and `GROUP BY` see only the tables.
    pub(super) fn note_alias(&mut self, name: &Name, clause: &str, scope: &Scope, place: Place) {
        let visible = || scope.outwards().flat_map(|scope| scope.members);
        match clause {
            "GROUP BY" => self.note_ambiguous(name, scope, true, place),
            "WHERE" if !visible().any(|it| it.relation.fields.has(name) || it.relation.fields.has("")) => {
                if let Some(fault) = self.note_missing(visible().collect(), name, None, true, place) {
                    fault.is_of_hive = true;
                }
            }
            _ => {}
        }
    }

    fn note_ambiguous(&mut self, name: &Name, scope: &Scope, is_of_hive: bool, place: Place) {
        let mut owners = listed(scope.members).filter(|member| member.relation.fields.has(name));
        if let (Some(one), Some(other), Some(notes)) = (owners.next(), owners.next(), &mut self.notes) {
            let sides = [one.alias.clone(), other.alias.clone()];
            let kind = FaultKind::Ambiguous(AmbiguousColumn { name: name.clone(), span: place(), sides });
            let fields = [one, other].into_iter().flat_map(Member::fields).filter(|field| field.name == *name);
            let basis = fields.flat_map(|field| field.basis().collect::<Basis>()).collect();
            notes.faults.push(Fault { kind, basis: Some(basis), is_of_hive });
        }
    }

    /// A name that was not found.
    pub(super) fn note_unknown(
        &mut self,
        parts: &[Name],
        qualified: Option<(usize, &Member)>,
        scope: &Scope,
        place: Place,
    ) {
        if self.notes.is_none() {
            return;
        }
        let visible = || scope.outwards().flat_map(|scope| scope.members);
        // Old versions of Hive give an ORDER BY after a UNION to its last SELECT.
        let mut is_sure = !(scope.aliases == Aliases::First && matches!(scope.members, [it] if it.alias.is_empty()));
        let column = &parts[qualified.map_or(0, |(at, _)| at)];
        is_sure &= !is_metadata(column) && !TIME_WINDOWS.contains(&column.as_str());
        if let Some((at, member)) = qualified {
            // Spark looks in every table that has the alias.
            let members: Vec<_> = visible().filter(|it| it.alias == member.alias).collect();
            is_sure &= members.iter().all(|it| !it.relation.fields.has(&parts[at]) && !it.relation.fields.has(""));
            self.note_missing(members, &parts[at], Some(&member.alias), is_sure, place);
        } else if let [qualifier, .., name] = parts {
            // It may also be `db.t.c` for a table that has an alias, or a field of a routine's record.
            is_sure &= parts.len() == 2;
            let fault = self.note_missing(visible().collect(), name, Some(qualifier), is_sure, place);
            if let Some(Fault { kind: FaultKind::Unknown(unknown), is_of_hive, .. }) = fault {
                unknown.nearest = nearest(qualifier, visible().map(|it| it.alias.as_str())).map(Name::new);
                (unknown.is_qualifier_unknown, unknown.tables, *is_of_hive) = (true, Vec::new(), true);
            }
        } else {
            // A table's name is its whole row in PostgreSQL, and Hive finds a semi join's columns by themselves.
            let name = &parts[0];
            is_sure &= visible().all(|it| it.alias != *name && !it.relation.fields.has(name));
            is_sure &= visible().all(|it| !it.relation.fields.has("")) && !KEYWORDS.contains(&name.as_str());
            let fault = self.note_missing(visible().collect(), name, None, is_sure, place);
            // With no table in sight, it is more likely the variable of a routine or a client.
            fault.into_iter().for_each(|fault| fault.is_of_hive |= visible().next().is_none());
        }
    }

    pub(super) fn note_missing(
        &mut self,
        members: Vec<&Member>,
        name: &Name,
        qualifier: Option<&Name>,
        is_sure: bool,
        place: Place,
    ) -> Option<&mut Fault> {
        let notes = self.notes.as_mut()?;
        let (span, basis) = (place(), basis(members.iter().copied()));
        let is_default = |name: &str| DEFAULT_NAMES.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()));
        let derived = members.iter().filter(|member| member.scan == 0);
        let has_unnamed = derived.flat_map(|it| it.relation.fields.iter()).any(|field| is_default(&field.name));
        // Spark calls an item by its text. In double quotes, it is a string to some engines.
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || c == '_') && !span.text().contains(['"', '$']);
        let mut tables: Vec<_> = basis.iter().map(|(_, table)| *table).collect();
        tables.sort_unstable();
        tables.dedup();
        let unknown = UnknownColumn {
            name: name.clone(),
            qualifier: qualifier.cloned(),
            is_qualifier_unknown: false,
            span,
            tables,
            nearest: nearest_column(members.into_iter(), name).map(Name::new),
            is_filled: false,
            is_loaded: false,
            is_certain: false,
        };
        let basis = Some(basis).filter(|_| is_sure && is_plain && !(has_unnamed && is_default(name)));
        // PostgreSQL calls an item by its function.
        Some(notes.faults.push_mut(Fault { kind: FaultKind::Unknown(unknown), basis, is_of_hive: has_unnamed }))
    }

    /// A column that a statement lists and its target lacks.
    pub(super) fn note_unfilled(&mut self, target: &Member, name: &Name, is_update: bool) -> Option<&mut Fault> {
        let step = self.step;
        let place = &|| step.target.written.as_ref().map_or(&step.span, |it| &it.span).clone();
        let is_sure = !is_update || step.reads.len() == 1;
        let fault = self.note_missing(vec![target], name, None, true, place)?;
        if let FaultKind::Unknown(unknown) = &mut fault.kind {
            unknown.is_filled = true;
        }
        (fault.basis, fault.is_of_hive) = ((is_sure && !name.contains("${")).then(Basis::new), false);
        Some(fault)
    }

    /// A column of a load's target that its input lacks.
    pub(super) fn note_unloaded(&mut self, input: &Member, name: &Name) {
        let step = self.step;
        let fault = self.note_missing(vec![input], name, None, true, &|| step.span.clone());
        if let Some(Fault { kind: FaultKind::Unknown(unknown), basis: found, is_of_hive }) = fault {
            (unknown.is_loaded, *found, *is_of_hive) = (true, Some(basis([input])), false);
        }
    }
}
