//! Tracing every step after those that define its tables, and side by side where it can be.

use std::sync::OnceLock;

use rayon::prelude::*;
use terrace_sql::TableName;
use terrace_sql::limits::with_stack;

use crate::is_temporary;
use crate::step::Step;
use crate::trace::World;

/// Also gives the steps in an order in which each follows those that define its tables.
pub(super) fn trace(steps: &mut [Step], names: Vec<TableName>) -> (World, Vec<usize>) {
    let levels = levels(steps);
    let outcomes = steps.iter().map(|_| OnceLock::new()).collect();
    let mut world = World { names, outcomes, seen: Default::default() };
    let fill = |world: &World| {
        for level in &levels {
            level
                .par_iter()
                .for_each(|&at| _ = world.outcomes[at].get_or_init(|| with_stack(|| world.trace(&steps[at]))));
        }
    };
    fill(&world);

    // A name that could be of several tables with no DDL is settled if other statements show which one has it.
    if world.outcomes.iter().flat_map(OnceLock::get).any(|outcome| outcome.was_in_doubt) {
        for (step, outcome) in steps.iter().zip(&mut world.outcomes) {
            let Some(traced) = outcome.get() else { continue };
            world.seen.extend(traced.columns(step.target.table).map(|(table, name)| (table, name.clone())));
            if traced.was_in_doubt || step.mentions().any(|it| is_temporary(&it.name)) {
                outcome.take();
            }
        }
        fill(&world);
    }
    (world, levels.concat())
}

/// The steps by the length of the longest chain of definitions before them. Where definitions form a ring, the last
/// link to a stored table is cut, and that table counts as undefined there.
fn levels(steps: &mut [Step]) -> Vec<Vec<usize>> {
    #[derive(Clone, Copy)]
    enum State {
        Unseen,
        Open,
        At(usize),
    }
    let mut states = vec![State::Unseen; steps.len()];
    let mut levels: Vec<Vec<usize>> = Vec::new();
    // Each with the next of its mentions to look at, and its level so far. Chains are too long to recurse along.
    let mut open: Vec<(usize, usize, usize)> = Vec::new();
    for root in 0..steps.len() {
        open.extend(matches!(states[root], State::Unseen).then_some((root, 0, 0)));
        while let Some((at, next, level)) = open.pop() {
            states[at] = State::Open;
            let step = &mut steps[at];
            let Some(mention) = step.mentions_mut().nth(next) else {
                states[at] = State::At(level);
                levels.resize(levels.len().max(level + 1), Vec::new());
                levels[level].push(at);
                continue;
            };
            match mention.definition.map(|earlier| (earlier, states[earlier])) {
                Some((earlier, State::Unseen)) => open.extend([(at, next, level), (earlier, 0, 0)]),
                Some((_, State::At(earlier))) => open.push((at, next + 1, level.max(earlier + 1))),
                Some((_, State::Open)) if is_temporary(&mention.name) => {
                    states[at] = State::Unseen;
                    while let Some(&(outer, next, _)) = open.last() {
                        if let Some(stored) = steps[outer].mentions_mut().nth(next).filter(|it| !is_temporary(&it.name))
                        {
                            stored.definition = None;
                            break;
                        }
                        states[outer] = State::Unseen;
                        open.pop();
                    }
                }
                Some((_, State::Open)) | None => {
                    mention.definition = None;
                    open.push((at, next + 1, level));
                }
            }
        }
    }
    levels
}
