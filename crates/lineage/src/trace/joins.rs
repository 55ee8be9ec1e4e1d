//! What the conditions of a `SELECT` do to its joins.

use std::ops::Range;

use petgraph::unionfind::UnionFind;

use super::Tracer;
use super::flow::{Flow, Origin};
use super::scope::{Member, Place, Scope};
use crate::outline::{Filters, Input, Item, Join, JoinKind, Name, Named, Needs, On, Passage, Select, Shape};
use crate::{JoinKey, Side, is_temporary};

/// The tables of a `FROM` in the order written, and its joins, without their brackets.
struct Layout<'a> {
    tables: Vec<(&'a Join, &'a Member)>,
    /// Each with the positions of the tables on its left and on its right.
    joins: Vec<(&'a Join, Range<usize>, Range<usize>)>,
}

impl<'a> Layout<'a> {
    fn of(from: &'a [Join], members: &'a [Member]) -> Self {
        let mut layout = Self { tables: Vec::new(), joins: Vec::new() };
        layout.add(from, &mut members.iter().filter(|member| !member.is_join));
        layout
    }

    fn add(&mut self, joins: &'a [Join], members: &mut impl Iterator<Item = &'a Member>) {
        let first = self.tables.len();
        for join in joins {
            let own = self.tables.len();
            match &join.input {
                Input::Joins(inner) => self.add(inner, members),
                _ => self.tables.extend(members.next().map(|member| (join, member))),
            }
            self.joins.extend((own > first).then_some((join, first..own, own..self.tables.len())));
        }
    }

    /// The tables that a name may be of.
    fn owners(&self, Named(parts, _): &Named, scope: &Scope) -> Vec<usize> {
        let those = |is_it: &dyn Fn(&Member) -> bool| -> Vec<usize> {
            (0..self.tables.len()).filter(|&at| is_it(self.tables[at].1)).collect()
        };
        match scope.qualified(parts) {
            Some((_, owner)) => those(&|member| member.alias == owner.alias && member.database == owner.database),
            None => match those(&|member| member.relation.fields.has(&parts[0])) {
                known if !known.is_empty() => known,
                _ => those(&|member| member.relation.fields.has("")),
            },
        }
    }

    /// The tables of which no row may be all NULL, each with a column that says so.
    fn needed<'n>(&self, needs: &'n Needs, scope: &Scope) -> Vec<(usize, &'n Named)> {
        match needs {
            Needs::Column(name) => match self.owners(name, scope)[..] {
                // A table with no DDL may have the name as well as a USING column does.
                [owner] if name.0.len() > 1 || self.tables[owner].1.is_listed => vec![(owner, name)],
                _ => Vec::new(),
            },
            Needs::All(parts) => parts.iter().flat_map(|part| self.needed(part, scope)).collect(),
            Needs::OneOf(choices) => {
                let each = choices.iter().map(|choice| self.needed(choice, scope));
                let common = each.reduce(|mut common, next| {
                    common.retain(|(table, _)| next.iter().any(|it| it.0 == *table));
                    common
                });
                common.unwrap_or_default()
            }
        }
    }

    /// The first table of each group that nothing links to those before it, after the first of the first group.
    fn unlinked(&self, shape: &Shape, scope: &Scope) -> Vec<[usize; 2]> {
        let mut groups = UnionFind::new(self.tables.len());
        for condition in &shape.conditions {
            let Some(names) = &condition.names else { return Vec::new() };
            let owners: Vec<_> = names.iter().flat_map(|name| self.owners(name, scope)).collect();
            owners.windows(2).filter(|_| names.len() > 1).for_each(|pair| _ = groups.union(pair[0], pair[1]));
        }
        let mut meant = vec![false; self.tables.len()];
        for (join, left, right) in self.joins.iter().filter(|(.., right)| !right.is_empty()) {
            match (&join.on, &join.input) {
                (On::Using(..), _) => _ = groups.union(left.end - 1, right.start),
                (_, Input::Generator(_) | Input::Lateral(_)) => _ = groups.union(left.start, right.start),
                _ => meant[right.start] |= join.kind == JoinKind::Cross,
            }
        }
        let labels = groups.into_labeling();
        let mut has_rows = vec![false; labels.len()];
        self.tables.iter().zip(&labels).for_each(|((_, it), &group)| has_rows[group] |= !it.relation.is_one_row);
        // Groups of one row multiply nothing.
        let mut firsts = (0..labels.len()).filter(|&at| std::mem::take(&mut has_rows[labels[at]]));
        let first = firsts.next().unwrap_or_default();
        firsts.filter(|&at| !meant[at]).map(|at| [first, at]).collect()
    }
}

impl Tracer<'_> {
    /// Returns whether the `SELECT` gives one row at most. `first_sum` is the first that it may have.
    pub(super) fn note_shape(&mut self, select: &Select, shape: &Shape, scope: &Scope, first_sum: usize) -> bool {
        let layout = Layout::of(&select.from, scope.members);
        for condition in &shape.conditions {
            let limit = condition.limit.as_ref().and_then(|(name, moment)| Some((self.peek(name, scope)?, moment)));
            let pinned = condition.pins.as_ref().and_then(|name| self.peek(name, scope));
            if let Some(notes) = &mut self.notes {
                if let Some((flow, moment)) = limit {
                    let is_certain = |origin: &Origin| {
                        let own = layout.tables.iter().find(|(_, it)| it.scan == origin.scan && it.scan != 0);
                        own.is_some_and(|(_, it)| {
                            [Filters::All, Filters::Joined(it.alias.clone())].contains(&condition.filters)
                        })
                    };
                    notes
                        .limits
                        .extend(flow.values.known.iter().map(|it| (it.scanned(), moment.clone(), is_certain(it))));
                }
                notes.pinned.extend(pinned.iter().flat_map(copies).map(Origin::scanned));
            }
            if let Some([left, right]) = &condition.equates
                && layout.owners(left, scope) != layout.owners(right, scope)
                && let (Some(one), Some(other)) = (self.peek(left, scope), self.peek(right, scope))
            {
                let name = |Named(parts, _): &Named| Name::from(parts.join("."));
                self.note_equal([(name(left), &one, &|| left.1.clone()), (name(right), &other, &|| right.1.clone())]);
            }
        }
        let side = |at: usize| {
            let (join, member) = layout.tables[at];
            let read = if let Input::Table(read) = join.input { Some(&self.step.reads[read]) } else { None };
            let table = read.filter(|read| !is_temporary(&read.name)).map(|read| read.table);
            Side { alias: member.alias.clone(), table, span: join.span.as_ref().unwrap_or(&self.step.span).clone() }
        };
        let (mut unlinked, mut made_inner) = (Vec::new(), Vec::new());
        if layout.tables.len() > 1 {
            unlinked.extend(layout.unlinked(shape, scope).into_iter().map(|sides| sides.map(side)));
            let mut is_optional = vec![false; layout.tables.len()];
            for (join, left, right) in &layout.joins {
                let optional = match join.kind {
                    JoinKind::Left => right.clone(),
                    JoinKind::Right => left.clone(),
                    JoinKind::Full => left.start..right.end,
                    _ => continue,
                };
                is_optional[optional].fill(true);
            }
            for (at, name) in shape.conditions.iter().flat_map(|it| layout.needed(&it.needs, scope)) {
                made_inner
                    .extend(std::mem::take(&mut is_optional[at]).then(|| Side { span: name.1.clone(), ..side(at) }));
            }
        }
        if let Some(notes) = &mut self.notes {
            // In `FROM t ${where}`, the variable is read as an alias.
            let is_vague = layout.tables.last().is_some_and(|(_, member)| member.alias.starts_with("${"));
            if is_vague || shape.conditions.iter().any(|condition| condition.names.is_none()) {
                let fields = layout.tables.iter().flat_map(|(_, member)| member.fields());
                fields.for_each(|field| notes.tested.extend(field.flow.values.known.iter().map(Origin::scanned)));
            }
            notes.unlinked.extend(unlinked);
            notes.made_inner.extend(made_inner);
            notes.sums[first_sum..].iter_mut().for_each(|(.., is_done)| *is_done = true);
        }
        let multiplies = select.items.iter().any(|item| matches!(item, Item::Generator(_)));
        !multiplies && (shape.is_total || layout.tables.iter().all(|(_, member)| member.relation.is_one_row))
    }

    pub(super) fn note_using(&mut self, name: &Name, sides: [&Flow; 2], place: Place) {
        sides.iter().for_each(|side| self.note_tested(side));
        self.note_equal(sides.map(|side| (name.clone(), side, place)));
    }

    fn note_equal(&mut self, sides: [(Name, &Flow, Place); 2]) {
        let Some(notes) = &mut self.notes else { return };
        let [(_, one, _), (_, other, _)] = sides;
        // One of each side is enough to pass a limit on, and many would be their square.
        let with_first = |one, other| {
            let first = copies(other).next().map(Origin::scanned);
            copies(one).filter_map(move |origin| Some([origin.scanned(), first.clone()?]))
        };
        notes.equal.extend(with_first(one, other).chain(with_first(other, one)));
        let key = |(name, flow, place): (Name, &Flow, Place)| {
            let origin = copies(flow).next()?;
            let kind = flow.kind.as_deref()?.clone();
            Some(JoinKey { name, span: place(), kind, origin: (origin.table, origin.column.clone()) })
        };
        if let [Some(left), Some(right)] = sides.map(key) {
            let basis = copies(one).chain(copies(other)).map(|origin| (origin.scan, origin.table));
            notes.join_keys.push(([left, right], basis.collect()));
        }
    }
}

fn copies(flow: &Flow) -> impl Iterator<Item = &Origin> {
    flow.values.passing(Passage::Copy)
}
