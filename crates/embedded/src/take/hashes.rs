//! A set of hashes that says "no" quickly, for when nearly every question gets that answer.

use rayon::prelude::*;

/// So about one absent hash in 200 gets as far as the search.
const BITS_A_HASH: usize = 32;

pub struct Hashes {
    sorted: Vec<u64>,
    bits: Vec<u64>,
}

impl Hashes {
    pub fn new(mut hashes: Vec<u64>) -> Self {
        hashes.par_sort_unstable();
        let mut bits = vec![0; hashes.len() * BITS_A_HASH / 64 + 1];
        for hash in &hashes {
            let (word, mask) = place(*hash, bits.len());
            bits[word] |= mask;
        }
        Self { sorted: hashes, bits }
    }

    #[inline]
    pub fn may_contain(&self, hash: u64) -> bool {
        let (word, mask) = place(hash, self.bits.len());
        self.bits[word] & mask == mask
    }

    #[inline]
    pub fn contains(&self, hash: u64) -> bool {
        self.may_contain(hash) && self.sorted.binary_search(&hash).is_ok()
    }

    pub fn has_repeats(&self) -> bool {
        self.sorted.windows(2).any(|pair| pair[0] == pair[1])
    }
}

/// Two bits in one word. The lowest bit of a hash may be a flag, and is not used.
fn place(hash: u64, words: usize) -> (usize, u64) {
    (scaled(hash, words), 1 << (hash >> 1 & 63) | 1 << (hash >> 7 & 63))
}

/// A place below `size`, from the top bits of a hash.
pub fn scaled(hash: u64, size: usize) -> usize {
    ((u128::from(hash) * size as u128) >> 64) as usize
}
