//! Functions that give a table, and the names of their columns.

use smol_str::{ToSmolStr, format_smolstr};
use sqlparser::ast::{Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::formula::column;
use super::{Generated, Generator, Name, Outliner, last_part, value_of};

impl Outliner<'_> {
    /// `names` are those that the script gives its columns, if it does.
    pub(super) fn generator(&mut self, call: &Expr, names: Vec<Name>) -> Box<Generator> {
        let columns = match call {
            _ if !names.is_empty() => Generated::Named(names),
            _ => generated_by(call).unwrap_or(Generated::Unknown),
        };
        Box::new(Generator { call: self.formula(call), columns })
    }

    /// The same for `FROM explode(…)`, which the tree does not hold as a call.
    pub(super) fn table_function(&mut self, called: &Name, arguments: &[FunctionArg]) -> Box<Generator> {
        let mut uses = Vec::new();
        self.arguments(called, arguments, false, &mut uses);
        let texts: Vec<String> = arguments.iter().map(ToString::to_string).collect();
        let call = self.with_site(format_smolstr!("{called}({})", texts.join(", ")), false, uses);
        Box::new(Generator { call, columns: generated(called, arguments).unwrap_or(Generated::Unknown) })
    }
}

/// `None` unless it calls one of Hive's functions that give a table.
pub(super) fn generated_by(call: &Expr) -> Option<Generated> {
    let Expr::Function(Function { name, args: FunctionArguments::List(list), .. }) = call else { return None };
    generated(&last_part(name), &list.args)
}

/// https://cwiki.apache.org/confluence/display/Hive/LanguageManual+UDF, "Built-in Table-Generating Functions"
fn generated(called: &str, arguments: &[FunctionArg]) -> Option<Generated> {
    let first = match arguments.first().map(value_of) {
        Some(FunctionArgExpr::Expr(first)) => first,
        _ => return None,
    };
    let numbered = |prefix, count| Generated::Named((0..count).map(|at| format_smolstr!("{prefix}{at}")).collect());
    Some(match called.strip_suffix("_outer").unwrap_or(called) {
        "json_tuple" | "parse_url_tuple" => numbered("c", arguments.len() - 1),
        "stack" => match first.to_smolstr().parse() {
            Ok(rows @ 1..) => numbered("col", (arguments.len() - 1).div_ceil(rows)),
            _ => Generated::Unknown,
        },
        "inline" if column(first).is_some() => Generated::Inlined,
        "inline" => Generated::Unknown,
        called @ ("explode" | "posexplode") => {
            let position = called == "posexplode";
            let Expr::Function(inner) = first else { return Some(Generated::Exploded { position }) };
            let inner = last_part(&inner.name);
            let is_map = inner.contains("map") && !matches!(&*inner, "map_keys" | "map_values" | "map_entries");
            Generated::Named(Generated::exploded(position, is_map))
        }
        _ => return None,
    })
}

impl Generated {
    pub fn exploded(position: bool, is_map: bool) -> Vec<Name> {
        let names: &[&'static str] = match (position, is_map) {
            (false, false) => &["col"],
            (false, true) => &["key", "value"],
            (true, false) => &["pos", "val"],
            (true, true) => &["pos", "key", "val"],
        };
        names.iter().map(|name| Name::new_static(name)).collect()
    }
}
