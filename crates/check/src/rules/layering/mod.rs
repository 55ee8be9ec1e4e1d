//! Reads that go against the layers.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
