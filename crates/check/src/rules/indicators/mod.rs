//! Indicators with no meaning or two, and scripts that depart from them.

mod additivity;
mod indicator_conflict;
mod indicator_drift;
mod indicator_duplicate;
mod indicator_invalid;
mod meaning;
mod non_additive_sum;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use terrace_catalog::Indicators;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[
    &indicator_invalid::IndicatorInvalid,
    &indicator_conflict::IndicatorConflict,
    &indicator_duplicate::IndicatorDuplicate,
    &indicator_drift::IndicatorDrift,
    &non_additive_sum::NonAdditiveSum,
];

/// The positions of the indicators, each after those that it is built on. A ring of definitions is one group.
fn parts_first(indicators: &Indicators) -> Vec<Vec<usize>> {
    let mut graph = DiGraphMap::<usize, ()>::new();
    for (at, indicator) in indicators.list.iter().enumerate() {
        graph.add_node(at);
        graph.extend(indicator.parts().iter().filter_map(|part| Some((at, indicators.position(&part.text)?))));
    }
    kosaraju_scc(&graph)
}

/// Gives each indicator a value from those of its parts. One in a ring, or with a part that has none, has none.
fn fold<T: Clone>(
    indicators: &Indicators,
    mut value: impl FnMut(usize, &dyn Fn(&str) -> Option<T>) -> Option<T>,
) -> Vec<Option<T>> {
    let mut values: Vec<Option<T>> = vec![None; indicators.list.len()];
    for at in parts_first(indicators).into_iter().flatten() {
        let found = value(at, &|name| values[indicators.position(name)?].clone());
        values[at] = found;
    }
    values
}
