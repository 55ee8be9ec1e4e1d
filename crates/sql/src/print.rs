//! Syntax trees back to Hive SQL.

use std::convert::Infallible;
use std::fmt;
use std::mem::take;
use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Ident, Select, SelectItem, Value, ValueWithSpan, VisitMut, VisitorMut};

use crate::parse::bare_select;
use crate::quote_text;

pub(crate) fn node<T: Clone + VisitMut + fmt::Display>(node: &T, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut node = node.clone();
    let ControlFlow::Continue(()) = node.visit(&mut AsHive);
    write!(f, "{node}")
}

pub(crate) fn list<T: Clone + VisitMut + fmt::Display>(nodes: &[T], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    nodes.iter().enumerate().try_for_each(|(index, item)| {
        f.write_str(if index == 0 { "" } else { ", " })?;
        node(item, f)
    })
}

/// Replaces what sqlparser would print wrongly with text that it prints as it is.
struct AsHive;

fn clause(phrase: &str, keys: Vec<impl ToString>) -> String {
    let keys: Vec<_> = keys.iter().map(ToString::to_string).collect();
    if keys.is_empty() { String::new() } else { format!(" {phrase} {}", keys.join(", ")) }
}

impl VisitorMut for AsHive {
    type Break = Infallible;

    /// sqlparser prints `DISTRIBUTE BY` and its like before `HAVING`, where Hive and Spark refuse them.
    fn post_visit_select(&mut self, select: &mut Select) -> ControlFlow<Infallible> {
        let placement = clause("CLUSTER BY", take(&mut select.cluster_by))
            + &clause("DISTRIBUTE BY", take(&mut select.distribute_by))
            + &clause("SORT BY", take(&mut select.sort_by));
        if !placement.is_empty() {
            let text = format!("{select}{placement}").split_off("SELECT ".len());
            *select = *bare_select(vec![SelectItem::UnnamedExpr(Expr::Identifier(Ident::new(text)))], Vec::new());
        }
        ControlFlow::Continue(())
    }

    /// It prints a backslash bare, and guesses which quotes to double.
    fn pre_visit_value(&mut self, literal: &mut ValueWithSpan) -> ControlFlow<Infallible> {
        if let Value::SingleQuotedString(text) = &literal.value {
            literal.value = Value::Placeholder(quote_text(text));
        }
        ControlFlow::Continue(())
    }
}
