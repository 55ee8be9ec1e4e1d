//! The traced steps as the facts of each statement.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use terrace_sql::{Dialect, Span};

use super::certainty::Certainty;
use super::conditions::Conditions;
use super::{Doubts, Reader, Traced, tables};
use crate::facts::Limit;
use crate::outline::{Body, Item, Name, Passage};
use crate::step::{Action, Insert, Mention, ScanId, Step};
use crate::trace::{FaultKind, Field, Notes, Origin, Outcome, Width};
use crate::{
    ColumnUse, Fill, FillSource, Insertion, Job, QueryFacts, Scan, Statement, Sum, TableFacts, Target, UnknownColumn,
    Value, Verb, is_temporary,
};

impl Traced {
    pub fn notes(&self, step: usize) -> Option<&Notes> {
        self.world.outcomes[step].get()?.notes.as_deref()
    }
}

pub(super) fn facts(reader: &Reader, traced: &Traced) -> (Vec<Job>, Vec<TableFacts>, Doubts) {
    let doubts = Doubts::of(&traced.units, &traced.steps);
    let certainty = &Certainty::of(traced, &doubts);
    let dialect = traced.dialect;
    let job = |(at, unit): (usize, &super::Unit)| {
        let [first, end] = [at, at + 1].map(|unit| traced.steps.partition_point(|step| step.unit < unit));
        let conditions = Conditions::of((first..end).filter_map(|step| traced.notes(step)));
        let gatherer = Gatherer { traced, certainty, dialect, is_stated: reader.dialect.is_some(), conditions };
        let statements: Vec<_> = (first..end).filter_map(|step| gatherer.statement(step)).collect();
        Job {
            name: unit.name.clone(),
            when: unit.when,
            is_task: statements.iter().any(|it| it.target.is_some() && it.verb.writes_rows()),
            statements,
            unparsed: unit.unparsed.clone(),
            spans: unit.spans.clone(),
        }
    };
    let jobs: Vec<Job> = traced.units.par_iter().enumerate().map(job).collect();
    let tables = tables::facts(reader.project, traced, certainty, &doubts, &jobs);
    (jobs, tables, doubts)
}

struct Gatherer<'a> {
    traced: &'a Traced,
    certainty: &'a Certainty<'a>,
    /// Of the files that show none.
    dialect: Dialect,
    /// Whether terrace.yaml says or implies which that is.
    is_stated: bool,
    conditions: Conditions<'a>,
}

fn span_of<'s>(mention: &'s Mention, step: &'s Step) -> &'s Span {
    mention.written.as_ref().map_or(&step.span, |written| &written.span)
}

fn place(origin: &Origin, step: &Step) -> Span {
    origin.site.as_ref().map_or(&step.span, |site| &site.span).clone()
}

impl Gatherer<'_> {
    fn statement(&self, at: usize) -> Option<Statement> {
        let step = &self.traced.steps[at];
        let (detail, outcome, notes) =
            (step.detail.as_ref()?, self.traced.world.outcomes[at].get()?, self.traced.notes(at)?);
        if detail.is_idle && !matches!(detail.verb, Verb::Declare | Verb::Alter) {
            return None;
        }
        let declared = step.target.definition.and_then(|at| self.traced.steps[at].detail.as_ref()?.dialect);
        let dialect = declared.filter(|it| matches!(it, Dialect::Doris | Dialect::MySql)).or(detail.dialect);
        let dialect = dialect.unwrap_or(self.dialect);
        let target = (!is_temporary(&step.target.name)).then(|| Target {
            table: step.target.table,
            span: span_of(&step.target, step).clone(),
            partition: detail.partition.clone(),
            if_not_exists: detail.if_not_exists,
        });
        // `LIKE` reads no rows.
        let reads = if matches!(step.action, Action::Like(_)) { &[][..] } else { &step.reads };
        let scans = reads.iter().enumerate().filter(|(_, read)| outcome.reads.binary_search(&read.table).is_ok());
        Some(Statement {
            span: step.span.clone(),
            dialect,
            verb: if let Action::Select(_) = step.action { Verb::Select } else { detail.verb },
            target,
            scans: scans.map(|(read, _)| self.scan(step, read)).collect(),
            sources: outcome.reads.clone(),
            fills: outcome.written.iter().filter(|it| !it.name.is_empty()).map(|it| fill(it, step)).collect(),
            is_traced: outcome.is_traced(step),
            passes_all_of: if notes.leaves_some_out { Vec::new() } else { notes.unlisted.clone() },
            insertion: match (&step.action, &notes.values) {
                (Action::Insert(insert), Some(values)) => {
                    Some(self.insertion(at, insert, values, notes, detail.is_upsert))
                }
                _ => None,
            },
            query: self.query(at, outcome, notes, dialect),
        })
    }

    fn scan(&self, step: &Step, read: usize) -> Scan {
        let (mention, scan) = (&step.reads[read], step.scan(read));
        let as_of = mention.written.as_ref().and_then(|written| written.as_of.clone());
        let by_time = as_of.clone().flatten().map(|moment| Limit { column: None, moment, is_certain: true });
        Scan {
            table: mention.table,
            span: span_of(mention, step).clone(),
            as_of: as_of.is_some(),
            tested: self.conditions.tested(scan).cloned().collect(),
            limits: self.conditions.limits(scan).chain(by_time).collect(),
        }
    }

    fn query(&self, at: usize, outcome: &Outcome, notes: &Notes, dialect: Dialect) -> QueryFacts {
        let step = &self.traced.steps[at];
        let starred = outcome.written.iter().flat_map(|field| field.flow.values.passing(Passage::Listed));
        let starred = starred.filter(|origin| !origin.column.is_empty()).map(|origin| ColumnUse {
            table: origin.table,
            column: origin.column.clone(),
            span: place(origin, step),
            by_star: true,
        });
        let keys = notes.join_keys.iter().filter(|(_, basis)| self.certainty.basis(at, basis));
        let sum = |(sum, scan, _): &(Sum, ScanId, bool)| Sum {
            pinned: self.conditions.pinned(*scan).map(|column| (sum.table, column.clone())).collect(),
            ..sum.clone()
        };
        let mut facts = QueryFacts {
            uses: notes.uses.iter().cloned().chain(starred).collect(),
            comparisons: notes.comparisons.clone(),
            join_keys: keys.map(|(keys, _)| keys.clone()).collect(),
            unlinked: notes.unlinked.clone(),
            made_inner: notes.made_inner.clone(),
            sums: notes.sums.iter().map(sum).collect(),
            ..QueryFacts::default()
        };
        for fault in &notes.faults {
            let is_certain = fault.basis.as_ref().is_some_and(|basis| self.certainty.basis(at, basis))
                && (!fault.is_of_hive || matches!(dialect, Dialect::Hive | Dialect::Spark));
            match &fault.kind {
                FaultKind::Unknown(unknown) if unknown.is_filled => facts.unknown.push(UnknownColumn {
                    tables: if is_temporary(&step.target.name) { Vec::new() } else { vec![step.target.table] },
                    is_certain: is_certain && self.certainty.mention(at, &step.target),
                    ..unknown.clone()
                }),
                FaultKind::Unknown(unknown) => facts.unknown.push(UnknownColumn {
                    is_certain: is_certain && (!unknown.is_loaded || self.certainty.mention(at, &step.target)),
                    ..unknown.clone()
                }),
                // Impala, which looks like Hive, groups by the select list's names. It shows in `${var:x}`.
                FaultKind::Ambiguous(_)
                    if fault.is_of_hive && (!self.is_stated || step.span.text().contains("${var:")) => {}
                FaultKind::Ambiguous(ambiguous) => facts.ambiguous.extend(is_certain.then(|| ambiguous.clone())),
            }
        }
        facts
    }

    fn insertion(&self, at: usize, insert: &Insert, fields: &[Field], notes: &Notes, is_upsert: bool) -> Insertion {
        let step = &self.traced.steps[at];
        let mut basis: Vec<_> = fields.iter().flat_map(Field::basis).collect();
        basis.dedup();
        let is_counted = fields.iter().all(|field| field.width == Width::One) && self.certainty.basis(at, &basis);
        let items = insert.query.body.items();
        let is_aligned = items.len() == fields.len() && items.iter().all(|item| matches!(item, Item::One(..)));
        let value = |(position, field): (usize, &Field)| {
            let site = match items.get(position) {
                Some(Item::One(_, formula)) if is_aligned && !formula.uses.is_empty() => Some(&formula.site),
                _ => None,
            };
            let mut sources: Vec<_> = field.flow.values.known.iter().map(|it| (it.table, it.column.clone())).collect();
            sources.dedup();
            let is_unnamed =
                insert.is_values || field.name.strip_prefix("_c").is_some_and(|it| it.parse::<usize>().is_ok());
            Value {
                name: (!is_unnamed).then(|| field.name.clone()),
                text: site.map(|site| site.expression.clone()).unwrap_or_default(),
                sources,
                span: site.map_or(span_of(&step.target, step), |site| &site.span).clone(),
            }
        };
        // DDL that lacks a partition which the statement names is visibly out of date.
        let schema = self.traced.world.definition(step.target.definition).and_then(|it| it.schema.as_ref());
        let is_declared = |name: &Name| schema.is_none_or(|schema| schema.partitions.iter().any(|it| it.name == *name));
        let has_list = !insert.columns.is_empty();
        let is_known = match has_list {
            true => insert.columns.iter().all(|name| !name.contains("${")),
            false => {
                let target = self.traced.world.definition(step.target.definition);
                self.certainty.mention(at, &step.target)
                    && target.is_some_and(|target| !target.relation.fields.has(""))
                    && insert.partition.iter().all(|(name, _)| is_declared(name))
            }
        };
        let starred = fields.iter().flat_map(|field| field.flow.values.passing(Passage::Listed));
        let mut seen = FxHashSet::default();
        let starred = starred.filter(|origin| seen.insert(origin.table));
        let uneven =
            notes.uneven.iter().rfind(|([left, _], basis)| *left == fields.len() && self.certainty.basis(at, basis));
        Insertion {
            other_count: uneven.filter(|_| matches!(insert.query.body, Body::Set(_))).map(|([_, right], _)| *right),
            values: if is_counted { fields.iter().enumerate().map(value).collect() } else { Vec::new() },
            columns: if is_known { notes.columns.clone() } else { Vec::new() },
            is_one_row: notes.is_one_row,
            has_list,
            is_upsert,
            stars: starred.map(|origin| (origin.table, place(origin, step))).collect(),
        }
    }
}

fn fill(field: &Field, step: &Step) -> Fill {
    let source = |origin: &Origin| FillSource {
        table: origin.table,
        column: origin.column.clone(),
        is_whole: origin.passage >= Passage::Whole,
        span: place(origin, step),
    };
    Fill { column: field.name.clone(), sources: field.flow.values.known.iter().map(source).collect() }
}
