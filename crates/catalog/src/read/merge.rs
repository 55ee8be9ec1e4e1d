//! Putting YAML trees together. Maps merge key by key; anything else is one value.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use terrace_sql::Diagnostic;

use super::yaml::{Mistakes, Tree, Value};

/// `own` over `base`, all of which is marked as inherited. A null of `own` stays, and so hides what `base` has.
pub(super) fn under(mut base: Tree, own: Option<&Tree>) -> Tree {
    inherit(&mut base);
    if let Some(own) = own {
        merge(&mut base, own, &mut Vec::new(), &mut |_, old, new| *old = new.clone());
    }
    base
}

/// Adds what another file says. Neither ranks above the other, so they must not disagree.
pub(super) fn beside(tree: &mut Tree, other: &Tree, mistakes: &Mistakes) {
    merge(tree, other, &mut Vec::new(), &mut |path, old, new| {
        if !is_same(old, new) {
            let (one, other) = (&old.source.path, &new.source.path);
            let cause = format!("{one} and {other} set `{}` differently", path.join("."));
            let disagreement = Diagnostic::new(cause).at(new.span()).also(old.span(), "the other value");
            mistakes.add(disagreement.help("keep it in one of the two files"));
        }
    });
}

/// A map with only some of its keys.
pub(super) fn only(tree: &Tree, is_kept: impl Fn(&str) -> bool) -> Tree {
    let Value::Map(entries) = &tree.value else { return tree.clone() };
    let kept = entries.iter().filter(|(key, _)| is_kept(key.written().unwrap_or_default()));
    tree.with(Value::Map(kept.cloned().collect()))
}

fn merge(tree: &mut Tree, other: &Tree, path: &mut Vec<String>, settle: &mut dyn FnMut(&[String], &mut Tree, &Tree)) {
    let (Value::Map(entries), Value::Map(others)) = (&mut tree.value, &other.value) else {
        return settle(path, tree, other);
    };
    // Names are the same in any letter case. Codes are not.
    let is_code = path.first().is_some_and(|first| first == "codes");
    let name = |key: &Tree| {
        let name = key.written().unwrap_or_default();
        if is_code { name.to_owned() } else { name.to_lowercase() }
    };
    let mut positions: HashMap<String, usize> = entries.iter().map(|(key, _)| name(key)).zip(0..).collect();
    for (key, value) in others {
        // An entry is merged into once, so a name that `other` has twice is still there for its reader to report.
        match positions.entry(name(key)) {
            Entry::Occupied(position) => {
                let (name, position) = position.remove_entry();
                path.push(name);
                entries[position].0 = key.clone();
                merge(&mut entries[position].1, value, path, settle);
                path.pop();
            }
            Entry::Vacant(_) => entries.push((key.clone(), value.clone())),
        }
    }
    *tree = other.with(std::mem::replace(&mut tree.value, Value::Null));
}

fn inherit(tree: &mut Tree) {
    tree.is_inherited = true;
    match &mut tree.value {
        Value::List(items) => items.iter_mut().for_each(inherit),
        Value::Map(entries) => entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(inherit),
        Value::Null | Value::Bare | Value::Text(_) => {}
    }
}

fn is_same(one: &Tree, other: &Tree) -> bool {
    match (&one.value, &other.value) {
        (Value::Null, Value::Null) => true,
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same(one, other))
        }
        (Value::Map(one), Value::Map(other)) => {
            let has = |(key, value): &(Tree, Tree)| other.iter().any(|it| is_same(key, &it.0) && is_same(value, &it.1));
            one.len() == other.len() && one.iter().all(has)
        }
        (Value::Bare | Value::Text(_), Value::Bare | Value::Text(_)) => one.written() == other.written(),
        _ => false,
    }
}
