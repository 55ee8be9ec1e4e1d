//! Calls: of the program's own functions, of strings' and lists' methods, and of the libraries that run SQL.

use super::value::{Arguments, Foreign, Value};
use super::{Code, Python, strings};
use crate::collector::{Session, Step, Stop};
use crate::text::{Place, Text, is_name};
use crate::{shape, shell, tools};

/// A `range` of more numbers than this is read once, with an unknown number.
const MAX_RANGE: i64 = 128;

/// A cursor from a library with one of these in its name is the warehouse's.
const DRIVERS: [&str; 9] = ["hive", "impala", "pyhs2", "odps", "presto", "trino", "psycopg", "spark", "kyuubi"];

const STARTS_COMMAND: [&str; 10] = [
    "system",
    "popen",
    "Popen",
    "call",
    "run",
    "check_call",
    "check_output",
    "getoutput",
    "getstatusoutput",
    "exec_command",
];

impl<'t> Python<'_, 't, '_> {
    /// `subject` is the object of a method, or else the function itself.
    pub(super) fn call(&mut self, code: Code<'t>, subject: Value<'t>) -> Step<Value<'t>> {
        let Some(function) = code.field("function") else { return Ok(Value::Unknown) };
        let codes = code
            .field("arguments")
            .map(|list| if list.kind() == "argument_list" { list.children() } else { vec![list] });
        let codes = codes.unwrap_or_default();
        let (args, place) = (self.arguments(&codes)?, code.place());
        let callee = match (function.field("attribute").map(Code::source), &subject) {
            (Some("format"), Value::Text(format)) => return self.format(format, args, &codes).map(Value::Text),
            (Some(method), Value::Text(text)) => return string_method(text, method, args),
            (Some(method), Value::Items(_)) => return self.items_method(function, &subject, method, args),
            (Some(method), Value::Frame(frame)) => return self.frame_method(frame, method, &args, &place),
            (Some(method), _) => self.attribute(&subject, method)?,
            (None, _) => subject,
        };
        match callee {
            Value::Definition(definition) => self.call_definition(definition, Some(args)),
            Value::Foreign(callee) => self.library(&callee, args, &place),
            _ => Ok(Value::Unknown),
        }
    }

    fn items_method(
        &mut self,
        function: Code<'t>,
        items: &Value<'t>,
        method: &str,
        args: Arguments<'t>,
    ) -> Step<Value<'t>> {
        let entries = items.entries().iter();
        let added = match method {
            "items" => {
                let pairs = items
                    .elements()
                    .into_iter()
                    .zip(entries)
                    .map(|(key, (_, value))| Value::list([key, value.clone()]));
                return Ok(Value::list(pairs));
            }
            "keys" => return Ok(Value::list(items.elements())),
            "values" => return Ok(Value::list(entries.map(|(_, value)| value.clone()))),
            "copy" => return Ok(items.clone()),
            "get" => {
                let found = args.listed.first().and_then(Value::known).map(|key| items.get(key).or(args.listed.get(1)));
                return Ok(found.flatten().cloned().unwrap_or_default());
            }
            "append" => Value::list(args.listed),
            "extend" | "update" => args.into_dictionary(),
            _ => return Ok(Value::Unknown),
        };
        let grown = Value::items([items.entries(), added.entries()].concat());
        function.field("object").map_or(Ok(()), |holder| self.assign(holder, grown)).map(|()| Value::None)
    }

    fn library(&mut self, callee: &Foreign, args: Arguments<'t>, place: &Place) -> Step<Value<'t>> {
        let (object, name) = callee.origin.rsplit_once('.').unwrap_or(("", &callee.origin));
        let object = object.to_lowercase();
        let first =
            args.first(&["sqlQuery", "query", "sql", "hql", "operation", "args", "file"]).cloned().unwrap_or_default();
        let database = args.named(&["database", "db", "schema", "project"]).and_then(Value::as_text);
        let database = database.map(|name| name.to_lowercase()).or(callee.database.clone());
        let is_driver = DRIVERS.iter().any(|driver| object.contains(driver));
        let is_other = tools::is_other_database(&callee.origin);
        match (name, &first) {
            ("sql" | "hql", _) if !is_other && args.listed.len() + args.named.len() > 0 => {
                let sql = first.text("sql()");
                let sql =
                    if args.listed.is_empty() || args.named.is_empty() { sql } else { self.format(&sql, args, &[])? };
                return self.spark_sql(sql, place);
            }
            ("table", Value::Text(table)) => return Ok(self.spark.table(table, place)),
            ("setCurrentDatabase", _) => {
                return self.spark_sql(Text::joined([&Text::at("use", place), &first.text("database()")], " "), place);
            }
            (
                "str" | "dedent" | "cleandoc" | "text" | "Template" | "list" | "tuple" | "sorted" | "int",
                Value::Text(_) | Value::Items(_),
            ) => return Ok(first),
            ("broadcast", Value::Frame(_)) => return Ok(first),
            ("split", Value::Text(command)) if object == "shlex" => return Ok(Value::Text(command.clone())),
            ("dict", _) => return Ok(args.into_dictionary()),
            ("enumerate", Value::Items(_)) => {
                let numbered = first
                    .elements()
                    .into_iter()
                    .zip(0..)
                    .map(|(it, at): (_, usize)| Value::list([Value::plain(&at.to_string()), it]));
                return Ok(Value::list(numbered));
            }
            ("zip", Value::Items(_)) if args.listed.len() < 16 => {
                let row =
                    |at| {
                        Value::list(args.listed.iter().map(|list| {
                            list.entries().get(at).map(|(_, it): &(_, Value)| it.clone()).unwrap_or_default()
                        }))
                    };
                return Ok(Value::list((0..first.entries().len()).map(row)));
            }
            ("range", _) => return Ok(range(&args.listed).unwrap_or_default()),
            ("getenv" | "get", Value::Text(name)) if is_name(name) => {
                let given = self.out.outside_value(name);
                let default =
                    args.listed.get(1).or(args.named(&["default", "default_var"])).filter(|_| !given.is_known());
                return Ok(default.cloned().unwrap_or(Value::Text(given)));
            }
            ("join", _) if object.ends_with("path") => {
                return Ok(Value::Text(Text::joined(
                    &args.listed.iter().map(|part| part.text("folder()")).collect::<Vec<_>>(),
                    "/",
                )));
            }
            // A file stands for its text, so `read` changes nothing.
            ("open" | "Path", Value::Text(path)) if crate::collector::is_sql_file(path) => {
                let is_written =
                    args.listed.get(1).and_then(Value::known).is_some_and(|mode| mode.contains(['w', 'a']));
                let file = if is_written { None } else { self.out.file(path, place) };
                return Ok(file.map_or(Value::Unknown, |file| Value::Text(Text::of_file(file))));
            }
            _ if name.ends_with("Operator") => self.operator(name, &args, place)?,
            (_, Value::Text(_) | Value::Items(_))
                if STARTS_COMMAND.contains(&name)
                    && !is_driver
                    && !first.as_text().is_some_and(|it| shape::is_sql(it)) =>
            {
                shell::read(&command(&first).or_at(place), None, self.out)?;
            }
            (_, Value::Text(sql)) if !is_other && tools::runs_sql(name) && tools::runs_sql(&callee.origin) => {
                let runs = is_driver && ["execute", "run"].iter().any(|verb| name.starts_with(verb));
                let is_library = object
                    .split('.')
                    .next()
                    .is_some_and(|root| ["re", "sqlparse", "sqlglot", "sqlalchemy", "pyodbc"].contains(&root));
                let is_elsewhere = is_library || name == "execute" && self.uses_other_database;
                let writes = shape::is_sql(sql) && !shape::is_query(sql);
                if runs || writes && !is_elsewhere {
                    let dialect = tools::jdbc::dialect(&object.replace("psycopg", "postgres"));
                    self.spark.run(
                        sql.clone(),
                        Session { database: database.clone(), dialect, variables: Vec::new() },
                        place,
                        self.out,
                    )?;
                }
            }
            _ => {}
        }
        Ok(Value::foreign(&callee.origin, database))
    }
}

fn string_method<'t>(text: &Text, method: &str, args: Arguments<'t>) -> Step<Value<'t>> {
    let argument = |at: usize| args.listed.get(at).map(|value| value.text("value()"));
    let is_cut = |c: char| args.listed.first().and_then(Value::known).map_or(c.is_whitespace(), |set| set.contains(c));
    Ok(Value::Text(match (method, argument(0), argument(1)) {
        ("read" | "read_text" | "encode" | "decode", ..) => text.clone(),
        ("strip", ..) => text.part(text.trim_matches(is_cut)),
        ("lstrip", ..) => text.part(text.trim_start_matches(is_cut)),
        ("rstrip", ..) => text.part(text.trim_end_matches(is_cut)),
        ("lower", ..) => text.mapped(str::to_lowercase),
        ("upper", ..) if text.is_known() => text.mapped(str::to_uppercase),
        ("replace", Some(old), Some(new)) => text.replaced(&old, &new, usize::MAX).ok_or(Stop::TooMuch)?,
        ("split", Some(separator), None) if !separator.is_empty() && text.unknown_name().is_none() => {
            let count = text.matches(&*separator).count();
            return if count > 1 << 16 {
                Err(Stop::TooMuch)
            } else {
                Ok(Value::list(text.split(&*separator).map(|part| Value::Text(text.part(part)))))
            };
        }
        ("join", Some(_), None) if matches!(args.listed[0], Value::Items(_)) => {
            let parts: Vec<_> = args.listed[0].elements().iter().map(|part| part.text("value()")).collect();
            if parts.len().saturating_mul(text.len()) > terrace_sql::limits::MAX_FILE_BYTES {
                return Err(Stop::TooMuch);
            }
            Text::joined(&parts, text)
        }
        ("substitute" | "safe_substitute" | "render", ..) => {
            let args = Arguments { listed: Vec::new(), named: strings::pairs(&args.into_dictionary()) };
            let filled = match method {
                "render" => text.filled("{{", "}}", |name| args.named(&[name]).map(|value| value.text(name))),
                _ => strings::substitute(text, &args),
            };
            filled.ok_or(Stop::TooMuch)?
        }
        _ => return Ok(Value::Unknown),
    }))
}

fn range<'t>(bounds: &[Value]) -> Option<Value<'t>> {
    let bounds: Option<Vec<i32>> = bounds.iter().map(|bound| bound.known()?.parse().ok()).collect();
    let (from, to) = match bounds?[..] {
        [to] => (0, to),
        [from, to] => (from, to),
        _ => return None,
    };
    (i64::from(to) - i64::from(from) <= MAX_RANGE)
        .then(|| Value::list((from..to).map(|number| Value::plain(&number.to_string()))))
}

/// A command line, from a string or from a list of arguments.
fn command(value: &Value) -> Text {
    let quote = |argument: &Value| {
        let text = argument.text("value()").mapped(|piece| piece.replace('\'', "'\\''"));
        Text::joined([&Text::from("'"), &text, &Text::from("'")], "")
    };
    value
        .as_text()
        .cloned()
        .unwrap_or_else(|| Text::joined(&value.elements().iter().map(quote).collect::<Vec<_>>(), " "))
}
