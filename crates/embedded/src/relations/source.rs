//! Rows from outside the warehouse.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::Result;
use datafusion::datasource::TableType;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::Expr;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use itertools::Itertools;
use terrace_engine::{BatchSource, arrow_schema};

use super::external;

#[derive(Debug)]
pub struct SourceProvider(pub Arc<dyn BatchSource>);

#[async_trait]
impl TableProvider for SourceProvider {
    fn schema(&self) -> SchemaRef {
        arrow_schema(self.0.columns())
    }

    fn table_type(&self) -> TableType {
        TableType::Temporary
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        _filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let projection = projection.cloned().unwrap_or_else(|| (0..self.0.columns().len()).collect());
        let schema = Arc::new(self.schema().project(&projection)?);
        let count = self.0.pieces().clamp(1, state.config().target_partitions());
        let share = |first| -> Arc<dyn PartitionStream> {
            let pieces = (first..self.0.pieces()).step_by(count).collect();
            Arc::new(Share { source: self.0.clone(), pieces, projection: projection.clone(), schema: schema.clone() })
        };
        let shares = (0..count).map(share).collect();
        Ok(Arc::new(StreamingTableExec::try_new(schema, shares, None, [], false, limit)?))
    }
}

/// The pieces that one thread reads. It decodes as it is polled, so a batch is still in that core's cache when used.
#[derive(Debug)]
struct Share {
    source: Arc<dyn BatchSource>,
    pieces: Vec<usize>,
    projection: Vec<usize>,
    schema: SchemaRef,
}

impl PartitionStream for Share {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let (source, projection) = (self.source.clone(), self.projection.clone());
        let pieces = self.pieces.clone().into_iter().map(move |piece| source.read(piece, &projection));
        let batches = pieces.flatten_ok().map(|batch| batch.flatten().map_err(external));
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), futures::stream::iter(batches)))
    }
}
