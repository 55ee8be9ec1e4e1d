//! Simple commands: which program a line starts, and what that means for the warehouse.

use std::rc::Rc;

use super::syntax::Word;
use super::{Shell, Status};
use crate::collector::{Session, Step, is_sql_file};
use crate::shape;
use crate::text::{Place, Text, file_name};
use crate::tools::engine::{Client, HIVE};
use crate::tools::{self, datax, sqoop};
use crate::ways::Branching;

pub const SHELLS: [&str; 5] = ["sh", "bash", "ksh", "zsh", "dash"];

/// Programs that start the one named among their arguments.
const WRAPPERS: [&str; 20] = [
    "sudo", "su", "runuser", "ssh", "sshpass", "nohup", "xargs", "exec", "command", "env", "nice", "timeout", "time",
    "setsid", "flock", "docker", "kubectl", "python", "python2", "python3",
];

impl Shell<'_, '_> {
    pub(super) fn simple(&mut self, words: &[Word], place: &Place) -> Step<Status> {
        let (assignments, command) = words.split_at(words.iter().take_while(|word| word.target.is_some()).count());
        if let Some(keyword @ ("export" | "local" | "declare" | "typeset" | "readonly")) =
            command.first().and_then(Word::plain)
        {
            return self.declare(keyword, &command[1..]).map(|()| None);
        }
        let fields = self.fields(command)?;
        let mark = self.ways.mark();
        let targets: Vec<_> = assignments.iter().filter_map(|word| Some((word.target.as_ref()?, word))).collect();
        targets.iter().try_for_each(|(target, word)| self.assign(target, word))?;
        let status = self.command(&fields, place)?;
        if !command.is_empty() && !targets.is_empty() {
            self.ways.forget(mark, |name| targets.iter().all(|(target, _)| target.name != name));
        }
        Ok(status)
    }

    pub(super) fn command(&mut self, fields: &[Text], place: &Place) -> Step<Status> {
        let Some((path, args)) = fields.split_first() else { return Ok(None) };
        if self.functions.contains_key(&**path) && !self.running.iter().any(|running| running == &**path) {
            return self.call_function(path, Some(args.to_vec())).map(|()| None);
        }
        let program = file_name(path);
        if let Some(status) = self.builtin(program, args, place)? {
            return Ok(status);
        }
        if self.filter(program, args, place)? {
            return Ok(None);
        }
        if SHELLS.contains(&program) || WRAPPERS.contains(&program) {
            return self.nested(|shell| shell.wrapped(program, args, place)).map(|()| None);
        }
        let lower = program.to_lowercase();
        if let Some(client) = Client::named(program) {
            self.engine(client, args, place)?;
        } else if program.starts_with("sqoop") && !program.ends_with(".sh") || lower.starts_with("${sqoop") {
            let args = self.with_options_files(args, place)?;
            sqoop::read(program, &args, place, self.out)?;
        } else if program == "datax.py" || !path.is_known() && lower.contains("datax") {
            self.datax(args, place)?;
        } else if tools::is_other_database(program) && !self.is_script(path, place) {
            args.iter().chain(&self.streams.unread()).for_each(|text| self.streams.hand(text));
        } else if self.is_script(path, place) {
            self.script(path, args, place)?;
        } else if tools::runs_sql(program) || args.iter().any(|arg| &**arg == "-e") && !path.is_known() {
            self.other_program(path, args, place)?;
        }
        self.print_unknown(program).map(|()| None)
    }

    fn engine(&mut self, client: &Client, args: &[Text], place: &Place) -> Step {
        let mut call = client.invocation(args);
        if call.lacks_sql {
            self.out.problem(
                place,
                "no SQL follows the option that takes it",
                "put the SQL right after it, on the same line",
            );
        } else if call.sql.is_empty() && call.files.is_empty() {
            call.sql.extend(self.streams.unread());
        }
        for path in &call.files {
            if let Some(sql) = self.own_file(path)? {
                call.sql.push(sql);
            } else if let Some(file) = self.out.needed_file(path, place) {
                self.streams.hand(path);
                self.out.call_file(file, &call.session)?;
            }
        }
        call.sql.iter().for_each(|sql| self.streams.hand(sql));
        self.out.call(&Text::joined(&call.sql, "\n;\n"), &call.session, place)
    }

    /// `$HIVE -e …`, or a team's own wrapper that is kept elsewhere.
    fn other_program(&mut self, path: &Text, args: &[Text], place: &Place) -> Step {
        let call = HIVE.invocation(args);
        let is_sql = |text: &Text| shape::is_sql(text) && !shape::is_query(text);
        let has_file = !path.is_known() && call.files.iter().any(|file| is_sql_file(file));
        if has_file || call.sql.iter().chain(&self.streams.unread().filter(|_| !path.is_known())).any(is_sql) {
            return self.engine(&HIVE, args, place);
        }
        for sql in args.iter().filter(|arg| is_sql(arg)) {
            self.streams.hand(sql);
            self.out.call(sql, &Session::default(), place)?;
        }
        Ok(())
    }

    fn wrapped(&mut self, program: &str, args: &[Text], place: &Place) -> Step {
        let is_option = |arg: &Text| arg.starts_with('-') && !arg.contains(' ');
        let inline = args.iter().position(|arg| is_option(arg) && !arg.starts_with("--") && arg.ends_with('c'));
        if program.starts_with("python") {
            let rest = &args[args.iter().take_while(|arg| is_option(arg)).count()..];
            return if inline == Some(0) { Ok(()) } else { self.command(rest, place).map(drop) };
        }
        let is_program = |arg: &Text| {
            let name = file_name(arg);
            Client::named(name).is_some() && !arg.contains(' ')
                || [&SHELLS[..], &WRAPPERS, &["sqoop", "datax.py", "mysql", "sqlplus"]].concat().contains(&name)
                || name.ends_with(".sh") && !arg.contains(' ')
                || arg.unknown_name().is_some_and(|name| {
                    ["hive", "beeline", "spark", "sqoop"].iter().any(|it| name.to_lowercase().contains(it))
                })
        };
        // In `sudo -u hive hive` and `ssh hive hive`, the first is a user or a host.
        let is_user = |at: usize| match program {
            "ssh" | "su" | "runuser" => args[..at].iter().all(is_option),
            "docker" | "kubectl" => at > 0 && args[..at].iter().filter(|arg| !is_option(arg)).count() == 1,
            _ => at > 0 && &*args[at - 1] == "-u",
        };
        let named = (0..args.len().min(32)).find(|&at| is_program(&args[at]) && !is_user(at));
        let script = match (inline, named) {
            (Some(inline), _) if named.is_none_or(|named| inline < named) || program == "su" => {
                args.get(inline + 1).cloned()
            }
            _ if SHELLS.contains(&program) => match args.iter().position(|arg| !is_option(arg)) {
                Some(at) => return self.script(&args[at], &args[at + 1..], place),
                None => self.streams.unread(),
            },
            (_, Some(named)) => return self.command(&args[named..], place).map(drop),
            _ => args.last().filter(|last| last.contains(' ')).cloned().or_else(|| self.streams.unread()),
        };
        let Some(script) = script.filter(|script| !shape::is_sql(script)) else { return self.print_unknown(program) };
        let input = self.streams.input.take();
        let done = self.apart(|shell| shell.evaluate(&script, place));
        self.streams.input = input;
        done.map(drop)
    }

    fn is_script(&self, path: &str, place: &Place) -> bool {
        path.ends_with(".sh") && !self.out.folder.find(path, &place.path).is_empty()
    }

    /// Another script is followed only if it is told something. Else it is read on its own, as a task of its own.
    fn script(&mut self, path: &Text, args: &[Text], place: &Place) -> Step {
        let is_telling =
            |arg: &Text| arg.unknown_name().is_none() && &**arg != "all" && arg.contains(char::is_alphabetic);
        let own = self.own_file(path)?;
        if own.is_none() && !self.is_script(path, place) {
            return self.other_program(path, args, place);
        }
        if own.is_none() && !args.iter().any(is_telling) {
            return Ok(());
        }
        let Some(script) = self.contents(path, place)? else { return Ok(()) };
        let name = if own.is_some() { Rc::from(&**path) } else { script.place(0).path };
        if shape::is_bare_sql(&script) {
            return Ok(());
        }
        if own.is_none() {
            self.out.include(&name);
        }
        let caller = std::mem::replace(&mut self.script, Rc::clone(&name));
        let functions = self.functions.clone();
        self.out.spend(functions.len() * 64)?;
        let done = self.apart(|shell| {
            shell.set_arguments(Some(args.to_vec()));
            shell.once(&name, |shell| shell.repeated(|shell| shell.evaluate(&script, place)))?;
            shell.uncalled_functions()
        });
        (self.script, self.functions) = (caller, functions);
        done
    }

    fn datax(&mut self, args: &[Text], place: &Place) -> Step {
        let Some(path) = args.iter().rfind(|arg| arg.ends_with(".json")).or(args.last()) else { return Ok(()) };
        let job = match self.own_file(path)? {
            Some(job) => job,
            None => {
                let Some(file) = self.out.needed_file(path, place) else { return Ok(()) };
                self.out.include(&file.path);
                Text::of_file(file)
            }
        };
        datax::read(&job, args, self.out)
    }

    /// Sqoop's `--options-file` holds one argument a line.
    fn with_options_files(&mut self, args: &[Text], place: &Place) -> Step<Vec<Text>> {
        let mut all = args.to_vec();
        for pair in args.windows(2).filter(|pair| &*pair[0] == "--options-file") {
            let Some(options) = self.contents(&pair[1], place)? else { continue };
            let lines = options.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
            all.splice(0..0, lines.map(|line| options.part(line.trim_matches(['"', '\'']))));
        }
        Ok(all)
    }
}
