//! Building and taking apart Arrow's lists, maps and structs.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, ListArray, MapArray, StructArray, UInt32Array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::take;
use arrow::datatypes::{DataType, Field, FieldRef};
use arrow::row::{RowConverter, Rows, SortField};
use terrace_engine::arrow_type;
use terrace_sql::Type;

use crate::error::{Result, invalid};
use crate::operators::canonical;

pub(crate) fn element_field(element: &Type) -> FieldRef {
    Arc::new(Field::new("element", arrow_type(element), true))
}

/// Which entries belong to each row of a list or map array.
#[derive(Clone)]
pub(crate) struct Shape {
    offsets: OffsetBuffer<i32>,
    nulls: Option<NullBuffer>,
}

impl Shape {
    /// The shape of a list array and its elements, or of a map array and its entries.
    pub fn of(array: &ArrayRef) -> (Self, ArrayRef) {
        let (offsets, entries): (_, &dyn Array) = match array.as_map_opt() {
            Some(map) => (map.offsets(), map.entries()),
            None => (array.as_list::<i32>().offsets(), array.as_list::<i32>().values()),
        };
        // A slice of an array still holds all the entries of the whole.
        let (first, last) = (offsets[0] as usize, offsets[offsets.len() - 1] as usize);
        let shape = Self { offsets: OffsetBuffer::from_lengths(offsets.lengths()), nulls: array.nulls().cloned() };
        (shape, entries.slice(first, last - first))
    }

    /// The shape of a map array, its keys and its values.
    pub fn of_map(array: &ArrayRef) -> (Self, ArrayRef, ArrayRef) {
        let (shape, entries) = Self::of(array);
        (shape, entries.as_struct().column(0).clone(), entries.as_struct().column(1).clone())
    }

    /// `None` is a NULL row.
    pub fn from_lengths(lengths: impl Iterator<Item = Option<usize>>) -> Self {
        let (lengths, valid): (Vec<_>, Vec<_>) = lengths.map(|length| (length.unwrap_or(0), length.is_some())).unzip();
        Self { offsets: OffsetBuffer::from_lengths(lengths), nulls: Some(valid.into()) }
    }

    pub fn rows(&self) -> impl Iterator<Item = Option<Range<usize>>> {
        self.offsets.windows(2).enumerate().map(|(row, ends)| {
            self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)).then(|| ends[0] as usize..ends[1] as usize)
        })
    }

    /// A NULL row can have entries too.
    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.offsets.lengths()
    }

    /// Each entry's position in its row, from 0.
    pub fn positions(&self) -> ArrayRef {
        Arc::new(Int32Array::from_iter_values(self.lengths().flat_map(|length| 0..length as i32)))
    }

    /// Makes the other rows NULL.
    pub fn only_where(self, keep: impl Fn(Range<usize>) -> bool) -> Self {
        let nulls = self.rows().map(|row| row.is_some_and(&keep)).collect();
        Self { nulls: Some(nulls), ..self }
    }

    pub fn list(self, elements: ArrayRef) -> Result<ArrayRef> {
        let field = Arc::new(Field::new("element", elements.data_type().clone(), true));
        Ok(Arc::new(ListArray::try_new(field, self.offsets, elements, self.nulls)?))
    }

    pub fn map(self, keys: ArrayRef, values: ArrayRef) -> Result<ArrayRef> {
        if keys.logical_null_count() > 0 {
            return invalid("a map cannot have a NULL key");
        }
        let key = Field::new("key", keys.data_type().clone(), false);
        let value = Field::new("value", values.data_type().clone(), true);
        let entries = StructArray::try_new(vec![key, value].into(), vec![keys, values], None)?;
        let field = Arc::new(Field::new("key_value", entries.data_type().clone(), false));
        Ok(Arc::new(MapArray::try_new(field, self.offsets, entries, self.nulls, false)?))
    }
}

/// Lists made of the entries at the given positions.
pub(crate) fn gather(entries: &ArrayRef, rows: impl Iterator<Item = Option<Vec<usize>>>) -> Result<ArrayRef> {
    let rows: Vec<_> = rows.collect();
    let shape = Shape::from_lengths(rows.iter().map(|row| row.as_ref().map(Vec::len)));
    shape.list(pick(entries, rows.into_iter().flatten().flatten().map(Some))?)
}

/// The entries at the given positions; `None` gives NULL.
pub(crate) fn pick(entries: &ArrayRef, positions: impl Iterator<Item = Option<usize>>) -> Result<ArrayRef> {
    let positions: UInt32Array = positions.map(|position| position.map(|at| at as u32)).collect();
    if entries.is_empty() {
        return Ok(arrow::array::new_null_array(entries.data_type(), positions.len()));
    }
    Ok(take(entries, &positions, None)?)
}

pub(crate) fn structs<'a>(
    names: impl Iterator<Item = &'a String>,
    columns: Vec<ArrayRef>,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    let fields = names.zip(&columns).map(|(name, column)| Field::new(name, column.data_type().clone(), true));
    Ok(Arc::new(StructArray::try_new(fields.collect(), columns, nulls)?))
}

/// A field of a struct array, NULL where the struct is.
pub(crate) fn struct_field(array: &ArrayRef, index: usize) -> Result<ArrayRef> {
    let column = array.as_struct().column(index);
    if array.null_count() == 0 || column.data_type() == &DataType::Null {
        return Ok(column.clone());
    }
    Ok(arrow::compute::nullif(column, &arrow::compute::is_null(array)?)?)
}

/// Each row as bytes that compare as its values do, NULL first.
pub(crate) fn sortable(columns: &[ArrayRef]) -> Result<Rows> {
    let fields = columns.iter().map(|column| SortField::new(column.data_type().clone()));
    let columns: Vec<_> = columns.iter().map(canonical).collect::<Result<_>>()?;
    Ok(RowConverter::new(fields.collect())?.convert_columns(&columns)?)
}

/// Whether each row has a value. Unlike `Array::is_valid`, it is right for the type of a bare NULL too.
pub(crate) fn presence(array: &ArrayRef) -> impl Fn(usize) -> bool + use<> {
    let nulls = array.logical_nulls();
    move |row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
}
