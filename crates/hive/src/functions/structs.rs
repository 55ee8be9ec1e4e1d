//! Structs.

use itertools::Itertools;
use terrace_sql::Type;

use super::Call;
use crate::error::{Result, invalid, unknown};
use crate::kernel::kernel;
use crate::nested::{Shape, struct_field, structs};
use crate::typed::{Typed, array_of};

/// A member without a name is `col1`, `col2` and so on.
pub(crate) fn make_struct(names: Vec<Option<String>>, values: Vec<Typed>) -> Result<Typed> {
    let names: Vec<_> = (1..).zip(names).map(|(number, name)| name.unwrap_or_else(|| format!("col{number}"))).collect();
    if values.is_empty() {
        return invalid("a struct needs at least one member");
    }
    let kind = Type::Struct(names.iter().cloned().zip(values.iter().map(|value| value.kind.clone())).collect());
    Ok(kernel("struct", values, kind, move |values| structs(names.iter(), values.to_vec(), None)))
}

pub(super) fn unnamed(call: Call) -> Result<Typed> {
    make_struct(vec![None; call.args.len()], call.args)
}

pub(super) fn named(call: Call) -> Result<Typed> {
    let (names, values): (Vec<_>, Vec<_>) =
        call.args.iter().tuples().map(|(name, value)| (name.constant_text().map(String::from), value.clone())).unzip();
    if call.args.len() % 2 == 1 || names.contains(&None) {
        return invalid("named_struct takes constant names and values in turn");
    }
    make_struct(names, values)
}

/// `value.name`. Of an array of structs it gives an array.
pub(crate) fn struct_member(value: Typed, name: &str) -> Result<Typed> {
    let (members, in_array) = match &value.kind {
        Type::Struct(members) => (members, false),
        Type::Array(element) if let Type::Struct(members) = &**element => (members, true),
        kind => return invalid(format!("`.{name}` needs a struct, not {kind}")),
    };
    let at = match members.iter().positions(|(member, _)| member.to_lowercase() == name.to_lowercase()).collect_vec()[..]
    {
        [at] => at,
        [] => return unknown("struct member", name, members.iter().map(|(member, _)| member.as_str())),
        _ => return invalid(format!("more than one member of the struct is called `{name}`")),
    };
    let kind = if in_array { array_of(members[at].1.clone()) } else { members[at].1.clone() };
    Ok(kernel(&format!("member_{at}"), vec![value], kind, move |args| {
        if !in_array {
            return struct_field(&args[0], at);
        }
        let (shape, elements) = Shape::of(&args[0]);
        shape.list(struct_field(&elements, at)?)
    }))
}
