//! Shell scripts. They are followed as a shell would run them, but starting nothing: for lineage through every
//! branch, and for a run in the [`strict`] way.

mod builtins;
mod commands;
mod expand;
mod filters;
mod flow;
mod outline;
mod streams;
mod strict;
mod syntax;
mod tokens;
mod variables;
mod words;

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use crate::collector::{Collector, Step};
use crate::rounds::Rounds;
use crate::text::{Place, Text};
use crate::ways::{Branching, Ways};
use streams::Streams;
use strict::Strict;
pub use strict::{Launch, rehearse};
use syntax::{Block, Statement};
use tokens::Scanner;
use variables::Items;

/// Whether a command succeeds, if that is known.
type Status = Option<bool>;

pub fn read(script: &Text, args: Option<Vec<Text>>, out: &mut Collector) -> Step {
    let block = parse(script, out)?;
    let path = script.place(0).path;
    Rounds::passes(|rounds| {
        let mut shell = Shell::new(out, Rc::clone(&path), rounds);
        shell.set_arguments(args.clone());
        shell.block(&block)?;
        shell.uncalled_functions()?;
        shell.printed_sql()?;
        Ok(shell.rounds)
    })
}

fn parse(script: &Text, out: &mut Collector) -> Step<Block> {
    out.spend(script.weight())?;
    Scanner { text: script, at: 0, out }.block(false)
}

struct Shell<'s, 'a> {
    out: &'s mut Collector<'a>,
    ways: Ways<Items>,
    streams: Streams,
    /// `$0`
    script: Rc<str>,
    functions: BTreeMap<String, Rc<Statement>>,
    called: HashSet<String>,
    /// The functions and files being read. One that calls itself adds nothing new.
    running: Vec<String>,
    /// For each function being read, its local variables.
    locals: Vec<Vec<String>>,
    rounds: Rounds,
    /// How often `read`, `shift` or `getopts` used something up, which is what moves a `while` on.
    consumed: usize,
    strict: Strict,
}

impl<'s, 'a> Shell<'s, 'a> {
    fn new(out: &'s mut Collector<'a>, script: Rc<str>, rounds: Rounds) -> Self {
        let (streams, functions, called, running, locals, strict) = Default::default();
        Self {
            out,
            ways: Ways::new(),
            streams,
            script,
            functions,
            called,
            running,
            locals,
            rounds,
            consumed: 0,
            strict,
        }
    }

    /// Reads text as commands of this shell.
    fn evaluate(&mut self, script: &Text, place: &Place) -> Step<Status> {
        let block = parse(&script.or_at(place), self.out)?;
        self.block(&block)
    }

    /// Another script may call them, or this one by a name that it is given.
    fn uncalled_functions(&mut self) -> Step {
        let own = self.functions.iter().filter(|(_, body)| body.place.path == self.script);
        let mut own: Vec<_> = own.map(|(name, body)| (body.place.line, name.clone())).collect();
        // Callers tend to come after what they call, and give it its arguments.
        own.sort_by(|a, b| b.cmp(a));
        let before = std::mem::replace(&mut self.out.uncalled, true);
        let done = own.iter().try_for_each(|(_, name)| match self.called.contains(name) {
            true => Ok(()),
            false => self.call_function(name, None),
        });
        self.out.uncalled = before;
        done
    }
}

impl<'a> Branching<'a> for Shell<'_, 'a> {
    type Content = Items;

    fn ways(&mut self) -> &mut Ways<Items> {
        &mut self.ways
    }

    fn out(&mut self) -> &mut Collector<'a> {
        self.out
    }
}
