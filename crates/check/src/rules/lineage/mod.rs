//! Names that do not resolve, and writes that do not fit.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
