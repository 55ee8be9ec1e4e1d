//! The programs that a script starts: those that are worked out, those that are harmless, and the rest.

use super::engine::ROWS;
use super::files::is_log;
use super::{Code, DOLLAR, code, date, unmasked};
use crate::collector::{Step, is_sql_file};
use crate::shell::Shell;
use crate::shell::commands::SHELLS;
use crate::shell::streams::FILE;
use crate::text::{Text, file_name};
use crate::tools::engine::Client;
use crate::ways::Branching;

/// They succeed, print nothing, and change nothing in the warehouse.
const HARMLESS: [&str; 9] = ["sleep", "mkdir", "touch", "chmod", "kinit", "kdestroy", "logger", "umask", "ulimit"];

/// They change nothing, and what they print is not known. Each comes with whether it is sure to succeed.
const OBSERVERS: [(&str, bool); 14] = [
    ("hostname", true),
    ("whoami", true),
    ("uname", true),
    ("id", true),
    ("wc", true),
    ("head", true),
    ("tail", true),
    ("sort", true),
    ("uniq", true),
    ("ps", true),
    ("grep", false),
    ("egrep", false),
    ("ls", false),
    ("which", false),
];

/// The programs whose output is worked out, each with the options under which it is.
const FILTERS: [(&str, &[&str]); 13] = [
    ("echo", &["-n", "-e", "-ne", "-en"]),
    ("printf", &["-v"]),
    ("cat", &[]),
    ("tee", &["-a"]),
    ("sed", &["-e"]),
    ("basename", &[]),
    ("dirname", &[]),
    ("readlink", &["-f"]),
    ("realpath", &[]),
    ("seq", &["-w"]),
    ("tr", &["-d"]),
    ("cut", &["-d", "-f", "-c"]),
    ("awk", &["-F"]),
];

impl Shell<'_, '_> {
    pub(super) fn run_program(&mut self, path: &Text, args: &[Text]) -> Step<Code> {
        let name = self.known(&path.part(file_name(path)), "the name of this command")?;
        let program = &*name;
        if let Some(client) = Client::named(program).filter(|client| client.speaks_hive()) {
            return self.run_engine(client, args).map(|()| Some(0));
        } else if let Some((_, options)) = FILTERS.iter().find(|(name, _)| *name == program) {
            return self.run_filter(program, options, args);
        } else if let Some((_, succeeds)) = OBSERVERS.iter().find(|(name, _)| *name == program) {
            return self.print_other(program).map(|()| succeeds.then_some(0));
        }
        let options = args.iter().take_while(|arg| arg.starts_with('-')).count();
        match (program, args) {
            _ if HARMLESS.contains(&program) => {}
            ("date", _) => return self.run_date(args),
            ("expr", _) => return self.run_expr(args),
            ("pwd", _) => {
                let folder = self.variable("PWD")?.unwrap_or_default();
                self.print_line(&folder)?;
            }
            ("mktemp", _) => {
                let path = format!("/tmp/${{mktemp()}}{}", self.strict.written.len());
                self.write(&path, Text::default(), false)?;
                self.print_line(&path)?;
            }
            ("rm", _) => args[options..].iter().try_for_each(|path| self.remove(path))?,
            ("sudo", [option, _, path, args @ ..]) if &**option == "-u" => return self.run_wrapped(path, args),
            ("nohup" | "sudo", [path, args @ ..]) | ("timeout", [_, path, args @ ..]) if options == 0 => {
                return self.run_wrapped(path, args);
            }
            (_, [option, script]) if SHELLS.contains(&program) && &**option == "-c" => {
                let script = self.known(script, "this command")?.or_at(&self.strict.place);
                return self.run_child(&script, &[], &[]);
            }
            _ if SHELLS.contains(&program) && options < args.len() => {
                let script = self.needed_text(&args[options])?;
                return self.run_child(&script, &args[..options], &args[options + 1..]);
            }
            _ if program.ends_with(".sh") => {
                let script = self.needed_text(path)?;
                return self.run_child(&script, &[], args);
            }
            _ => {
                let help = "Terrace starts no program: move this step to another script, and run that outside Terrace";
                return self.refuse(format!("`{program}` cannot be honoured"), help);
            }
        }
        Ok(Some(0))
    }

    fn run_wrapped(&mut self, path: &Text, args: &[Text]) -> Step<Code> {
        self.nested(|shell| shell.run_program(path, args))
    }

    fn print_line(&mut self, line: &str) -> Step {
        self.print(&Text::from(format!("{line}\n").as_str()))
    }

    /// What comes of a query's result is still that, wherever it goes next.
    fn print_other(&mut self, program: &str) -> Step {
        let has_rows = self.streams.input.as_ref().is_some_and(|(input, _)| input.contains(&format!("${{{ROWS}()}}")));
        self.print_unknown(if has_rows { ROWS } else { program })
    }

    fn run_filter(&mut self, program: &str, options: &[&str], args: &[Text]) -> Step<Code> {
        let is_option = |arg: &&Text| arg.strip_prefix('-').is_some_and(|it| it.starts_with(char::is_alphabetic));
        let takes_values = ["cut", "awk"].contains(&program);
        let is_listed =
            |arg: &Text| options.iter().any(|it| if takes_values { arg.starts_with(it) } else { **arg == **it });
        let own = if program == "echo" { args.iter().take_while(is_option).count() } else { args.len() };
        let unescapes = program == "printf" || program == "echo" && args[..own].iter().any(|it| it.contains('e'));
        let has_rare_escape =
            |arg: &Text| arg.replace("\\\\", "").split('\\').skip(1).any(|it| !it.starts_with(['n', 't']));
        let is_certain = args[..own].iter().filter(is_option).all(is_listed)
            && !(unescapes && args.iter().any(has_rare_escape))
            && (program != "sed" || args.iter().all(|arg| is_plain_replacement(arg)))
            && (!["sed", "tr", "cut", "awk"].contains(&program) || self.has_known_input(args));
        let args: Vec<_> = args.iter().map(|arg| if program == "awk" { unmasked(arg) } else { arg.clone() }).collect();
        let place = self.strict.place.clone();
        if is_certain && self.filter(program, &args, &place)? {
            return Ok(Some(0));
        }
        let writes = |arg: &Text| arg.starts_with("-i") || arg.starts_with("--in-place") || &**arg == "-v";
        if program == "tee" || ["sed", "printf"].contains(&program) && args.iter().any(writes) {
            return self.refuse(format!("this form of `{program}` cannot be honoured"), "build the text in a variable");
        }
        self.print_other(program).map(|()| Some(0))
    }

    fn has_known_input(&self, args: &[Text]) -> bool {
        args.iter().chain(self.streams.input.as_ref().map(|(input, _)| input)).all(|text| text.is_known())
    }

    fn run_date(&mut self, args: &[Text]) -> Step<Code> {
        let is_elsewhere = self
            .items("TZ")?
            .zip(self.strict.now)
            .is_some_and(|(zone, now)| zone.values().first().is_none_or(|zone| **zone != *now.timezone().name()));
        let now = self.strict.now.filter(|_| !is_elsewhere && args.iter().all(|arg| arg.is_known()));
        match now.and_then(|now| date::run(args, now)) {
            Some(Ok(line)) => self.print_line(&line).map(|()| Some(0)),
            Some(Err(date::Invalid)) => Ok(Some(1)),
            None => self.print_unknown("date").map(|()| None),
        }
    }

    fn run_expr(&mut self, args: &[Text]) -> Step<Code> {
        let term = |(index, arg): (usize, &Text)| match index % 2 {
            0 => arg.parse::<i64>().ok().map(|number| number.to_string()),
            _ => ["+", "-", "*", "/", "%"].contains(&&**arg).then(|| arg.to_string()),
        };
        let sum = args.iter().enumerate().map(term).collect::<Option<Vec<_>>>().filter(|terms| !terms.is_empty());
        let number = sum.map(|sum| self.calculate_expanded(&sum.join(" "))).transpose()?.flatten();
        match number {
            Some(number) => self.print_line(&number.to_string())?,
            None => self.print_unknown("expr")?,
        }
        Ok(code(number.map(|number| number != 0)))
    }

    /// Only what the script itself keeps may go: its logs, and the SQL that it saves.
    fn remove(&mut self, path: &Text) -> Step {
        let is_own = self.strict.written.contains(&**path) || is_log(path);
        if !is_own && (!is_sql_file(path) || self.project_file(path)?.is_some()) {
            return self.refuse("`rm` cannot be honoured", "Terrace removes no file: move this step to another script");
        }
        self.ways.set(&format!("{FILE}{}", &**path), None);
        Ok(())
    }
}

/// Whether an argument of `sed` is no `s` command whose pattern means more than its letters.
fn is_plain_replacement(arg: &str) -> bool {
    arg.split(';').all(|command| {
        let mut rest = command.trim().strip_prefix('s').unwrap_or_default().chars();
        let Some(separator) = rest.next().filter(|c| !c.is_alphanumeric()) else { return true };
        let pattern = rest.as_str().split(separator).next().unwrap_or_default();
        let pattern = pattern.replace("\\.", "").replace(&format!("\\{DOLLAR}"), "");
        !pattern.contains(['.', '\\']) && !pattern.ends_with(DOLLAR)
    })
}
