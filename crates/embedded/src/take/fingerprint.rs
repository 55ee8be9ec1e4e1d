//! Hashes that are equal for equal rows, on every CPU and in every release.
//!
//! A row's hash is XXH3 chained through its values: each value is hashed alone, seeded with the hash so far, so
//! ('ab', 'c') and ('a', 'bc') differ. Sidecar names carry [`VERSION`]; change it with anything here.

use arrow::array::{Array, AsArray, ByteView, MAX_INLINE_VIEW_LEN, RecordBatch, StringViewArray};
use arrow::datatypes::*;
use terrace_engine::{Compared, Result};
use twox_hash::XxHash3_64;

use crate::internal;

pub const VERSION: u8 = 1;

/// Keeps NULL apart from the empty string.
const NULL: u64 = 0x9E37_79B9_7F4A_7C15;
/// Keeps a short text apart from the long one that has the same 16 bytes.
const SHORT_TEXT: u64 = 0xC2B2_AE3D_27D4_EB4F;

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
    Ok(hashes)
}

fn mix(column: &dyn Array, hashes: &mut [u64]) -> Result<()> {
    macro_rules! numbers {
        ($kind:ty, $bytes:expr) => {
            chain(column, hashes, column.as_primitive::<$kind>().values().iter().copied().map($bytes))
        };
    }
    match column.data_type() {
        DataType::Boolean => chain(column, hashes, column.as_boolean().values().iter().map(|value| [u8::from(value)])),
        DataType::Int8 => numbers!(Int8Type, i8::to_le_bytes),
        DataType::Int16 => numbers!(Int16Type, i16::to_le_bytes),
        DataType::Int32 => numbers!(Int32Type, i32::to_le_bytes),
        DataType::Int64 => numbers!(Int64Type, i64::to_le_bytes),
        DataType::Date32 => numbers!(Date32Type, i32::to_le_bytes),
        DataType::Decimal128(..) => numbers!(Decimal128Type, i128::to_le_bytes),
        DataType::Timestamp(TimeUnit::Microsecond, _) => numbers!(TimestampMicrosecondType, i64::to_le_bytes),
        DataType::Float32 => numbers!(Float32Type, |value| float_bytes(value.into())),
        DataType::Float64 => numbers!(Float64Type, float_bytes),
        DataType::Utf8View => chain_texts(column.as_string_view(), hashes),
        DataType::Binary => chain(column, hashes, column.as_binary::<i32>().iter().map(Option::unwrap_or_default)),
        DataType::Struct(_) => {
            let mut fields = vec![0; column.len()];
            column.as_struct().columns().iter().try_for_each(|field| mix(field, &mut fields))?;
            chain(column, hashes, fields.into_iter().map(u64::to_le_bytes));
        }
        DataType::List(_) => {
            let lists = column.as_list::<i32>();
            chain(column, hashes, groups(lists.values(), lists.offsets(), |_| {})?.into_iter());
        }
        DataType::Map(..) => {
            let maps = column.as_map();
            chain(column, hashes, groups(maps.entries(), maps.offsets(), <[u64]>::sort_unstable)?.into_iter());
        }
        other => return Err(internal(format_args!("values of type {other} cannot be compared"))),
    }
    Ok(())
}

fn chain(column: &dyn Array, hashes: &mut [u64], values: impl Iterator<Item = impl AsRef<[u8]>>) {
    let pairs = hashes.iter_mut().zip(values);
    match column.nulls().filter(|nulls| nulls.null_count() > 0) {
        None => pairs.for_each(|(hash, value)| *hash = XxHash3_64::oneshot_with_seed(*hash, value.as_ref())),
        Some(nulls) => pairs.zip(nulls).for_each(|((hash, value), valid)| {
            let (seed, bytes) = if valid { (*hash, value.as_ref()) } else { (*hash ^ NULL, &[][..]) };
            *hash = XxHash3_64::oneshot_with_seed(seed, bytes);
        }),
    }
}

/// A short text is hashed as its length and its bytes padded with zeros. That is how Arrow holds it, and 16 bytes are
/// hashed without a branch.
fn chain_texts(texts: &StringViewArray, hashes: &mut [u64]) {
    let buffers: Vec<&[u8]> = texts.data_buffers().iter().map(|buffer| buffer.as_slice()).collect();
    for (row, (hash, view)) in hashes.iter_mut().zip(texts.views()).enumerate() {
        let ByteView { length, buffer_index, offset, .. } = ByteView::from(*view);
        *hash = if texts.is_null(row) {
            XxHash3_64::oneshot_with_seed(*hash ^ NULL, &[])
        } else if length <= MAX_INLINE_VIEW_LEN {
            XxHash3_64::oneshot_with_seed(*hash ^ SHORT_TEXT, &view.to_le_bytes())
        } else {
            XxHash3_64::oneshot_with_seed(*hash, &buffers[buffer_index as usize][offset as usize..][..length as usize])
        };
    }
}

/// Every NaN is one value, and adding zero turns -0.0 into 0.0.
fn float_bytes(value: f64) -> [u8; 8] {
    if value.is_nan() { [0xFF; 8] } else { (value + 0.0).to_le_bytes() }
}

/// For each list, the hashes of its elements, as bytes.
fn groups(elements: &dyn Array, offsets: &[i32], arrange: impl Fn(&mut [u64])) -> Result<Vec<Vec<u8>>> {
    let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
    let mut hashes = vec![0; last - first];
    mix(&elements.slice(first, last - first), &mut hashes)?;
    let group = |ends: &[i32]| {
        let group = &mut hashes[ends[0] as usize - first..ends[1] as usize - first];
        arrange(group);
        group.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    };
    Ok(offsets.windows(2).map(group).collect())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{ArrayRef, Float64Array, Int64Array};

    use super::*;

    fn hashes(column: impl Array + 'static) -> Vec<u64> {
        let batch = RecordBatch::try_from_iter([("c", Arc::new(column) as ArrayRef)]).unwrap();
        hash_columns(&batch, &["c".to_owned()], vec![0; batch.num_rows()]).unwrap()
    }

    /// Stored fingerprints must go on meaning the same. If this fails, raise `VERSION`.
    #[test]
    fn hashes_are_those_of_this_version() {
        let texts = StringViewArray::from(vec![None, Some(""), Some("北京"), Some("more than twelve bytes")]);
        let all = [hashes(texts), hashes(Int64Array::from(vec![1])), hashes(Float64Array::from(vec![1.5]))].concat();
        let stored = [
            6929648037378010251,
            4458064297576587550,
            1249192605595900952,
            17451939136627167160,
            3439722301264460078,
            2693614958850487384,
        ];
        assert_eq!((VERSION, all), (1, stored.to_vec()));
    }
}
