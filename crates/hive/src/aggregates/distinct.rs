//! An exact count of the distinct rows of some arguments, leaving out the rows in which one is NULL.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, UInt64Array};
use arrow::buffer::NullBuffer;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Decimal128Type, Field, FieldRef, Float32Type, Float64Type, Int64Type, UInt64Type};
use datafusion::common::ScalarValue;
use datafusion::common::utils::SingleRowListArrayBuilder;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{Accumulator, AggregateUDF, AggregateUDFImpl, Signature, Volatility};

use super::key_set::KeySet;
use crate::error::Result;
use crate::nested::sortable;
use crate::repeats::Repeats;

/// Its floats must be canonical. Each group would cost it kilobytes, so it is for aggregates without keys.
pub(crate) fn count_distinct() -> Arc<AggregateUDF> {
    Arc::new(AggregateUDF::new_from_impl(CountDistinct(Signature::variadic_any(Volatility::Immutable))))
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct CountDistinct(Signature);

impl AggregateUDFImpl for CountDistinct {
    fn name(&self) -> &str {
        "count_distinct"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Int64)
    }

    fn is_nullable(&self) -> bool {
        false
    }

    fn default_value(&self, _: &DataType) -> Result<ScalarValue> {
        Ok(ScalarValue::Int64(Some(0)))
    }

    fn state_fields(&self, args: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        let list = |part: &str, element| {
            Arc::new(Field::new(format!("{}[{part}]", args.name), DataType::new_list(element, true), true))
        };
        Ok(vec![list("bitmap", DataType::UInt64), list("shards", DataType::BinaryView)])
    }

    fn accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(KeySet::default()))
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }
}

impl Accumulator for KeySet {
    fn update_batch(&mut self, columns: &[ArrayRef]) -> Result<()> {
        let [column] = columns else { return add_rows(self, columns) };
        match column.data_type() {
            DataType::Utf8View => {
                let texts = Repeats::of(column).map_or_else(|| column.clone(), |repeats| repeats.values);
                texts.as_string_view().iter().flatten().for_each(|text| self.add(text.as_bytes()));
            }
            DataType::Decimal128(..) => {
                for digits in column.as_primitive::<Decimal128Type>().iter().flatten() {
                    match i64::try_from(digits) {
                        Ok(number) => self.add_number(number as u64),
                        Err(_) => self.add(&digits.to_le_bytes()),
                    }
                }
            }
            DataType::Float32 => {
                column.as_primitive::<Float32Type>().iter().flatten().for_each(|x| self.add_number(x.to_bits().into()));
            }
            DataType::Float64 => {
                column.as_primitive::<Float64Type>().iter().flatten().for_each(|x| self.add_number(x.to_bits()));
            }
            kind if kind.is_signed_integer() || kind.is_temporal() => {
                let numbers = cast(column, &DataType::Int64)?;
                numbers.as_primitive::<Int64Type>().iter().flatten().for_each(|number| self.add_number(number as u64));
            }
            _ => add_rows(self, columns)?,
        }
        Ok(())
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        let (bitmap, shards) = std::mem::take(self).into_parts()?;
        let list = |elements: ArrayRef| SingleRowListArrayBuilder::new(elements).build_list_scalar();
        Ok(vec![list(Arc::new(UInt64Array::from(bitmap))), list(Arc::new(shards))])
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        let (bitmaps, shards) = (states[0].as_list::<i32>(), states[1].as_list::<i32>());
        for (bitmap, shards) in bitmaps.iter().flatten().zip(shards.iter().flatten()) {
            self.merge(bitmap.as_primitive::<UInt64Type>().values(), shards.as_binary_view());
        }
        Ok(())
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        Ok(ScalarValue::Int64(Some(self.count() as i64)))
    }

    fn size(&self) -> usize {
        self.bytes()
    }
}

fn add_rows(keys: &mut KeySet, columns: &[ArrayRef]) -> Result<()> {
    let whole = columns.iter().fold(None, |whole, it| NullBuffer::union(whole.as_ref(), it.logical_nulls().as_ref()));
    for (at, row) in sortable(columns)?.iter().enumerate() {
        if whole.as_ref().is_none_or(|whole| whole.is_valid(at)) {
            keys.add(row.data());
        }
    }
    Ok(())
}
