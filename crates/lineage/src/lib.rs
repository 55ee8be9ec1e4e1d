//! What names mean, and the order that follows for tasks.
//!
//! There is one resolver. The statements that give the task graph its edges are the ones that are run.

mod as_of;
mod graph;
mod order;
mod query;
mod script;
mod select;
mod task;
#[cfg(test)]
mod tests;
mod views;

pub use as_of::replace_as_of;
pub use graph::TaskGraph;
pub use query::{Read, Resolved, resolve_query};
pub use script::{Effect, ResolvedScript, ResolvedStatement, Write, is_temporary, resolve_script};
pub use task::{Task, Work};
pub use views::{Expanded, expand_views};
