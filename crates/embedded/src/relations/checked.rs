//! A conversion that fails where Hive's cast would give NULL.

use arrow::datatypes::DataType;
use chrono_tz::Tz;
use datafusion::common::Result;
use datafusion::logical_expr::{
    ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};
use terrace_engine::{Error, Fit, arrow_type, convert};
use terrace_sql::{Column, Type};

use super::external;

pub fn checked(value: Expr, column: &Column, zone: Tz) -> Expr {
    let signature = Signature::any(1, Volatility::Immutable);
    ScalarUDF::from(Checked { column: column.name.clone(), kind: column.kind.clone(), zone, signature })
        .call(vec![value])
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Checked {
    column: String,
    kind: Type,
    zone: Tz,
    signature: Signature,
}

impl ScalarUDFImpl for Checked {
    fn name(&self) -> &str {
        "checked"
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(arrow_type(&self.kind))
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let Self { column, kind, zone, .. } = self;
        let converted = convert(&call.args[0].to_array(call.number_rows)?, kind, Fit::Rounded, *zone);
        converted.map(ColumnarValue::Array).map_err(|misfit| {
            external(Error::Input(format!(
                "the value {:?} does not fit column `{column}`, which is {kind}; correct the input, or widen the \
                 column in its DDL",
                misfit.value
            )))
        })
    }
}
