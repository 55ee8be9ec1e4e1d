//! What rules read.

use terrace_catalog::Survey;
use terrace_lineage::Lineage;

/// One version of a project, resolved.
pub(crate) struct Model<'a> {
    pub survey: &'a Survey,
    pub lineage: &'a Lineage,
    /// The version that the change starts from, under `--base`.
    pub base: Option<&'a Model<'a>>,
}
