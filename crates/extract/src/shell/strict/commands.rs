//! Assignments, functions, other scripts, and the commands that are built into the shell.

use std::rc::Rc;

use super::files::is_profile;
use super::{Code, Leave, Settings, code};
use crate::collector::Step;
use crate::shell::Shell;
use crate::shell::builtins::OPTIONS_READ;
use crate::shell::streams::{FILE, OUTPUT};
use crate::shell::syntax::{Piece, Word};
use crate::shell::variables::{ARGUMENTS, Items};
use crate::text::{Text, is_name};

impl Shell<'_, '_> {
    pub(super) fn run_simple(&mut self, words: &[Word]) -> Step {
        let (assignments, command) = words.split_at(words.iter().take_while(|word| word.target.is_some()).count());
        self.strict.status = match command.first().and_then(Word::plain) {
            Some(keyword @ ("export" | "local" | "declare" | "typeset" | "readonly")) => {
                self.run_declaration(keyword, &command[1..])?
            }
            Some("[[") => self.extended_test(&command[1..])?,
            _ => self.run_with(assignments, command)?,
        };
        Ok(())
    }

    fn run_with(&mut self, assignments: &[Word], command: &[Word]) -> Step<Code> {
        let fields = self.fields(command)?;
        let mark = self.ways.mark();
        let targets: Vec<_> = assignments.iter().filter_map(|word| Some((word.target.as_ref()?, word))).collect();
        targets.iter().try_for_each(|(target, word)| self.assign(target, word))?;
        let mut names: Vec<_> = targets.iter().map(|(target, _)| target.name.clone()).collect();
        if fields.is_empty() {
            names.retain(|_| self.strict.own.allexport);
            self.strict.own.exported.extend(names);
            let mut parts = assignments.iter().chain(command).flat_map(|word| &word.parts);
            return Ok(if parts.any(|part| matches!(part.piece, Piece::Output(_))) {
                self.strict.status
            } else {
                Some(0)
            });
        }
        names.retain(|name| self.strict.own.exported.insert(name.clone()));
        let status = self.run_command(&fields)?;
        self.strict.own.exported.retain(|name| !names.contains(name));
        if !targets.is_empty() {
            self.ways.forget(mark, |name| targets.iter().all(|(target, _)| target.name != name));
        }
        Ok(status)
    }

    fn run_declaration(&mut self, keyword: &str, words: &[Word]) -> Step<Code> {
        let options: String = words.iter().filter_map(|word| word.plain()?.strip_prefix('-')).collect();
        for word in words.iter().filter(|word| !word.plain().is_some_and(|plain| plain.starts_with('-'))) {
            let name = word.target.as_ref().map(|target| target.name.as_str()).or(word.plain());
            let Some(name) = name.filter(|_| options.chars().all(|option| "aAgrx".contains(option))) else {
                return self.refuse(format!("this form of `{keyword}` is not supported"), "write name=value");
            };
            if keyword == "export" || options.contains('x') {
                self.strict.own.exported.insert(name.to_owned());
            }
            if options.contains('A') {
                self.strict.own.maps.insert(name.to_owned());
            }
            if word.target.is_none() && (keyword == "local" || self.items(name)?.is_none() && keyword == "declare") {
                self.ways.set(name, Some(Items::default()));
            }
        }
        self.declare(keyword, words).map(|()| Some(0))
    }

    pub(super) fn run_command(&mut self, fields: &[Text]) -> Step<Code> {
        let Some((path, args)) = fields.split_first() else { return Ok(Some(0)) };
        if self.functions.contains_key(&**path) {
            self.check_not_running(path)?;
            let loops = std::mem::take(&mut self.rounds.depth);
            self.call_function(path, Some(args.to_vec()))?;
            self.rounds.depth = loops;
            self.strict.leaving.take_if(|leaving| !matches!(leaving, Leave::Exit(_)));
            return Ok(self.strict.status);
        }
        match &**path {
            "true" | ":" | "wait" => {}
            "false" => return Ok(Some(1)),
            "[" if args.last().is_none_or(|last| &**last != "]") => return Ok(Some(2)),
            "[" => return self.test(&args[..args.len() - 1]),
            "test" => return self.test(args),
            "let" => {
                let numbers: Vec<_> = args.iter().map(|sum| self.calculate_expanded(sum)).collect::<Step<_>>()?;
                return Ok(code(numbers.last().copied().flatten().map(|number| number != 0)));
            }
            "exit" | "return" => {
                let place = self.strict.place.clone();
                let status = if args.is_empty() { self.strict.status } else { args[0].parse::<i64>().ok() };
                self.strict.leaving = Some(if &**path == "exit" { Leave::Exit(place) } else { Leave::Return });
                return Ok(status.map(|status| status.rem_euclid(256)));
            }
            "break" | "continue" => {
                let loops = self.count(args)?.clamp(1, self.rounds.depth.max(1));
                let leave = if &**path == "break" { Leave::Break(loops) } else { Leave::Continue(loops) };
                self.strict.leaving = Some(leave).filter(|_| self.rounds.depth > 0);
            }
            "shift" => {
                let (count, given) = (self.count(args)?, self.items(ARGUMENTS)?.unwrap_or_default().values());
                let Some(rest) = given.get(count..) else { return Ok(Some(1)) };
                self.set_arguments(Some(rest.to_vec()));
            }
            "unset" if args.iter().all(|name| is_name(name)) => {
                args.iter().for_each(|name| self.ways.set(name, Some(Items::default())));
            }
            "set" => self.run_set(args)?,
            "read" => return self.run_read(args),
            "getopts" => return self.run_getopts(args),
            "cd" if args.len() == 1 && &*args[0] != "-" => self.change_folder(&args[0])?,
            "eval" => {
                let script = self.known(&Text::joined(args, " "), "this `eval`")?;
                return self.run_text(&script).map(|()| self.strict.status);
            }
            "source" | "." if !args.is_empty() => return self.run_source(&args[0], &args[1..]),
            "trap" if args.iter().skip(1).any(|signal| ["EXIT", "0"].contains(&signal.to_uppercase().as_str())) => {
                self.strict.own.on_exit = Some(self.known(&args[0], "this `trap`")?).filter(|it| &**it != "-");
            }
            "trap" => {}
            "exec" if args.is_empty() => {}
            "exec" => {
                let status = self.run_program(&args[0], &args[1..])?;
                self.strict.leaving = Some(Leave::Exit(self.strict.place.clone()));
                return Ok(status);
            }
            _ => return self.run_program(path, args),
        }
        Ok(Some(0))
    }

    fn count(&mut self, args: &[Text]) -> Step<usize> {
        let count = args.first().map_or(Ok(1), |count| count.parse());
        count.or_else(|_| self.refuse("this count cannot be worked out", "write the number out"))
    }

    fn check_not_running(&mut self, name: &str) -> Step {
        match self.running.iter().any(|running| running == name) {
            true => self.refuse(format!("`{name}` calls itself"), "write a loop"),
            false => Ok(()),
        }
    }

    pub(super) fn run_set(&mut self, mut args: &[Text]) -> Step {
        while let [first, rest @ ..] = args {
            let is_on = first.starts_with('-');
            let Some(letters) = first.strip_prefix(['-', '+']).filter(|letters| *letters != "-") else {
                self.set_arguments(Some(if is_on { rest } else { args }.to_vec()));
                break;
            };
            args = rest;
            for letter in letters.chars() {
                let long = if letter == 'o' { args.split_off_first().map_or("", |name| &**name) } else { "" };
                let own = &mut self.strict.own;
                match (letter, long) {
                    ('e', _) | (_, "errexit") => own.errexit = is_on,
                    ('u', _) | (_, "nounset") => own.nounset = is_on,
                    ('a', _) | (_, "allexport") => own.allexport = is_on,
                    (_, "pipefail") => own.pipefail = is_on,
                    ('x' | 'v' | 'f' | 'E', _) | (_, "xtrace" | "verbose" | "noglob" | "errtrace") => {}
                    _ => {
                        return self.refuse(format!("the shell option `{letter}{long}` is not supported"), "remove it");
                    }
                }
            }
        }
        Ok(())
    }

    fn run_read(&mut self, args: &[Text]) -> Step<Code> {
        let options: String = args.iter().filter_map(|arg| arg.strip_prefix('-')).collect();
        let Some((input, used)) = &self.streams.input else {
            return self.refuse("`read` would wait for a keyboard", "pass the value under `args` in terrace.yaml");
        };
        let line = input.part(input[*used..].split_inclusive('\n').next().unwrap_or_default());
        let has_escapes = self.known(&line, "this `read`")?.contains('\\') && !options.contains('r');
        if has_escapes || !options.chars().all(|option| "ra".contains(option)) {
            return self.refuse("this form of `read` is not supported", "write `read -r NAME`");
        }
        self.read_line(args).map(code)
    }

    fn run_getopts(&mut self, args: &[Text]) -> Step<Code> {
        let found = self.next_option(args)?;
        let read = self.items(OPTIONS_READ)?.map_or(0, |read| read.0.len());
        self.set("OPTIND", Text::from((read + 1).to_string().as_str()));
        if let (Some(true), [letters, name]) = (found, args) {
            let letter = self.variable(name)?.unwrap_or_default();
            let has_value = self.variable("OPTARG")?.is_some_and(|value| !value.is_empty());
            if !letters.contains(&*letter) || has_value != letters.contains(&format!("{}:", &*letter)) {
                let help = "give each option apart, with its value, under `args` in terrace.yaml";
                return self.refuse(format!("the option -{} does not fit this `getopts`", &*letter), help);
            }
        }
        Ok(code(found))
    }

    fn run_source(&mut self, path: &Text, args: &[Text]) -> Step<Code> {
        if is_profile(path) {
            return Ok(Some(0));
        }
        let (script, mark) = (self.needed_text(path)?, self.ways.mark());
        if !args.is_empty() {
            self.set_arguments(Some(args.to_vec()));
        }
        self.strict.status = Some(0);
        self.run_text(&script)?;
        self.strict.leaving.take_if(|leaving| matches!(leaving, Leave::Return));
        self.ways.forget(mark, |name| name != ARGUMENTS || args.is_empty());
        Ok(self.strict.status)
    }

    /// A shell of its own, which has only the variables that are exported.
    pub(super) fn run_child(&mut self, script: &Text, options: &[Text], args: &[Text]) -> Step<Code> {
        let caller = std::mem::replace(&mut self.script, Rc::clone(&script.place(0).path));
        let outer = (std::mem::take(&mut self.running), self.strict.tested, self.rounds.depth);
        self.subshell(|shell| {
            let exported = std::mem::take(&mut shell.strict.own.exported);
            let is_kept =
                |name: &str| exported.contains(name) || name.starts_with(FILE) || [OUTPUT, "PWD"].contains(&name);
            for name in shell.ways.names() {
                shell.out.spend(0)?;
                if !is_kept(&name) {
                    shell.ways.set(&name, None);
                }
            }
            shell.strict.own = Settings { exported, ..Settings::default() };
            (shell.strict.status, shell.strict.tested, shell.rounds.depth) = (Some(0), 0, 0);
            shell.functions.clear();
            shell.locals.clear();
            shell.run_set(options)?;
            shell.set_arguments(Some(args.to_vec()));
            shell.run_to_end(script)?;
            // Its caller may not look at its status, and a part that failed must not pass unseen.
            shell.check_exit()
        })?;
        (self.script, (self.running, self.strict.tested, self.rounds.depth)) = (caller, outer);
        Ok(self.strict.status)
    }
}
