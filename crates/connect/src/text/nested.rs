//! Cells of JSON as arrays, maps and structs whose leaves are still text.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ListArray, MapArray, StringViewArray, StructArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::Field;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;
use terrace_engine::Misfit;
use terrace_sql::Type;

use super::json_lines::{Object, text_of};
use crate::columns::column_name;

/// A piece of JSON, or `None` for NULL, and the row that it is part of.
type Node<'a> = (usize, Option<&'a RawValue>);

pub(super) fn from_json(cells: &StringViewArray, kind: &Type) -> Result<ArrayRef, Misfit> {
    let node = |(row, json): (usize, Option<_>)| Ok((row, json.map(|json| parse(row, json)).transpose()?));
    build(&cells.iter().enumerate().map(node).collect::<Result<Vec<_>, _>>()?, kind)
}

fn misfit(row: usize, json: &str) -> Misfit {
    Misfit { row, value: json.to_owned() }
}

fn parse<'a, T: Deserialize<'a>>(row: usize, json: &'a str) -> Result<T, Misfit> {
    serde_json::from_str(json).map_err(|_| misfit(row, json))
}

/// Parses each node that is not NULL as a `T`.
fn parse_all<'a, T: Deserialize<'a>>(nodes: &[Node<'a>]) -> Result<(Vec<Option<T>>, Option<NullBuffer>), Misfit> {
    let parsed: Vec<Option<T>> =
        nodes.iter().map(|&(row, json)| json.map_or(Ok(None), |json| parse(row, json.get()))).try_collect()?;
    let nulls = parsed.iter().map(Option::is_some).collect();
    Ok((parsed, Some(nulls)))
}

fn field_of(name: &str, array: &dyn Array, nullable: bool) -> Arc<Field> {
    Arc::new(Field::new(name, array.data_type().clone(), nullable))
}

fn build(nodes: &[Node], kind: &Type) -> Result<ArrayRef, Misfit> {
    let rows = nodes.iter().map(|&(row, _)| row);
    Ok(match kind {
        Type::Array(element) => {
            let (lists, nulls) = parse_all::<Vec<&RawValue>>(nodes)?;
            let offsets = OffsetBuffer::from_lengths(lists.iter().map(|list| list.as_ref().map_or(0, Vec::len)));
            let items = rows.zip(&lists).flat_map(|(row, list)| list.iter().flatten().map(move |it| (row, Some(*it))));
            let values = build(&items.collect_vec(), element)?;
            Arc::new(ListArray::new(field_of("element", &values, true), offsets, values, nulls))
        }
        Type::Map(_, value) => {
            let (maps, nulls) = parse_all::<Object>(nodes)?;
            let offsets = OffsetBuffer::from_lengths(maps.iter().map(|map| map.as_ref().map_or(0, |map| map.0.len())));
            let entries =
                rows.zip(&maps).flat_map(|(row, map)| map.iter().flat_map(|map| &map.0).map(move |it| (row, it)));
            let keys: ArrayRef =
                Arc::new(StringViewArray::from_iter_values(entries.clone().map(|(_, (key, _))| &key.0)));
            let values = build(&entries.map(|(row, (_, value))| (row, Some(*value))).collect_vec(), value)?;
            let pair = vec![(field_of("key", &keys, false), keys), (field_of("value", &values, true), values)];
            let entries = StructArray::from(pair);
            Arc::new(MapArray::new(field_of("entries", &entries, false), offsets, entries, nulls, false))
        }
        Type::Struct(fields) if !fields.is_empty() => build_struct(nodes, fields)?,
        _ => {
            let text = |&(row, json): &Node<'_>| match json {
                Some(json) => text_of(json).map(|text| text.map(String::from)).map_err(|_| misfit(row, json.get())),
                None => Ok(None),
            };
            Arc::new(nodes.iter().map(text).collect::<Result<StringViewArray, _>>()?)
        }
    })
}

/// A key that the struct lacks is a misfit: its value would be lost.
fn build_struct(nodes: &[Node], fields: &[(String, Type)]) -> Result<ArrayRef, Misfit> {
    let (objects, nulls) = parse_all::<Object>(nodes)?;
    let mut members = vec![nodes.iter().map(|&(row, _)| (row, None)).collect_vec(); fields.len()];
    for (position, (object, &(row, json))) in objects.iter().zip(nodes).enumerate() {
        for (key, value) in object.iter().flat_map(|object| &object.0) {
            let name = column_name(&key.0);
            let member = fields.iter().position(|(field, _)| *field == name);
            if member.is_none_or(|member| members[member][position].1.replace(*value).is_some()) {
                return Err(misfit(row, json.map_or("", RawValue::get)));
            }
        }
    }
    let columns: Vec<_> = members.iter().zip(fields).map(|(nodes, (_, kind))| build(nodes, kind)).try_collect()?;
    let fields = fields.iter().zip(&columns).map(|((name, _), column)| field_of(name, column, true)).collect();
    Ok(Arc::new(StructArray::new(fields, columns, nulls)))
}
