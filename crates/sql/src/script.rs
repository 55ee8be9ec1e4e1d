//! A script, one statement after another, with the variables and the database that earlier ones leave.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::dialect::{RUN, Syntax};
use crate::lex;
use crate::limits::with_stack;
use crate::parse::{self, Context, Routine};
use crate::variables::fill_except;
use crate::{Diagnostic, Dialect, Filled, Script, Show, Source, Span, Statement, StatementKind, TableName, Variables};

/// Settings that would change what SQL means, each with the one value that agrees with Terrace, if there is one.
const FIXED_SETTINGS: [(&str, Option<&str>); 5] = [
    ("spark.sql.ansi.enabled", Some("false")),
    ("spark.sql.casesensitive", Some("false")),
    ("spark.sql.parser.escapedstringliterals", Some("false")),
    ("spark.sql.session.timezone", None),
    ("hive.local.time.zone", None),
];

/// How a script that is read, and not run, was meant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading<'a> {
    /// The project's dialect. A script that shows the marks of another is read in that one.
    pub dialect: Dialect,
    /// The database in use at the start, if it is not `default`.
    pub database: Option<&'a str>,
}

/// Reads a script for lineage, which understands more than Terrace runs. A variable with no value is no problem.
pub fn read_script(source: &Arc<Source>, variables: &Variables, reading: Reading) -> Script {
    let mut statements = Vec::new();
    let script = read_session(std::slice::from_ref(source), variables, reading, &mut |it| statements.push(it));
    Script { statements, ..script }
}

/// The same for the statements of several files that one engine runs in turn. Each goes to `take` and not into the
/// result, because a syntax tree is a hundred times the size of its text.
pub fn read_session(
    parts: &[Arc<Source>],
    variables: &Variables,
    reading: Reading,
    take: &mut dyn FnMut(Statement),
) -> Script {
    let mut session = Session::new(variables, reading.database.unwrap_or(TableName::DEFAULT_DATABASE), take);
    for source in parts {
        session.dialect = reading.dialect.for_text(&source.text);
        session.read(source, session.dialect.unwrap_or(reading.dialect).syntax());
    }
    session.script
}

/// Parses a script that is to be run. A statement that is wrong does not lose the others.
pub fn parse_script(source: &Arc<Source>, variables: &Variables) -> Script {
    parse_session(std::slice::from_ref(source), variables, None)
}

/// The same for texts that one engine runs in turn, which starts in `database` if that is not `default`.
pub fn parse_session(parts: &[Arc<Source>], variables: &Variables, database: Option<&str>) -> Script {
    let mut statements = Vec::new();
    let mut keep = |statement| statements.push(statement);
    let mut session = Session::new(variables, database.unwrap_or(TableName::DEFAULT_DATABASE), &mut keep);
    parts.iter().for_each(|source| session.read(source, &RUN));
    let script = session.script;
    Script { statements, ..script }
}

/// Where each statement of `text` is, without its `;` and the comments around it.
pub fn statement_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    lex::split(text, 0..text.len(), Dialect::Hive.syntax()).into_iter().map(|piece| piece.range)
}

/// What the statements so far have left to those that follow.
struct Session<'a> {
    script: Script,
    take: &'a mut dyn FnMut(Statement),
    variables: Cow<'a, Variables>,
    database: String,
    /// That of the part at hand.
    dialect: Option<Dialect>,
    routine: RefCell<Routine>,
    /// A variable with no value is one mistake, however often it is used.
    reported: HashSet<String>,
}

impl<'a> Session<'a> {
    fn new(variables: &'a Variables, database: &str, take: &'a mut dyn FnMut(Statement)) -> Self {
        let (script, routine, reported) = Default::default();
        Self {
            script,
            take,
            variables: Cow::Borrowed(variables),
            database: database.to_lowercase(),
            dialect: None,
            routine,
            reported,
        }
    }

    fn read(&mut self, source: &Arc<Source>, syntax: &Syntax) {
        let split = |syntax| lex::split(&source.text, 0..source.text.len(), syntax);
        // Some engines of each dialect nest comments and some do not, so a `/*` too many says which this is for.
        let flat = Syntax { nested_comments: false, ..*syntax };
        let (pieces, syntax) = match split(syntax) {
            pieces if syntax.extended && pieces.iter().any(|piece| piece.has_open_comment) => (split(&flat), &flat),
            pieces => (pieces, syntax),
        };
        // In reverse, each with whether it may be cut up if it is wrong.
        let mut pending: Vec<_> = pieces.into_iter().rev().map(|piece| (piece, syntax.extended)).collect();
        let mut in_body = false;
        with_stack(|| {
            while let Some((piece, may_cut)) = pending.pop() {
                if may_cut && std::mem::replace(&mut in_body, piece.in_body) && !piece.in_body {
                    self.routine.take();
                }
                let span = source.span(piece.range.clone());
                let filled = fill_except(&span, &self.variables, &piece.comments, syntax);
                let Self { database, routine, .. } = &*self;
                let context = Context { span: &span, filled: &filled, database, syntax, routine };
                let parsed = match command(&context) {
                    Some(kind) => kind.map(|kind| vec![kind]),
                    None => parse::whole(&filled, syntax, |parser| parse::statements(parser, &context)),
                };
                if parsed.is_err()
                    && may_cut
                    && let parts @ [_, _, ..] = &mut lex::cut(&source.text, &piece, syntax)[..]
                {
                    pending.extend(parts.iter_mut().rev().map(|part| (std::mem::take(part), false)));
                    continue;
                }
                let mut kinds =
                    parsed.unwrap_or_else(|error| vec![StatementKind::Invalid(parse::evident(error, &context))]);
                kinds.extend(parse::unfollowed_variable(&kinds, &context));
                let has_unknown_variable = !filled.unfilled.is_empty() || !filled.problems.is_empty();
                self.note_variables(filled);
                kinds.into_iter().for_each(|kind| self.add(kind, &span, has_unknown_variable, syntax));
            }
        });
    }

    fn note_variables(&mut self, Filled { problems, unfilled, .. }: Filled) {
        self.script.problems.extend(problems.into_iter().filter(|it| self.reported.insert(it.message.clone())));
        self.script.unfilled.extend(unfilled.into_iter().filter(|name| self.reported.insert(name.clone())));
    }

    fn add(&mut self, kind: StatementKind, span: &Span, has_unknown_variable: bool, syntax: &Syntax) {
        match &kind {
            StatementKind::Use(chosen) => self.database.clone_from(chosen),
            StatementKind::Set { name, value } => self.variables.to_mut().set(name, value),
            StatementKind::Invalid(refusal) => self.script.problems.push(refusal.error.clone()),
            StatementKind::Unsupported(refusal) if syntax.extended => self.script.problems.push(refusal.error.clone()),
            _ => {}
        }
        let (span, database, dialect) = (span.clone(), self.database.clone(), self.dialect);
        (self.take)(Statement { span, database, kind, dialect, has_unknown_variable });
    }
}

/// The commands of Hive's shell, whose arguments are not SQL. `None` for anything else.
fn command(context: &Context) -> Option<Result<StatementKind, Diagnostic>> {
    let text = context.filled.text.trim();
    if text.starts_with('!') {
        return Some(Ok(context.refusal("running a shell command", "run it outside Terrace")));
    }
    let (word, arguments) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let kind = match word.to_lowercase().as_str() {
        "dfs" | "source" | "list" if context.syntax.extended => StatementKind::NoOp,
        "set"
            if context.syntax.extended
                && let Some(schema) = first_schema(&without_comments(arguments)) =>
        {
            StatementKind::Use(schema)
        }
        "set" => set(&without_comments(arguments), context),
        // A jar does nothing until CREATE FUNCTION names it, and that is refused.
        "add" => StatementKind::NoOp,
        "dfs" => return Some(Ok(context.refusal("`dfs`", "run it outside Terrace"))),
        "source" => return Some(Ok(context.refusal("`source`", "copy that file's statements into this one"))),
        _ => return None,
    };
    // Hive would take the next statement as part of the value, and skip it in silence.
    if without_comments(arguments).trim_start().lines().skip(1).any(starts_statement) {
        return Some(Err(Diagnostic::new(format!("this {} runs on into the next statement", word.to_uppercase()))
            .at(context.span.clone())
            .help("end it with `;`")));
    }
    Some(Ok(kind))
}

fn starts_statement(line: &str) -> bool {
    const STARTS: [&str; 10] =
        ["create", "drop", "alter", "truncate", "use", "set", "load", "update", "delete", "merge"];
    let line = line.to_lowercase();
    let mut words = line.split_whitespace().peekable();
    // INSERT may follow WITH or FROM on its line.
    words.peek().is_some_and(|first| STARTS.contains(first)) || words.any(|word| word == "insert")
}

fn without_comments(arguments: &str) -> String {
    let text = format!("set {arguments}");
    let mut kept = String::new();
    let mut from = "set ".len();
    for comment in lex::split(&text, 0..text.len(), &RUN).into_iter().flat_map(|piece| piece.comments) {
        kept.push_str(&text[from..comment.start]);
        from = comment.end;
    }
    kept + &text[from..]
}

/// Where PostgreSQL's `SET search_path` puts the tables that are named without a schema.
fn first_schema(arguments: &str) -> Option<String> {
    let arguments = arguments.to_lowercase();
    let words = arguments.split(|c: char| c.is_whitespace() || "=,'\"".contains(c));
    let mut words = words.filter(|word| !["", "to", "local", "session", "${user}", "$user"].contains(word));
    words.next().filter(|name| *name == "search_path")?;
    words.next().map(str::to_owned)
}

fn set(arguments: &str, context: &Context) -> StatementKind {
    let Some((name, value)) = arguments.split_once('=').map(|(name, value)| (name.trim(), value.trim())) else {
        return match arguments.split_whitespace().count() {
            1 if !context.syntax.extended && !arguments.trim().starts_with('-') => {
                StatementKind::Show(Show::Setting(arguments.trim().to_owned()))
            }
            0 | 1 => StatementKind::NoOp,
            _ if context.syntax.extended => StatementKind::NoOp,
            _ => context.refusal("this form of SET", "write SET name=value"),
        };
    };
    let bare = name.strip_prefix("hiveconf:").unwrap_or(name);
    let disagrees = |(setting, only): &(&str, Option<&str>)| {
        setting.eq_ignore_ascii_case(bare) && !only.is_some_and(|only| only.eq_ignore_ascii_case(value))
    };
    if !context.syntax.extended && FIXED_SETTINGS.iter().any(disagrees) {
        let help = "remove it: SQL always means what it does in Spark with ANSI mode off, in the project's `timezone`";
        return context.refusal(&format!("changing `{bare}`"), help);
    }
    StatementKind::Set { name: bare.to_owned(), value: value.to_owned() }
}
