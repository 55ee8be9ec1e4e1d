//! A closure over Arrow arrays as a DataFusion function.

use std::fmt;
use std::hash::{Hash, Hasher};

use arrow::array::ArrayRef;
use arrow::datatypes::DataType;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{
    ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility, lit,
};
use terrace_engine::arrow_type;
use terrace_sql::Type;

use crate::error::Result;
use crate::typed::{Typed, exprs};

type Run = Box<dyn Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync>;

/// Calls `run` on one or more arguments, at once if they are all constants.
///
/// DataFusion takes two calls with the same name, type and arguments to be one, so those must decide what `run` does.
pub(crate) fn kernel(
    name: &str,
    args: Vec<Typed>,
    kind: Type,
    run: impl Fn(&[ArrayRef]) -> Result<ArrayRef> + Send + Sync + 'static,
) -> Typed {
    call(name, args, kind, Box::new(run))
}

fn call(name: &str, args: Vec<Typed>, kind: Type, run: Run) -> Typed {
    if let Some(value) = fold(&args, &run) {
        return Typed::new(lit(value), kind);
    }
    let signature = Signature::variadic_any(Volatility::Immutable);
    let function = ScalarUDF::new_from_impl(Kernel { name: name.into(), returns: arrow_type(&kind), signature, run });
    Typed::new(function.call(exprs(args)), kind)
}

/// A call that fails is left for run time, since no row may ever reach it.
fn fold(args: &[Typed], run: &Run) -> Option<ScalarValue> {
    let arrays: Vec<_> = args.iter().map(|arg| arg.constant()?.to_array().ok()).collect::<Option<_>>()?;
    ScalarValue::try_from_array(&run(&arrays).ok()?, 0).ok()
}

struct Kernel {
    name: String,
    returns: DataType,
    signature: Signature,
    run: Run,
}

impl ScalarUDFImpl for Kernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.returns.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let result = (self.run)(&ColumnarValue::values_to_arrays(&call.args)?)?;
        if call.args.iter().all(|arg| matches!(arg, ColumnarValue::Scalar(_))) {
            return Ok(ColumnarValue::Scalar(ScalarValue::try_from_array(&result, 0)?));
        }
        Ok(ColumnarValue::Array(result))
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.returns == other.returns
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
