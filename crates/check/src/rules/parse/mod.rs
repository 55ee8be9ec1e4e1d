//! Statements and comments that cannot be read.

mod bad_suppression;
mod not_understood;
mod syntax_error;

use std::sync::Arc;

pub(crate) use bad_suppression::BadSuppression;
use rustc_hash::FxHashMap;
use terrace_lineage::Unparsed;
use terrace_sql::{Flaw, Layout, Span};

use crate::rule::Rule;
use crate::{Model, Subject};

pub(super) const RULES: &[&dyn Rule] = &[&syntax_error::SyntaxError, &not_understood::NotUnderstood, &BadSuppression];

/// Each statement that was not parsed, with its flaw if one is certain.
fn unparsed<'a>(model: &'a Model) -> impl Iterator<Item = (&'a Unparsed, Option<(Flaw, Span)>)> {
    let mut layouts = FxHashMap::default();
    model.analysis.jobs.iter().flat_map(|job| &job.unparsed).map(move |statement| {
        let source = &statement.span.source;
        let layout = layouts.entry(Arc::as_ptr(source)).or_insert_with(|| Layout::of(source, statement.dialect));
        // The variable's value may hold the missing quote, bracket or column.
        (statement, layout.flaw(&statement.span).filter(|_| !statement.has_unknown_variable))
    })
}

/// The tables that it evidently writes, else its first word.
fn subject(statement: &Unparsed) -> Subject {
    let first_word = statement.span.text().split(|c: char| !c.is_ascii_alphabetic()).take(1);
    let first_word = first_word.filter(|word| !word.is_empty()).map(str::to_lowercase);
    match statement.refusal.writes.is_empty() {
        true => Subject::default().and_all(first_word),
        false => Subject::default().and_all(statement.refusal.writes.iter().map(|table| &table.name)),
    }
}
