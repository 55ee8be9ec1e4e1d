//! Tables that nobody has described.

mod missing_comment;
mod missing_owner;

use crate::rule::Rule;

pub(super) const RULES: &[&dyn Rule] = &[&missing_comment::MissingComment, &missing_owner::MissingOwner];
