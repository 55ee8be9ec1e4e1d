//! What Tab offers: keywords, functions, tables, and the columns of the tables that the statement names.

use std::collections::BTreeSet;

use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};
use terrace_executor::Vocabulary;
use terrace_sql::TableName;

const KEYWORDS: &str = "all alter and as between by case cast columns create cube databases delete desc describe \
    distinct distribute drop else end exists explain from full functions group grouping having in inner insert into is \
    join lateral left like limit merge not null on or order outer over overwrite partition partitions right rlike rollup \
    select semi set show table tables temporary then truncate union update use using values view when where with";

#[derive(Default)]
pub struct Completion {
    pub vocabulary: Vocabulary,
    pub database: String,
    /// Of the statement that is being typed.
    pub earlier_lines: String,
}

impl Completion {
    /// Those of the tables in `statement` or, before it names any, those of all.
    fn columns(&self, statement: &str) -> Vec<&String> {
        let name = |word: &str| match word.split_once('.') {
            Some((database, table)) => TableName::new(database, table),
            None => TableName::new(&self.database, word),
        };
        let tables = &self.vocabulary.tables;
        let named: Vec<_> = statement.split(|c| !is_in_name(c)).filter_map(|word| tables.get(&name(word))).collect();
        if named.is_empty() { tables.values().flatten().collect() } else { named.into_iter().flatten().collect() }
    }
}

impl Completer for Completion {
    type Candidate = String;

    fn complete(&self, line: &str, at: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at].trim_end_matches(is_in_name).len();
        let (typed, Vocabulary { functions, tables }) = (&line[start..at], &self.vocabulary);
        let qualifier = &typed[..typed.rfind('.').map_or(0, |dot| dot + 1)];
        let is_database = tables.keys().any(|name| qualifier.eq_ignore_ascii_case(&format!("{}.", name.database)));
        let columns = if is_database { Vec::new() } else { self.columns(&format!("{}{line}", self.earlier_lines)) };
        let is_upper = typed.starts_with(char::is_uppercase);
        let words = KEYWORDS.split(' ').chain(functions.iter().map(String::as_str));
        let words = words.map(|word| if is_upper { word.to_uppercase() } else { word.to_owned() });
        let in_use = tables.keys().filter(|name| name.database == self.database).map(|name| name.table.clone());
        let names = tables.keys().map(ToString::to_string).chain(in_use);
        let all = words.chain(names).chain(columns.into_iter().map(|column| format!("{qualifier}{column}")));
        let typed = typed.to_lowercase();
        let fitting: BTreeSet<_> = all.filter(|word| word.to_lowercase().starts_with(&typed)).collect();
        Ok((start, fitting.into_iter().collect()))
    }
}

impl Hinter for Completion {
    type Hint = String;
}

impl Highlighter for Completion {}

impl Validator for Completion {}

impl Helper for Completion {}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_.".contains(letter)
}
