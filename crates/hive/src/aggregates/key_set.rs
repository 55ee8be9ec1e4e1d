//! A set that is only added to and then counted.
//!
//! One hash table of millions of keys misses the cache on every key. Here a key is appended to one of many shards,
//! chosen by its hash, and the repeats are found a shard at a time. Small numbers, as most ids are, are bits.

use std::hash::Hasher;

use arrow::array::{Array, BinaryViewArray, BinaryViewBuilder, ByteView, MAX_INLINE_VIEW_LEN};
use arrow::buffer::Buffer;
use rayon::prelude::*;
use rustc_hash::{FxHashSet, FxHasher};

use crate::error::{Result, refuse};

const SHARDS: usize = 256;
/// Numbers below this are bits, in at most 16 MB.
const BITMAP_BITS: u64 = 1 << 27;
/// A shard is not searched for repeats while it has fewer bytes.
const MIN_SHARD_LIMIT: usize = 16 << 10;
const LENGTH_BYTES: usize = size_of::<u32>();

#[derive(Debug)]
pub(super) struct KeySet {
    bitmap: Vec<u64>,
    shards: Vec<Shard>,
    /// The shards of the sets that were merged in, `SHARDS` for each.
    merged: Vec<Buffer>,
}

#[derive(Clone, Debug)]
struct Shard {
    /// Each key as its length and its bytes.
    entries: Vec<u8>,
    /// The size at which repeats are next removed, so that memory follows the distinct keys and not the rows.
    limit: usize,
}

impl Default for KeySet {
    fn default() -> Self {
        let shards = vec![Shard { entries: Vec::new(), limit: MIN_SHARD_LIMIT }; SHARDS];
        Self { bitmap: Vec::new(), shards, merged: Vec::new() }
    }
}

impl KeySet {
    #[inline]
    pub fn add_number(&mut self, number: u64) {
        if number >= BITMAP_BITS {
            return self.add(&number.to_le_bytes());
        }
        let word = (number / 64) as usize;
        if word >= self.bitmap.len() {
            self.bitmap.resize(word + 1, 0);
        }
        self.bitmap[word] |= 1 << (number % 64);
    }

    #[inline]
    pub fn add(&mut self, key: &[u8]) {
        let mut hasher = FxHasher::default();
        hasher.write(key);
        // Mixed again, or the keys of a shard would share bits of the hash by which its table places them.
        let mixed = hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let shard = &mut self.shards[(mixed >> (u64::BITS - SHARDS.ilog2())) as usize];
        append(&mut shard.entries, key);
        if shard.entries.len() > shard.limit {
            shard.remove_repeats();
        }
    }

    /// The bitmap and the shards, in the form that [`Self::merge`] takes. The keys are not copied.
    pub fn into_parts(self) -> Result<(Vec<u64>, BinaryViewArray)> {
        let mut shards = BinaryViewBuilder::new();
        for entries in self.shards.into_iter().map(|shard| Buffer::from_vec(shard.entries)).chain(self.merged) {
            let Ok(length) = i32::try_from(entries.len()) else { return refuse("a count of so many distinct values") };
            let block = shards.append_block(entries);
            shards.try_append_view(block, 0, length as u32)?;
        }
        Ok((self.bitmap, shards.finish()))
    }

    pub fn merge(&mut self, bitmap: &[u64], shards: &BinaryViewArray) {
        self.bitmap.resize(self.bitmap.len().max(bitmap.len()), 0);
        self.bitmap.iter_mut().zip(bitmap).for_each(|(own, other)| *own |= other);
        self.merged.extend((0..shards.len()).map(|at| {
            match ByteView::from(shards.views()[at]) {
                view if view.length <= MAX_INLINE_VIEW_LEN => Buffer::from(shards.value(at)),
                view => shards.data_buffers()[view.buffer_index as usize]
                    .slice_with_length(view.offset as usize, view.length as usize),
            }
        }));
    }

    pub fn count(&self) -> usize {
        let in_shard = |distinct: &mut FxHashSet<_>, at: usize| {
            let merged = self.merged.iter().skip(at).step_by(SHARDS).map(Buffer::as_slice);
            distinct.clear();
            for key in merged.chain([&self.shards[at].entries[..]]).flat_map(keys) {
                distinct.insert(key);
            }
            distinct.len()
        };
        let in_shards: usize = (0..SHARDS).into_par_iter().map_init(FxHashSet::default, in_shard).sum();
        in_shards + self.bitmap.iter().map(|word| word.count_ones() as usize).sum::<usize>()
    }

    pub fn bytes(&self) -> usize {
        let shards =
            self.shards.iter().map(|shard| shard.entries.capacity()).chain(self.merged.iter().map(Buffer::len));
        size_of_val(&self.bitmap[..]) + shards.sum::<usize>()
    }
}

impl Shard {
    #[cold]
    fn remove_repeats(&mut self) {
        let mut seen = FxHashSet::with_capacity_and_hasher(keys(&self.entries).count(), Default::default());
        let mut kept = Vec::with_capacity(self.entries.len());
        keys(&self.entries).filter(|key| seen.insert(*key)).for_each(|key| append(&mut kept, key));
        // Where nothing repeats, as in a key, looking again soon is wasted.
        let growth = if kept.len() * 100 > self.entries.len() * 99 { 16 } else { 3 };
        *self = Self { limit: MIN_SHARD_LIMIT.max(kept.len() * growth), entries: kept };
    }
}

#[inline]
fn append(entries: &mut Vec<u8>, key: &[u8]) {
    entries.extend_from_slice(&(key.len() as u32).to_le_bytes());
    entries.extend_from_slice(key);
}

fn keys(mut entries: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = entries.split_first_chunk::<LENGTH_BYTES>()?;
        let key;
        (key, entries) = rest.split_at(u32::from_le_bytes(*length) as usize);
        Some(key)
    })
}
