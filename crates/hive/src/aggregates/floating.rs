//! Aggregates of doubles. DataFusion slides a window by subtracting, so one huge value or NaN spoils every later
//! frame. These compute each frame afresh.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::compute::concat;
use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::ScalarValue;
use datafusion::functions_aggregate::correlation::{self, CorrelationAccumulator};
use datafusion::functions_aggregate::covariance::{self, CovarianceAccumulator};
use datafusion::functions_aggregate::stddev::{self, StddevAccumulator};
use datafusion::functions_aggregate::sum::sum_udaf;
use datafusion::functions_aggregate::variance::{self, VarianceAccumulator};
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::utils::AggregateOrderSensitivity;
use datafusion::logical_expr::{Accumulator, AggregateUDF, AggregateUDFImpl, GroupsAccumulator, Signature};
use datafusion::physical_expr::expressions::StatsType;
use terrace_sql::Type;

use crate::error::{Result, refuse};
use crate::rows::Cell;
use crate::typed::{Typed, exprs};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Floating {
    Sum,
    Variance { sample: bool },
    Deviation { sample: bool },
    Covariance { sample: bool },
    Correlation,
}

impl Floating {
    pub fn of(self, doubles: Vec<Typed>) -> Typed {
        let library = match self {
            Floating::Sum => sum_udaf(),
            Floating::Variance { sample: true } => variance::var_samp_udaf(),
            Floating::Variance { sample: false } => variance::var_pop_udaf(),
            Floating::Deviation { sample: true } => stddev::stddev_udaf(),
            Floating::Deviation { sample: false } => stddev::stddev_pop_udaf(),
            Floating::Covariance { sample: true } => covariance::covar_samp_udaf(),
            Floating::Covariance { sample: false } => covariance::covar_pop_udaf(),
            Floating::Correlation => correlation::corr_udaf(),
        };
        let function = Function { name: format!("floating_{}", library.name()), kind: self, library };
        Typed::new(AggregateUDF::new_from_impl(function).call(exprs(doubles)), Type::Double)
    }

    fn start(self) -> Result<Box<dyn Accumulator>> {
        let over = |sample| if sample { StatsType::Sample } else { StatsType::Population };
        Ok(match self {
            Floating::Sum => Box::new(Sum(None)),
            Floating::Variance { sample } => Box::new(VarianceAccumulator::try_new(over(sample))?),
            Floating::Deviation { sample } => Box::new(StddevAccumulator::try_new(over(sample))?),
            Floating::Covariance { sample } => Box::new(CovarianceAccumulator::try_new(over(sample))?),
            Floating::Correlation => Box::new(CorrelationAccumulator::try_new()?),
        })
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Function {
    name: String,
    kind: Floating,
    library: Arc<AggregateUDF>,
}

impl AggregateUDFImpl for Function {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        self.library.signature()
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Float64)
    }

    fn state_fields(&self, args: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        self.library.state_fields(args)
    }

    fn accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        self.kind.start()
    }

    fn create_sliding_accumulator(&self, _: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        Ok(Box::new(Frame { kind: self.kind, columns: Vec::new() }))
    }

    fn groups_accumulator_supported(&self, args: AccumulatorArgs) -> bool {
        // The library's for groups subtracts sums of squares, which loses the digits of large values.
        self.kind != Floating::Correlation && self.library.groups_accumulator_supported(args)
    }

    fn create_groups_accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        self.library.create_groups_accumulator(args)
    }

    fn order_sensitivity(&self) -> AggregateOrderSensitivity {
        AggregateOrderSensitivity::Insensitive
    }
}

/// Adds the values in their order, which Arrow's sum does not.
#[derive(Debug)]
struct Sum(Option<f64>);

impl Accumulator for Sum {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.0 = f64::read(&values[0]).flatten().fold(self.0, |total, value| Some(total.unwrap_or(0.0) + value));
        Ok(())
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.update_batch(states)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![self.evaluate()?])
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        Ok(ScalarValue::Float64(self.0))
    }

    fn size(&self) -> usize {
        size_of::<Self>()
    }
}

/// The rows that are in a sliding frame.
#[derive(Debug)]
struct Frame {
    kind: Floating,
    columns: Vec<ArrayRef>,
}

impl Frame {
    fn replayed(&self) -> Result<Box<dyn Accumulator>> {
        let mut accumulator = self.kind.start()?;
        if !self.columns.is_empty() {
            accumulator.update_batch(&self.columns)?;
        }
        Ok(accumulator)
    }
}

impl Accumulator for Frame {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.columns.resize_with(values.len(), || f64::write(std::iter::empty()));
        for (column, more) in self.columns.iter_mut().zip(values) {
            *column = concat(&[column, more])?;
        }
        Ok(())
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        for (column, gone) in self.columns.iter_mut().zip(values) {
            *column = column.slice(gone.len(), column.len() - gone.len());
        }
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> Result<()> {
        refuse("merging window frames")
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        self.replayed()?.state()
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        self.replayed()?.evaluate()
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.columns.iter().map(|column| column.get_array_memory_size()).sum::<usize>()
    }
}
