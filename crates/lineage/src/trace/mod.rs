//! Following each column that a step writes back to the stored columns that it comes from.

mod define;
mod fault;
mod flow;
mod from;
mod joins;
mod notes;
mod position;
mod query;
mod scope;
mod write;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use terrace_sql::{Diagnostic, Schema, TableName};

pub(crate) use self::fault::FaultKind;
pub(crate) use self::flow::{Field, Origin, Width};
use self::flow::{Flow, Origins, Relation};
pub(crate) use self::notes::{Basis, Notes};
use crate::outline::Name;
use crate::step::{Action, Details, Mention, Step};
use crate::{ProblemKind, TableId, is_temporary};

/// What a step may know of the rest of the project.
pub(crate) struct World {
    /// By table.
    pub names: Vec<TableName>,
    /// By step. Those that a step depends on are there before it is traced.
    pub outcomes: Vec<OnceLock<Outcome>>,
    /// The columns that statements are seen to use, which settle names among tables with no DDL.
    pub seen: FxHashSet<(TableId, Name)>,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// The table as later steps find it. Only a step that can define it gives this.
    pub table: Definition,
    /// The columns that it fills in a stored table, and what decides its rows.
    pub written: Vec<Field>,
    pub rows: Origins,
    /// In order.
    pub reads: Vec<TableId>,
    /// Whether it met a name that [`World::seen`] might settle.
    pub was_in_doubt: bool,
    /// Only where facts are asked for.
    pub notes: Option<Box<Notes>>,
}

impl Outcome {
    /// Whether the sources of all that its step writes are known.
    pub fn is_traced(&self, step: &Step) -> bool {
        !matches!(step.action, Action::Copy { .. }) && self.written.iter().all(|it| it.flow.values.lost.is_none())
    }

    /// Every stored column that it uses, or fills in `target`.
    pub fn columns(&self, target: TableId) -> impl Iterator<Item = (TableId, &Name)> {
        let origins = self.written.iter().flat_map(|it| [&it.flow.values, &it.flow.influences]).chain([&self.rows]);
        let used = origins.flat_map(|origins| &origins.known).map(|origin| (origin.table, &origin.column));
        self.written.iter().map(move |field| (target, &field.name)).chain(used).filter(|(_, name)| !name.is_empty())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Definition {
    /// The columns of a stored table come from themselves; those of a temporary one, from what was put in it.
    pub relation: Arc<Relation>,
    pub schema: Option<Arc<Schema>>,
    pub details: Details,
}

impl World {
    pub fn trace(&self, step: &Step) -> Outcome {
        let mut tracer = Tracer {
            world: self,
            step,
            ctes: Vec::new(),
            reads: BTreeSet::new(),
            is_recursing: false,
            was_in_doubt: false,
            notes: step.detail.as_ref().map(|_| Box::default()),
        };
        let defined = |table| Outcome { table, ..Outcome::default() };
        let outcome = match &step.action {
            Action::Declare(schema, details) => defined(tracer.declare(Arc::clone(schema), details.clone())),
            Action::Like(details) => defined(tracer.like(&step.reads[0], details.clone())),
            Action::Alter(changes) => defined(tracer.alter(changes)),
            Action::Create(create) => tracer.create(create),
            Action::Rename(query) => tracer.rename(query),
            Action::Insert(insert) => tracer.insert(insert),
            Action::Load(load) => tracer.load(load),
            Action::Copy { .. } => {
                for read in &step.reads {
                    let relation = tracer.relation(read);
                    tracer.reads.extend(&relation.reads);
                }
                Outcome::default()
            }
            Action::Select(query) => {
                tracer.query(query, None);
                Outcome::default()
            }
            Action::Remove => Outcome::default(),
        };
        let Tracer { reads, was_in_doubt, notes, .. } = tracer;
        Outcome { reads: reads.into_iter().collect(), was_in_doubt, notes, ..outcome }
    }

    pub fn definition(&self, step: Option<usize>) -> Option<&Definition> {
        Some(&self.outcomes[step?].get()?.table)
    }
}

/// A CTE.
struct Visible {
    name: Name,
    relation: Arc<Relation>,
    is_read: bool,
}

struct Tracer<'a> {
    world: &'a World,
    step: &'a Step,
    /// Those in sight, innermost last.
    ctes: Vec<Visible>,
    reads: BTreeSet<TableId>,
    is_recursing: bool,
    was_in_doubt: bool,
    notes: Option<Box<Notes>>,
}

impl Tracer<'_> {
    fn relation(&self, mention: &Mention) -> Arc<Relation> {
        let (flow, reads) = match self.world.definition(mention.definition) {
            Some(definition) => return Arc::clone(&definition.relation),
            None if is_temporary(&mention.name) => {
                let error =
                    Diagnostic::new(format!("the statement that makes `{}` was not understood", mention.name.table));
                (
                    Flow::lost(ProblemKind::Unresolved, error.at(self.step.span.clone()).help("mend that one first")),
                    Vec::new(),
                )
            }
            None => (Flow::of(mention.table, Name::default()), vec![mention.table]),
        };
        Arc::new(Relation { reads, ..Relation::open(flow) })
    }
}
