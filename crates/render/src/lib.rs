//! Lineage for people and for other programs: a tree, JSON, diagrams, a web page and a workbook.
//!
//! Every format escapes users' names and SQL in its own way, so that they stay text.

mod diagram;
mod dot;
mod excerpt;
mod html;
mod json;
mod mermaid;
mod tree;
mod workbook;

pub use dot::write_dot;
pub use excerpt::Excerpt;
pub use html::write_html;
pub use json::write_json;
pub use mermaid::write_mermaid;
pub use tree::{branches, write_path, write_tree};
pub use workbook::write_workbook;
