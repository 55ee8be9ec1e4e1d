//! Python programs: PySpark, Airflow's operators, database cursors and commands for a shell.

mod airflow;
mod calls;
mod expressions;
mod spark;
mod statements;
mod strings;
mod value;

use std::collections::HashSet;
use std::sync::Arc;

use terrace_sql::Source;
use tree_sitter::{Node, Tree};

use crate::collector::{Collector, Step, Stop};
use crate::grammar::{self, children};
use crate::rounds::Rounds;
use crate::text::{Place, Text};
use crate::ways::{Branching, Ways};
use value::Value;

/// A program that has none of these words is not parsed.
const SIGNS: [&str; 9] = ["sql", "hql", "hive", "spark", "beeline", "sqoop", "datax", "insert", "execute"];

/// The project's own modules that one program imports, directly or not.
const MAX_MODULES: usize = 32;

/// The grammar's scanner keeps the open indents in a buffer, which it can overrun from about 380 of them.
const MAX_INDENTS: usize = 300;

pub fn read(file: &Arc<Source>, out: &mut Collector) -> Step {
    let lower = file.text.to_ascii_lowercase();
    if !SIGNS.iter().any(|sign| lower.contains(sign)) {
        return Ok(());
    }
    let modules = load(file, out)?;
    let main = &modules[0];
    if let Some(offset) = grammar::first_error(&main.tree) {
        let help = "correct it; its statements are read as far as they are clear";
        out.problem(&main.text.place(offset), "this is not valid Python", help);
    }
    let mut imports = main.root().children().into_iter().flat_map(statements::imports);
    let uses_other_database = imports.any(|(_, origin)| crate::tools::is_other_database(&origin));
    Rounds::passes(|rounds| {
        let (spark, uncalled, running, returns, imported) = Default::default();
        let ways = Ways::new();
        let mut python = Python {
            out,
            ways,
            rounds,
            modules: &modules,
            spark,
            uncalled,
            running,
            returns,
            imported,
            uses_other_database,
        };
        let done = python.block(main.root()).and_then(|()| python.uncalled_functions());
        python.spark.finish(python.out).and(done).map(|()| python.rounds)
    })
}

struct Module {
    /// As it is imported.
    name: String,
    text: Text,
    tree: Tree,
}

impl Module {
    fn root(&self) -> Code<'_> {
        Code { node: self.tree.root_node(), text: &self.text }
    }
}

/// The program first, then the modules of the folder that it imports at its top level.
fn load(file: &Arc<Source>, out: &mut Collector) -> Step<Vec<Module>> {
    let (mut modules, mut wanted) = (Vec::new(), vec![(String::new(), file)]);
    while let Some((name, file)) = wanted.get(modules.len()).cloned().filter(|_| modules.len() < MAX_MODULES) {
        let indents: HashSet<_> = file.text.lines().map(|line| &line[..line.len() - line.trim_start().len()]).collect();
        if indents.len() > MAX_INDENTS {
            return Err(Stop::TooDeep);
        }
        let text = Text::of_file(file);
        let module = Module { name, tree: grammar::parse(tree_sitter_python::LANGUAGE, text.as_bytes(), out)?, text };
        for (_, origin) in module.root().children().into_iter().flat_map(statements::imports) {
            for name in [Some(origin.as_str()), origin.rsplit_once('.').map(|(module, _)| module)].into_iter().flatten()
            {
                let ending = format!("{}.py", name.replace('.', "/"));
                if let [found] = out.folder.find(&ending, &file.path)[..]
                    && found.path.ends_with(&ending)
                    && wanted.len() < MAX_MODULES
                    && wanted.iter().all(|(_, known)| known.path != found.path)
                {
                    wanted.push((name.to_owned(), found));
                }
            }
        }
        modules.push(module);
    }
    Ok(modules)
}

/// A node with the text that it was parsed from.
#[derive(Clone, Copy)]
struct Code<'t> {
    node: Node<'t>,
    text: &'t Text,
}

impl<'t> Code<'t> {
    fn kind(self) -> &'t str {
        self.node.kind()
    }

    fn source(self) -> &'t str {
        self.text.get(self.node.byte_range()).unwrap_or_default()
    }

    fn place(self) -> Place {
        self.text.place(self.node.start_byte())
    }

    fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    fn field_source(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::source)
    }

    fn children(self) -> Vec<Self> {
        children(self.node).into_iter().map(|node| Self { node, ..self }).collect()
    }
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}

/// All modules share one set of names, and all objects one set of attributes, each under `self.` and its name.
struct Python<'p, 't, 'a> {
    out: &'p mut Collector<'a>,
    ways: Ways<Value<'t>>,
    rounds: Rounds,
    modules: &'t [Module],
    spark: spark::Session,
    /// The program's own functions that nothing has called yet.
    uncalled: Vec<Code<'t>>,
    running: Vec<Code<'t>>,
    /// For each function being read, what its `return`s gave.
    returns: Vec<Vec<Value<'t>>>,
    imported: HashSet<&'t str>,
    /// Whether a cursor of unknown origin is most likely another database's.
    uses_other_database: bool,
}

impl<'t, 'a> Branching<'a> for Python<'_, 't, 'a> {
    type Content = Value<'t>;

    fn ways(&mut self) -> &mut Ways<Value<'t>> {
        &mut self.ways
    }

    fn out(&mut self) -> &mut Collector<'a> {
        self.out
    }
}
