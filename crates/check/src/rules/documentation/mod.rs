//! Tables that nobody has described.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
