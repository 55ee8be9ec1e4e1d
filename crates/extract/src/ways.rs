//! Variables whose values depend on the branches taken.
//!
//! Every branch of a script counts, but not every mix of them: if one arm sets `source=a target=x` and another
//! `source=b target=y`, nothing flows from `a` to `y`. So a value remembers the arm that gave it, and a statement
//! that uses it is read once for each arm. Branches that a statement does not depend on cost it nothing.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::collector::{Collector, Step, Stop};
use crate::text::Place;

/// The forks that one statement is read again for. Past them, it takes only their first arms.
const MAX_SPLITS: usize = 64;

/// A variable with more possible values than this counts as unknown.
const MAX_VALUES: usize = 1024;

pub trait Content: Clone + PartialEq {
    /// Whether it is what scripts set a variable to before it gets its real value.
    fn is_blank(&self) -> bool;

    /// Whether it holds every statement of `other`, which then need not be read as well.
    fn covers(&self, other: &Self) -> bool;
}

enum Value<T> {
    One(T),
    Either { fork: u64, arms: Vec<Slot<T>>, count: usize, blank: bool },
}

type Slot<T> = Option<Rc<Value<T>>>;

impl<T: Content> Value<T> {
    fn count(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Either { count, .. } => *count,
        }
    }

    fn is_blank(&self) -> bool {
        match self {
            Self::One(content) => content.is_blank(),
            Self::Either { blank, .. } => *blank,
        }
    }

    /// An arm that is `None` was not taken, or does not get past the fork.
    fn merge(fork: u64, arms: Vec<Option<Slot<T>>>) -> Slot<T> {
        let covers = |a: &Slot<T>, b: &Slot<T>| match (a, b) {
            (Some(a), Some(b)) => {
                Rc::ptr_eq(a, b) || matches!((&**a, &**b), (Self::One(a), Self::One(b)) if a == b || a.covers(b))
            }
            _ => a.is_none() && b.is_none(),
        };
        let widest = arms.iter().flatten().reduce(|a, b| if covers(a, b) { a } else { b })?;
        if arms.iter().flatten().all(|arm| covers(widest, arm)) {
            return widest.clone();
        }
        let blank = arms.iter().flatten().flatten().all(|arm| arm.is_blank());
        let count = arms.iter().flatten().flatten().map(|arm| arm.count()).sum::<usize>() + 1;
        let arms: Vec<_> = arms.into_iter().map(Option::flatten).collect();
        let is_unknown = count > MAX_VALUES || blank && arms.iter().any(Option::is_none);
        (!is_unknown).then(|| Rc::new(Self::Either { fork, arms, count, blank }))
    }
}

pub struct Ways<T> {
    values: HashMap<Rc<str>, Rc<Value<T>>>,
    /// Each change, with the value before it.
    trail: Vec<(Rc<str>, Slot<T>)>,
    chosen: HashMap<u64, usize>,
    forks: u64,
}

impl<T: Content> Ways<T> {
    pub fn new() -> Self {
        Self { values: HashMap::new(), trail: Vec::new(), chosen: HashMap::new(), forks: 0 }
    }

    /// Arms that leave the variable unknown are passed over if others give it a value.
    pub fn get(&self, name: &str) -> Step<Option<&T>> {
        let mut slot = self.values.get(name);
        loop {
            match slot.map(|value| &**value) {
                None => return Ok(None),
                Some(Value::One(content)) => return Ok(Some(content)),
                Some(Value::Either { fork, arms, .. }) => match self.chosen.get(fork) {
                    Some(&arm) => slot = arms.get(arm).and_then(Option::as_ref),
                    None => {
                        return Err(Stop::Undecided { fork: *fork, open: arms.iter().map(Option::is_some).collect() });
                    }
                },
            }
        }
    }

    /// One of `count` things, each in turn. Picks with the same `fork` agree.
    pub fn pick(&self, fork: u64, count: usize) -> Step<usize> {
        self.chosen.get(&fork).copied().ok_or_else(|| Stop::Undecided { fork, open: vec![true; count] })
    }

    /// `None` makes the variable unknown.
    pub fn set(&mut self, name: &str, content: Option<T>) {
        self.put(name.into(), content.map(|content| Rc::new(Value::One(content))));
    }

    /// Gives `to` whatever values `from` may have.
    pub fn copy(&mut self, from: &str, to: &str) {
        self.put(to.into(), self.values.get(from).cloned());
    }

    pub fn names(&self) -> Vec<Rc<str>> {
        self.values.keys().cloned().collect()
    }

    /// The point that `forget` goes back to.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Takes back the changes since `mark`, except to the variables that `keep` accepts.
    pub fn forget(&mut self, mark: usize, keep: impl Fn(&str) -> bool) {
        for (name, slot) in self.undo(mark).into_iter().filter(|(name, _)| keep(name)) {
            self.put(name, slot);
        }
    }

    fn put(&mut self, name: Rc<str>, slot: Slot<T>) {
        let before = self.swap(&name, slot);
        self.trail.push((name, before));
    }

    fn swap(&mut self, name: &Rc<str>, slot: Slot<T>) -> Slot<T> {
        match slot {
            Some(value) => self.values.insert(Rc::clone(name), value),
            None => self.values.remove(name),
        }
    }

    /// Gives the last values of the variables that had changed.
    fn undo(&mut self, mark: usize) -> BTreeMap<Rc<str>, Slot<T>> {
        let mut changed = BTreeMap::new();
        for (name, before) in self.trail.split_off(mark).into_iter().rev() {
            let last = self.swap(&name, before);
            changed.entry(name).or_insert(last);
        }
        changed
    }
}

/// A reader of a language that has branches.
pub trait Branching<'a>: Sized {
    type Content: Content;

    fn ways(&mut self) -> &mut Ways<Self::Content>;

    fn out(&mut self) -> &mut Collector<'a>;

    /// Runs `work` one level deeper.
    fn nested<R>(&mut self, work: impl FnOnce(&mut Self) -> Step<R>) -> Step<R> {
        self.out().enter()?;
        let result = work(self);
        self.out().leave();
        result
    }

    /// Reads each of `count` arms from the same start. `arm` says whether the script goes on after it.
    fn branch(&mut self, count: usize, arm: impl FnMut(&mut Self, usize) -> Step<bool>) -> Step {
        self.ways().forks += 1;
        let fork = self.ways().forks;
        follow(self, fork, count, arm)
    }

    /// Reads a statement once for each mix of arms that its values depend on.
    fn each_way(&mut self, place: &Place, mut statement: impl FnMut(&mut Self) -> Step) -> Step {
        let mut splits = 0;
        split(self, &mut statement, &mut splits)?;
        if splits > MAX_SPLITS {
            let message = format!("this depends on more than {MAX_SPLITS} choices of a branch; some were not followed");
            self.out().problem(place, message, "run each statement in the branch that builds it");
        }
        Ok(())
    }
}

fn follow<'a, B: Branching<'a>>(
    reader: &mut B,
    fork: u64,
    count: usize,
    mut arm: impl FnMut(&mut B, usize) -> Step<bool>,
) -> Step {
    let mark = reader.ways().mark();
    let mut outcomes = Vec::new();
    for index in 0..count {
        let goes_on = arm(reader, index);
        let changed = reader.ways().undo(mark);
        outcomes.push(goes_on?.then_some(changed));
    }
    let names: std::collections::BTreeSet<_> = outcomes.iter().flatten().flat_map(BTreeMap::keys).collect();
    for name in names {
        reader.out().spend(count * size_of::<Slot<B::Content>>())?;
        let before = reader.ways().values.get(name).cloned();
        let after = |changed: &BTreeMap<_, Slot<_>>| changed.get(name).unwrap_or(&before).clone();
        let merged = Value::merge(fork, outcomes.iter().map(|outcome| outcome.as_ref().map(after)).collect());
        reader.ways().put(Rc::clone(name), merged);
    }
    Ok(())
}

fn split<'a, B: Branching<'a>>(reader: &mut B, statement: &mut dyn FnMut(&mut B) -> Step, splits: &mut usize) -> Step {
    reader.out().spend(0)?;
    let (mark, forks) = (reader.ways().mark(), reader.ways().forks);
    let (fork, open) = match statement(reader) {
        Err(Stop::Undecided { fork, open }) => (fork, open),
        done => return done,
    };
    reader.ways().undo(mark);
    reader.out().spend(open.len())?;
    *splits += 1;
    if reader.ways().chosen.len() > MAX_VALUES {
        return Err(Stop::TooMuch);
    }
    let first = open.iter().position(|open| *open);
    let (all, mut last_fork) = (*splits <= MAX_SPLITS, forks);
    follow(reader, fork, open.len(), |reader, arm| {
        if !(open[arm] && all || first == Some(arm)) {
            return Ok(false);
        }
        // The fork may be inside the statement, so it must get the same number again.
        reader.ways().forks = forks;
        reader.ways().chosen.insert(fork, arm);
        let done = split(reader, statement, splits);
        reader.ways().chosen.remove(&fork);
        last_fork = last_fork.max(reader.ways().forks);
        done.map(|()| true)
    })?;
    reader.ways().forks = last_fork;
    Ok(())
}
