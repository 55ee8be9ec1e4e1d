//! What Terrace says, in Chinese and English.
//!
//! The words are in Fluent files, `web/messages/LANGUAGE/FEATURE.ftl`, which are compiled in and parsed when a language
//! is first spoken. All files of a language share one set of keys.

mod language;
mod line;
mod markdown;
mod message;
#[cfg(test)]
mod tests;

pub use language::Language;
pub use line::{one_line, shortened};
pub use markdown::markdown_text;
pub use message::{Argument, Message};
