//! The pre-merge check: rules over a resolved project, the ways to leave a finding be, and the output formats.

mod finding;
mod manual;
mod model;
mod review;
mod rule;
mod rules;
#[cfg(test)]
mod tests;

pub(crate) use finding::Findings;
pub use finding::{Finding, Severity, Subject};
pub use manual::{explain, reference};
pub(crate) use model::Model;
pub use review::Review;
pub use rule::Manual;
