//! The columns that DDL gives a table.

use std::sync::Arc;

use terrace_sql::{Alteration, Column, Schema, Type};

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

fn apply(change: &Alteration, schema: &mut Schema, details: &mut Details, renames: &mut Vec<(String, String)>) {
    match change {
        Alteration::Comment { column: None, text } => details.comment = Some(text.clone()),
        change => change.apply(schema, renames),
    }
}
