//! The candidates' row hashes, in a table that all threads fill and probe at once.
//!
//! The table is far larger than any cache, so it is built to cost one cache miss a row: the key hash picks a bucket of
//! one cache line, and a slot holds nothing but the row hash and a flag.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::fingerprint::Fingerprint;
use super::hashes::scaled;

const SLOTS: usize = 8;
/// At this load one row in forty finds its bucket full, and goes on to the next.
const ROWS_A_BUCKET: u64 = 5;

const EMPTY: u64 = 0;
const MATCHED: u64 = 1;

/// A row's bucket is asked for this many rows before it is used, so that the misses overlap.
const LOOK_AHEAD: usize = 32;

#[derive(Default)]
#[repr(align(64))]
struct Bucket([AtomicU64; SLOTS]);

impl Bucket {
    /// Looks at every slot, because a branch for each would be mispredicted on nearly every row.
    fn first(&self, word: u64) -> Option<&AtomicU64> {
        let hits = (0..SLOTS).fold(0_u32, |hits, at| hits | u32::from(self.0[at].load(Relaxed) == word) << at);
        self.0.get(hits.trailing_zeros() as usize)
    }

    fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        #[expect(unsafe_code, reason = "stable Rust has no safe prefetch")]
        // SAFETY: every x86-64 CPU has SSE, and a prefetch neither reads nor writes.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(self).cast());
        }
    }

    fn is_full(&self) -> bool {
        self.0[SLOTS - 1].load(Relaxed) != EMPTY
    }
}

pub struct Index {
    buckets: Vec<Bucket>,
}

/// What a slot holds for a row that is not matched yet.
pub fn word(row: Fingerprint) -> u64 {
    (row.row & !MATCHED).max(MATCHED << 1)
}

impl Index {
    pub fn with_room_for(rows: u64) -> Self {
        Self { buckets: (0..=(rows / ROWS_A_BUCKET) as usize).into_par_iter().map(|_| Bucket::default()).collect() }
    }

    fn home(&self, row: Fingerprint) -> usize {
        scaled(row.key, self.buckets.len())
    }

    /// Changes the first slot that holds `from`, from the row's bucket on. False if there is none.
    #[inline]
    fn exchange(&self, row: Fingerprint, from: u64, to: u64) -> bool {
        let mut at = self.home(row);
        loop {
            let bucket = &self.buckets[at];
            match bucket.first(from) {
                Some(slot) if slot.compare_exchange(from, to, Relaxed, Relaxed).is_ok() => return true,
                Some(_) => {}
                None if bucket.is_full() => at = (at + 1) % self.buckets.len(),
                None => return false,
            }
        }
    }

    fn each_prefetched(&self, rows: &[Fingerprint], mut each: impl FnMut(usize, Fingerprint)) {
        for (at, row) in rows.iter().enumerate() {
            if let Some(later) = rows.get(at + LOOK_AHEAD) {
                self.buckets[self.home(*later)].prefetch();
            }
            each(at, *row);
        }
    }

    pub fn insert(&self, rows: &[Fingerprint]) {
        self.each_prefetched(rows, |_, row| _ = self.exchange(row, EMPTY, word(row)));
    }

    /// Marks one equal candidate as matched for each row, and returns the rows that found none.
    pub fn offer(&self, rows: &[Fingerprint]) -> Vec<u32> {
        let mut unmatched = Vec::new();
        self.each_prefetched(rows, |at, row| {
            if !self.exchange(row, word(row), word(row) | MATCHED) {
                unmatched.push(at as u32);
            }
        });
        unmatched
    }

    pub fn unmatched_words(&self) -> Vec<u64> {
        let unmatched = |buckets: &[Bucket]| {
            let words = buckets.iter().flat_map(|bucket| &bucket.0).map(|slot| slot.load(Relaxed));
            // One test that is rarely true, where two would leave an unpredictable branch on empty slots.
            Vec::from_iter(words.filter(|word| word.rotate_right(1).cast_signed() > 0))
        };
        self.buckets.par_chunks(1 << 14).flat_map_iter(unmatched).collect()
    }
}
