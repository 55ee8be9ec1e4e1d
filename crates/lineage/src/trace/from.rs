//! The tables of a `FROM`, and what joining them does to their columns.

use std::sync::Arc;

use terrace_sql::Type;

use super::Tracer;
use super::flow::{Field, Fields, Flow, Origins, Relation, Width};
use super::scope::{Member, Scope, listed};
use crate::outline::{Aliases, Generated, Generator, Input, Join, JoinKind, Name, On, Passage};
use crate::{Site, is_temporary};

impl Tracer<'_> {
    /// Adds to `rows` what the tables and their joins depend on.
    pub(super) fn members(&mut self, joins: &[Join], outer: Option<&Scope>, rows: &mut Origins) -> Vec<Member> {
        let mut members: Vec<Member> = Vec::with_capacity(joins.len());
        let items = &Fields::default();
        for join in joins {
            let left = members.len();
            let joined = self.input(join, &Scope { members: &members, items, aliases: Aliases::Last, outer }, rows);
            members.extend(joined);
            match &join.on {
                On::Nothing => {}
                On::Condition(condition) => {
                    let keys = self.flow(condition, &Scope { members: &members, items, aliases: Aliases::Last, outer });
                    self.note_tested(&keys);
                    rows.add_keys(keys, &condition.site);
                }
                On::Using(names, site) => {
                    let joined = self.using(members.split_at(left), names, join.kind, site, rows);
                    if !matches!(join.kind, JoinKind::LeftOnly | JoinKind::RightOnly) {
                        members.iter_mut().for_each(|member| member.is_listed = false);
                        members.push(joined);
                    }
                }
            }
            let filter = match join.kind {
                JoinKind::LeftOnly => &mut members[left..],
                JoinKind::RightOnly => &mut members[..left],
                _ => &mut [],
            };
            filter.iter_mut().for_each(|member| member.is_listed = false);
        }
        members
    }

    fn input(&mut self, join: &Join, left: &Scope, rows: &mut Origins) -> Vec<Member> {
        let (mut database, mut scan) = (None, 0);
        let relation = match &join.input {
            Input::Table(mention) => {
                let read = &self.step.reads[*mention];
                database = Some(Name::new(&read.name.database));
                scan = if is_temporary(&read.name) { 0 } else { self.step.scan(*mention) };
                self.relation(read)
            }
            Input::Cte(name) => match self.ctes.iter_mut().rfind(|it| it.name == *name) {
                Some(cte) => {
                    cte.is_read = true;
                    Arc::clone(&cte.relation)
                }
                None => Arc::default(),
            },
            Input::Query(query) => Arc::new(self.query(query, left.outer)),
            Input::Lateral(query) => Arc::new(self.query(query, Some(left))),
            Input::Generator(generator) => {
                let (fields, keys) = self.generate(generator, left);
                rows.add_keys(keys, &generator.call.site);
                Arc::new(Relation { fields: fields.into_iter().collect(), ..Relation::default() })
            }
            Input::Joins(joins) => return self.members(joins, left.outer, rows),
        };
        self.reads.extend(&relation.reads);
        rows.add(&relation.rows);
        let relation = match &join.alias.columns[..] {
            [] => relation,
            names => Arc::new(self.renamed(Arc::unwrap_or_clone(relation), names)),
        };
        vec![Member { database, scan, ..Member::new(join.alias.name.clone(), relation) }]
    }

    /// Its columns, and the flow that decides how many rows it gives.
    pub(super) fn generate(&mut self, generator: &Generator, scope: &Scope) -> (Vec<Field>, Flow) {
        let mut flow = self.flow(&generator.call, scope);
        let kind = flow.kind.take();
        flow.values.narrow(Passage::Masked);
        let names = match (&generator.columns, kind.as_deref()) {
            (Generated::Named(names), _) => names.clone(),
            (Generated::Exploded { position }, kind) => {
                Generated::exploded(*position, matches!(kind, Some(Type::Map(..))))
            }
            (Generated::Inlined, Some(Type::Array(element))) => return (fields_of(&flow, Some(element)), flow),
            _ => return (fields_of(&flow, None), flow),
        };
        (names.into_iter().map(|name| Field::new(name, flow.clone())).collect(), flow)
    }

    /// The join as one member: the shared columns once, then the others of each side.
    fn using(
        &mut self,
        (left, right): (&[Member], &[Member]),
        names: &[Name],
        kind: JoinKind,
        site: &Arc<Site>,
        rows: &mut Origins,
    ) -> Member {
        let all = || listed(left).chain(listed(right)).flat_map(Member::fields);
        let is_shared = |name: &&Name| !name.is_empty() && listed(right).any(|it| it.relation.fields.has(name));
        let shared = listed(left).flat_map(|it| it.relation.fields.iter()).map(|it| &it.name).filter(is_shared);
        let keys: Vec<Name> = if names.is_empty() { shared.cloned().collect() } else { names.to_vec() };
        if names.is_empty() {
            all().filter(|it| it.width == Width::Unknown).for_each(|it| rows.add(&self.not_listed(&it.flow).values));
        }
        let place = &|| site.span.clone();
        let mut fields = Fields::default();
        for name in &keys {
            let [mut left, right] = [left, right].map(|side| self.column_of(side, name, true, place));
            self.note_using(name, [&left, &right], place);
            rows.add_keys(left.clone(), site);
            rows.add_keys(right.clone(), site);
            match kind {
                JoinKind::Right => left = right,
                JoinKind::Full => left.add(&right),
                _ => {}
            }
            fields.push(Field::new(name.clone(), left));
        }
        fields.extend(all().filter(|field| !keys.contains(&field.name)));
        let relation = Arc::new(Relation { fields, ..Relation::default() });
        Member { is_join: true, ..Member::new(Name::default(), relation) }
    }
}

/// The fields of a struct, each of which is the whole of it to lineage.
pub(super) fn fields_of(flow: &Flow, record: Option<&Type>) -> Vec<Field> {
    let flow = Flow { kind: None, ..flow.clone() };
    match record {
        Some(Type::Struct(fields)) => {
            fields.iter().map(|(it, _)| Field::new(it.to_lowercase().into(), flow.clone())).collect()
        }
        _ => vec![Field::open(Width::Unknown, flow)],
    }
}
