//! Functions that make rows. Each gives its columns' names, and an array for each whose elements are the rows.

use terrace_sql::Type;

use super::{ANY, Call, Entry, call as function, entry, json, names_in, struct_member};
use crate::error::{Result, invalid};
use crate::kernel::kernel;
use crate::nested::Shape;

use crate::typed::{Typed, array_of};

type Columns = Vec<(String, Typed)>;
type Build = fn(Call) -> Result<Columns>;

const GENERATORS: &[Entry<Build>] = &[
    ("explode explode_outer", 1..=1, explode),
    ("posexplode posexplode_outer", 1..=1, posexplode),
    ("inline inline_outer", 1..=1, inline),
    ("stack", 2..=ANY, stack),
    ("json_tuple", 2..=ANY, json_tuple),
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    names_in(GENERATORS)
}

pub(crate) fn is_known(name: &str) -> bool {
    names().any(|known| known == name)
}

pub(crate) fn call(call: Call) -> Result<Columns> {
    entry(GENERATORS, &call)?(call)
}

fn explode(call: Call) -> Result<Columns> {
    let of_map = |name| function(name, call.args.clone(), call.clock);
    match call.args[0].kind {
        Type::Map(..) => Ok(vec![("key".into(), of_map("map_keys")?), ("value".into(), of_map("map_values")?)]),
        Type::Array(_) => Ok(vec![("col".into(), call.args[0].clone())]),
        _ => call.wrong_type(0, "an array or a map"),
    }
}

fn posexplode(call: Call) -> Result<Columns> {
    let source = call.args.clone();
    let mut columns = explode(call)?;
    let positions = kernel("positions", source, array_of(Type::Int), |args| {
        let (shape, _) = Shape::of(&args[0]);
        let positions = shape.positions();
        shape.list(positions)
    });
    columns.insert(0, ("pos".into(), positions));
    Ok(columns)
}

fn inline(call: Call) -> Result<Columns> {
    let Type::Struct(members) = super::arrays::element_type(&call)? else {
        return call.wrong_type(0, "an array of structs");
    };
    members
        .into_iter()
        .map(|(name, _)| struct_member(call.args[0].clone(), &name).map(|list| (name.to_lowercase(), list)))
        .collect()
}

/// Deals the values out into the given number of rows.
fn stack(call: Call) -> Result<Columns> {
    let values = &call.args[1..];
    let Some(rows) = call.args[0].constant_integer().filter(|rows| (1..=values.len() as i64).contains(rows)) else {
        return invalid("stack takes a constant number of rows, from 1 to the number of its values");
    };
    let width = values.len().div_ceil(rows as usize);
    let column = |at: usize| {
        let cells = (0..rows as usize)
            .map(|row| values.get(row * width + at).cloned().map_or_else(|| Typed::null(&Type::Void), Ok));
        Ok((format!("col{at}"), function("array", cells.collect::<Result<_>>()?, call.clock)?))
    };
    (0..width).map(column).collect()
}

fn json_tuple(call: Call) -> Result<Columns> {
    let column = |(at, key): (usize, &Typed)| {
        let value = json::member(Call::new(call.name, vec![call.args[0].clone(), key.clone()], call.clock))?;
        Ok((format!("c{at}"), function("array", vec![value], call.clock)?))
    };
    call.args[1..].iter().enumerate().map(column).collect()
}
