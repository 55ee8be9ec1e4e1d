//! Hive SQL that runs, and gives the wrong rows or reads far too many.

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[];
