//! Reads that go against the layers.

mod reads;
mod reads_higher_layer;
mod reads_other_mart;
mod skips_layer;
mod unknown_layer;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[
    &reads_higher_layer::ReadsHigherLayer,
    &skips_layer::SkipsLayer,
    &reads_other_mart::ReadsOtherMart,
    &unknown_layer::UnknownLayer,
];
