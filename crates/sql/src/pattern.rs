//! The regular expressions by which Hive chooses columns, such as `` `(dt|rn)?+.+` ``.

use regex::{Regex, RegexBuilder};

/// The two features of Java's patterns that the `regex` crate lacks are understood at the start, where people use
/// them to leave columns out: a possessive `(…)?+`, and a look-ahead `(?!…)`.
pub struct ColumnPattern {
    start: Option<Start>,
    rest: Regex,
}

enum Start {
    Taken(Regex),
    Forbidden(Regex),
}

impl ColumnPattern {
    /// `None` if the pattern is not valid, or has those features further on.
    pub fn new(pattern: &str) -> Option<Self> {
        let pattern = pattern.strip_prefix('^').unwrap_or(pattern);
        let (group, after) = pattern.split_at(group_length(pattern));
        let (start, rest) = match (group.strip_prefix("(?!"), after.strip_prefix("?+")) {
            (Some(inner), _) => (Some(Start::Forbidden(compile(&format!("({inner}"), "")?)), after),
            (None, Some(rest)) => (Some(Start::Taken(compile(group, "")?)), rest),
            (None, None) => (None, pattern),
        };
        Some(Self { start, rest: compile(rest, "$")? })
    }

    pub fn matches(&self, name: &str) -> bool {
        match &self.start {
            Some(Start::Taken(start)) => self.rest.is_match(&name[start.find(name).map_or(0, |taken| taken.end())..]),
            Some(Start::Forbidden(start)) => !start.is_match(name) && self.rest.is_match(name),
            None => self.rest.is_match(name),
        }
    }
}

/// Of the brackets that `pattern` starts with, or 0.
fn group_length(pattern: &str) -> usize {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    pattern.bytes().position(closes).filter(|_| pattern.starts_with('(')).map_or(0, |end| end + 1)
}

fn compile(pattern: &str, end: &str) -> Option<Regex> {
    // The crate would read a possessive quantifier as two ordinary ones.
    if ["?+", "*+", "++", "}+"].iter().any(|possessive| pattern.contains(possessive)) {
        return None;
    }
    RegexBuilder::new(&format!("^(?:{pattern}){end}")).case_insensitive(true).build().ok()
}
