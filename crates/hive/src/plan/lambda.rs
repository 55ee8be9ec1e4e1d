//! `transform`, `filter`, `exists` and `forall`. A lambda's body is computed once, over the elements of all rows.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::{Field as ArrowField, Schema};
use datafusion::common::DFSchema;
use datafusion::logical_expr::execution_props::ExecutionProps;
use datafusion::physical_expr::create_physical_expr;
use itertools::Itertools;
use sqlparser::ast::{self, FunctionArg, FunctionArgExpr};
use terrace_engine::arrow_type;
use terrace_sql::Type;

use super::scope::{Binder, Field, lower};
use crate::error::{Result, invalid, refuse_any};
use crate::kernel::kernel;
use crate::nested::{Shape, gather, pick};
use crate::operators::condition;
use crate::rows::Cell;
use crate::typed::{Typed, array_of};

/// Makes the result from the arrays' shape, their elements, and the body's value for each element.
type Finish = fn(Shape, ArrayRef, ArrayRef) -> Result<ArrayRef>;

impl Binder<'_, '_> {
    pub fn higher_order(&mut self, name: &str, args: &[FunctionArg]) -> Result<Typed> {
        let [
            FunctionArg::Unnamed(FunctionArgExpr::Expr(array)),
            FunctionArg::Unnamed(FunctionArgExpr::Expr(ast::Expr::Lambda(lambda))),
        ] = args
        else {
            return invalid(format!("{name} takes an array and a lambda, such as `x -> x > 0`"));
        };
        let array = self.bind(array)?;
        let (Type::Array(element), 1..=2) = (&array.kind, lambda.params.len()) else {
            return invalid(format!("{name} takes an array, and a lambda of its element and perhaps its index"));
        };
        // The body reads a table of the element, its index, and the columns of the row.
        let slot = |at: usize, kind: &Type| Typed::column(&format!("slot{at}"), kind.clone());
        let mut slots = vec![slot(0, element), slot(1, &Type::Int)];
        let mut scope: Vec<_> = lambda
            .params
            .iter()
            .zip(&slots)
            .map(|(param, slot)| Field::new(lower(&param.name), slot.clone()))
            .collect();
        let names: Vec<_> = scope.iter().map(|param| param.name.clone()).collect();
        scope.extend((2..).zip(self.fields).map(|(at, field)| Field {
            value: slot(at, &field.value.kind),
            needs_qualifier: field.needs_qualifier || names.contains(&field.name),
            ..field.clone()
        }));
        let mut body = Binder::new(self.planner, &scope, "a lambda").bind(&lambda.body)?;
        refuse_any(&[(body.expr.is_volatile(), "a random value in a lambda")])?;
        if name != "transform" {
            body = Typed::boolean(condition(name, body)?);
        }
        let (kind, finish): (_, Finish) = match name {
            "transform" => (array_of(body.kind), |shape, _, values| shape.list(values)),
            "filter" => (array.kind.clone(), keep),
            "exists" => (Type::Boolean, |shape, _, tests| Ok(any_is(true, &shape, &tests))),
            _ => (Type::Boolean, |shape, _, tests| Ok(any_is(false, &shape, &tests))),
        };
        let (mut args, read) = (vec![array], body.expr.column_refs());
        for (field, inner) in self.fields.iter().zip(&scope[names.len()..]) {
            if inner.value.expr.try_as_col().is_some_and(|column| read.contains(column)) {
                args.push(field.value.clone());
                slots.push(inner.value.clone());
            }
        }
        let columns =
            slots.iter().map(|slot| ArrowField::new(slot.expr.schema_name().to_string(), arrow_type(&slot.kind), true));
        let schema = Arc::new(Schema::new(columns.collect_vec()));
        let compute = create_physical_expr(
            &body.expr,
            &DFSchema::try_from(schema.clone())?,
            &ExecutionProps::new(),
            &Default::default(),
        )?;
        Ok(kernel(&format!("{name}[{}]", body.expr), args, kind, move |args| {
            let (shape, elements) = Shape::of(&args[0]);
            let owners =
                || shape.lengths().enumerate().flat_map(|(row, length)| std::iter::repeat_n(Some(row), length));

            let columns = [Ok(elements.clone()), Ok(shape.positions())]
                .into_iter()
                .chain(args[1..].iter().map(|column| pick(column, owners())));
            let table = RecordBatch::try_new(schema.clone(), columns.try_collect()?)?;
            let values = compute.evaluate(&table)?.into_array(table.num_rows())?;
            finish(shape, elements, values)
        }))
    }
}

fn keep(shape: Shape, elements: ArrayRef, tests: ArrayRef) -> Result<ArrayRef> {
    let tests: Vec<_> = tests.as_boolean().iter().collect();
    gather(&elements, shape.rows().map(|row| Some(row?.filter(|&at| tests[at] == Some(true)).collect())))
}

/// `decisive` if any test is; otherwise NULL if any is NULL; otherwise the opposite.
fn any_is(decisive: bool, shape: &Shape, tests: &ArrayRef) -> ArrayRef {
    let tests: Vec<_> = tests.as_boolean().iter().collect();
    bool::write(shape.rows().map(|row| {
        let tests = &tests[row?];
        if tests.contains(&Some(decisive)) { Some(decisive) } else { (!tests.contains(&None)).then_some(!decisive) }
    }))
}
