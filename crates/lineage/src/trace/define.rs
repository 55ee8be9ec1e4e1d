//! The columns that DDL gives a table.

use std::sync::Arc;

use terrace_sql::{Alteration, Column, ColumnPlace, Schema, Type};

use super::flow::{Field, Fields, Flow, Relation, Width};
use super::{Definition, Tracer};
use crate::is_temporary;
use crate::outline::Name;
use crate::step::{Details, Mention};

impl Tracer<'_> {
    /// The target with these columns, and no rows of note.
    pub(super) fn fresh<'f>(&self, fields: impl Iterator<Item = (&'f str, Width, Option<Arc<Type>>)>) -> Arc<Relation> {
        let table = Some(self.step.target.table).filter(|_| !is_temporary(&self.step.target.name));
        let field = |(name, width, kind)| {
            let name = Name::new(name);
            let flow = table.map(|table| Flow::of(table, name.clone())).unwrap_or_default();
            Field { name, width, flow: Flow { kind, ..flow } }
        };
        Arc::new(Relation { fields: fields.map(field).collect(), reads: Vec::from_iter(table), ..Relation::default() })
    }

    pub(super) fn shaped_like(&self, fields: &[Field]) -> Arc<Relation> {
        self.fresh(fields.iter().map(|field| (field.name.as_str(), field.width, field.flow.kind.clone())))
    }

    pub(super) fn declare(&self, schema: Arc<Schema>, details: Details) -> Definition {
        let is_kept = |kind: &Type| match kind {
            Type::Array(_) | Type::Map(..) | Type::Struct(_) => true,
            Type::Void => false,
            _ => self.notes.is_some(),
        };
        let kept = |kind: &Type| is_kept(kind).then(|| kind.clone().into());
        let columns = schema.all().map(|column| (column.name.as_str(), Width::One, kept(&column.kind)));
        // A SerDe such as Avro's supplies the columns that are not written.
        let unwritten = schema.columns.is_empty().then_some(("", Width::Unknown, None));
        Definition { relation: self.fresh(unwritten.into_iter().chain(columns)), schema: Some(schema), details }
    }

    pub(super) fn like(&self, model: &Mention, details: Details) -> Definition {
        let schema = self.world.definition(model.definition).and_then(|model| model.schema.clone());
        Definition { relation: self.shaped_like(&self.relation(model).fields), schema, details }
    }

    pub(super) fn alter(&self, changes: &[Alteration]) -> Definition {
        let before = self.relation(&self.step.target);
        let Definition { schema, mut details, .. } =
            self.world.definition(self.step.target.definition).cloned().unwrap_or_default();
        let untyped = || Schema {
            columns: before.fields.iter().map(|it| Column::new(&it.name, Type::Void)).collect(),
            partitions: Vec::new(),
        };
        let mut altered = schema.as_deref().cloned().unwrap_or_else(untyped);
        let mut renames = Vec::new();
        changes.iter().for_each(|change| apply(change, &mut altered, &mut details, &mut renames));

        let old_name = |new: &str| {
            renames.iter().rev().fold(new.to_owned(), |it, (old, new)| if *new == it { old.clone() } else { it })
        };
        let keeps_flows = is_temporary(&self.step.target.name);
        let mut definition = self.declare(Arc::new(altered), details);
        let restore = |field: &Field| match before.fields.named(&old_name(&field.name)).next() {
            Some(old) if keeps_flows => Field { name: field.name.clone(), ..old.clone() },
            Some(old) => Field { width: old.width, ..field.clone() },
            None => field.clone(),
        };
        let fields: Fields = definition.relation.fields.iter().map(restore).collect();
        definition.relation =
            Arc::new(Relation { fields, rows: before.rows.clone(), reads: before.reads.clone(), is_one_row: false });
        definition.schema.take_if(|_| schema.is_none());
        definition
    }
}

/// Teams keep both an `ALTER` and the `CREATE` that it brought about, so a change that is already made is passed over.
fn apply(change: &Alteration, schema: &mut Schema, details: &mut Details, renames: &mut Vec<(String, String)>) {
    match change {
        Alteration::AddColumns(added) => {
            let new: Vec<_> = added.iter().filter(|column| schema.column(&column.name).is_none()).cloned().collect();
            schema.columns.extend(new);
        }
        Alteration::ChangeColumn { old, new, place } => {
            let columns = &mut schema.columns;
            let found = columns.iter().position(|column| column.name == *old.as_ref().unwrap_or(&new.name));
            if found.is_none() && old.is_some() {
                return;
            }
            let mut column = new.clone();
            if let Some(was) = found.map(|at| columns.remove(at)) {
                column.kind = if new.kind == Type::Void { was.kind } else { column.kind };
                column.comment = column.comment.or(was.comment);
                renames.push((was.name, new.name.clone()));
            }
            let at = match place {
                Some(ColumnPlace::First) => Some(0),
                Some(ColumnPlace::After(name)) => columns.iter().position(|it| it.name == *name).map(|at| at + 1),
                None => None,
            };
            columns.insert(at.or(found).unwrap_or(columns.len()), column);
        }
        Alteration::ReplaceColumns(columns) => schema.columns.clone_from(columns),
        Alteration::DropColumns(names) => schema.columns.retain(|column| !names.contains(&column.name)),
        Alteration::Comment { column: None, text } => details.comment = Some(text.clone()),
        Alteration::Comment { column: Some(name), text } => {
            let named = schema.columns.iter_mut().chain(&mut schema.partitions).filter(|column| column.name == *name);
            named.for_each(|column| column.comment = Some(text.clone()));
        }
        Alteration::Several(changes) => changes.iter().for_each(|change| apply(change, schema, details, renames)),
        Alteration::DropPartitions { .. } | Alteration::Locate(_) => {}
    }
}
