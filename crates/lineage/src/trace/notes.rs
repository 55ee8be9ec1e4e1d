//! What tracing sees on its way that only `check` needs.

use super::Tracer;
use super::fault::Fault;
use super::flow::{Field, Flow, Origin, Width};
use super::scope::{Member, Place, Scope};
use crate::outline::{Formula, Moment, Name, Named, Passage, Remark, Use};
use crate::step::ScanId;
use crate::{ColumnUse, Comparison, JoinKey, Side, Site, Sum, TableId};

/// The reads of stored tables whose definitions something rests on. It is certain only if theirs are.
pub(crate) type Basis = Vec<(ScanId, TableId)>;

/// A column of one read of its table.
pub(crate) type Scanned = (ScanId, Name);

#[derive(Default)]
pub(crate) struct Notes {
    pub uses: Vec<ColumnUse>,
    pub faults: Vec<Fault>,
    pub comparisons: Vec<Comparison>,
    pub join_keys: Vec<([JoinKey; 2], Basis)>,
    pub unlinked: Vec<[Side; 2]>,
    pub made_inner: Vec<Side>,
    /// Each with the read of its column, and whether its own `SELECT` has been seen to its end.
    pub sums: Vec<(Sum, ScanId, bool)>,
    pub tested: Vec<Scanned>,
    pub pinned: Vec<Scanned>,
    /// Each with whether it is certain.
    pub limits: Vec<(Scanned, Moment, bool)>,
    pub equal: Vec<[Scanned; 2]>,
    /// What an `INSERT` gives by position, and the columns that take it.
    pub values: Option<Vec<Field>>,
    pub columns: Vec<Name>,
    pub is_one_row: bool,
    /// The numbers of columns on the two sides of each set operation where they differ.
    pub uneven: Vec<([usize; 2], Basis)>,
    /// That of the columns which the step gives its target.
    pub definition: Basis,
    /// The tables whose unknown columns are among those.
    pub unlisted: Vec<TableId>,
    /// Whether a `*` does not stand for all of a table's columns as they are.
    pub leaves_some_out: bool,
}

impl Origin {
    pub fn scanned(&self) -> Scanned {
        (self.scan, self.column.clone())
    }
}

impl Field {
    /// The reads whose definitions decide that it is there.
    pub fn basis(&self) -> impl Iterator<Item = (ScanId, TableId)> {
        self.flow.values.passing(Passage::Listed).map(|origin| (origin.scan, origin.table))
    }
}

pub(super) fn basis<'m>(members: impl IntoIterator<Item = &'m Member>) -> Basis {
    let mut basis = Basis::new();
    members.into_iter().flat_map(Member::fields).for_each(|field| basis.extend(field.basis()));
    basis.sort_unstable();
    basis.dedup();
    basis
}

impl Tracer<'_> {
    /// The flow of a name that has been noted already, if it is that of a whole column.
    pub(super) fn peek(&mut self, Named(parts, _): &Named, scope: &Scope) -> Option<Flow> {
        let step = self.step;
        let (at, flow) = self.find(parts, scope.qualified(parts), scope, &|| step.span.clone())?;
        (at + 1 == parts.len()).then_some(flow)
    }

    /// A stored column is used where it is first named.
    pub(super) fn note_use(&mut self, flow: &Flow, place: Place) {
        let Some(notes) = &mut self.notes else { return };
        let used =
            |it: &Origin| ColumnUse { table: it.table, column: it.column.clone(), span: place(), by_star: false };
        notes.uses.extend(flow.values.passing(Passage::Listed).map(used));
    }

    pub(super) fn note_tested(&mut self, keys: &Flow) {
        if let Some(notes) = &mut self.notes {
            notes.tested.extend(keys.values.known.iter().map(Origin::scanned));
        }
    }

    /// `first_sum` is the first that the clause's `SELECT` may have.
    pub(super) fn note_clause(&mut self, clause: &Formula, keys: &Flow, scope: &Scope, first_sum: usize) {
        match clause.site.expression.as_str() {
            "WHERE" | "HAVING" => self.note_tested(keys),
            "GROUP BY" if let Some(notes) = &mut self.notes => {
                let own = notes.sums[first_sum..].iter_mut().filter(|(.., is_done)| !is_done);
                own.for_each(|(sum, ..)| sum.keys = stored_columns(keys).collect());
            }
            _ => {}
        }
        for used in &clause.uses {
            if let Use::Column(parts, range, _) = used
                && let [name] = &parts[..]
                && scope.items.has(name)
            {
                self.note_alias(name, &clause.site.expression, scope, &|| clause.site.span.source.span(range.clone()));
            }
        }
    }

    pub(super) fn note_remark(&mut self, remark: &Remark, within: &Site, column: &Flow, scope: &Scope, place: Place) {
        let window = match remark {
            Remark::Summed(Some(keys)) => Some(keys.iter().filter_map(|key| self.peek(key, scope)).collect::<Vec<_>>()),
            _ => None,
        };
        let Some(notes) = &mut self.notes else { return };
        for origin in column.values.passing(Passage::Copy) {
            let (table, column) = (origin.table, &origin.column);
            match remark {
                Remark::Compared(operator, literals) => {
                    notes.comparisons.extend(literals.iter().map(|literal| Comparison {
                        table,
                        column: column.clone(),
                        operator: *operator,
                        chooses_rows: matches!(within.expression.as_str(), "WHERE" | "JOIN" | "HAVING"),
                        literal: literal.clone(),
                    }))
                }
                Remark::Summed(_) => {
                    let keys = window.iter().flatten().flat_map(stored_columns).collect();
                    let sum = Sum { table, column: column.clone(), span: place(), keys, pinned: Vec::new() };
                    notes.sums.push((sum, origin.scan, window.is_some()));
                }
            }
        }
    }

    pub(super) fn note_sides(&mut self, left: &[Field], right: &[Field]) {
        let both = || left.iter().chain(right);
        if let Some(notes) = self.notes.as_mut().filter(|_| left.len() != right.len())
            && both().all(|field| field.width == Width::One)
        {
            notes.uneven.push(([left.len(), right.len()], both().flat_map(Field::basis).collect()));
        }
    }

    pub(super) fn note_definition(&mut self, fields: &[Field]) {
        let Some(notes) = &mut self.notes else { return };
        notes.definition = fields.iter().flat_map(Field::basis).collect();
        notes.definition.dedup();
        let open = fields.iter().filter(|field| field.width == Width::Unknown).flat_map(Field::basis);
        notes.unlisted = open.map(|(_, table)| table).collect();
    }
}

fn stored_columns(flow: &Flow) -> impl Iterator<Item = (TableId, Name)> {
    flow.values.known.iter().map(|origin| (origin.table, origin.column.clone()))
}
