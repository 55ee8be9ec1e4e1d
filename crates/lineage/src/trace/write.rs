//! Which column of a target each column of a query fills.

use std::sync::Arc;

use smol_str::format_smolstr;

use super::flow::{Field, Fields, Flow, Origins, Relation, Width};
use super::scope::{Member, missing};
use super::{Definition, Outcome, Tracer};
use crate::is_temporary;
use crate::outline::{Name, Passage, Query};
use crate::step::{Create, Insert, Load};

impl<'a> Tracer<'a> {
    pub(super) fn create(&mut self, create: &Create) -> Outcome {
        let relation = self.query(&create.query, None);
        let Relation { fields, rows, is_one_row, .. } = self.renamed(relation, &create.columns);
        let mut fields = if is_temporary(&self.step.target.name) { fields.to_vec() } else { fields.into_columns() };
        fields.sort_by_key(|field| create.partitions.iter().position(|name| *name == field.name));
        let mut outcome = self.filled(fields, rows);
        outcome.table.details = create.details.clone();
        Arc::make_mut(&mut outcome.table.relation).is_one_row = is_one_row;
        outcome
    }

    pub(super) fn rename(&mut self, all: &Query) -> Outcome {
        let relation = self.query(all, None);
        let mut outcome = self.filled(relation.fields.to_vec(), relation.rows);
        if let Some(old) = self.world.definition(self.step.reads[0].definition) {
            outcome.table = Definition { relation: outcome.table.relation, ..old.clone() };
        }
        outcome
    }

    pub(super) fn insert(&mut self, insert: &Insert) -> Outcome {
        let relation = self.query(&insert.query, None);
        let rows = relation.rows.clone();
        if let Some(notes) = self.notes.as_mut().filter(|_| !insert.is_update && !insert.by_name) {
            (notes.values, notes.is_one_row) = (Some(relation.fields.to_vec()), relation.is_one_row);
        }
        let target = self.target().filter(|target| target.relation.fields.is_complete());
        let given = |wanted: bool| insert.partition.iter().filter(move |it| it.1 == wanted).map(|it| &it.0);
        if let Some(target) = target.filter(|_| self.notes.is_some()) {
            self.find_partitions(insert, target);
        }
        let mut fields = match target {
            _ if insert.is_update && relation.fields.is_empty() => Vec::new(),
            _ if !insert.columns.is_empty() => {
                let unlisted = given(true).filter(|name| !insert.columns.contains(name));
                let names: Vec<&Name> = insert.columns.iter().chain(unlisted).collect();
                let mut fields = self.by_position(relation.fields, &names, names.len() - insert.columns.len());
                if let Some(target) = target.filter(|target| !target.relation.fields.has("")) {
                    self.find_listed(&mut fields[..insert.columns.len()], target, insert.is_update);
                }
                fields
            }
            Some(target) if insert.by_name => {
                let declared = &target.relation.fields;
                let names = declared.iter().map(|field| &field.name).filter(|name| !name.is_empty());
                let has = |name: &&Name| relation.fields.has(name) || relation.fields.has("");
                let names: Vec<Name> =
                    names.filter(has).filter(|it| given(false).all(|fixed| fixed != *it)).cloned().collect();
                self.by_name(relation, names)
            }
            Some(target) => {
                let declared = &target.relation.fields;
                let names = declared.iter().filter(|field| field.width == Width::One).map(|field| &field.name);
                let names = names.filter(|name| given(false).all(|fixed| fixed != *name));
                let names: Vec<&Name> = names.chain(given(true).filter(|name| !declared.has(name))).collect();
                let partitions = target.schema.as_ref().map_or(0, |schema| schema.partitions.len());
                self.by_position(relation.fields, &names, if insert.partition.is_empty() { partitions } else { 0 })
            }
            None if insert.is_values && self.reads.is_empty() => Vec::new(),
            None => self.by_select_list(relation.fields, given(true).collect()),
        };
        let own = self.step.target.table;
        let origins = || fields.iter().flat_map(|it| [&it.flow.values, &it.flow.influences]).chain([&rows]);
        if insert.is_update && !origins().flat_map(|it| &it.known).any(|origin| origin.table == own) {
            self.reads.remove(&own);
        }
        if is_temporary(&self.step.target.name) {
            return self.added_to_temporary(fields, rows, insert.replaces);
        }
        if self.target().is_some() {
            return Outcome { written: self.stored(fields), rows, ..Outcome::default() };
        }
        // Partition columns come last, in the order written.
        fields.extend(given(false).map(|name| Field::new(name.clone(), Flow::default())));
        fields.sort_by_key(|field| insert.partition.iter().position(|it| it.0 == field.name));
        fields.push(Field::open(Width::Zero, Flow::default()));
        self.filled(fields, rows)
    }

    pub(super) fn load(&mut self, load: &Load) -> Outcome {
        let first_partition = |it: Option<&Definition>| Some(Name::new(&it?.schema.as_ref()?.partitions.first()?.name));
        let target = self.target().filter(|target| target.relation.fields.is_complete());
        let batch = load.batch.clone().map(|default| first_partition(target).unwrap_or(default));
        let mut relation = match &load.query {
            Some(query) => self.query(query, None),
            None => Relation::open(Flow::default()),
        };
        let source = self.step.reads.first().filter(|_| load.reads_batch);
        let left_out = [source.and_then(|it| first_partition(self.world.definition(it.definition))), batch.clone()];
        let is_passed = |field: &&Field| {
            let is_wanted = target.is_some_and(|target| target.relation.fields.has(&field.name));
            field.width != Width::Zero
                && left_out.iter().flatten().all(|name| *name != field.name)
                && (is_wanted || !load.on_request.contains(&field.name))
        };
        relation.fields = relation.fields.iter().filter(is_passed).cloned().collect();
        let added = || load.added.iter().chain(&batch);
        for name in added() {
            if !relation.fields.has(name) {
                relation.fields.push(Field::new(name.clone(), Flow::default()));
            }
        }
        let rows = relation.rows.clone();
        let Some(target) = target else {
            let mut outcome = self.filled(relation.fields.into_columns(), rows);
            outcome.written.retain(|_| load.query.is_some());
            return outcome;
        };
        let declared = &target.relation.fields;
        let mut names: Vec<Name> =
            declared.iter().map(|it| &it.name).chain(added().filter(|it| !declared.has(it))).cloned().collect();
        let partitions = target.schema.iter().flat_map(|schema| &schema.partitions);
        names.sort_by_key(|name| Some(name) == batch.as_ref() || partitions.clone().any(|it| it.name == *name));
        if self.notes.is_some() {
            self.find_loaded(&relation, target);
        }
        let mut fields = self.by_name(relation, names);
        // The values take the types of the DDL, whatever they came as.
        for field in &mut fields {
            field.flow.kind = declared.named(&field.name).next().and_then(|it| it.flow.kind.clone());
        }
        let outcome = self.filled(fields, rows);
        Outcome { table: Definition { relation: outcome.table.relation, ..target.clone() }, ..outcome }
    }

    fn target(&self) -> Option<&'a Definition> {
        self.world.definition(self.step.target.definition)
    }

    fn member_of(&self, target: &Definition) -> Member {
        Member::new(Name::new(&self.step.target.name.table), Arc::clone(&target.relation))
    }

    /// Looks for the columns of a `PARTITION` clause in its target.
    fn find_partitions(&mut self, insert: &Insert, target: &Definition) {
        let (declared, Some(schema)) = (&target.relation.fields, &target.schema) else { return };
        for (name, is_dynamic) in insert.partition.iter().filter(|(name, _)| !declared.has(name) && !declared.has("")) {
            // To Doris and MySQL, a bare name is that of a partition and not of a column.
            if (!is_dynamic || !schema.partitions.is_empty())
                && let Some(fault) = self.note_unfilled(&self.member_of(target), name, false)
            {
                fault.is_of_hive = true;
            }
        }
    }

    /// Looks for the columns that a load's target declares in its input.
    fn find_loaded(&mut self, input: &Relation, target: &Definition) {
        let lacks = |name: &&str| !input.fields.has(name) && !input.fields.has("");
        let declared = target.schema.iter().flat_map(|schema| &schema.columns).map(|column| column.name.as_str());
        let member = Member::new(Name::default(), Arc::new(input.clone()));
        declared.filter(lacks).for_each(|name| self.note_unloaded(&member, &Name::new(name)));
    }

    /// Looks for the columns that a statement lists in its target.
    fn find_listed(&mut self, listed: &mut [Field], target: &Definition, is_update: bool) {
        let step = self.step;
        for field in listed.iter_mut().filter(|field| !target.relation.fields.has(&field.name)) {
            let table = self.member_of(target);
            self.note_unfilled(&table, &field.name, is_update);
            // In MySQL it may be a column of another of the statement's tables.
            if is_update {
                field.flow = missing([&table].into_iter(), &field.name, &|| step.span.clone());
            }
        }
    }

    /// The last `optional` names may all be left without a value.
    fn by_position(&mut self, fields: Fields, names: &[&Name], optional: usize) -> Vec<Field> {
        if let Some(notes) = &mut self.notes {
            notes.columns = names.iter().map(|&name| name.clone()).collect();
        }
        let is_complete = fields.is_complete();
        let fields = fields.into_columns();
        let (found, wanted) = (fields.len(), names.len());
        let width = if is_complete && found + optional == wanted { found } else { wanted };
        let flows = self.spread(fields, width).unwrap_or_else(|| {
            let target = if is_temporary(&self.step.target.name) {
                self.step.target.name.table.clone()
            } else {
                self.step.target.name.to_string()
            };
            vec![self.mismatch(format!("{target} takes {wanted} columns here, but the query gives {found}")); wanted]
        });
        names.iter().zip(flows).map(|(&name, flow)| Field::new(name.clone(), flow)).collect()
    }

    fn by_name(&mut self, relation: Relation, names: Vec<Name>) -> Vec<Field> {
        let alias = self.step.reads.first().filter(|_| self.step.reads.len() == 1).map(|it| Name::new(&it.name.table));
        let source = [Member::new(alias.unwrap_or_default(), Arc::new(relation))];
        let step = self.step;
        let place = &|| step.span.clone();
        let field = |name: Name| {
            let flow = self.column_of(&source, &name, false, place);
            Field::new(name, flow)
        };
        names.into_iter().map(field).collect()
    }

    /// With no DDL the select list names the columns, but for the last ones, which `dynamic` partitions take.
    fn by_select_list(&self, fields: Fields, dynamic: Vec<&Name>) -> Vec<Field> {
        let mut fields = fields.into_columns();
        let mut partitions = Vec::new();
        for name in dynamic.into_iter().rev() {
            let flow = match fields.pop_if(|last| last.width == Width::One) {
                Some(last) => last.flow,
                None => fields.last().map(|open| self.any_one_of(open)).unwrap_or_default(),
            };
            partitions.push(Field::new(name.clone(), flow));
        }
        // Two items of one name still fill two columns.
        let mut named = Fields::default();
        for (at, mut field) in fields.into_iter().enumerate() {
            if field.width == Width::One
                && (named.has(&field.name) || partitions.iter().any(|it| it.name == field.name))
            {
                field.name = format_smolstr!("_c{at}");
            }
            named.push(field);
        }
        named.into_columns().into_iter().chain(partitions.into_iter().rev()).collect()
    }

    /// The outcome of a step that gives its target both columns and rows.
    fn filled(&mut self, fields: Vec<Field>, rows: Origins) -> Outcome {
        self.note_definition(&fields);
        if !is_temporary(&self.step.target.name) {
            let table = Definition { relation: self.shaped_like(&fields), ..Definition::default() };
            return Outcome { table, written: self.stored(fields), rows, ..Outcome::default() };
        }
        // What is lost here is reported by the step that stores it, if one does.
        let reads = self.reads.iter().copied().collect();
        let relation = Relation { fields: fields.into_iter().collect(), rows, reads, is_one_row: false };
        Outcome { table: Definition { relation: Arc::new(relation), ..Definition::default() }, ..Outcome::default() }
    }

    /// Columns with no name give no edges, only the reason why.
    fn stored(&self, mut fields: Vec<Field>) -> Vec<Field> {
        fields.retain(|field| field.width != Width::Zero);
        for open in fields.iter_mut().filter(|field| field.width == Width::Unknown) {
            open.flow = self.not_listed(&open.flow);
        }
        fields
    }

    fn added_to_temporary(&mut self, added: Vec<Field>, mut rows: Origins, replaces: bool) -> Outcome {
        let before = self.relation(&self.step.target);
        let kept = if replaces { self.shaped_like(&before.fields) } else { before };
        self.reads.extend(&kept.reads);
        rows.add(&kept.rows);
        // An empty table whose columns are not known takes those of its first rows.
        let mut fields =
            if kept.reads.is_empty() && !kept.fields.is_complete() { Vec::new() } else { kept.fields.to_vec() };
        let known = fields.len();
        for mut field in added {
            if known > 0 {
                field.flow.values.narrow(Passage::Copy);
            }
            match fields[..known].iter_mut().find(|it| it.name == field.name && it.width == field.width) {
                Some(same) => same.flow.add(&field.flow),
                None => fields.push(field),
            }
        }
        let mut outcome = self.filled(fields, rows);
        outcome.table.schema = self.target().and_then(|target| target.schema.clone());
        outcome
    }
}
