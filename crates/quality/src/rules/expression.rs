//! `expression`: a condition is true of every row. NULL is not true.

use std::convert::Infallible;
use std::ops::ControlFlow;

use sqlparser::ast::{Expr, visit_expressions};
use terrace_sql::Expression;

use super::row_test::RowTest;

pub fn test(expression: &Expression) -> RowTest {
    let mut columns = Vec::new();
    let ControlFlow::<Infallible>::Continue(()) = visit_expressions(expression.ast(), |node| {
        match node {
            Expr::Identifier(name) => columns.push(name.value.to_lowercase()),
            Expr::CompoundIdentifier(parts) => columns.extend(parts.iter().map(|part| part.value.to_lowercase())),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    RowTest { known: format!("({expression}) IS NOT NULL"), good: expression.to_string(), columns }
}
