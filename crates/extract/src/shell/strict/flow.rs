//! Branches, loops and pipelines, each taken as its values decide.

use std::rc::Rc;

use super::files::is_profile;
use super::{Leave, code};
use crate::collector::Step;
use crate::shell::Shell;
use crate::shell::syntax::{Arm, Block, Kind, Piece, Redirect, Statement, Word};
use crate::shell::variables::ARGUMENTS;
use crate::text::{Place, Text};
use crate::ways::Branching;

impl Shell<'_, '_> {
    pub(in crate::shell) fn run_block(&mut self, block: &[Statement]) -> Step {
        for statement in block {
            if self.strict.leaving.is_some() {
                break;
            }
            self.strict.place = statement.place.clone();
            self.nested(|shell| shell.redirected(statement, |shell| shell.run(statement).map(|()| None)))?;
        }
        Ok(())
    }

    fn run(&mut self, statement: &Statement) -> Step {
        let place = &statement.place;
        match &statement.kind {
            Kind::Simple(words) if is_negated(statement) => {
                self.tested(|shell| shell.run_simple(&words[1..]))?;
                self.strict.status = code(self.strict.status.map(|status| status != 0));
                return Ok(());
            }
            Kind::Simple(words) => self.run_simple(words)?,
            Kind::Sql(_) => return self.refuse("this SQL is given to no program", "pass it to `hive -e`"),
            Kind::Arithmetic(sum) => self.strict.status = code(self.calculate(sum)?.map(|number| number != 0)),
            Kind::Pipeline(stages) if stages.first().is_some_and(is_negated) => {
                return self.refuse("`!` before a pipeline is not supported", "test `$?` after it");
            }
            Kind::Pipeline(stages) => self.run_pipeline(stages)?,
            Kind::Subshell(block) => self.subshell(|shell| shell.run_block(block))?,
            Kind::Chain(first, later) => return self.run_chain(first, later),
            Kind::Group(block) => return self.run_block(block),
            Kind::If(arms) => return self.run_if(arms),
            Kind::Case(subject, arms) => return self.run_case(subject, arms),
            Kind::For { name, items, body } => return self.run_for(name, items.as_deref(), body),
            Kind::While { test, is_until, body } => return self.run_while(test, *is_until, body, place),
            Kind::Count(head, body) => return self.run_count(head, body, place),
            Kind::Function(name, body) => {
                self.functions.insert(name.clone(), Rc::clone(body));
                self.strict.status = Some(0);
            }
        }
        self.strict.place = place.clone();
        if self.strict.own.errexit && self.strict.tested == 0 && self.strict.leaving.is_none() && !self.succeeded()? {
            self.strict.leaving = Some(Leave::Exit(place.clone()));
        }
        Ok(())
    }

    fn succeeded(&mut self) -> Step<bool> {
        let Some(status) = self.strict.status else {
            let help = "Terrace sees no file, process or query result: test arguments and dates, or remove the test";
            return self.refuse("whether this command or test succeeds is only known when the script runs", help);
        };
        Ok(status == 0)
    }

    fn tested(&mut self, work: impl FnOnce(&mut Self) -> Step) -> Step {
        self.strict.tested += 1;
        let done = work(self);
        self.strict.tested -= 1;
        done
    }

    /// Only its status, its output and its files outlast it.
    pub(super) fn subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.out.spend(64 * (self.functions.len() + self.strict.own.exported.len()))?;
        let before = (self.strict.own.clone(), self.functions.clone(), self.locals.clone(), self.strict.place.clone());
        let result = self.apart(work)?;
        (self.strict.own, self.functions, self.locals, self.strict.place) = before;
        self.strict.leaving = None;
        Ok(result)
    }

    /// The commands of a `$(…)`, in which Bash turns `set -e` off.
    pub(in crate::shell) fn substituted(&mut self, output: impl FnOnce(&mut Self) -> Step<Text>) -> Step<Text> {
        if !self.out.is_strict {
            return output(self);
        }
        self.subshell(|shell| {
            shell.strict.own.errexit = false;
            output(shell)
        })
    }

    fn run_pipeline(&mut self, stages: &[Statement]) -> Step {
        let (mut input, mut status, before) = (self.streams.unread(), Some(0), self.strict.status);
        for (index, stage) in stages.iter().enumerate() {
            self.strict.status = before;
            let given = input.take();
            let run = |shell: &mut Self| {
                shell.with_input(given, |shell| shell.subshell(|shell| shell.run_block(std::slice::from_ref(stage))))
            };
            if index + 1 < stages.len() {
                input = Some(self.piped(run)?.1);
            } else {
                run(self)?;
            }
            if !self.strict.own.pipefail || self.strict.status != Some(0) {
                status = self.strict.status;
            }
        }
        self.strict.status = status;
        Ok(())
    }

    fn run_chain(&mut self, first: &Statement, later: &[(bool, Statement)]) -> Step {
        self.tested(|shell| shell.run_block(std::slice::from_ref(first)))?;
        for (index, (after, next)) in later.iter().enumerate() {
            let is_moot = self.strict.status.is_none() && later[index..].iter().all(|(_, it)| self.is_idle(it));
            if self.strict.leaving.is_some() || is_moot {
                break;
            }
            if self.succeeded()? == *after {
                let run = |shell: &mut Self| shell.run_block(std::slice::from_ref(next));
                if index + 1 < later.len() { self.tested(run)? } else { run(self)? }
            }
        }
        Ok(())
    }

    fn run_if(&mut self, arms: &[Arm<Block>]) -> Step {
        for (index, Arm { test, body }) in arms.iter().enumerate() {
            self.tested(|shell| shell.run_block(test))?;
            if self.strict.leaving.is_some() {
                return Ok(());
            }
            let later = arms[index + 1..].iter().flat_map(|arm| arm.test.iter().chain(&arm.body));
            if !test.is_empty() && self.strict.status.is_none() && body.iter().chain(later).all(|it| self.is_idle(it)) {
                break;
            }
            if test.is_empty() || self.succeeded()? {
                return self.run_block(body);
            }
        }
        self.strict.status = Some(0);
        Ok(())
    }

    /// Whether it makes no difference if the statement runs, so that the condition before it need not be known.
    fn is_idle(&self, statement: &Statement) -> bool {
        let Kind::Simple(words) = &statement.kind else { return false };
        let mut pieces = words.iter().flat_map(|word| &word.parts).map(|part| &part.piece);
        let is_inert = pieces.all(|piece| match piece {
            Piece::Parameter(parameter) => parameter.operator.is_empty(),
            piece => matches!(piece, Piece::Literal(_)),
        });
        let is_redirected = statement.redirects.iter().any(|redirect| !matches!(redirect, Redirect::Aside));
        is_inert
            && !is_redirected
            && match statement.program() {
                Some("echo" | "printf") => {
                    !self.streams.is_captured() && words.iter().all(|it| it.plain() != Some("-v"))
                }
                Some("source" | ".") => words.get(1).and_then(Word::plain).is_some_and(is_profile),
                program => matches!(program, Some("mkdir" | "touch" | "chmod" | "sleep" | "true" | ":")),
            }
    }

    fn run_case(&mut self, subject: &Word, arms: &[Arm<Vec<Word>>]) -> Step {
        let subject = self.text(&subject.parts)?;
        let subject = self.known(&subject, "this `case`")?;
        for Arm { test, body } in arms {
            for pattern in test {
                match self.operand(pattern)?.glob_matches(&subject) {
                    Some(true) if body.is_empty() => self.strict.status = Some(0),
                    Some(true) => self.run_block(body)?,
                    Some(false) => continue,
                    None => return self.refuse("a pattern of this `case` cannot be worked out", "write it out"),
                }
                return Ok(());
            }
        }
        self.strict.status = Some(0);
        Ok(())
    }

    fn run_for(&mut self, name: &str, items: Option<&[Word]>, body: &[Statement]) -> Step {
        let mut values = if items.is_none() { self.items(ARGUMENTS)?.unwrap_or_default().values() } else { Vec::new() };
        for word in items.unwrap_or_default() {
            let is_quoted = word.parts.iter().all(|part| part.quoted);
            for field in self.fields(std::slice::from_ref(word))? {
                if !is_quoted && self.known(&field, "this loop")?.contains(['*', '?', '[']) {
                    return self.refuse("this loop goes over the files that match a pattern", "write their names out");
                }
                values.push(field);
            }
        }
        self.strict.status = self.strict.status.filter(|_| !values.is_empty()).or(Some(0));
        for value in values {
            self.set(name, value);
            if !self.round(body)? {
                break;
            }
        }
        Ok(())
    }

    fn run_while(&mut self, test: &[Statement], is_until: bool, body: &[Statement], place: &Place) -> Step {
        let mut status = Some(0);
        loop {
            self.tested(|shell| shell.run_block(test))?;
            self.strict.place = place.clone();
            if self.strict.leaving.is_some() {
                return Ok(());
            } else if self.succeeded()? == is_until {
                self.strict.status = status;
                return Ok(());
            } else if !self.round(body)? {
                return Ok(());
            }
            status = self.strict.status;
        }
    }

    fn run_count(&mut self, head: &Text, body: &[Statement], place: &Place) -> Step {
        let [start, test, step] = head.split(';').collect::<Vec<_>>()[..] else {
            return self.refuse("this is not a loop that Bash knows", "check the script with `bash -n`");
        };
        self.calculate(&head.part(start))?;
        let mut status = Some(0);
        loop {
            self.strict.place = place.clone();
            match if test.trim().is_empty() { Some(1) } else { self.calculate(&head.part(test))? } {
                None => return self.refuse("the end of this loop cannot be worked out", "write the number out"),
                Some(0) => {
                    self.strict.status = status;
                    return Ok(());
                }
                Some(_) if !self.round(body)? => return Ok(()),
                Some(_) => drop(self.calculate(&head.part(step))?),
            }
            status = self.strict.status;
        }
    }

    /// Runs a loop's body, and says whether the loop goes on.
    fn round(&mut self, body: &[Statement]) -> Step<bool> {
        self.repeated(|shell| shell.run_block(body))?;
        let (goes_on, leaving) = match self.strict.leaving.take() {
            None | Some(Leave::Continue(1)) => (true, None),
            Some(Leave::Break(1)) => (false, None),
            Some(Leave::Continue(loops)) => (false, Some(Leave::Continue(loops - 1))),
            Some(Leave::Break(loops)) => (false, Some(Leave::Break(loops - 1))),
            leaving => (false, leaving),
        };
        self.strict.leaving = leaving;
        Ok(goes_on)
    }
}

fn is_negated(statement: &Statement) -> bool {
    statement.program() == Some("!")
}
