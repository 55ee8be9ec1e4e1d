//! Gathers what the readers find, each thing once, and bounds their work.

use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use terrace_sql::limits::MAX_FILE_BYTES;
use terrace_sql::{Diagnostic, Dialect, Source, Variables};

use crate::text::{Place, Text, enclosed, file_name, is_name};
use crate::{Call, Extracted, Folder, Rows, Store, Transfer, jinja};

/// For one file, in bytes copied. A step counts as `STEP` of them.
const MAX_WORK: usize = 128 << 20;
const STEP: usize = 256;

/// Blocks, substitutions, calls and included files inside one another.
pub const MAX_NESTING: usize = 128;

/// Of all the calls of one file.
const MAX_SQL_BYTES: usize = 4 * MAX_FILE_BYTES;

const MAX_PROBLEMS: usize = 100;

pub type Step<T = ()> = Result<T, Stop>;

#[derive(Debug)]
pub enum Stop {
    /// A value depends on which arm of `fork` was taken. The statement is read again for each arm that is `open`.
    Undecided {
        fork: u64,
        open: Vec<bool>,
    },
    TooMuch,
    TooDeep,
    /// Strict reading has met a problem, and reported it.
    Refused,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Undecided { .. } => write!(f, "a value depends on a branch that cannot be followed"),
            Self::TooMuch => write!(f, "it is too large, or its loops, calls and variables expand too far"),
            Self::Refused => write!(f, "a command cannot be honoured"),
            Self::TooDeep => write!(f, "it is nested more than {MAX_NESTING} deep"),
        }
    }
}

/// How an engine is started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Session {
    pub database: Option<String>,
    pub variables: Vec<(String, String)>,
    pub dialect: Option<Dialect>,
}

pub struct Collector<'a> {
    pub folder: &'a Folder,
    pub variables: &'a Variables,
    /// Set while a function that nothing calls is read. What depends on its arguments is then no problem.
    pub uncalled: bool,
    /// Set while an entry that never runs is read.
    pub idle: bool,
    /// Whether a shell script is read to be run: only as it would go, and with nothing guessed.
    pub is_strict: bool,
    found: Extracted,
    seen: HashSet<u64>,
    work: usize,
    depth: usize,
    sql_bytes: usize,
}

impl<'a> Collector<'a> {
    pub fn new(folder: &'a Folder, variables: &'a Variables) -> Self {
        let (found, seen) = Default::default();
        Self {
            folder,
            variables,
            uncalled: false,
            is_strict: false,
            idle: false,
            found,
            seen,
            work: 0,
            depth: 0,
            sql_bytes: 0,
        }
    }

    pub fn finish(self) -> Extracted {
        self.found
    }

    /// Counts one step, which copies `bytes`.
    pub fn spend(&mut self, bytes: usize) -> Step {
        self.work = self.work.saturating_add(bytes).saturating_add(STEP);
        if self.work > MAX_WORK { Err(Stop::TooMuch) } else { Ok(()) }
    }

    /// Every `enter` that succeeds is followed by a `leave`.
    pub fn enter(&mut self) -> Step {
        self.spend(0)?;
        if self.depth == MAX_NESTING {
            return Err(Stop::TooDeep);
        }
        self.depth += 1;
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// The project's value for a name that the script gives none.
    pub fn outside_value(&self, name: &str) -> Text {
        match self.variables.get(name) {
            Some(value) if !is_secret(name, &value) => Text::from(value.as_str()),
            _ => Text::unknown(name),
        }
    }

    pub fn problem(&mut self, place: &Place, message: impl Into<String>, help: &str) {
        let message = message.into();
        if self.found.problems.len() < MAX_PROBLEMS && self.is_new((place, &message)) {
            self.found.problems.push(Diagnostic::new(message).at(place.span("…")).help(help));
        }
    }

    /// A problem that comes from a value which is not known.
    pub fn unknown(&mut self, place: &Place, what: &str) {
        if !self.uncalled {
            let help = "give the script's `args` or `variables` in terrace.yaml, or write the value out";
            self.problem(place, format!("{what} is only known when the script runs"), help);
        }
    }

    pub fn call(&mut self, sql: &Text, session: &Session, place: &Place) -> Step {
        if sql.unknown_name().is_some() {
            self.note_variables(sql);
            self.unknown(place, "this SQL");
        } else if !sql.trim().is_empty() && self.is_new((sql, session)) {
            let call = self.query(sql, session, place)?;
            self.found.included.extend(call.sql.iter().map(|part| part.path.clone()).filter(|path| is_sql_file(path)));
            self.found.calls.push(call);
        }
        Ok(())
    }

    /// Unlike [`Self::call`], it keeps a call that was made before.
    pub fn call_again(&mut self, sql: &Text, session: &Session, place: &Place) -> Step {
        let call = self.query(sql, session, place)?;
        self.found.calls.push(call);
        Ok(())
    }

    pub fn has_problems(&self) -> bool {
        !self.found.problems.is_empty()
    }

    pub fn call_file(&mut self, file: &Arc<Source>, session: &Session) -> Step {
        if !self.is_new((&file.path, session)) {
            return Ok(());
        }
        self.include(&file.path);
        if jinja::has_tags(&file.text) {
            return self.call_template(&Text::of_file(file), &[], session, &Place::new(&file.path, 1));
        }
        self.count_sql(&file.text)?;
        let call = self.start(vec![Arc::clone(file)], session);
        self.found.calls.push(call);
        Ok(())
    }

    /// SQL that a scheduler renders first, with the values that are `given`.
    pub fn call_template(
        &mut self,
        template: &Text,
        given: &[(String, String)],
        session: &Session,
        place: &Place,
    ) -> Step {
        let rendered = jinja::render(template, given, self)?;
        rendered.iter().try_for_each(|sql| self.call(sql, session, place))
    }

    fn count_sql(&mut self, sql: &str) -> Step {
        self.sql_bytes += sql.len();
        if self.sql_bytes > MAX_SQL_BYTES { Err(Stop::TooMuch) } else { Ok(()) }
    }

    /// A call that is not recorded, for a transfer to read from.
    pub fn query(&mut self, sql: &Text, session: &Session, place: &Place) -> Step<Call> {
        self.count_sql(sql)?;
        self.note_variables(sql);
        self.note_variables(session.database.as_deref().unwrap_or_default());
        Ok(self.start(sql.sources(place), session))
    }

    fn start(&self, sql: Vec<Arc<Source>>, session: &Session) -> Call {
        let mut variables = self.variables.clone();
        for (name, value) in session.variables.iter().filter(|(name, value)| !is_secret(name, value)) {
            variables.set(name, value);
        }
        Call { sql, database: session.database.clone(), variables, dialect: session.dialect, is_idle: self.idle }
    }

    pub fn transfer(&mut self, tool: &str, place: &Place, from: Vec<Rows>, to: Store) {
        let name = |store: &Store| match store {
            Store::Table(table) => table.to_string(),
            Store::Path(path) => path.clone(),
        };
        let names = from.iter().map(|rows| match rows {
            Rows::Stored(store) => name(store),
            Rows::Query(call) => format!("{:?} {}", call.database, call.text()),
        });
        let names: Vec<_> = names.chain([name(&to)]).collect();
        let needs_arguments = self.uncalled && names.iter().any(|name| name.ends_with('}'));
        if !from.is_empty() && !needs_arguments && self.is_new((place, &names)) {
            names.iter().for_each(|name| self.note_variables(name));
            self.found.transfers.push(Transfer { span: place.span(tool), from, to });
        }
    }

    /// The file that a script means by `written`, if it is in the folder.
    pub fn file(&mut self, written: &str, place: &Place) -> Option<&'a Arc<Source>> {
        match self.folder.find(written, &place.path)[..] {
            [] => None,
            [file] => Some(file),
            [first, second, ..] => {
                let message = format!("the file named here could be {} or {}", first.path, second.path);
                self.problem(place, message, "write more of its path");
                None
            }
        }
    }

    /// The same for a file that the script cannot do without, so that its absence is a problem.
    pub fn needed_file(&mut self, written: &str, place: &Place) -> Option<&'a Arc<Source>> {
        let name = file_name(written);
        if name.contains("${") {
            self.unknown(place, "the name of this file");
        } else if self.folder.find(written, &place.path).is_empty() {
            self.problem(place, format!("`{name}` is not among the project's scripts"), "add it to the folder");
        }
        self.file(written, place)
    }

    pub fn include(&mut self, path: &str) {
        self.found.included.insert(path.to_owned());
    }

    fn note_variables(&mut self, text: &str) {
        let names = text.split("${").skip(1).filter_map(|rest| enclosed(rest, "}"));
        self.found.variables.extend(names.filter(|name| is_name(name)).map(str::to_owned));
    }

    fn is_new(&mut self, thing: impl Hash) -> bool {
        self.seen.insert(digest(thing))
    }
}

pub fn digest(thing: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    thing.hash(&mut hasher);
    hasher.finish()
}

pub fn is_sql_file(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["sql", "hql", "q"].iter().any(|sql| extension.eq_ignore_ascii_case(sql))
}

/// Such a variable is never filled in, so that its value cannot show in a statement or a message.
pub fn is_secret(name: &str, value: &str) -> bool {
    let name = format!("_{}", name.to_lowercase());
    ["password", "passwd", "pwd", "_pass", "secret", "secret_key", "access_key"].iter().any(|end| name.ends_with(end))
        && !value.contains(char::is_whitespace)
}
