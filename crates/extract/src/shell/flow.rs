//! Branches, loops, pipelines and functions.

use std::rc::Rc;

use super::expand::matches;
use super::syntax::{Arm, Kind, Piece, Statement, Word};
use super::variables::ARGUMENTS;
use super::{Shell, Status};
use crate::collector::{Session, Step};
use crate::shape;
use crate::text::{Place, Text};
use crate::ways::Branching;

/// A range of more numbers than this is read once, with an unknown number.
const MAX_RANGE: i64 = 128;

impl Shell<'_, '_> {
    pub(super) fn block(&mut self, block: &[Statement]) -> Step<Status> {
        if self.out.is_strict {
            return self.run_block(block).map(|()| None);
        }
        let mut status = None;
        for statement in block {
            let mut outcomes = Vec::new();
            self.each_way(&statement.place, |shell| shell.statement(statement).map(|status| outcomes.push(status)))?;
            status = outcomes.into_iter().reduce(|a, b| a.filter(|_| a == b)).flatten();
        }
        Ok(status)
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Step<Status> {
        self.nested(|shell| shell.redirected(statement, |shell| shell.unredirected(statement)))
    }

    fn unredirected(&mut self, statement: &Statement) -> Step<Status> {
        match &statement.kind {
            Kind::Simple(words) => return self.simple(words, &statement.place),
            Kind::Sql(sql) => self.out.call(sql, &Session::default(), &statement.place)?,
            Kind::Pipeline(stages) => self.pipeline(stages)?,
            Kind::Chain(first, later) => return self.chain(first, later),
            Kind::Group(block) => return self.block(block),
            Kind::Subshell(block) => drop(self.apart(|shell| shell.block(block))?),
            Kind::If(arms) => {
                let mut holds = Vec::new();
                for arm in arms {
                    holds.push(if arm.test.is_empty() { Some(true) } else { self.condition(&arm.test)? });
                }
                self.choose(arms, holds)?;
            }
            Kind::Case(subject, arms) => {
                let subject = self.text(&subject.parts)?;
                let holds = arms.iter().map(|arm| self.any_matches(&arm.test, &subject)).collect::<Step<_>>()?;
                self.choose(arms, holds)?;
            }
            Kind::For { name, items, body } => {
                for item in self.loop_items(items.as_deref())? {
                    self.set(name, item);
                    self.repeated(|shell| shell.block(body))?;
                }
            }
            Kind::While { test, body, .. } => self.repeated(|shell| shell.repeat(test, body))?,
            Kind::Count(_, body) => self.repeated(|shell| shell.repeat(&[], body))?,
            Kind::Arithmetic(_) => {}
            Kind::Function(name, body) => drop(self.functions.insert(name.clone(), Rc::clone(body))),
        }
        Ok(None)
    }

    /// What a test prints is seldom meant as output.
    fn condition(&mut self, test: &[Statement]) -> Step<Status> {
        self.piped(|shell| shell.block(test)).map(|(status, _)| status)
    }

    fn chain(&mut self, first: &Statement, later: &[(bool, Statement)]) -> Step<Status> {
        let mut status = self.block(std::slice::from_ref(first))?;
        let mut rest = later;
        while let [(after, next), others @ ..] = rest {
            let holds = status.map(|status| status == *after);
            let next = std::slice::from_ref(next);
            status = match (&self.rounds.choose([(holds, key(next))])[..], others) {
                ([0], _) if self.rounds.depth > 0 => self.block(next)?,
                ([1], _) => status,
                // `test && a || b` is an `if` with an `else`.
                (_, [(false, otherwise)]) if *after => {
                    return self.either(&[next, std::slice::from_ref(otherwise)]).map(|()| None);
                }
                _ => self.either(&[next, &[]]).map(|()| None)?,
            };
            rest = others;
        }
        Ok(status)
    }

    fn choose<Test>(&mut self, arms: &[Arm<Test>], holds: Vec<Status>) -> Step {
        let chosen = self.rounds.choose(holds.into_iter().zip(arms.iter().map(|arm| key(&arm.body))));
        let bodies: Vec<_> = chosen.into_iter().map(|index| arms.get(index).map_or(&[][..], |arm| &arm.body)).collect();
        self.either(&bodies)
    }

    fn either(&mut self, bodies: &[&[Statement]]) -> Step {
        if let [body] = bodies {
            return self.block(body).map(drop);
        }
        self.branch(bodies.len(), |shell, index| {
            shell.block(bodies[index])?;
            Ok(!bodies[index].iter().any(|statement| statement.program() == Some("exit")))
        })
    }

    fn any_matches(&mut self, patterns: &[Word], subject: &Text) -> Step<Status> {
        let mut holds = Some(false);
        for pattern in patterns {
            let pattern = self.text(&pattern.parts)?;
            self.out.spend(pattern.len() * subject.len().min(512))?;
            match matches(&pattern, subject).filter(|_| subject.is_known()) {
                _ if &*pattern == "*" => return Ok(Some(true)),
                Some(true) => return Ok(Some(true)),
                Some(false) => {}
                None => holds = None,
            }
        }
        Ok(holds)
    }

    /// Never none, so that every loop's body is read.
    fn loop_items(&mut self, words: Option<&[Word]>) -> Step<Vec<Text>> {
        let unknown = || Text::unknown("item()");
        let fields = match words {
            Some(words) => self.fields(words)?,
            None => self.items(ARGUMENTS)?.unwrap_or_default().values(),
        };
        let mut items = Vec::new();
        for field in fields {
            let is_glob = field.contains('*') && !field.contains(char::is_whitespace);
            for item in if is_glob { vec![unknown()] } else { braces(&field) } {
                self.out.spend(item.weight())?;
                items.push(item);
            }
        }
        Ok(if items.is_empty() { vec![unknown()] } else { items })
    }

    /// Goes round for as long as known lines or arguments are used up, and else once.
    fn repeat(&mut self, test: &[Statement], body: &[Statement]) -> Step {
        for round in 0.. {
            let before = self.consumed;
            if self.condition(test)? == Some(false) && round > 0 {
                break;
            }
            self.block(body)?;
            if self.consumed == before {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn repeated<T>(&mut self, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.rounds.depth += 1;
        let result = work(self);
        self.rounds.depth -= 1;
        result
    }

    pub(super) fn call_function(&mut self, name: &str, args: Option<Vec<Text>>) -> Step {
        let Some(body) = self.functions.get(name).cloned() else { return Ok(()) };
        self.called.insert(name.to_owned());
        let mark = self.ways.mark();
        self.set_arguments(args);
        self.locals.push(vec![ARGUMENTS.to_owned()]);
        let done = self.once(name, |shell| shell.repeated(|shell| shell.block(std::slice::from_ref(&body))));
        let locals = self.locals.pop().unwrap_or_default();
        self.out.spend((self.ways.mark() - mark) * (64 + locals.len()))?;
        self.ways.forget(mark, |name| !locals.iter().any(|local| local == name));
        done
    }

    /// Reads a function or a file, unless it is already being read.
    pub(super) fn once(&mut self, name: &str, work: impl FnOnce(&mut Self) -> Step<Status>) -> Step {
        if self.running.iter().any(|running| running == name) {
            return Ok(());
        }
        self.running.push(name.to_owned());
        let done = work(self);
        self.running.pop();
        done.map(drop)
    }
}

/// What `Rounds` knows an arm by.
fn key(body: &[Statement]) -> Option<Place> {
    body.first().filter(|_| body.iter().any(may_hold_sql)).map(|first| first.place.clone())
}

/// Whether a statement does more than give names and move on.
fn may_hold_sql(statement: &Statement) -> bool {
    let Kind::Simple(words) = &statement.kind else { return true };
    let has_sql = |word: &Word| {
        word.parts.iter().any(|part| match &part.piece {
            Piece::Literal(text) => shape::starts_statement(shape::after_comments(text)),
            piece => matches!(piece, Piece::Output(block) if block.iter().any(|it| !it.redirects.is_empty())),
        })
    };
    let is_idle = words.iter().all(|word| word.target.is_some())
        || statement
            .program()
            .is_some_and(|name| ["echo", "exit", "return", "break", "continue", "shift", "local"].contains(&name));
    !is_idle || words.iter().any(has_sql)
}

/// `t_{a,b}` and `{1..3}`, with one pair of braces.
pub fn braces(field: &Text) -> Vec<Text> {
    let opening = field.match_indices('{').map(|(at, _)| at).find(|at| !field[..*at].ends_with('$'));
    let Some((start, (inner, after))) = opening.and_then(|at| Some((at, field[at + 1..].split_once('}')?))) else {
        return vec![field.clone()];
    };
    let choices: Vec<_> = match inner.split_once("..") {
        _ if field.contains(char::is_whitespace) || field.len() > 512 => return vec![field.clone()],
        Some((from, to)) => range(from, to, from.len() > 1 && from.starts_with('0')),
        None if inner.contains(',') => inner.split(',').map(Text::from).collect(),
        None => return vec![field.clone()],
    };
    choices.iter().map(|choice| Text::joined([&field.slice(0..start), choice, &field.part(after)], "")).collect()
}

pub fn range(from: &str, to: &str, padded: bool) -> Vec<Text> {
    let width = if padded { from.len().max(to.len()).min(20) } else { 0 };
    match (from.parse::<i32>(), to.parse::<i32>()) {
        (Ok(from), Ok(to)) if (0..MAX_RANGE).contains(&(i64::from(to) - i64::from(from))) => {
            (from..=to).map(|number| Text::from(format!("{number:0width$}").as_str())).collect()
        }
        _ => vec![Text::unknown("number()")],
    }
}
