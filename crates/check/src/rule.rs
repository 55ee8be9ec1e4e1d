//! What a rule is.

use crate::{Findings, Model, Severity};

pub(crate) trait Rule: Documented + Sync {
    /// Adds every fault of the whole project. What is excepted, allowed or old is taken out afterwards.
    fn check(&self, model: &Model, findings: &mut Findings);
}

/// Written by [`rule!`].
pub(crate) trait Documented {
    fn manual(&self) -> &'static Manual;
}

/// What is known of a rule without running it.
#[derive(Debug, PartialEq, Eq)]
pub struct Manual {
    pub name: &'static str,
    pub severity: Severity,
    /// The rule's doc comment.
    pub(crate) lines: &'static [&'static str],
}

/// Declares a rule's type, name and default severity. The doc comment is its manual page, in Markdown:
///
/// - a sentence that says what it finds, then paragraphs on why that matters and on the way out;
/// - one paragraph that starts with `中文：` and says the same in Chinese;
/// - `# Given`, if the examples need other files, then `# Reported` and `# Accepted`.
///
/// Each of those sections holds fenced blocks, whose language may be followed by a path. A block with none is
/// `job.sql`. A test lays each example over the given files and a terrace.yaml with `preset: onedata`, and holds that
/// the rule reports the one and not the other. The given files are also the base of a breaking rule, and an empty block
/// deletes one.
macro_rules! rule {
    ($(#[doc = $line:literal])+ $rule:ident($name:literal, $severity:ident)) => {
        $(#[doc = $line])+
        pub(crate) struct $rule;

        impl $crate::rule::Documented for $rule {
            fn manual(&self) -> &'static $crate::Manual {
                &$crate::Manual { name: $name, severity: $crate::Severity::$severity, lines: &[$($line),+] }
            }
        }
    };
}

pub(crate) use rule;
