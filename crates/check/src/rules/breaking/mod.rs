//! Changes to tables that others still use.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
