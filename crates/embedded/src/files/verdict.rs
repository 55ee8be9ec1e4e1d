//! What statistics alone tell about which parts of a table a condition holds for.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, StringArray, UInt64Array, new_null_array};
use arrow::compute::cast;
use arrow::datatypes::{FieldRef, SchemaRef};
use datafusion::common::pruning::PruningStatistics;
use datafusion::common::{Column as ColumnName, ScalarValue};
use datafusion::physical_expr::PhysicalExpr;
use datafusion::physical_expr::utils::collect_columns;
use datafusion::physical_expr_common::physical_expr::is_volatile;
use datafusion::physical_optimizer::pruning::PruningPredicateBuilder;
use terrace_engine::{Extent, arrow_schema};
use terrace_sql::Column;

/// Rows in parts that can be passed over: a table's files, or the pieces of an input.
pub trait Parts {
    fn columns(&self) -> Vec<&Column>;

    fn count(&self) -> usize;

    /// One for each part.
    fn extents(&self, column: &str) -> Vec<Extent>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    NoRow,
    EveryRow,
    Unknown,
}

/// `condition` is over all the columns. Whatever cannot be worked out is `Unknown`.
pub fn verdicts(condition: &Arc<dyn PhysicalExpr>, parts: &dyn Parts) -> Vec<Verdict> {
    let used = collect_columns(condition).into_iter().map(|column| column.name().to_owned());
    let used = used.map(|name| (name.clone(), parts.extents(&name))).collect();
    let known = Known { schema: arrow_schema(parts.columns()), parts: parts.count(), used };
    let mut verdicts = known.by_constants(condition).unwrap_or_else(|| vec![Verdict::Unknown; known.parts]);
    if verdicts.contains(&Verdict::Unknown) {
        let pruning = PruningPredicateBuilder::new().with_file_schema(known.schema.clone()).build(condition.clone());
        let possible = pruning.and_then(|pruning| pruning.prune(&known).ok()).unwrap_or_default();
        for (verdict, _) in verdicts.iter_mut().zip(possible).filter(|(_, possible)| !possible) {
            *verdict = Verdict::NoRow;
        }
    }
    verdicts
}

struct Known {
    schema: SchemaRef,
    parts: usize,
    /// The extents of the columns that the condition reads.
    used: HashMap<String, Vec<Extent>>,
}

impl Known {
    /// Evaluates the condition once for each part in which all its columns have one value.
    fn by_constants(&self, condition: &Arc<dyn PhysicalExpr>) -> Option<Vec<Verdict>> {
        if is_volatile(condition) {
            return None;
        }
        let values = |field: &FieldRef| match self.used.contains_key(field.name()) {
            true => self.bound(field.name(), 0),
            false => Some(new_null_array(field.data_type(), self.parts)),
        };
        let values = self.schema.fields().iter().map(values).collect::<Option<_>>()?;
        let batch = RecordBatch::try_new(self.schema.clone(), values).ok()?;
        let holds = condition.evaluate(&batch).ok()?.into_array(self.parts).ok()?;
        let verdict = |(part, holds): (usize, _)| match holds {
            _ if !self.used.values().all(|extents| extents[part].is_constant()) => Verdict::Unknown,
            Some(true) => Verdict::EveryRow,
            _ => Verdict::NoRow,
        };
        Some(holds.as_boolean_opt()?.iter().enumerate().map(verdict).collect())
    }

    /// Each part's least (`end` 0) or greatest (`end` 1) value.
    fn bound(&self, column: &str, end: usize) -> Option<ArrayRef> {
        let texts: StringArray = self.used.get(column)?.iter().map(|it| Some(&it.bounds.as_ref()?[end])).collect();
        let typed = cast(&texts, self.schema.field_with_name(column).ok()?.data_type());
        typed.ok().filter(|typed| typed.null_count() == texts.null_count())
    }
}

/// Pruning asks only whether no row or every row is NULL, so each part is said to have one row.
impl PruningStatistics for Known {
    fn min_values(&self, column: &ColumnName) -> Option<ArrayRef> {
        self.bound(&column.name, 0)
    }

    fn max_values(&self, column: &ColumnName) -> Option<ArrayRef> {
        self.bound(&column.name, 1)
    }

    fn num_containers(&self) -> usize {
        self.parts
    }

    fn null_counts(&self, column: &ColumnName) -> Option<ArrayRef> {
        let nulls = |extent: &Extent| extent.only_nulls.then_some(1).or(extent.no_nulls.then_some(0));
        Some(Arc::new(self.used.get(&column.name)?.iter().map(nulls).collect::<UInt64Array>()))
    }

    fn row_counts(&self) -> Option<ArrayRef> {
        Some(Arc::new(UInt64Array::from_value(1, self.parts)))
    }

    fn contained(&self, _: &ColumnName, _: &HashSet<ScalarValue>) -> Option<BooleanArray> {
        None
    }
}
