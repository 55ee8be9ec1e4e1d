//! The columns of a query, each with where it comes from.

use std::sync::Arc;

use smol_str::format_smolstr;
use terrace_sql::{Diagnostic, Span, Type};

use super::flow::{Field, Fields, Flow, Origins, Relation, Width};
use super::from::fields_of;
use super::scope::{Member, Scope, listed};
use super::{Tracer, Visible};
use crate::ProblemKind;
use crate::outline::{Aliases, Body, Cte, Formula, Item, Name, Passage, Query, Select, SetOperation, Star, Use};

/// `SELECT *, *` doubles the columns at each level.
const MAX_COLUMNS: usize = 20_000;

/// How often a recursive CTE is gone through before it is given up. Each round carries values one column further.
const MAX_ROUNDS: usize = 32;

impl Tracer<'_> {
    pub(super) fn query(&mut self, query: &Query, outer: Option<&Scope>) -> Relation {
        let visible = self.ctes.len();
        let mut faults = Vec::new();
        for cte in &query.ctes {
            let first = self.faults_so_far();
            // A CTE that nothing reads reads nothing.
            let reads = std::mem::take(&mut self.reads);
            let mut relation = self.cte(cte, query.recursive, outer);
            relation.reads = std::mem::replace(&mut self.reads, reads).into_iter().collect();
            self.ctes.push(Visible { name: cte.alias.name.clone(), relation: Arc::new(relation), is_read: false });
            faults.extend(self.notes.is_some().then(|| first..self.faults_so_far()));
        }
        let mut relation = self.body(&query.body, outer);
        relation.is_one_row |= query.is_one_row;
        if let Some(notes) = &mut self.notes {
            // Hive does not look inside a CTE that nothing reads.
            let unread = self.ctes[visible..].iter().zip(faults).filter(|(cte, _)| !cte.is_read);
            unread.for_each(|(_, faults)| notes.faults[faults].iter_mut().for_each(|fault| fault.basis = None));
        }
        self.ctes.truncate(visible);
        relation
    }

    fn cte(&mut self, Cte { alias, query }: &Cte, recursive: bool, outer: Option<&Scope>) -> Relation {
        let pass = |tracer: &mut Self| {
            let relation = tracer.query(query, outer);
            tracer.renamed(relation, &alias.columns)
        };
        // One recursion inside another would multiply the rounds.
        if !recursive || self.is_recursing || !matches!(query.body, Body::Set(_)) {
            return pass(self);
        }
        self.is_recursing = true;
        let size = |it: &Relation| -> usize {
            it.fields.iter().map(|it| it.flow.values.known.len() + it.flow.influences.known.len()).sum()
        };
        // At first its own name stands for any columns, with no sources.
        let mut relation = Relation::open(Flow::default());
        for round in 0..MAX_ROUNDS {
            let before = size(&relation);
            let forget = |field: &Field| Field { flow: field.flow.clone().without_losses(), ..field.clone() };
            let fields = relation.fields.iter().map(forget).collect();
            let so_far = Arc::new(Relation { fields, ..Relation::default() });
            self.ctes.push(Visible { name: alias.name.clone(), relation: so_far, is_read: true });
            relation = pass(self);
            self.ctes.pop();
            if round > 0 && size(&relation) == before {
                break;
            }
        }
        self.is_recursing = false;
        relation
    }

    fn body(&mut self, body: &Body, outer: Option<&Scope>) -> Relation {
        match body {
            Body::Select(select) => self.select(select, outer),
            Body::Query(query) => self.query(query, outer),
            Body::Set(operation) => self.set_operation(operation, outer),
        }
    }

    fn set_operation(&mut self, operation: &SetOperation, outer: Option<&Scope>) -> Relation {
        let (left, right) = (self.body(&operation.left, outer), self.body(&operation.right, outer));
        let (mut fields, others, mut rows) = (left.fields.into_columns(), right.fields.into_columns(), left.rows);
        rows.add(&right.rows);
        self.note_sides(&fields, &others);
        if operation.compares {
            fields.iter().chain(&others).for_each(|field| rows.add_keys(field.flow.clone(), &operation.site));
        }
        if !operation.subtracts {
            for (flow, field) in self.beside(&fields, others, &operation.site.expression).iter().zip(&mut fields) {
                field.flow.add(flow);
                let is_nested = |kind: &Type| matches!(kind, Type::Array(_) | Type::Map(..) | Type::Struct(_));
                field.flow.kind.take_if(|kind| !is_nested(kind) && flow.kind.as_ref() != Some(kind));
            }
        }
        Relation { fields: fields.into_iter().collect(), rows, ..Relation::default() }
    }

    fn select(&mut self, select: &Select, outer: Option<&Scope>) -> Relation {
        let mut rows = Origins::default();
        let members = &self.members(&select.from, outer, &mut rows);
        let sums = self.notes.as_ref().map_or(0, |notes| notes.sums.len());
        let mut items = Fields::with_capacity(select.items.len());
        for (at, item) in select.items.iter().enumerate() {
            let scope = Scope { members, items: &items, aliases: Aliases::Last, outer };
            match item {
                Item::One(name, formula) => {
                    let mut flow = self.flow(formula, &scope);
                    flow.kind.take_if(|_| !formula.site.is_copy);
                    // Hive counts the items as they are written, with `*` as one.
                    items.push(Field::new(name.clone().unwrap_or_else(|| format_smolstr!("_c{at}")), flow));
                }
                Item::Star(star) => {
                    let fields = self.star(star, &scope);
                    items.extend(fields);
                }
                Item::Generator(generator) => {
                    let (fields, keys) = self.generate(generator, &scope);
                    rows.add_keys(keys, &generator.call.site);
                    items.extend(fields);
                }
            }
            if items.len() > MAX_COLUMNS {
                let error = Diagnostic::new(format!("this query has more than {MAX_COLUMNS} columns"));
                let flow = Flow::lost(ProblemKind::Unresolved, error.at(self.step.span.clone()).help("split it"));
                items = Relation::open(flow).fields;
                break;
            }
        }
        for (clause, aliases) in &select.clauses {
            let scope = &Scope { members, items: &items, aliases: *aliases, outer };
            let keys = self.flow(clause, scope);
            if self.notes.is_some() {
                self.note_clause(clause, &keys, scope, sums);
            }
            rows.add_keys(keys, &clause.site);
        }
        let scope = &Scope { members, items: &items, aliases: Aliases::Last, outer };
        let is_one_row = select.shape.as_ref().is_some_and(|shape| self.note_shape(select, shape, scope, sums));
        Relation { fields: items, rows, reads: Vec::new(), is_one_row }
    }

    fn star(&mut self, star: &Star, scope: &Scope) -> Vec<Field> {
        let mut fields = self.all(&star.qualifier, scope, &star.site.span);
        let is_chosen =
            |name: &Name| !star.except.contains(name) && star.pattern.as_ref().is_none_or(|it| it.matches(name));
        fields.retain(|field| field.name.is_empty() || is_chosen(&field.name));
        fields.iter_mut().for_each(|field| field.flow.values.pass(&star.site));
        if let Some(notes) = &mut self.notes {
            // A load's own `*` leaves out only the columns that it fills itself.
            notes.leaves_some_out |= star.site.span != self.step.span
                && (!star.except.is_empty() || star.pattern.is_some() || !star.replace.is_empty());
        }
        for (name, formula) in &star.replace {
            let flow = Flow { kind: None, ..self.flow(formula, scope) };
            match fields.iter_mut().find(|field| field.name == *name) {
                Some(field) => field.flow = flow,
                // It is somewhere among columns that are not known.
                None => fields.push(Field { name: name.clone(), width: Width::Zero, flow }),
            }
        }
        fields
    }

    /// `*`, `t.*` or `a_struct.*`.
    fn all(&mut self, qualifier: &[Name], scope: &Scope, span: &Span) -> Vec<Field> {
        if qualifier.is_empty() {
            return listed(scope.members).flat_map(Member::fields).collect();
        }
        match scope.member(qualifier) {
            Some(member) => member.fields().collect(),
            None => {
                let flow = self.column(qualifier, scope, &|| span.clone());
                fields_of(&flow, flow.kind.as_deref())
            }
        }
    }

    /// Its `kind` is that of the first column that it uses.
    pub(super) fn flow(&mut self, formula: &Formula, scope: &Scope) -> Flow {
        let mut flow = Flow::default();
        for (at, used) in formula.uses.iter().enumerate() {
            match used {
                Use::Column(parts, range, passage) => {
                    let place = &|| formula.site.span.source.span(range.clone());
                    let mut column = self.column(parts, scope, place);
                    if let Some(Use::Remark(remark)) = formula.uses.get(at + 1) {
                        self.note_remark(remark, &formula.site, &column, scope, place);
                    }
                    column.values.narrow(*passage);
                    if at == 0 { flow = column } else { flow.add(&column) }
                }
                Use::Remark(_) => {}
                Use::Star(qualifier, passage) => {
                    let fields = self.all(qualifier, scope, &formula.site.span);
                    flow.add(&self.all_in_one(&fields, *passage));
                }
                Use::Item(position) => {
                    let known =
                        scope.items.iter().filter(|it| it.width != Width::Zero).take_while(|it| it.width == Width::One);
                    known.skip(*position).take(1).for_each(|item| flow.add(&item.flow));
                }
                Use::Items => scope.items.iter().for_each(|item| flow.add(&item.flow)),
                Use::Query(query, _) | Use::Exists(query) => {
                    let relation = self.query(query, Some(scope));
                    flow.influences.add(&relation.rows);
                    if let Use::Query(_, passage) = used {
                        flow.add(&self.all_in_one(&relation.fields, *passage));
                    }
                }
                Use::Keys(keys) => flow.influences.add_keys(self.flow(keys, scope), &keys.site),
            }
        }
        flow.values.pass(&formula.site);
        flow
    }

    fn all_in_one(&self, fields: &[Field], passage: Passage) -> Flow {
        let mut flow = Flow::default();
        for field in fields {
            match field.width {
                Width::One => flow.add(&field.flow),
                Width::Unknown => flow.add(&self.any_one_of(field)),
                Width::Zero => {}
            }
        }
        flow.values.narrow(passage);
        flow
    }
}
