//! Maps. A key that is NULL, or that comes twice, is an error.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringViewArray};
use itertools::Itertools;
use terrace_sql::Type;

use super::{Call, patterns};
use crate::coerce::is_implicit;
use crate::error::{Result, invalid};
use crate::kernel::kernel;
use crate::nested::{Shape, pick, sortable, structs};
use crate::rows::Cell;
use crate::typed::{Family, Typed, array_of, map_of};

pub(super) fn map(call: Call) -> Result<Typed> {
    if call.args.len() % 2 == 1 {
        return invalid("map takes keys and values in turn, so an even number of arguments");
    }
    let every_other =
        |first| super::call("array", call.args.iter().skip(first).step_by(2).cloned().collect(), call.clock);
    let lists = Call::new(call.name, vec![every_other(0)?, every_other(1)?], call.clock);
    let (Type::Array(key), Type::Array(value)) = (lists.args[0].kind.clone(), lists.args[1].kind.clone()) else {
        return lists.wrong_type(0, "a key");
    };
    Ok(kernel("map", lists.args, Type::Map(key, value), |lists| {
        let (shape, keys) = Shape::of(&lists[0]);
        checked_map(shape, keys, Shape::of(&lists[1]).1)
    }))
}

fn checked_map(shape: Shape, keys: ArrayRef, values: ArrayRef) -> Result<ArrayRef> {
    let sorted = sortable(std::slice::from_ref(&keys))?;
    if shape.rows().flatten().any(|row| !row.map(|at| sorted.row(at)).all_unique()) {
        return invalid("a map cannot have the same key twice");
    }
    shape.map(keys, values)
}

/// `map[key]`
pub(super) fn lookup(call: Call, key: &Type, value: Type) -> Result<Typed> {
    let given = &call.args[1].kind;
    let kind =
        crate::coerce::wider(key, given).filter(|kind| kind.is_number() || *key == Type::Void).unwrap_or(key.clone());
    if !is_implicit(given, &kind) {
        return call.wrong_type(1, &key.to_string());
    }
    let args = vec![call.args[0].clone().cast(&map_of(kind.clone(), value.clone()), call.clock)?, call.arg(1, &kind)?];
    Ok(kernel("map_value", args, value, |args| {
        let (shape, keys, values) = Shape::of_map(&args[0]);
        let (keys, wanted) = (sortable(&[keys])?, sortable(&args[1..])?);
        pick(
            &values,
            shape.rows().zip(&wanted).map(|(row, wanted)| row?.find(|&at| keys.row(at).data() == wanted.data())),
        )
    }))
}

pub(super) fn keys_or_values(call: Call) -> Result<Typed> {
    let Type::Map(key, value) = call.args[0].kind.clone() else { return call.wrong_type(0, "a map") };
    let wants_keys = call.name == "map_keys";
    Ok(kernel(call.name, call.args, array_of(if wants_keys { *key } else { *value }), move |args| {
        let (shape, keys, values) = Shape::of_map(&args[0]);
        shape.list(if wants_keys { keys } else { values })
    }))
}

pub(super) fn entries(call: Call) -> Result<Typed> {
    let Type::Map(key, value) = call.args[0].kind.clone() else { return call.wrong_type(0, "a map") };
    let names = ["key".to_owned(), "value".to_owned()];
    let entry = Type::Struct(names.clone().into_iter().zip([*key, *value]).collect());
    Ok(kernel(call.name, call.args, array_of(entry), move |args| {
        let (shape, keys, values) = Shape::of_map(&args[0]);
        shape.list(structs(names.iter(), vec![keys, values], None)?)
    }))
}

/// Both separators are regular expressions.
pub(super) fn str_to_map(call: Call) -> Result<Typed> {
    let args = call.or(1, Typed::text(",")).or(2, Typed::text(":")).all_as(&Type::String)?;
    let (Some(between), Some(within)) = (args[1].constant_text(), args[2].constant_text()) else {
        return invalid("str_to_map takes constant separators");
    };
    let (between, within) = (patterns::separator(between)?, patterns::separator(within)?);
    Ok(kernel("str_to_map", args, map_of(Type::String, Type::String), move |args| {
        let mut pairs = Vec::new();
        let shape = Shape::from_lengths(String::read(&args[0]).map(|text| {
            let entries = patterns::parts(text?, &between, usize::MAX);
            pairs.extend(entries.iter().map(|entry| patterns::parts(entry, &within, 2)));
            Some(entries.len())
        }));
        let column = |at: usize| Arc::new(pairs.iter().map(|pair| pair.get(at).copied()).collect::<StringViewArray>());
        checked_map(shape, column(0), column(1))
    }))
}
