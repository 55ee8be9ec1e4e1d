//! Alerts and reports that would reach nobody.

mod owner_without_route;
mod selects_nothing;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[&owner_without_route::OwnerWithoutRoute, &selects_nothing::SelectsNothing];
