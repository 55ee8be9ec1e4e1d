//! The programs that scripts start: what their arguments say about SQL and tables.

pub mod datax;
pub mod engine;
pub mod jdbc;
pub mod sqoop;

use terrace_sql::TableName;

use crate::Store;
use crate::text::Text;

/// Whether SQL that is given to a program, a function or a library of this name is not the warehouse's.
pub fn is_other_database(name: &str) -> bool {
    const PRODUCTS: [&str; 12] = [
        "mysql",
        "mariadb",
        "sqlplus",
        "oracle",
        "sqlcmd",
        "mssql",
        "isql",
        "db2",
        "sqlite",
        "clickhouse",
        "mongo",
        "django",
    ];
    let name = name.to_lowercase();
    PRODUCTS.iter().any(|product| name.contains(product))
}

/// Whether a team's own program or function of this name most likely runs the SQL that it is given.
pub fn runs_sql(name: &str) -> bool {
    const RUNS: [&str; 10] = ["run", "exec", "sql", "hql", "hive", "spark", "beeline", "query", "submit", "retry"];
    const SHOWS: [&str; 10] = ["log", "logger", "logging", "info", "debug", "print", "echo", "mail", "parse", "format"];
    let name = name.to_lowercase();
    RUNS.iter().any(|word| name.contains(word))
        && !name.split(|c: char| !c.is_alphanumeric()).any(|word| SHOWS.contains(&word))
        && !name.ends_with("error")
        && !name.ends_with("exception")
}

/// The values of an option, written as `name value` or `name=value`.
fn values<'a>(args: &'a [Text], names: &'a [&str]) -> impl Iterator<Item = Text> + 'a {
    args.iter().enumerate().filter_map(move |(index, arg)| match arg.split_once('=') {
        None if names.contains(&&**arg) => args.get(index + 1).cloned(),
        Some((name, value)) if names.contains(&name) => Some(arg.part(value)),
        _ => None,
    })
}

fn value(args: &[Text], names: &[&str]) -> Option<Text> {
    values(args, names).last().filter(|value| !value.is_empty())
}

/// A table as a tool's settings name it: `t`, `db.t` or `catalog.db.t`, in any database's quotes.
pub fn table(written: &str, database: Option<&str>) -> Store {
    let written = written.replace(['`', '"', '[', ']', '\\'], "");
    let mut inside_variable = false;
    let mut parts = written.trim().rsplit(|c| {
        inside_variable = c == '}' || inside_variable && c != '{';
        c == '.' && !inside_variable
    });
    let table = parts.next().unwrap_or_default();
    Store::Table(TableName::new(parts.next().or(database).unwrap_or(TableName::DEFAULT_DATABASE), table))
}

/// A folder of files, without the user and password that an object store's address may hold.
pub fn path(written: &str) -> Store {
    Store::Path(match (written.split_once("://"), written.rsplit_once('@')) {
        (Some((scheme, rest)), Some((_, host))) if rest.split('/').next().is_some_and(|it| it.contains(':')) => {
            format!("{scheme}://{host}")
        }
        _ => written.to_owned(),
    })
}
