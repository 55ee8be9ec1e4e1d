//! Names, fields and codes that depart from the team's standards.

mod unknown_code;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[&unknown_code::UnknownCode];
