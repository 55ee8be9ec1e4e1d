//! A sum of doubles that adds them in order. DataFusion's slides a window by subtracting, so one huge value or NaN
//! spoils every later frame.

use std::collections::VecDeque;

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::functions_aggregate::sum::sum_udaf;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{Accumulator, AggregateUDF, AggregateUDFImpl, GroupsAccumulator, Signature, Volatility};

use crate::error::Result;
use crate::rows::Cell;

pub(super) fn double_sum() -> AggregateUDF {
    AggregateUDF::new_from_impl(DoubleSum(Signature::exact(vec![DataType::Float64], Volatility::Immutable)))
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct DoubleSum(Signature);

impl AggregateUDFImpl for DoubleSum {
    fn name(&self) -> &str {
        "double_sum"
    }

    fn signature(&self) -> &Signature {
        &self.0
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Float64)
    }

    fn state_fields(&self, args: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        sum_udaf().state_fields(args)
    }

    fn accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Sum::default()))
    }

    fn create_sliding_accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Sum { total: None, frame: Some(VecDeque::new()) }))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn create_groups_accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        sum_udaf().create_groups_accumulator(args)
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }
}

#[derive(Debug, Default)]
struct Sum {
    total: Option<f64>,
    /// The values in a sliding frame.
    frame: Option<VecDeque<f64>>,
}

fn add(total: Option<f64>, value: f64) -> Option<f64> {
    Some(total.unwrap_or(0.0) + value)
}

impl Accumulator for Sum {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.total = f64::read(&values[0]).flatten().fold(self.total, add);
        if let Some(frame) = &mut self.frame {
            frame.extend(f64::read(&values[0]).flatten());
        }
        Ok(())
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        if let Some(frame) = &mut self.frame {
            frame.drain(..f64::read(&values[0]).flatten().count().min(frame.len()));
            self.total = frame.iter().copied().fold(None, add);
        }
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        self.frame.is_some()
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.update_batch(states)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![self.evaluate()?])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        Ok(ScalarValue::Float64(self.total))
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.frame.as_ref().map_or(0, |frame| frame.capacity() * size_of::<f64>())
    }
}
