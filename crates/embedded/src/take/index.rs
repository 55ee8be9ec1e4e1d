//! The candidates' fingerprints, in an open-addressing table that all threads fill and probe at once.

use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use rayon::prelude::*;
use terrace_engine::{Error, Result};

use super::candidates::Candidates;
use super::fingerprint::Fingerprints;
use super::remove::Removal;

/// A slot's word is, from the top: the low bits of the key hash, the position plus one, and the matched flag.
const POSITION_BITS: u32 = 35;
const TAG_SHIFT: u32 = POSITION_BITS + 1;
const MATCHED: u64 = 1;
const EMPTY: u64 = 0;

/// Each lookup is a cache miss. Touching this many slots first lets the misses overlap.
const GROUP: usize = 128;

#[derive(Default)]
#[repr(align(16))]
struct Slot {
    word: AtomicU64,
    row: AtomicU64,
}

pub struct Index {
    slots: Vec<Slot>,
}

impl Index {
    pub fn build(candidates: &Candidates, removal: &Removal) -> Result<Self> {
        let files = &removal.table.files;
        if files.iter().map(|file| file.rows()).sum::<u64>() >= (1 << POSITION_BITS) - 1 {
            return Err(Error::Input("a keyed table holds at most 34 billion rows; split it by key".to_owned()));
        }
        let size = candidates.count() as usize * 3 / 2 + 1;
        let index = Self { slots: (0..size).into_par_iter().map(|_| Slot::default()).collect() };
        let files = (&candidates.0, files).into_par_iter().with_max_len(1);
        files.filter(|(candidates, _)| !candidates.positions.is_empty()).try_for_each(|(candidates, file)| {
            let sidecar = removal.sidecar(file)?;
            for group in Vec::from_iter(&candidates.positions).chunks(GROUP) {
                index.touch(group.iter().map(|at| sidecar.at(*at).0));
                group.iter().for_each(|at| index.insert(sidecar.at(*at), candidates.first + at));
            }
            Ok::<_, Error>(())
        })?;
        Ok(index)
    }

    fn home(&self, key: u64) -> usize {
        ((u128::from(key) * self.slots.len() as u128) >> 64) as usize
    }

    fn next(&self, at: usize) -> usize {
        if at + 1 == self.slots.len() { 0 } else { at + 1 }
    }

    fn touch(&self, keys: impl Iterator<Item = u64>) {
        black_box(keys.fold(0, |all, key| all | self.slots[self.home(key)].word.load(Relaxed)));
    }

    fn insert(&self, (key, row): (u64, u64), position: u64) {
        let word = key << TAG_SHIFT | (position + 1) << 1;
        let claim = |slot: &Slot| {
            slot.word.load(Relaxed) == EMPTY && slot.word.compare_exchange(EMPTY, word, Relaxed, Relaxed).is_ok()
        };
        let mut at = self.home(key);
        while !claim(&self.slots[at]) {
            at = self.next(at);
        }
        self.slots[at].row.store(row, Relaxed);
    }

    /// Whether `accept` takes one of the slots that may hold this key.
    fn any_with_key(&self, key: u64, accept: impl Fn(&Slot) -> bool) -> bool {
        let mut at = self.home(key);
        loop {
            let slot = &self.slots[at];
            match slot.word.load(Relaxed) {
                EMPTY => return false,
                word if (word ^ key << TAG_SHIFT) >> TAG_SHIFT == 0 && accept(slot) => return true,
                _ => at = self.next(at),
            }
        }
    }

    /// Marks one equal candidate for each row, and returns the rows that found none.
    pub fn offer(&self, offered: &Fingerprints) -> Vec<u32> {
        let mut unmatched = Vec::new();
        for (group, keys) in offered.keys.chunks(GROUP).enumerate() {
            self.touch(keys.iter().copied());
            for (at, key) in (group * GROUP..).zip(keys) {
                let claim = |slot: &Slot| {
                    slot.row.load(Relaxed) == offered.rows[at] && slot.word.fetch_or(MATCHED, Relaxed) & MATCHED == 0
                };
                if !self.any_with_key(*key, claim) {
                    unmatched.push(at as u32);
                }
            }
        }
        unmatched
    }

    /// Matched rows have distinct keys if the candidates do. So a repeated key shows among the unmatched rows, or
    /// between one of them and a matched candidate.
    pub fn offered_keys_distinct(&self, mut unmatched_keys: Vec<u64>) -> bool {
        unmatched_keys.par_sort_unstable();
        let is_matched = |slot: &Slot| slot.word.load(Relaxed) & MATCHED != 0;
        unmatched_keys.iter().tuple_windows().all(|(a, b)| a != b)
            && !unmatched_keys.par_iter().any(|key| self.any_with_key(*key, is_matched))
    }

    /// Sorted.
    pub fn unmatched_positions(&self) -> Vec<u64> {
        let words = self.slots.par_iter().map(|slot| slot.word.load(Relaxed));
        // `&` leaves one branch, rarely taken; whether a slot is empty cannot be predicted.
        let unmatched = words.filter(|word| (*word != EMPTY) & (word & MATCHED == 0));
        let mut positions: Vec<u64> = unmatched.map(|word| (word >> 1 & ((1 << POSITION_BITS) - 1)) - 1).collect();
        positions.par_sort_unstable();
        positions
    }
}
