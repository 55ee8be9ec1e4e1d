//! Sensitive values that reach a mart.

mod sensitive_unmasked;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[&sensitive_unmasked::SensitiveUnmasked];
