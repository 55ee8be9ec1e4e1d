//! DataX jobs: a reader and a writer, in JSON.

use serde_json::Value;

use super::{jdbc, path, table, values};
use crate::Rows;
use crate::collector::{Collector, Session, Step, Stop, is_secret};
use crate::text::{Place, Text, enclosed};

/// `args` are those of `datax.py`, whose `-p "-Dname=value"` fills the job's variables.
pub fn read(job: &Text, args: &[Text], out: &mut Collector) -> Step {
    if !["\"job\"", "\"reader\"", "\"writer\""].iter().all(|key| job.contains(key)) {
        return Ok(());
    }
    out.spend(job.weight())?;
    let place = |offset| job.place(offset);
    let attached = args.iter().filter(|arg| arg.starts_with("-p-D") || arg.starts_with("-p -D")).cloned();
    let parameters: Vec<_> = values(args, &["-p", "--params"]).chain(attached).collect();
    let parameters: Vec<_> =
        parameters.iter().flat_map(|all| all.split("-D")).filter_map(|it| it.split_once('=')).collect();
    let root: Value = match serde_json::from_str(&quote_variables(job)) {
        Ok(root) => root,
        Err(error) => {
            let offset = job.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            out.problem(&place(offset), format!("this DataX job is not valid JSON: {error}"), "correct it there");
            return Ok(());
        }
    };
    let mut readers = job.match_indices("\"reader\"");
    for content in list(&root["job"]["content"]) {
        let place = place(readers.next().map_or(0, |(at, _)| at));
        let mut job = Job { parameters: &parameters, place: &place, out };
        let (from, to) = (job.rows(&content["reader"])?, job.rows(&content["writer"])?);
        for (side, rows) in [("reader", &from), ("writer", &to)] {
            if rows.is_empty() && !content[side]["name"].as_str().is_some_and(|name| name.starts_with("stream")) {
                let message = format!("the {side} of this DataX job names no table, query or path");
                out.problem(&place, message, "only databases and file systems are followed");
            }
        }
        for rows in to {
            if let Rows::Stored(to) = rows {
                out.spend(from.len() * size_of::<Rows>())?;
                out.transfer("DataX job", &place, from.clone(), to);
            }
        }
    }
    Ok(())
}

struct Job<'j, 'a> {
    parameters: &'j [(&'j str, &'j str)],
    place: &'j Place,
    out: &'j mut Collector<'a>,
}

impl Job<'_, '_> {
    fn rows(&mut self, plugin: &Value) -> Step<Vec<Rows>> {
        let settings = &plugin["parameter"];
        let mut rows: Vec<_> = self.texts(settings, &["path"])?.iter().map(|it| Rows::Stored(path(it))).collect();
        for connection in list(&settings["connection"]).iter().chain([settings]) {
            let url = self.texts(connection, &["jdbcUrl"])?.into_iter().next();
            let mut session = url.map_or_else(Session::default, |url| jdbc::outside(&url));
            for holder in [settings, connection] {
                let named = self.texts(holder, &["selectedDatabase", "database", "project", "dbName"])?.pop();
                session.database = named.map(|name| name.to_lowercase()).or(session.database);
            }
            let queries = self.texts(connection, &["querySql"])?;
            for query in &queries {
                rows.push(Rows::Query(self.out.query(query, &session, self.place)?));
            }
            // DataX ignores the tables beside a query.
            if queries.is_empty() {
                let names = self.texts(connection, &["table", "collectionName"])?;
                let tables = names.iter().map(|name| table(name, session.database.as_deref()));
                rows.extend(tables.map(Rows::Stored));
            }
        }
        Ok(rows)
    }

    /// The strings under any of `keys`, with their variables filled.
    fn texts(&mut self, object: &Value, keys: &[&str]) -> Step<Vec<Text>> {
        let mut texts = Vec::new();
        for text in keys.iter().flat_map(|key| list(&object[key])).filter_map(Value::as_str) {
            let text = Text::at(&with_braces(text), self.place).filled("${", "}", |name| {
                let given = self.parameters.iter().rfind(|(given, value)| *given == name && !is_secret(name, value));
                let given = given.map(|(_, value)| Text::from(value.trim().trim_matches(['\'', '"'])));
                Some(given.filter(|value| !value.is_nameless()).unwrap_or_else(|| self.out.outside_value(name)))
            });
            let text = text.ok_or(Stop::TooMuch)?;
            self.out.spend(text.weight())?;
            texts.extend(Some(text).filter(|text| !text.trim().is_empty()));
        }
        Ok(texts)
    }
}

/// DataX takes one value wherever it takes a list.
fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// `$x` as `${x}`.
fn with_braces(text: &str) -> String {
    let mut pieces = text.split('$');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) =
            piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len()));
        result += &if name.is_empty() { format!("${rest}") } else { format!("${{{name}}}{rest}") };
    }
    result
}

/// DataX fills variables before it parses, so `"channel": ${n}` is a valid job though it is not JSON.
fn quote_variables(job: &str) -> String {
    let mut result = String::new();
    let (mut in_string, mut escaped, mut copied) = (false, false, 0);
    for (at, c) in job.char_indices() {
        if c == '$' && !in_string && at >= copied {
            let rest = &job[at + 1..];
            let bare = || rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
            let length = enclosed(rest, "}").filter(|_| rest.starts_with('{')).map_or_else(bare, |name| name.len() + 1);
            result += &format!("{}\"{}\"", &job[copied..at], &job[at..at + 1 + length]);
            copied = at + 1 + length;
        }
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    result + &job[copied..]
}
