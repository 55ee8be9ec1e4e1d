//! Rules to measures to verdicts.
//!
//! Each kind in `rules/` turns a rule into a plan: which counts it needs, as Hive SQL. `measure` takes the counts of
//! all plans in as few queries as it can, and `verdict` judges them. Nothing here knows which engine answers.

mod audit;
mod kept;
mod measure;
mod plan;
mod result;
mod rules;
mod samples;
mod sql;
mod subject;
#[cfg(test)]
mod tests;
mod verdict;

pub use audit::{Batch, audit, not_computed, verify_chains};
pub use kept::{KeptMeasure, MeasureStore};
pub use result::{Acceptance, Band, Point, RuleResult, Samples, Status, Unit};
