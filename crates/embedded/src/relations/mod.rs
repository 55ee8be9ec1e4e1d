//! What a name in a query can stand for, as DataFusion tables.

mod checked;
mod source;
mod spool;
mod stored;

pub use checked::checked;
pub use source::SourceProvider;
pub use spool::Spool;
pub use stored::StoredProvider;

fn external(error: terrace_engine::Error) -> datafusion::error::DataFusionError {
    datafusion::error::DataFusionError::External(Box::new(error))
}
