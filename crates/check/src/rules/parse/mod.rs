//! Statements and comments that cannot be read.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
