//! What was not understood, and how many statements that leaves.

use rustc_hash::FxHashSet;
use terrace_sql::Diagnostic;

use super::Unit;
use super::assemble::Writing;
use super::link::Tables;
use crate::step::Step;
use crate::trace::World;
use crate::{Problem, ProblemKind, Statements};

pub(super) fn gather(
    unreadable: &[Diagnostic],
    units: &[Unit],
    steps: &[Step],
    tables: &Tables,
    world: &World,
    writings: &[Writing],
) -> (Statements, Vec<Problem>) {
    let unreadable = unreadable.iter().map(|it| Problem { kind: ProblemKind::Unreadable, diagnostic: it.clone() });
    let mut found: Vec<(Option<u64>, Problem)> =
        unreadable.chain(disagreements(steps, tables, world)).map(|it| (None, it)).collect();
    found.extend(units.iter().flat_map(|unit| &unit.problems).cloned());
    for (step, outcome) in writings {
        let flows = || outcome.written.iter().map(|field| &field.flow);
        let mut values: Vec<_> = flows().filter_map(|flow| flow.values.lost.as_deref()).collect();
        values.dedup_by(|one, other| std::ptr::eq(*one, *other));
        found.extend(values.into_iter().map(|problem| (Some(step.statement), problem.clone())));
        let influences =
            flows().map(|flow| &flow.influences).chain([&outcome.rows]).filter_map(|it| it.lost.as_deref());
        found.extend(influences.map(|it| (None, Problem { kind: ProblemKind::Doubt, ..it.clone() })));
    }

    let with = |is_of: fn(ProblemKind) -> bool| -> FxHashSet<u64> {
        found.iter().filter(|(_, problem)| is_of(problem.kind)).filter_map(|(statement, _)| *statement).collect()
    };
    let (failed, partial) = (with(ProblemKind::loses_edges), with(|kind| kind == ProblemKind::TablesOnly));
    let total = units.iter().flat_map(|unit| &unit.statements).collect::<FxHashSet<_>>().len();
    let statements =
        Statements { total, understood: total - failed.len(), tables_only: partial.difference(&failed).count() };

    let mut problems: Vec<Problem> = found.into_iter().map(|(_, problem)| problem).collect();
    let identity = |Problem { diagnostic, .. }: &Problem| {
        (diagnostic.span.as_ref().map(|span| (span.source.path.clone(), span.line())), diagnostic.message.clone())
    };
    problems.sort_by_cached_key(|problem| (identity(problem), problem.kind));
    problems.dedup_by_key(|problem| identity(problem));
    (statements, problems)
}

fn disagreements<'a>(steps: &'a [Step], tables: &'a Tables, world: &'a World) -> impl Iterator<Item = Problem> {
    let columns = |step: usize| {
        world.definition(Some(step)).into_iter().flat_map(|it| it.relation.fields.iter().map(|it| &it.name))
    };
    tables.definitions.iter().zip(&tables.names).filter(|(it, _)| it.is_relied_on).filter_map(
        move |(definitions, name)| {
            let (&first, others) = definitions.steps.split_first()?;
            let &other = others.iter().find(|&&other| !columns(first).eq(columns(other)))?;
            let diagnostic =
                Diagnostic::new(format!("definitions of {name} disagree, so each script is read with the nearest"))
                    .at(steps[other].span.clone())
                    .also(steps[first].span.clone(), "another definition")
                    .help("make them the same, or remove or `exclude` the one that is out of date");
            Some(Problem { kind: ProblemKind::Doubt, diagnostic })
        },
    )
}
