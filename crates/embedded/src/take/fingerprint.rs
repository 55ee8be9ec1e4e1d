//! Hashes that are equal for equal rows, on every CPU and in every release.
//!
//! A row's hash takes in its values one at a time, each with its length, so ('ab', 'c') and ('a', 'bc') differ. The step
//! is one folded multiplication, as in wyhash: a library's hash of bytes, called for each short value, would be an
//! eighth of a large load. Sidecar names carry [`VERSION`]; change it with anything here.

use arrow::array::{Array, AsArray, ByteView, MAX_INLINE_VIEW_LEN, RecordBatch, StringViewArray};
use arrow::datatypes::*;
use terrace_engine::{Compared, Result};

use crate::internal;

pub const VERSION: u8 = 1;

/// Digits of pi. Any two numbers with no pattern would do.
const SALTS: [u64; 2] = [0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344];

/// Too long for a short text's length, too wide for a number, and too large for a decimal.
const NULL: u128 = 0xA409_3822_299F_31D0_082E_FA98_EC4E_6C89;

#[derive(Clone, Copy)]
pub struct Fingerprint {
    pub key: u64,
    /// Of the key and the other compared values.
    pub row: u64,
}

pub fn fingerprints(batch: &RecordBatch, compared: &Compared) -> Result<Vec<Fingerprint>> {
    let keys = hash_columns(batch, &compared.key, vec![0; batch.num_rows()])?;
    let rows = hash_columns(batch, &compared.values, keys.clone())?;
    Ok(keys.into_iter().zip(rows).map(|(key, row)| Fingerprint { key, row }).collect())
}

/// Columns are taken in order of name, so reordering a table changes nothing.
pub fn hash_columns(batch: &RecordBatch, names: &[String], mut hashes: Vec<u64>) -> Result<Vec<u64>> {
    for name in itertools::sorted(names) {
        let column =
            batch.column_by_name(name).ok_or_else(|| internal(format_args!("`{name}` is not there to compare")))?;
        mix(column, &mut hashes)?;
    }
    // One step leaves consecutive numbers in a pattern, which would crowd some of the index's buckets.
    hashes.iter_mut().for_each(|hash| *hash = absorb(0, (*hash).into()));
    Ok(hashes)
}

fn absorb(hash: u64, value: u128) -> u64 {
    let product = u128::from(value as u64 ^ SALTS[0]) * u128::from((value >> 64) as u64 ^ hash ^ SALTS[1]);
    product as u64 ^ (product >> 64) as u64
}

/// The length, and then the bytes in blocks of 16, of which the last may overlap the one before.
#[inline(always)]
fn absorb_bytes(hash: u64, bytes: &[u8]) -> u64 {
    let hash = absorb(hash, bytes.len() as u128);
    let Some(last) = bytes.last_chunk() else {
        let value = match bytes.first_chunk().zip(bytes.last_chunk()) {
            Some((first, last)) => u128::from(u64::from_le_bytes(*first)) << 64 | u128::from(u64::from_le_bytes(*last)),
            None => bytes.iter().fold(0, |value, byte| value << 8 | u128::from(*byte)),
        };
        return absorb(hash, value);
    };
    let (blocks, _) = bytes[..bytes.len() - 1].as_chunks();
    let hash = blocks.iter().fold(hash, |hash, block| absorb(hash, u128::from_le_bytes(*block)));
    absorb(hash, u128::from_le_bytes(*last))
}

fn mix(column: &dyn Array, hashes: &mut [u64]) -> Result<()> {
    macro_rules! numbers {
        ($kind:ty, $bits:expr) => {
            chain(column, hashes, column.as_primitive::<$kind>().values().iter().copied().map($bits), absorb)
        };
    }
    let whole = |number: i64| u128::from(number.cast_unsigned());
    match column.data_type() {
        DataType::Boolean => chain(column, hashes, column.as_boolean().values().iter().map(u128::from), absorb),
        DataType::Int8 => numbers!(Int8Type, |value| whole(value.into())),
        DataType::Int16 => numbers!(Int16Type, |value| whole(value.into())),
        DataType::Int32 => numbers!(Int32Type, |value| whole(value.into())),
        DataType::Int64 => numbers!(Int64Type, whole),
        DataType::Date32 => numbers!(Date32Type, |value| whole(value.into())),
        DataType::Decimal128(..) => numbers!(Decimal128Type, i128::cast_unsigned),
        DataType::Timestamp(TimeUnit::Microsecond, _) => numbers!(TimestampMicrosecondType, whole),
        DataType::Float32 => numbers!(Float32Type, |value| float_bits(value.into())),
        DataType::Float64 => numbers!(Float64Type, float_bits),
        DataType::Utf8View => chain_texts(column.as_string_view(), hashes),
        DataType::Binary => {
            chain(column, hashes, column.as_binary::<i32>().iter().map(Option::unwrap_or_default), absorb_bytes);
        }
        DataType::Struct(_) => {
            let mut fields = vec![0; column.len()];
            column.as_struct().columns().iter().try_for_each(|field| mix(field, &mut fields))?;
            chain(column, hashes, fields.into_iter().map(u128::from), absorb);
        }
        DataType::List(_) => {
            let lists = column.as_list::<i32>();
            chain(column, hashes, groups(lists.values(), lists.offsets(), |_| {})?.into_iter(), absorb);
        }
        DataType::Map(..) => {
            let maps = column.as_map();
            chain(column, hashes, groups(maps.entries(), maps.offsets(), <[u64]>::sort_unstable)?.into_iter(), absorb);
        }
        other => return Err(internal(format_args!("values of type {other} cannot be compared"))),
    }
    Ok(())
}

fn chain<T>(column: &dyn Array, hashes: &mut [u64], values: impl Iterator<Item = T>, step: impl Fn(u64, T) -> u64) {
    let pairs = hashes.iter_mut().zip(values);
    match column.nulls().filter(|nulls| nulls.null_count() > 0) {
        None => pairs.for_each(|(hash, value)| *hash = step(*hash, value)),
        Some(nulls) => pairs.zip(nulls).for_each(|((hash, value), valid)| {
            *hash = if valid { step(*hash, value) } else { absorb(*hash, NULL) };
        }),
    }
}

/// Arrow holds a short text as its length and its bytes, padded with zeros, which is one value to absorb.
fn chain_texts(texts: &StringViewArray, hashes: &mut [u64]) {
    let buffers: Vec<&[u8]> = texts.data_buffers().iter().map(|buffer| buffer.as_slice()).collect();
    let nulls = texts.nulls();
    for (row, (hash, view)) in hashes.iter_mut().zip(texts.views()).enumerate() {
        *hash = match ByteView::from(*view) {
            _ if nulls.is_some_and(|nulls| nulls.is_null(row)) => absorb(*hash, NULL),
            ByteView { length: ..=MAX_INLINE_VIEW_LEN, .. } => absorb(*hash, *view),
            ByteView { length, buffer_index, offset, .. } => {
                absorb_bytes(*hash, &buffers[buffer_index as usize][offset as usize..][..length as usize])
            }
        };
    }
}

/// Every NaN is one value, and adding zero turns -0.0 into 0.0.
fn float_bits(value: f64) -> u128 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }.into()
}

/// One hash for each list, of its length and its elements.
fn groups(elements: &dyn Array, offsets: &[i32], arrange: impl Fn(&mut [u64])) -> Result<Vec<u128>> {
    let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
    let mut hashes = vec![0; last - first];
    mix(&elements.slice(first, last - first), &mut hashes)?;
    let group = |ends: &[i32]| {
        let group = &mut hashes[ends[0] as usize - first..ends[1] as usize - first];
        arrange(group);
        group.iter().fold(absorb(0, group.len() as u128), |hash, element| absorb(hash, (*element).into())).into()
    };
    Ok(offsets.windows(2).map(group).collect())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{ArrayRef, Float64Array, Int64Array};
    use itertools::Itertools;

    use super::*;

    fn hashes(column: impl Array + 'static) -> Vec<u64> {
        let batch = RecordBatch::try_from_iter([("c", Arc::new(column) as ArrayRef)]).unwrap();
        hash_columns(&batch, &["c".to_owned()], vec![0; batch.num_rows()]).unwrap()
    }

    /// A sound hash has no collision among so few values even in half its bits, and a weak one shows in these.
    #[test]
    fn values_that_differ_little_have_unrelated_hashes() {
        let mut texts = Vec::new();
        for length in 1..40 {
            for (at, letter) in (0..length).cartesian_product(["\0", "b", "c"]) {
                texts.push(format!("{}{letter}{}", "a".repeat(at), "a".repeat(length - at - 1)));
            }
        }
        let numbers = (0..64).cartesian_product(0..64).map(|(shift, odd)| (2 * odd + 1_i64) << shift).unique();
        for all in [hashes(StringViewArray::from(texts)), hashes(Int64Array::from_iter_values(numbers))] {
            assert!(all.iter().map(|hash| *hash as u32).all_unique() && all.iter().map(|hash| hash >> 32).all_unique());
        }
    }

    /// Stored fingerprints must go on meaning the same. If this fails, raise `VERSION`.
    #[test]
    fn hashes_are_those_of_this_version() {
        let texts = StringViewArray::from(vec![None, Some(""), Some("北京"), Some("more than twelve bytes")]);
        let all = [hashes(texts), hashes(Int64Array::from(vec![1])), hashes(Float64Array::from(vec![1.5]))].concat();
        let stored = [
            4517852470564290867,
            10191910689306291857,
            5304619575630670427,
            5231323767655603653,
            17829677537892343607,
            14375804297909791602,
        ];
        assert_eq!((VERSION, all), (1, stored.to_vec()));
    }
}
