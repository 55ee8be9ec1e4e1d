//! Arrays, maps and structs, converted member by member. A misfit names the member and the row that holds it.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, ListArray, MapArray, StructArray, UInt64Array, new_null_array};
use arrow::compute::{is_null, nullif, take};
use arrow::datatypes::{DataType, Field, Fields};
use chrono_tz::Tz;
use itertools::Itertools;
use terrace_sql::Type;

use super::{Converted, Fit, Misfit, convert, first_value};
use crate::{Value, arrow_type};

/// Drops the members that no row holds: those outside a slice or under a NULL are nobody's misfit.
fn compacted(array: &ArrayRef) -> Converted {
    let rows = UInt64Array::new((0..array.len() as u64).collect(), array.nulls().cloned());
    take(array, &rows, None).map_err(|_| first_value(array))
}

fn members(values: &ArrayRef, offsets: &[i32], to: &Type, fit: Fit, zone: Tz) -> Converted {
    convert(values, to, fit, zone)
        .map_err(|misfit| Misfit { row: offsets.partition_point(|&start| start as usize <= misfit.row) - 1, ..misfit })
}

pub(super) fn list(array: &ArrayRef, element: &Type, fit: Fit, zone: Tz) -> Converted {
    let array = compacted(array)?;
    let lists = array.as_list::<i32>();
    let values = members(lists.values(), lists.offsets(), element, fit, zone)?;
    let DataType::List(field) = arrow_type(&Type::Array(Box::new(element.clone()))) else { unreachable!() };
    Ok(Arc::new(ListArray::new(field, lists.offsets().clone(), values, lists.nulls().cloned())))
}

pub(super) fn map(array: &ArrayRef, key: &Type, value: &Type, fit: Fit, zone: Tz) -> Converted {
    let array = compacted(array)?;
    let maps = array.as_map();
    let keys = members(maps.keys(), maps.offsets(), key, fit, zone)?;
    let values = members(maps.values(), maps.offsets(), value, fit, zone)?;
    // Keys can become equal on the way, as "1" and "01" do.
    let repeats_a_key = |(&start, &end): (&i32, &i32)| {
        end - start > 1 && !(start..end).map(|entry| Value::at(&keys, entry as usize).to_string()).all_unique()
    };
    if let Some(row) = maps.offsets().iter().tuple_windows().position(repeats_a_key) {
        return Err(Misfit::at(maps, row));
    }
    let kind = Type::Map(Box::new(key.clone()), Box::new(value.clone()));
    let DataType::Map(entry, sorted) = arrow_type(&kind) else { unreachable!() };
    let DataType::Struct(pair) = entry.data_type().clone() else { unreachable!() };
    let entries = StructArray::try_new(pair, vec![keys, values], None).map_err(|_| first_value(maps))?;
    Ok(Arc::new(MapArray::new(entry, maps.offsets().clone(), entries, maps.nulls().cloned(), sorted)))
}

/// Fields match by name. In a query's result, fields of other names match by position, as in Hive.
pub(super) fn structure(array: &ArrayRef, fields: &[(String, Type)], fit: Fit, zone: Tz) -> Converted {
    let structs = array.as_struct();
    let names: Vec<_> = structs.fields().iter().map(|field| field.name().to_lowercase()).collect();
    let by_name = names.iter().all_unique() && names.iter().all(|name| fields.iter().any(|(field, _)| field == name));
    if !by_name && (fit == Fit::Exact || names.len() != fields.len()) {
        return Err(first_value(structs));
    }
    let member = |(position, (name, kind)): (usize, &(String, Type))| {
        let found = if by_name { names.iter().position(|other| other == name) } else { Some(position) };
        let Some(found) = found else { return Ok(new_null_array(&arrow_type(kind), structs.len())) };
        let column = structs.column(found);
        let visible = is_null(structs).and_then(|hidden| nullif(column, &hidden)).unwrap_or_else(|_| column.clone());
        convert(&visible, kind, fit, zone)
    };
    let columns = fields.iter().enumerate().map(member).try_collect()?;
    let fields: Fields = fields.iter().map(|(name, kind)| Field::new(name, arrow_type(kind), true)).collect();
    let converted = StructArray::try_new_with_length(fields, columns, structs.nulls().cloned(), structs.len());
    Ok(Arc::new(converted.map_err(|_| first_value(structs))?))
}
