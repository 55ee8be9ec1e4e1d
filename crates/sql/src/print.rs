//! Syntax trees back to Hive SQL.

use std::convert::Infallible;
use std::fmt;
use std::ops::ControlFlow;

use sqlparser::ast::{Value, ValueWithSpan, VisitMut, VisitorMut};

use crate::quote_text;

pub(crate) fn node<T: Clone + VisitMut + fmt::Display>(node: &T, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut node = node.clone();
    let ControlFlow::Continue(()) = node.visit(&mut HiveStrings);
    write!(f, "{node}")
}

pub(crate) fn list<T: Clone + VisitMut + fmt::Display>(nodes: &[T], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    nodes.iter().enumerate().try_for_each(|(index, item)| {
        f.write_str(if index == 0 { "" } else { ", " })?;
        node(item, f)
    })
}

/// sqlparser prints a backslash bare and guesses which quotes to double. A placeholder it prints as it is.
struct HiveStrings;

impl VisitorMut for HiveStrings {
    type Break = Infallible;

    fn pre_visit_value(&mut self, literal: &mut ValueWithSpan) -> ControlFlow<Infallible> {
        if let Value::SingleQuotedString(text) = &literal.value {
            literal.value = Value::Placeholder(quote_text(text));
        }
        ControlFlow::Continue(())
    }
}
