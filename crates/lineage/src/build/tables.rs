//! The facts of each table.

use rustc_hash::FxHashSet;
use terrace_catalog::{Project, is_scratch_name};
use terrace_sql::{Column, Type};

use super::certainty::Certainty;
use super::{Doubts, Traced};
use crate::outline::Name;
use crate::{Job, KnownColumn, StatementId, TableFacts, TableId, Verb};

/// The words that teams name a partition of time with.
#[rustfmt::skip]
const TIME_WORDS: [&str; 16] = [
    "date", "day", "ds", "dt", "hour", "month", "mon", "period", "pt", "rq", "time", "week", "year", "ym", "ymd", "yyyymmdd",
];

pub(super) fn facts(
    project: &Project,
    traced: &Traced,
    certainty: &Certainty,
    doubts: &Doubts,
    jobs: &[Job],
) -> Vec<TableFacts> {
    let table = |at: usize| {
        let name = &traced.tables.names[at];
        let definition = traced.world.definition(traced.tables.definitions[at].steps.first().copied());
        let partitions = definition.and_then(|it| it.schema.as_ref()).map_or(&[][..], |schema| &schema.partitions);
        let stated = project.described(name).filter(|it| it.states_partition).and_then(|it| it.partition.as_ref());
        let batch = stated.or_else(|| partitions.iter().find(|it| is_of_time(it)));
        let columns = certainty.table(TableId::new(at)).map(|definition| {
            let fields = definition.relation.fields.iter();
            fields.map(|it| KnownColumn { name: it.name.clone(), kind: it.flow.kind.as_deref().cloned() }).collect()
        });
        TableFacts {
            columns,
            partitions: partitions.iter().map(|column| Name::new(&column.name)).collect(),
            batch_partition: batch.map(|column| Name::new(&column.name)),
            may_be_defined: doubts.may_define(name),
            is_scratch: is_scratch_name(name) && project.layer(name).is_none(),
            ..TableFacts::default()
        }
    };
    let mut tables: Vec<TableFacts> = (0..traced.tables.stored).map(table).collect();
    for (at, job) in jobs.iter().enumerate() {
        let (mut created, mut gone) = (FxHashSet::default(), FxHashSet::default());
        for (position, statement) in job.statements.iter().enumerate() {
            let (Some(target), verb) = (&statement.target, statement.verb) else { continue };
            let facts = &mut tables[target.table.index()];
            if matches!(verb, Verb::Declare | Verb::Create | Verb::CreateView | Verb::Rename) {
                facts.ddl.push(target.span.clone());
                created.insert(target.table);
                gone.remove(&target.table);
            }
            if verb.writes_rows() || verb == Verb::CreateView {
                facts.writers.push(StatementId { job: at, statement: position });
            }
            let removed = match verb {
                Verb::Drop => Some(target.table),
                Verb::Rename => statement.scans.first().map(|old| old.table),
                _ => None,
            };
            // A table that is renamed and then made again, or replaced by another, is the same table.
            gone.extend(removed.filter(|table| created.contains(table)));
        }
        gone.into_iter().for_each(|table| tables[table.index()].is_scratch = true);
    }
    tables
}

fn is_of_time(partition: &Column) -> bool {
    let is_time_word = |word: &str| TIME_WORDS.contains(&word) || word.ends_with("date") || word.ends_with("day");
    matches!(partition.kind, Type::Date | Type::Timestamp) || partition.name.split('_').any(is_time_word)
}
