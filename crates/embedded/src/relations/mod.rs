//! What a name in a query can stand for, as DataFusion tables.

mod checked;
mod known_nulls;
mod pruning;
mod scans;
mod source;
mod spool;
mod stored;

pub use checked::checked;
pub use known_nulls::AnswerNullTests;
use pruning::parts_that_may_match;
pub use scans::Scans;
pub use source::SourceProvider;
pub use spool::Spool;
pub use stored::StoredProvider;

fn external(error: terrace_engine::Error) -> datafusion::error::DataFusionError {
    datafusion::error::DataFusionError::External(Box::new(error))
}
