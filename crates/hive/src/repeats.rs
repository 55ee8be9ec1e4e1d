//! Finds the few values of an array that repeats them, so that each is worked on once.

use std::hash::Hash;

use arrow::array::{Array, ArrayRef, AsArray, UInt32Array};
use arrow::compute::take;
use arrow::datatypes::{DataType, Date32Type, TimestampMicrosecondType};
use rustc_hash::FxHashMap;

/// An array is given up on early if this many values come with hardly a repeat among them.
const TRIAL_ROWS: usize = 256;
const MIN_TRIAL_REPEATS: usize = 4;
const MIN_ROWS_FOR_EACH_VALUE: usize = 4;

pub(crate) struct Repeats {
    /// Every value of the array, NULL included. Equal long texts that are stored apart come more than once.
    pub values: ArrayRef,
    /// For each row, the position of its value.
    pub positions: UInt32Array,
}

impl Repeats {
    /// Texts are told apart by their views alone: those decoded from one entry of a Parquet dictionary share one.
    pub fn of(array: &ArrayRef) -> Option<Self> {
        match array.data_type() {
            _ if array.len() < TRIAL_ROWS => None,
            DataType::Utf8View => Self::by(array, array.as_string_view().views()),
            DataType::Date32 => Self::by(array, array.as_primitive::<Date32Type>().values()),
            DataType::Timestamp(..) => Self::by(array, array.as_primitive_opt::<TimestampMicrosecondType>()?.values()),
            _ => None,
        }
    }

    fn by<T: Copy + Eq + Hash>(array: &ArrayRef, bits: &[T]) -> Option<Self> {
        let mut seen = FxHashMap::with_capacity_and_hasher(4 * TRIAL_ROWS, Default::default());
        let (mut first_rows, mut positions) = (Vec::new(), Vec::with_capacity(bits.len()));
        let (nulls, mut null_position, mut null_rows) = (array.nulls(), None, 0);
        for (row, bits) in bits.iter().enumerate() {
            let new = first_rows.len() as u32;
            let position = if nulls.is_some_and(|nulls| nulls.is_null(row)) {
                null_rows += 1;
                *null_position.get_or_insert(new)
            } else {
                *seen.entry(*bits).or_insert(new)
            };
            positions.push(position);
            if position == new {
                first_rows.push(row as u32);
                let hardly_repeats = seen.len() == TRIAL_ROWS && row < null_rows + TRIAL_ROWS + MIN_TRIAL_REPEATS;
                if hardly_repeats || first_rows.len() * MIN_ROWS_FOR_EACH_VALUE > array.len() {
                    return None;
                }
            }
        }
        Some(Self { values: take(array, &UInt32Array::from(first_rows), None).ok()?, positions: positions.into() })
    }
}
