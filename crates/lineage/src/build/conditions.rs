//! What all of a unit's statements say of each of its reads: one may filter a temporary view that another made.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Limit;
use crate::outline::{Moment, Name};
use crate::step::ScanId;
use crate::trace::Notes;

/// How many joins a limit on a date is carried across.
const MAX_EQUALITIES: usize = 4;

type ByScan<T> = FxHashMap<ScanId, FxHashSet<T>>;

#[derive(Default)]
pub(super) struct Conditions<'a> {
    tested: ByScan<&'a Name>,
    pinned: ByScan<&'a Name>,
    /// Each with whether it is certain.
    limits: ByScan<(&'a Name, &'a Moment, bool)>,
}

impl<'a> Conditions<'a> {
    pub fn of(all: impl Iterator<Item = &'a Notes>) -> Self {
        let Self { mut tested, mut pinned, mut limits } = Self::default();
        for notes in all {
            for (list, sets) in [(&notes.tested, &mut tested), (&notes.pinned, &mut pinned)] {
                list.iter().for_each(|(scan, column)| _ = sets.entry(*scan).or_default().insert(column));
            }
            for ((scan, column), moment, is_certain) in &notes.limits {
                limits.entry(*scan).or_default().insert((column, moment, *is_certain));
            }
            for [one, other] in std::iter::repeat_n(&notes.equal, MAX_EQUALITIES).flatten() {
                for (from, to) in [(one, other), (other, one)] {
                    let passed = at(&limits, from.0).filter(|(column, ..)| **column == from.1);
                    let passed: Vec<_> = passed.map(|(_, moment, _)| (&to.1, moment, false)).collect();
                    passed.into_iter().for_each(|limit| _ = limits.entry(to.0).or_default().insert(limit));
                }
            }
        }
        Self { tested, pinned, limits }
    }

    pub fn tested(&self, scan: ScanId) -> impl Iterator<Item = &'a Name> {
        at(&self.tested, scan)
    }

    pub fn pinned(&self, scan: ScanId) -> impl Iterator<Item = &'a Name> {
        at(&self.pinned, scan)
    }

    pub fn limits(&self, scan: ScanId) -> impl Iterator<Item = Limit> {
        let limit = |(column, moment, is_certain): (&Name, &Moment, _)| Limit {
            column: Some(column.clone()),
            moment: moment.clone(),
            is_certain,
        };
        at(&self.limits, scan).map(limit)
    }
}

fn at<T: Copy>(sets: &ByScan<T>, scan: ScanId) -> impl Iterator<Item = T> {
    sets.get(&scan).into_iter().flatten().copied()
}
