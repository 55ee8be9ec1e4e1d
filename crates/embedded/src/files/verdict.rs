//! What the log alone tells about which files a condition holds for.

use std::collections::HashSet;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, StringArray, UInt64Array, new_null_array};
use arrow::compute::cast;
use datafusion::common::pruning::PruningStatistics;
use datafusion::common::{Column as ColumnName, ScalarValue};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::utils::collect_columns;
use datafusion::physical_expr_common::physical_expr::is_volatile;
use datafusion::physical_optimizer::pruning::PruningPredicateBuilder;
use terrace_engine::{arrow_schema, arrow_type};
use terrace_sql::{Column, Schema};

use crate::delta::DataFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    NoRow,
    EveryRow,
    Unknown,
}

/// `condition` is over all the columns of `schema`. Whatever cannot be worked out is `Unknown`.
pub fn verdicts(condition: &Arc<dyn PhysicalExpr>, schema: &Schema, files: &[DataFile]) -> Vec<Verdict> {
    let known = Known { schema, files };
    let mut verdicts = known.by_constants(condition).unwrap_or_else(|| vec![Verdict::Unknown; files.len()]);
    if verdicts.contains(&Verdict::Unknown) {
        let pruning =
            PruningPredicateBuilder::new().with_file_schema(arrow_schema(schema.all())).build(condition.clone());
        let possible = pruning.and_then(|pruning| pruning.prune(&known).ok()).unwrap_or_default();
        for (verdict, _) in verdicts.iter_mut().zip(possible).filter(|(_, possible)| !possible) {
            *verdict = Verdict::NoRow;
        }
    }
    verdicts
}

struct Known<'a> {
    schema: &'a Schema,
    files: &'a [DataFile],
}

impl Known<'_> {
    /// Evaluates the condition once for each file in which all its columns have one value.
    fn by_constants(&self, condition: &Arc<dyn PhysicalExpr>) -> Option<Vec<Verdict>> {
        if is_volatile(condition) {
            return None;
        }
        let used = collect_columns(condition);
        let is_used = |column: &Column| used.iter().any(|used| used.name() == column.name);
        let values = self.schema.all().map(|column| match is_used(column) {
            true => self.bound(column, 0),
            false => Some(new_null_array(&arrow_type(&column.kind), self.files.len())),
        });
        let batch = RecordBatch::try_new(arrow_schema(self.schema.all()), values.collect::<Option<_>>()?).ok()?;
        let holds = condition.evaluate(&batch).ok()?.into_array(self.files.len()).ok()?;
        let verdict = |(file, holds)| match holds {
            _ if !self.schema.all().all(|column| !is_used(column) || self.is_constant(file, column)) => {
                Verdict::Unknown
            }
            Some(true) => Verdict::EveryRow,
            _ => Verdict::NoRow,
        };
        Some(self.files.iter().zip(holds.as_boolean_opt()?).map(verdict).collect())
    }

    fn is_constant(&self, file: &DataFile, column: &Column) -> bool {
        match self.nulls(file, column) {
            Some(0) => self.bounds(file, column).is_some_and(|[min, max]| min == max),
            nulls => nulls == Some(file.rows()),
        }
    }

    fn partition_value<'f>(&self, file: &'f DataFile, column: &Column) -> Option<&'f Option<String>> {
        file.partition.get(self.schema.partitions.iter().position(|partition| partition.name == column.name)?)
    }

    fn bounds(&self, file: &DataFile, column: &Column) -> Option<[String; 2]> {
        match self.partition_value(file, column) {
            Some(value) => value.clone().map(|value| [value.clone(), value]),
            None => file.statistics.bounds(column),
        }
    }

    fn nulls(&self, file: &DataFile, column: &Column) -> Option<u64> {
        match self.partition_value(file, column) {
            Some(value) => Some(if value.is_some() { 0 } else { file.rows() }),
            None => file.statistics.nulls(column),
        }
    }

    /// Each file's least (`end` 0) or greatest (`end` 1) value.
    fn bound(&self, column: &Column, end: usize) -> Option<ArrayRef> {
        let texts: StringArray =
            self.files.iter().map(|file| self.bounds(file, column)?.into_iter().nth(end)).collect();
        cast(&texts, &arrow_type(&column.kind)).ok().filter(|typed| typed.null_count() == texts.null_count())
    }
}

impl PruningStatistics for Known<'_> {
    fn min_values(&self, column: &ColumnName) -> Option<ArrayRef> {
        self.bound(self.schema.column(&column.name)?, 0)
    }

    fn max_values(&self, column: &ColumnName) -> Option<ArrayRef> {
        self.bound(self.schema.column(&column.name)?, 1)
    }

    fn num_containers(&self) -> usize {
        self.files.len()
    }

    fn null_counts(&self, column: &ColumnName) -> Option<ArrayRef> {
        let column = self.schema.column(&column.name)?;
        Some(Arc::new(self.files.iter().map(|file| self.nulls(file, column)).collect::<UInt64Array>()))
    }

    fn row_counts(&self) -> Option<ArrayRef> {
        Some(Arc::new(UInt64Array::from_iter_values(self.files.iter().map(DataFile::rows))))
    }

    fn contained(&self, _: &ColumnName, _: &HashSet<ScalarValue>) -> Option<BooleanArray> {
        None
    }
}
