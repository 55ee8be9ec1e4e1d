//! A script, one statement after another, with the variables and the database that earlier ones leave.

use std::collections::HashSet;
use std::sync::Arc;

use crate::lex::{self, Piece};
use crate::limits::with_stack;
use crate::parse::{self, Context};
use crate::variables::fill_except;
use crate::{Diagnostic, Script, Source, Statement, StatementKind, TableName, Variables};

/// Settings that would change what SQL means, each with the one value that agrees with Terrace, if there is one.
const FIXED_SETTINGS: [(&str, Option<&str>); 5] = [
    ("spark.sql.ansi.enabled", Some("false")),
    ("spark.sql.casesensitive", Some("false")),
    ("spark.sql.parser.escapedstringliterals", Some("false")),
    ("spark.sql.session.timezone", None),
    ("hive.local.time.zone", None),
];

/// Understands as much as it can: a statement that is wrong does not lose the others.
pub fn parse_script(source: &Arc<Source>, variables: &Variables) -> Script {
    let mut variables = variables.clone();
    let mut database = TableName::DEFAULT_DATABASE.to_owned();
    let mut script = Script::default();
    // A variable with no value is one mistake, however often it is used.
    let mut reported = HashSet::new();
    with_stack(|| {
        for Piece { range, comments } in lex::split(&source.text, 0..source.text.len()) {
            let span = source.span(range);
            let filled = fill_except(&span, &variables, &comments);
            let context = Context { span: &span, filled: &filled, database: &database };
            let parsed =
                command(&context).unwrap_or_else(|| parse::whole(&filled, |parser| parse::statement(parser, &context)));
            script.problems.extend(filled.problems.iter().filter(|it| reported.insert(it.message.clone())).cloned());
            let kind = parsed.unwrap_or_else(|error| {
                script.problems.push(error.clone());
                StatementKind::Invalid(parse::evident(error, &context))
            });
            match &kind {
                StatementKind::Use(chosen) => database.clone_from(chosen),
                StatementKind::Set { name, value } => variables.set(name, value),
                _ => {}
            }
            script.statements.push(Statement { span, database: database.clone(), kind });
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
    const STARTS: [&str; 7] = ["create", "drop", "alter", "truncate", "use", "set", "load"];
    let line = line.to_lowercase();
    let mut words = line.split_whitespace().peekable();
    // INSERT may follow WITH or FROM on its line.
    words.peek().is_some_and(|first| STARTS.contains(first)) || words.any(|word| word == "insert")
}

fn without_comments(arguments: &str) -> String {
    let text = format!("set {arguments}");
    let mut kept = String::new();
    let mut from = "set ".len();
    for comment in lex::split(&text, 0..text.len()).into_iter().flat_map(|piece| piece.comments) {
        kept.push_str(&text[from..comment.start]);
        from = comment.end;
    }
    kept + &text[from..]
}

fn set(arguments: &str, context: &Context) -> StatementKind {
    let Some((name, value)) = arguments.split_once('=').map(|(name, value)| (name.trim(), value.trim())) else {
        return match arguments.split_whitespace().count() {
            0 | 1 => StatementKind::NoOp,
            _ => context.refusal("this form of SET", "write SET name=value"),
        };
    };
    let bare = name.strip_prefix("hiveconf:").unwrap_or(name);
    let disagrees = |(setting, only): &(&str, Option<&str>)| {
        setting.eq_ignore_ascii_case(bare) && !only.is_some_and(|only| only.eq_ignore_ascii_case(value))
    };
    if FIXED_SETTINGS.iter().any(disagrees) {
        let help = "remove it: SQL always means what it does in Spark with ANSI mode off, in the project's `timezone`";
        return context.refusal(&format!("changing `{bare}`"), help);
    }
    StatementKind::Set { name: bare.to_owned(), value: value.to_owned() }
}
