//! Kettle's jobs and transformations.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use roxmltree::{Document, Node};
use terrace_sql::Source;

use crate::collector::{Collector, Session, Step, Stop, is_secret};
use crate::text::{Place, Text};
use crate::tools::{self, jdbc};
use crate::{Rows, Store, shell};

/// SQL for a connection with one of these in its type is the warehouse's.
const WAREHOUSES: [&str; 8] = ["hive", "impala", "spark", "greenplum", "postgres", "odps", "doris", "starrocks"];

/// The steps that write the table in their settings, as do all whose type ends in `BulkLoader`.
const WRITERS: [&str; 6] =
    ["TableOutput", "InsertUpdate", "Update", "SynchronizeAfterMerge", "DimensionLookup", "CombinationLookup"];

type Values = BTreeMap<String, Text>;

pub fn read(file: &Arc<Source>, out: &mut Collector) -> Step {
    read_with(file, Values::new(), &[], out)
}

fn read_with(file: &Arc<Source>, values: Values, callers: &[&str], out: &mut Collector) -> Step {
    out.spend(file.text.len())?;
    let document = match Document::parse(&file.text) {
        Ok(document) => document,
        Err(error) => {
            // The library's message can quote the file, and so a password.
            let message = format!("this is not valid XML, at column {}", error.pos().col);
            out.problem(
                &Place::new(&file.path, error.pos().row as usize),
                message,
                "open it in Spoon and save it again",
            );
            return Ok(());
        }
    };
    let root = document.root_element();
    let connections = children(root, "connection").map(|node| (text(node, "name").to_lowercase(), node)).collect();
    let mut kettle = Kettle { file, path: file.path.as_str().into(), connections, values, callers, out };
    let info = children(root, "info").next().unwrap_or(root);
    for parameter in items(info, "parameters", "parameter") {
        let (name, default) = (text(parameter, "name"), text(parameter, "default_value"));
        if !default.is_empty() && !kettle.values.contains_key(name) && kettle.out.variables.get(name).is_none() {
            let default = kettle.setting(parameter, "default_value")?.unwrap_or_default();
            kettle.values.insert(name.to_owned(), default);
        }
    }
    kettle.job(root)?;
    kettle.transformation(root)
}

struct Kettle<'k, 'a> {
    file: &'k Arc<Source>,
    path: Rc<str>,
    connections: HashMap<String, Node<'k, 'k>>,
    values: Values,
    callers: &'k [&'k str],
    out: &'k mut Collector<'a>,
}

impl Kettle<'_, '_> {
    /// Entries are read in the order of the hops, then those that no hop reaches.
    fn job(&mut self, root: Node) -> Step {
        let mut entries: Vec<_> = items(root, "entries", "entry").collect();
        let starts = entries.iter().filter(|entry| text(**entry, "start") == "Y").map(|entry| text(*entry, "name"));
        let order = reached(starts, &hops(items(root, "hops", "hop"), "from", "to"));
        let rank: HashMap<_, _> = order.into_iter().zip(0..).collect();
        entries.sort_by_cached_key(|entry| rank.get(text(*entry, "name")).copied().unwrap_or(usize::MAX));
        let idle = self.out.idle;
        for entry in entries {
            self.out.idle = idle || !rank.is_empty() && !rank.contains_key(text(entry, "name"));
            match text(entry, "type") {
                "SQL" => self.sql(entry)?,
                "SHELL" => self.shell(entry)?,
                "JOB" | "TRANS" => self.subordinate(entry)?,
                "SET_VARIABLES" => {
                    for field in items(entry, "fields", "field") {
                        let value = self.setting(field, "variable_value")?.unwrap_or_default();
                        self.values.insert(text(field, "variable_name").to_owned(), value);
                    }
                }
                _ => {}
            }
        }
        self.out.idle = idle;
        Ok(())
    }

    fn sql(&mut self, node: Node) -> Step {
        let (session, true) = self.connection(node)? else { return Ok(()) };
        let place = self.place(node);
        let sql = if text(node, "sqlfromfile") == "T" {
            let path = self.setting(node, "sqlfilename")?.unwrap_or_default();
            let file = self.out.needed_file(&path, &place);
            file.map(|file| self.fill(&Text::of_file(file))).transpose()?
        } else {
            self.setting(node, "sql")?
        };
        self.out.call(&sql.unwrap_or_default(), &session, &place)
    }

    fn shell(&mut self, entry: Node) -> Step {
        let place = self.place(entry);
        if text(entry, "insertScript") == "Y" {
            let script = self.setting(entry, "script")?.unwrap_or_default();
            return shell::read(&script.or_at(&place), None, self.out);
        }
        let path = self.setting(entry, "filename")?.unwrap_or_default();
        let mut args = Vec::new();
        while let Some(arg) = self.setting(entry, &format!("argument{}", args.len()))?.filter(|_| args.len() < 64) {
            args.push(arg);
        }
        // With no arguments, the script is as well read on its own.
        let Some(file) = self.out.file(&path, &place).filter(|_| !args.is_empty()) else { return Ok(()) };
        self.out.include(&file.path);
        shell::read(&Text::of_file(file), Some(args), self.out)
    }

    /// A job or a transformation is followed if it is given a parameter.
    fn subordinate(&mut self, entry: Node) -> Step {
        let mut given = Values::new();
        for parameter in items(entry, "parameters", "parameter") {
            let value = self.setting(parameter, "value")?.filter(|value| value.unknown_name().is_none());
            given.extend(value.map(|value| (text(parameter, "name").to_owned(), value)));
        }
        let (path, place) = (self.setting(entry, "filename")?.unwrap_or_default(), self.place(entry));
        let callers = [self.callers, &[&self.file.path]].concat();
        let file = if given.is_empty() { None } else { self.out.file(&path, &place) };
        let Some(file) = file.filter(|file| !callers.contains(&file.path.as_str())) else { return Ok(()) };
        self.out.include(&file.path);
        self.out.spend(self.values.values().map(Text::weight).sum())?;
        self.out.enter()?;
        let done = read_with(file, self.values.clone().into_iter().chain(given).collect(), &callers, self.out);
        self.out.leave();
        done
    }

    /// Each step that writes gets the rows of every step that has a way to it.
    fn transformation(&mut self, root: Node) -> Step {
        let upstream = hops(items(root, "order", "hop"), "to", "from");
        let steps: HashMap<_, _> = children(root, "step").map(|step| (text(step, "name"), step)).collect();
        for step in children(root, "step") {
            let kind = text(step, "type");
            let to = match kind {
                "ExecSQL" => self.sql(step).map(|()| None)?,
                _ if kind.starts_with("HadoopFileOutput") => self.file_of(step)?,
                _ if WRITERS.contains(&kind) || kind.ends_with("BulkLoader") => self.table(step)?,
                _ => None,
            };
            let Some(to) = to else { continue };
            let mut from = Vec::new();
            for name in reached([text(step, "name")], &upstream) {
                from.extend(steps.get(name).map(|step| self.rows(*step)).transpose()?.flatten());
            }
            self.out.spend(upstream.values().map(Vec::len).sum::<usize>() * 32)?;
            self.out.transfer(&format!("Kettle {kind}"), &self.place(step), from, to);
        }
        Ok(())
    }

    fn rows(&mut self, step: Node) -> Step<Option<Rows>> {
        self.out.spend(0)?;
        Ok(match text(step, "type") {
            "TableInput" | "DBJoin" => {
                let (session, place) = (self.connection(step)?.0, self.place(step));
                match self.setting(step, "sql")?.filter(|sql| sql.unknown_name().is_none()) {
                    Some(sql) => Some(Rows::Query(self.out.query(&sql, &session, &place)?)),
                    None => {
                        self.out.unknown(&place, "the query of this step");
                        None
                    }
                }
            }
            "DBLookup" => self.table(step)?.map(Rows::Stored),
            kind if kind.starts_with("HadoopFileInput") => self.file_of(step)?.map(Rows::Stored),
            _ => None,
        })
    }

    fn table(&mut self, step: Node) -> Step<Option<Store>> {
        let holder =
            children(step, "lookup").next().filter(|lookup| !text(*lookup, "table").is_empty()).unwrap_or(step);
        let schema = self.setting(holder, "schema")?.map(|schema| schema.to_string());
        let database = schema.or(self.connection(step)?.0.database);
        let table = self.setting(holder, "table")?.map(|table| tools::table(&table, database.as_deref()));
        if table.is_none() {
            self.out.unknown(&self.place(step), "the table of this step");
        }
        Ok(table)
    }

    fn file_of(&mut self, step: Node) -> Step<Option<Store>> {
        let Some(file) = children(step, "file").next() else { return Ok(None) };
        Ok(self.setting(file, "name")?.map(|path| tools::path(&path)))
    }

    /// The node's connection, and whether that leads to the warehouse.
    fn connection(&mut self, node: Node) -> Step<(Session, bool)> {
        let name = text(node, "connection").to_lowercase();
        let Some(&connection) = self.connections.get(&name) else {
            // A shared connection is defined elsewhere, and only its name says what it is.
            let dialect = jdbc::dialect(&name);
            let is_warehouse = dialect.is_none() || WAREHOUSES.iter().any(|kind| name.contains(kind));
            return Ok((if is_warehouse { Session::default() } else { jdbc::outside("") }, is_warehouse));
        };
        let custom =
            items(connection, "attributes", "attribute").find(|attribute| text(*attribute, "code") == "CUSTOM_URL");
        let custom = custom.filter(|_| text(connection, "type") == "GENERIC");
        let url = match custom {
            Some(custom) => self.setting(custom, "attribute")?.unwrap_or_default().to_string(),
            None => format!(
                "{}://host/{}",
                text(connection, "type"),
                &*self.setting(connection, "database")?.unwrap_or_default()
            ),
        };
        let product = url.split("//").next().unwrap_or_default().to_lowercase();
        let is_warehouse = WAREHOUSES.iter().any(|kind| product.contains(kind));
        Ok((if is_warehouse { jdbc::session(&url) } else { jdbc::outside(&url) }, is_warehouse))
    }

    /// The text of a child, with its lines and with variables filled. `None` if it is blank.
    fn setting(&mut self, node: Node, name: &str) -> Step<Option<Text>> {
        self.out.spend(node.children().count() * 8)?;
        let Some(child) = children(node, name).next() else { return Ok(None) };
        let Some(content) = child.text().filter(|content| !content.trim().is_empty()) else { return Ok(None) };
        // A line break that is written `&#xa;` stays on its line of the file.
        let raw = &self.file.text[child.range()];
        let is_break =
            |rest: &str| ["\n", "&#xa;", "&#xA;", "&#10;", "&#x0a;", "&#x0A;"].iter().any(|it| rest.starts_with(it));
        let mut breaks = raw.match_indices(['\n', '&']).filter(|(at, _)| is_break(&raw[*at..]));
        let (mut text, mut place) = (Text::default(), self.place(child));
        for line in content.split_inclusive('\n') {
            text.push_at(&line.replace("\r\n", "\n"), place.clone());
            place.line += usize::from(breaks.next().is_some_and(|(_, first)| first == "\n"));
        }
        self.fill(&text.part(text.trim())).map(Some)
    }

    fn fill(&mut self, text: &Text) -> Step<Text> {
        let value = |name: &str| match self.values.get(name) {
            Some(value) => Some(if is_secret(name, value) { Text::unknown(name) } else { Text::from(&**value) }),
            None => crate::text::is_name(name).then(|| self.out.outside_value(name)),
        };
        let filled = text
            .filled("${", "}", value)
            .and_then(|text| text.filled("%%", "%%", |name| self.values.get(name).and_then(|_| value(name))));
        let filled = filled.ok_or(Stop::TooMuch)?;
        self.out.spend(filled.weight())?;
        Ok(filled)
    }

    fn place(&self, node: Node) -> Place {
        Place { path: Rc::clone(&self.path), line: self.file.span(node.range()).line() }
    }
}

fn children<'x, 'i>(node: Node<'x, 'i>, name: &str) -> impl Iterator<Item = Node<'x, 'i>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

fn items<'x, 'i>(node: Node<'x, 'i>, list: &str, item: &str) -> impl Iterator<Item = Node<'x, 'i>> {
    children(node, list).flat_map(move |list| children(list, item))
}

fn text<'x>(node: Node<'x, '_>, name: &str) -> &'x str {
    children(node, name).next().and_then(|child| child.text()).unwrap_or_default().trim()
}

/// The hops that are enabled, from the names under `start` to those under `end`.
fn hops<'x, 'i: 'x>(
    hops: impl Iterator<Item = Node<'x, 'i>>,
    start: &str,
    end: &str,
) -> HashMap<&'x str, Vec<&'x str>> {
    let mut next: HashMap<_, Vec<_>> = HashMap::new();
    for hop in hops.filter(|hop| text(*hop, "enabled") != "N") {
        next.entry(text(hop, start)).or_default().push(text(hop, end));
    }
    next
}

/// The nearest first.
fn reached<'x>(starts: impl IntoIterator<Item = &'x str>, next: &HashMap<&str, Vec<&'x str>>) -> Vec<&'x str> {
    let (mut queue, mut seen, mut order) = (VecDeque::from_iter(starts), HashSet::new(), Vec::new());
    while let Some(name) = queue.pop_front() {
        if seen.insert(name) {
            order.push(name);
            queue.extend(next.get(name).into_iter().flatten());
        }
    }
    order
}
