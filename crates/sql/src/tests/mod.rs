mod dialects;
mod extended;
mod limits;
mod mutation;
mod queries;
mod round_trip;
mod scripts;
mod statements;

use crate::{Query, Reading, Script, Source, StatementKind, Variables, parse_script, read_script};

fn variables() -> Variables {
    let mut variables = Variables::default();
    variables.set("date", "2024-03-01");
    variables
}

fn script(text: &str) -> Script {
    parse_script(&Source::new("etl/job.hql", text), &variables())
}

/// As lineage reads it.
fn read(text: &str) -> Script {
    read_script(&Source::new("etl/job.hql", text), &variables(), Reading::default())
}

/// The one statement of a script that has no problem.
#[track_caller]
fn statement(text: &str) -> StatementKind {
    let mut script = script(text);
    assert!(script.problems.is_empty(), "{}", script.problems[0]);
    assert_eq!(script.statements.len(), 1, "{text}");
    script.statements.remove(0).kind
}

#[track_caller]
fn problem(text: &str) -> String {
    script(text).problems.first().unwrap_or_else(|| panic!("accepted: {text}")).to_string()
}

/// A query as it prints, which must parse back to the same tree.
#[track_caller]
fn printed(text: &str) -> String {
    let query = Query::parse(text).unwrap_or_else(|error| panic!("{error}"));
    let printed = query.to_string();
    assert_eq!(Query::parse(&printed).unwrap_or_else(|error| panic!("{error}")), query, "from {text}");
    printed
}
