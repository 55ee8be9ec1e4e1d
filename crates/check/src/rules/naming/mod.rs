//! Names, fields and codes that depart from the team's standards.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
