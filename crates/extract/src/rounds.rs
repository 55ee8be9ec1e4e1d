//! Which arms of a branch are read inside functions and loops.
//!
//! There, each call or round takes only the arm that its values lead to, or the tables of one round would get the SQL
//! of another. Since every arm counts, a second pass also takes those that no round led to.

use std::collections::HashSet;

use crate::collector::Step;
use crate::text::Place;

/// An arm is known by the place of its first statement.
#[derive(Default)]
pub struct Rounds {
    /// The functions and loops around the current statement.
    pub depth: usize,
    taken: HashSet<Place>,
    passed_over: HashSet<Place>,
    forced: HashSet<Place>,
}

impl Rounds {
    /// Runs `pass` once or twice. It hands back what it was given.
    pub fn passes(mut pass: impl FnMut(Self) -> Step<Self>) -> Step {
        let first = pass(Self::default())?;
        let forced = &first.passed_over - &first.taken;
        if forced.is_empty() { Ok(()) } else { pass(Self { forced, ..Self::default() }).map(drop) }
    }

    /// The indexes of the arms to read, and one past the last if it may be that none holds. Each arm comes with
    /// whether its test holds, if that is known, and with its place, if there may be SQL in it.
    pub fn choose(&mut self, arms: impl IntoIterator<Item = (Option<bool>, Option<Place>)>) -> Vec<usize> {
        let (mut chosen, mut is_settled, mut count) = (Vec::new(), false, 0);
        for (holds, place) in arms {
            let is_led_to = self.depth == 0 || !is_settled && holds != Some(false);
            if is_led_to || place.as_ref().is_some_and(|place| self.forced.contains(place)) {
                chosen.push(count);
            }
            if is_led_to { &mut self.taken } else { &mut self.passed_over }.extend(place);
            is_settled |= holds == Some(true);
            count += 1;
        }
        chosen.extend((!is_settled).then_some(count));
        chosen
    }
}
