//! Where text goes: pipes, substitutions, files that the script writes, and what it prints.

use std::collections::HashSet;

use super::syntax::{Redirect, Statement};
use super::variables::Items;
use super::{Shell, Status};
use crate::collector::{Session, Step, is_sql_file};
use crate::shape;
use crate::text::{Place, Text};

/// The variable that collects the output of `$(…)`, so that each branch gives a value of its own.
pub const OUTPUT: &str = "|";

/// Before a path, the variable that says which of `Streams::files` is there.
pub const FILE: char = '>';

const MAX_PRINTED_LINES: usize = 1000;

#[derive(Default)]
pub struct Streams {
    /// Standard input, and how many of its bytes are used up.
    pub input: Option<(Text, usize)>,
    sinks: Vec<Sink>,
    files: Vec<Written>,
    printed: Vec<Text>,
    /// The SQL that was put in variables.
    kept: Vec<Text>,
    /// Where the texts start that were given to a database's client.
    handed: HashSet<Place>,
}

enum Sink {
    Substitution,
    /// Takes the output of all branches, one after another.
    Pipe(Text),
}

struct Written {
    text: Text,
    /// Whether it is named as SQL, and the script itself has not read it.
    is_for_others: bool,
}

impl Streams {
    pub fn hand(&mut self, text: &Text) {
        self.handed.insert(start(text));
    }

    pub fn keep(&mut self, value: &Text) {
        if shape::is_sql(value) && !shape::is_query(value) {
            self.kept.pop_if(|last| value.starts_with(&**last));
            self.kept.push(value.clone());
        }
    }

    /// Whether what is printed goes anywhere but to the script's own output.
    pub fn is_captured(&self) -> bool {
        !self.sinks.is_empty()
    }

    /// What is left of standard input.
    pub fn unread(&self) -> Option<Text> {
        let (text, used) = self.input.as_ref()?;
        Some(text.slice(*used..text.len()))
    }
}

fn start(text: &Text) -> Place {
    text.place(text.len() - shape::after_comments(text).len())
}

impl Shell<'_, '_> {
    pub(super) fn print(&mut self, text: &Text) -> Step {
        self.out.spend(text.weight())?;
        match self.streams.sinks.last_mut() {
            None => self.streams.printed.push(text.clone()),
            Some(Sink::Pipe(pipe)) => pipe.push(text),
            Some(Sink::Substitution) => {
                if let Some(before) = self.items(OUTPUT)? {
                    self.ways.set(OUTPUT, Some(Items::of([Text::joined(before.values().iter().chain([text]), "")])));
                }
            }
        }
        Ok(())
    }

    /// Stands in for what a program would print.
    pub(super) fn print_unknown(&mut self, program: &str) -> Step {
        let name = if crate::text::is_name(program) { program } else { "output" };
        if self.streams.sinks.is_empty() { Ok(()) } else { self.print(&Text::unknown(&format!("{name}()"))) }
    }

    /// The value of `$(…)`.
    pub(super) fn output(&mut self, block: &[Statement]) -> Step<Text> {
        let mark = self.ways.mark();
        self.ways.set(OUTPUT, Some(Items::of([Text::from("\0")])));
        self.streams.sinks.push(Sink::Substitution);
        let done = self.block(block);
        self.streams.sinks.pop();
        let output = done.and_then(|_| self.items(OUTPUT));
        self.ways.forget(mark, |name| name.starts_with(FILE));
        // The mark at its start keeps an empty output from counting as a blank that is yet to be set.
        Ok(output?
            .and_then(|items| items.values().pop())
            .map_or_else(|| Text::unknown("output()"), |it| it.slice(1..it.len())))
    }

    /// Reads commands whose variables do not outlast them.
    pub(super) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let mark = self.ways.mark();
        let done = work(self);
        self.ways.forget(mark, |name| name.starts_with(FILE) || name == OUTPUT);
        done
    }

    pub(super) fn pipeline(&mut self, stages: &[Statement]) -> Step {
        let Some((last, earlier)) = stages.split_last() else { return Ok(()) };
        let mut input = self.streams.unread();
        for stage in earlier {
            input = Some(self.piped(|shell| shell.with_input(input, |shell| shell.statement(stage)))?.1);
        }
        self.with_input(input, |shell| shell.statement(last)).map(drop)
    }

    pub(super) fn redirected(
        &mut self,
        statement: &Statement,
        work: impl FnOnce(&mut Self) -> Step<Status>,
    ) -> Step<Status> {
        let (mut input, mut output) = (None, None);
        for redirect in &statement.redirects {
            match redirect {
                Redirect::Here(word) => input = Some(self.text(&word.parts)?),
                Redirect::Input(word) => {
                    let path = self.text(&word.parts)?;
                    input = Some(self.contents(&path, &statement.place)?.unwrap_or_else(|| Text::unknown("file()")));
                }
                Redirect::Output { file, append } => output = Some((self.text(&file.parts)?, *append)),
                Redirect::Aside => output = Some((Text::default(), false)),
            }
        }
        let work = |shell: &mut Self| if input.is_some() { shell.with_input(input, work) } else { work(shell) };
        let Some((path, append)) = output else { return work(self) };
        let (status, text) = self.piped(work)?;
        self.write(&path, text, append)?;
        Ok(status)
    }

    pub(super) fn with_input<T>(&mut self, input: Option<Text>, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.out.spend(input.as_ref().map_or(0, Text::weight))?;
        let before = std::mem::replace(&mut self.streams.input, input.map(|input| (input, 0)));
        let done = work(self);
        self.streams.input = before;
        done
    }

    pub(super) fn piped<T>(&mut self, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<(T, Text)> {
        self.streams.sinks.push(Sink::Pipe(Text::default()));
        let done = work(self);
        let text = if let Some(Sink::Pipe(text)) = self.streams.sinks.pop() { text } else { Text::default() };
        Ok((done?, text))
    }

    pub(super) fn write(&mut self, path: &str, text: Text, append: bool) -> Step {
        if self.out.is_strict {
            self.check_output(path, &text)?;
        }
        if path.is_empty() || path.starts_with("/dev/") || path.ends_with(".log") {
            return Ok(());
        }
        match if append { self.written(path)? } else { None } {
            Some(file) => file.text.push(&text),
            None => {
                let number = Text::from(self.streams.files.len().to_string().as_str());
                self.streams.files.push(Written { text, is_for_others: is_sql_file(path) });
                self.ways.set(&format!("{FILE}{path}"), Some(Items::of([number])));
            }
        }
        Ok(())
    }

    /// The path of `<(…)`.
    pub(super) fn temporary_file(&mut self, text: Text) -> Step<Text> {
        let path = format!("/proc/self/fd/{}", self.streams.files.len());
        self.write(&path, text, false)?;
        Ok(Text::from(path.as_str()))
    }

    fn written(&mut self, path: &str) -> Step<Option<&mut Written>> {
        let number =
            self.items(&format!("{FILE}{path}"))?.and_then(|items| items.values().pop()?.parse::<usize>().ok());
        Ok(number.and_then(|number| self.streams.files.get_mut(number)))
    }

    /// What the script itself has put in a file.
    pub(super) fn own_file(&mut self, path: &str) -> Step<Option<Text>> {
        let text = match self.written(path)? {
            Some(file) => {
                file.is_for_others = false;
                Some(file.text.clone())
            }
            None if ["/dev/stdin", "-"].contains(&path) => self.streams.unread(),
            None => None,
        };
        self.out.spend(text.as_ref().map_or(0, Text::weight))?;
        Ok(text)
    }

    /// The same, or else the file of that name in the folder.
    pub(super) fn contents(&mut self, path: &str, place: &Place) -> Step<Option<Text>> {
        let text = match self.own_file(path)? {
            None if self.out.is_strict => self.exact_file(path)?,
            own => own.or_else(|| Some(Text::of_file(self.out.file(path, place)?))),
        };
        self.out.spend(text.as_ref().map_or(0, Text::weight))?;
        Ok(text)
    }

    /// SQL that the script prints or saves for another to run. What it also runs itself is only being logged.
    pub(super) fn printed_sql(&mut self) -> Step {
        let Streams { printed, kept, files, handed, .. } = std::mem::take(&mut self.streams);
        let is_complete = |text: &Text| text.trim_end().ends_with(';');
        let mut statements = Vec::new();
        let mut lines = &printed[..];
        while let [first, later @ ..] = lines {
            lines = later;
            if !shape::starts_statement(shape::after_comments(first)) {
                continue;
            }
            // A statement may be printed a line at a time, up to its `;`.
            let goes_on = |line: &&Text| shape::is_query(line) || !shape::starts_statement(shape::after_comments(line));
            let may_go_on = if is_complete(first) { 0 } else { MAX_PRINTED_LINES };
            let count =
                later.iter().take(may_go_on).take_while(goes_on).position(is_complete).map_or(0, |last| last + 1);
            self.out.spend(may_go_on)?;
            statements.push(Text::joined([first].into_iter().chain(&later[..count]), ""));
            lines = &later[count..];
        }
        statements.retain(|sql| {
            shape::is_sql(sql) && (handed.is_empty() || is_complete(sql) && !handed.contains(&start(sql)))
        });
        // A script that does nothing with its SQL is there to be sourced by a runner.
        if statements.is_empty() && handed.is_empty() && files.iter().all(|file| !shape::is_sql(&file.text)) {
            statements = kept;
        }
        let saved = files.into_iter().filter(|file| file.is_for_others && shape::is_sql(&file.text));
        for sql in saved.map(|file| file.text).chain([Text::joined(&statements, "\n;\n")]) {
            self.out.call(&sql, &Session::default(), &start(&sql))?;
        }
        Ok(())
    }
}
