//! A stored table. Its Parquet files are scanned directly, because delta-rs reads a table with deletion vectors in one
//! stream and pushes nothing down.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::{Result, Statistics};
use datafusion::datasource::TableType;
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::parquet::ParquetRowSelection;
use datafusion::datasource::physical_plan::{FileGroup, FileScanConfigBuilder, ParquetSource};
use datafusion::datasource::source::DataSourceExec;
use datafusion::datasource::table_schema::TableSchema;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::empty::EmptyExec;
use datafusion::physical_plan::project_schema;
use deltalake_core::Path as ObjectPath;
use terrace_engine::arrow_schema;

use super::{Scans, external, parts_that_may_match};
use crate::delta::{DataFile, Table};
use crate::files::{partition_scalar, row_selection};
use crate::state::disk::cannot_read;

#[derive(Debug)]
pub struct StoredProvider {
    pub(super) table: Arc<Table>,
    schema: SchemaRef,
    scans: Scans,
}

impl StoredProvider {
    pub fn new(table: Arc<Table>) -> Self {
        Self { schema: arrow_schema(table.schema.all()), table, scans: Scans::default() }
    }

    pub fn reporting_to(self, scans: Scans) -> Self {
        Self { scans, ..self }
    }

    fn partitioned_file(&self, file: &DataFile) -> terrace_engine::Result<PartitionedFile> {
        let path = file.path();
        let values = file.partition.iter().zip(&self.table.schema.partitions);
        let values = values.map(|(text, column)| partition_scalar(text.as_deref(), column));
        let mut scanned = PartitionedFile::new("", file.bytes).with_partition_values(values.collect::<Result<_, _>>()?);
        scanned.object_meta.location = ObjectPath::from_filesystem_path(&path).map_err(cannot_read(&path))?;
        if file.deleted.is_none() {
            return Ok(scanned);
        }
        Ok(scanned.with_extension(ParquetRowSelection::new(row_selection(&file.live()?))))
    }
}

#[async_trait]
impl TableProvider for StoredProvider {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        state: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        self.scans.note(&self.table.schema, filters);
        let files = parts_that_may_match(&*self.table, filters).into_iter().map(|at| &self.table.files[at]);
        let files: Vec<_> = files.collect();
        if files.is_empty() {
            return Ok(Arc::new(EmptyExec::new(project_schema(&self.schema, projection)?)));
        }
        let statistics = Statistics::new_unknown(&self.schema)
            .with_num_rows(Precision::Exact(files.iter().map(|file| file.live_rows() as usize).sum()))
            .with_total_byte_size(Precision::Inexact(files.iter().map(|file| file.bytes as usize).sum()));
        let files = files.iter().map(|file| self.partitioned_file(file)).collect::<Result<_, _>>().map_err(external)?;

        let schema = TableSchema::builder(arrow_schema(&self.table.schema.columns))
            .with_table_partition_cols(arrow_schema(&self.table.schema.partitions).fields().clone())
            .build();
        let config =
            FileScanConfigBuilder::new(ObjectStoreUrl::local_filesystem(), Arc::new(ParquetSource::new(schema)))
                .with_file_groups(FileGroup::new(files).split_files(state.config().target_partitions()))
                .with_statistics(statistics)
                .with_projection_indices(projection.cloned())?;
        Ok(DataSourceExec::from_data_source(config.build()))
    }
}
