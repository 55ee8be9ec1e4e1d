//! Sensitive values that reach a mart.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
