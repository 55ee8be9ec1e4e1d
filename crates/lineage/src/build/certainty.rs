//! Whether the columns that a statement was traced with are certainly those of its tables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::doubts::defined_by;
use super::{Doubts, Traced};
use crate::step::{Action, Mention, ScanId, Step};
use crate::trace::{Basis, Definition};
use crate::{TableId, Verb, is_temporary, is_unfilled};

pub(super) struct Certainty<'a> {
    traced: &'a Traced,
    /// By stored table: whether its definitions disagree, or one may be hidden.
    is_disputed: Vec<bool>,
    /// By step: whether the definition that it gives is as certain as its text.
    is_sound: Vec<bool>,
    /// By step: whether the definition that it gives is of a table which its own file dropped first.
    is_fresh: Vec<bool>,
    /// By unit: the names that its unparsed statements define.
    hidden: Vec<Vec<String>>,
    /// By unit and table: the last step that alters it.
    last_alter: FxHashMap<(usize, TableId), usize>,
}

impl<'a> Certainty<'a> {
    pub fn of(traced: &'a Traced, doubts: &Doubts) -> Self {
        let Traced { units, steps, tables, .. } = traced;
        let mut certainty = Self {
            traced,
            is_disputed: tables.names[..tables.stored].iter().map(|name| doubts.may_reshape(name)).collect(),
            is_sound: vec![false; steps.len()],
            is_fresh: vec![false; steps.len()],
            hidden: units.iter().map(|unit| unit.unparsed.iter().flat_map(defined_by).collect()).collect(),
            last_alter: FxHashMap::default(),
        };
        certainty.compare_definitions();
        for &at in &traced.order {
            certainty.is_sound[at] = certainty.gives_certain_columns(at);
        }
        certainty
    }

    /// Each `CREATE` is compared as its own file leaves it.
    fn compare_definitions(&mut self) {
        let Traced { steps, tables, world, .. } = self.traced;
        let mut dropped = FxHashSet::default();
        let mut ends = vec![false; steps.len()];
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.target.table.index() < tables.stored) {
            let own_table = (step.unit, step.target.table);
            match &step.action {
                Action::Remove if verb(step) == Some(Verb::Drop) => _ = dropped.insert(own_table),
                Action::Declare(..) | Action::Like(_) | Action::Create(_) | Action::Rename(_) => {
                    (ends[at], self.is_fresh[at]) = (true, dropped.remove(&own_table));
                }
                Action::Alter(_) => {
                    self.last_alter.insert(own_table, at);
                    if let Some(before) = step.target.definition.filter(|&it| steps[it].unit == step.unit) {
                        (ends[at], self.is_fresh[at]) = (std::mem::take(&mut ends[before]), self.is_fresh[before]);
                    }
                }
                _ => {}
            }
        }
        let mut firsts: FxHashMap<TableId, usize> = FxHashMap::default();
        for at in (0..steps.len()).filter(|&at| ends[at]) {
            let table = steps[at].target.table;
            let first = *firsts.entry(table).or_insert(at);
            self.is_disputed[table.index()] |= !agree(world.definition(Some(first)), world.definition(Some(at)));
        }
    }

    fn gives_certain_columns(&self, at: usize) -> bool {
        let step = &self.traced.steps[at];
        let keeps_columns = || step.target.definition.is_some_and(|before| self.is_sound[before]);
        match &step.action {
            // Hive takes an Avro table's columns from the schema in its properties, whatever the DDL lists.
            Action::Declare(..) if step.span.text().contains("avro.schema.") => false,
            Action::Declare(schema, _) => schema.all().all(|column| !column.name.contains("${")),
            Action::Like(_) | Action::Rename(_) => step.reads.iter().all(|model| self.mention(at, model)),
            Action::Create(_) => self.traced.notes(at).is_some_and(|notes| self.basis(at, &notes.definition)),
            Action::Insert(_) => is_temporary(&step.target.name) && keeps_columns(),
            Action::Alter(_) | Action::Load(_) => keeps_columns(),
            Action::Copy { .. } | Action::Select(_) | Action::Remove => false,
        }
    }

    /// The definition that all files share, if it is certain.
    pub fn table(&self, table: TableId) -> Option<&'a Definition> {
        let step = self.traced.tables.definitions[table.index()].steps.first().copied();
        let is_certain = step.is_some_and(|step| self.is_sound[step]) && !self.is_disputed[table.index()];
        self.traced.world.definition(step).filter(|it| is_certain && !it.relation.fields.has(""))
    }

    /// Of a table as the step `at` finds it.
    pub fn mention(&self, at: usize, mention: &Mention) -> bool {
        let Traced { steps, tables, world, .. } = self.traced;
        let Some(definition) = mention.definition.filter(|&definition| self.is_sound[definition]) else { return false };
        let unit = steps[at].unit;
        let is_own = steps[definition].unit == unit && definition < at;
        if self.hidden[unit].contains(&mention.name.table) {
            return false;
        } else if is_temporary(&mention.name) || is_own && self.is_fresh[definition] {
            return true;
        }
        let shared = || world.definition(tables.definitions[mention.table.index()].steps.first().copied());
        // The same variable may name another table in each script.
        let is_one_table = is_own || !is_unfilled(&mention.name);
        let is_altered_later = self.last_alter.get(&(unit, mention.table)).is_some_and(|&alter| alter > at);
        is_one_table
            && !self.is_disputed[mention.table.index()]
            && !is_altered_later
            && agree(world.definition(Some(definition)), shared())
    }

    /// Of what the step `at` found, given the reads that it rests on.
    pub fn basis(&self, at: usize, basis: &Basis) -> bool {
        let step = &self.traced.steps[at];
        step.detail.as_ref().is_some_and(|detail| !detail.is_vague)
            && step.reads.iter().filter(|read| is_temporary(&read.name)).all(|read| self.mention(at, read))
            && basis.iter().all(|&(scan, _)| self.scan(at, scan))
    }

    /// The read may be of an earlier step, which made a temporary view of it.
    fn scan(&self, at: usize, scan: ScanId) -> bool {
        let (steps, Some(number)) = (&self.traced.steps[..=at], usize::from(scan).checked_sub(1)) else { return false };
        let unit = steps[at].unit;
        let reader = steps.partition_point(|it| (it.unit, it.scans_before + it.reads.len()) <= (unit, number));
        let read = steps.get(reader).and_then(|step| step.reads.get(number - step.scans_before));
        read.is_some_and(|read| self.mention(reader, read))
    }
}

pub(super) fn verb(step: &Step) -> Option<Verb> {
    step.detail.as_ref().map(|detail| detail.verb)
}

/// Types are compared where both declare them.
fn agree(one: Option<&Definition>, other: Option<&Definition>) -> bool {
    let (Some(one), Some(other)) = (one, other) else { return false };
    let [names, other_names] = [one, other].map(|it| it.relation.fields.iter().map(|field| &field.name));
    std::ptr::eq(one, other)
        || names.eq(other_names)
            && one.schema.as_ref().zip(other.schema.as_ref()).is_none_or(|(one, other)| {
                one.partitions.len() == other.partitions.len()
                    && one.all().zip(other.all()).all(|it| it.0.kind == it.1.kind)
            })
}
