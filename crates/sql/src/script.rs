//! A script, one statement after another, with the variables and the database that earlier ones leave.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use crate::dialect::{RUN, Syntax};
use crate::lex;
use crate::limits::with_stack;
use crate::parse::{self, Context};
use crate::variables::fill_except;
use crate::{Diagnostic, Dialect, Script, Source, Statement, StatementKind, TableName, Variables};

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
    let database = reading.database.unwrap_or(TableName::DEFAULT_DATABASE).to_lowercase();
    statements(source, variables, database, reading.dialect.for_text(&source.text).syntax())
}

/// Parses a script that is to be run. A statement that is wrong does not lose the others.
pub fn parse_script(source: &Arc<Source>, variables: &Variables) -> Script {
    statements(source, variables, TableName::DEFAULT_DATABASE.to_owned(), &RUN)
}

fn statements(source: &Arc<Source>, variables: &Variables, mut database: String, syntax: &Syntax) -> Script {
    let split = |syntax| lex::split(&source.text, 0..source.text.len(), syntax);
    // Some engines of each dialect nest comments and some do not, so a `/*` too many says which this is for.
    let flat = Syntax { nested_comments: false, ..*syntax };
    let (pieces, syntax) = match split(syntax) {
        pieces if syntax.extended && pieces.iter().any(|piece| piece.has_open_comment) => (split(&flat), &flat),
        pieces => (pieces, syntax),
    };
    let mut variables = Cow::Borrowed(variables);
    let mut script = Script::default();
    let (routine, mut in_body) = (RefCell::default(), false);
    // A variable with no value is one mistake, however often it is used.
    let mut reported = HashSet::new();
    with_stack(|| {
        // In reverse, each with whether it may be cut up if it is wrong.
        let mut pending: Vec<_> = pieces.into_iter().rev().map(|piece| (piece, syntax.extended)).collect();
        while let Some((piece, may_cut)) = pending.pop() {
            if may_cut && std::mem::replace(&mut in_body, piece.in_body) && !piece.in_body {
                routine.take();
            }
            let span = source.span(piece.range.clone());
            let filled = fill_except(&span, &variables, &piece.comments, syntax);
            let context = Context { span: &span, filled: &filled, database: &database, syntax, routine: &routine };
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
            script.problems.extend(filled.problems.iter().filter(|it| reported.insert(it.message.clone())).cloned());
            script.unfilled.extend(filled.unfilled.iter().filter(|name| reported.insert((*name).clone())).cloned());
            for kind in parsed.unwrap_or_else(|error| vec![StatementKind::Invalid(parse::evident(error, &context))]) {
                match &kind {
                    StatementKind::Use(chosen) => database.clone_from(chosen),
                    StatementKind::Set { name, value } => variables.to_mut().set(name, value),
                    StatementKind::Invalid(refusal) => script.problems.push(refusal.error.clone()),
                    StatementKind::Unsupported(refusal) if syntax.extended => {
                        script.problems.push(refusal.error.clone());
                    }
                    _ => {}
                }
                script.statements.push(Statement { span: span.clone(), database: database.clone(), kind });
            }
        }
    });
    script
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
