//! `-- terrace: allow RULE, RULE: reason`, and what each such comment covers.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use terrace_lineage::Analysis;
use terrace_sql::{Dialect, Layout, Source, Span};

use crate::Model;

/// Compiled only if some file has the word.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)(?:--|#|/\*|^[ \t]*\*)[ \t]*((?i-u:terrace)[ \t]*[:：][ \t]*(?i-u:allow\b)([^\r\n]*))";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(crate) struct Allowance {
    pub span: Span,
    pub rules: Vec<String>,
    /// Empty if none is given.
    pub reason: String,
    /// Statements, or a YAML document.
    covers: Vec<Span>,
}

/// What the comments that give a reason cover, each with the comment's position.
pub(crate) struct Coverage<'a> {
    /// In order of the text.
    by_text: HashMap<*const Source, Vec<(&'a Span, usize)>>,
    by_file: HashMap<&'a str, Vec<(&'a Span, usize)>>,
}

impl<'a> Coverage<'a> {
    pub fn new(comments: &'a [Allowance]) -> Self {
        let valid = comments.iter().enumerate().filter(|(_, comment)| !comment.reason.is_empty());
        let covered = valid.flat_map(|(at, comment)| comment.covers.iter().map(move |span| (span, at)));
        let covered = covered.sorted_by_key(|(span, _)| span.range.start);
        Self {
            by_text: covered.clone().into_group_map_by(|(span, _)| Arc::as_ptr(&span.source)),
            by_file: covered.into_group_map_by(|(span, _)| span.source.path.as_str()),
        }
    }

    /// The positions of the comments that cover `place`.
    pub fn of(&self, place: &Span) -> Vec<usize> {
        let near = match self.by_text.get(&Arc::as_ptr(&place.source)) {
            // Statements and documents do not overlap.
            Some(covered) => {
                let started = &covered[..covered.partition_point(|(span, _)| span.range.start <= place.range.start)];
                &started[started.partition_point(|(span, _)| span.range.end < place.range.start)..]
            }
            None => self.by_file.get(place.source.path.as_str()).map_or(&[][..], Vec::as_slice),
        };
        near.iter().filter(|(span, _)| encloses(span, place)).map(|&(_, at)| at).collect()
    }
}

/// SQL that was taken out of a file has its own text, and shares only its line numbers with the file.
pub(crate) fn encloses(outer: &Span, inner: &Span) -> bool {
    match Arc::ptr_eq(&outer.source, &inner.source) {
        true => outer.range.start <= inner.range.start && inner.range.end <= outer.range.end,
        false => outer.source.path == inner.source.path && (outer.line()..=last_line(outer)).contains(&inner.line()),
    }
}

fn last_line(span: &Span) -> usize {
    let last = span.range.end.saturating_sub(1).max(span.range.start);
    span.source.span(last..last).line()
}

/// By file and line.
pub(crate) fn allowances(model: &Model) -> Vec<Allowance> {
    let mut found = model.survey.yaml.iter().flat_map(in_yaml).collect::<Vec<_>>();
    let files: Vec<_> = model.survey.files.iter().map(|it| &it.source).filter(|it| may_have_one(&it.text)).collect();
    if !files.is_empty() {
        let paths: FxHashSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let statements = statements(model.analysis).filter(|(span, _)| paths.contains(span.source.path.as_str()));
        let mut statements = statements.into_group_map_by(|(span, _)| span.source.path.as_str());
        found.extend(
            files
                .into_iter()
                .flat_map(|file| in_script(file, statements.remove(file.path.as_str()).unwrap_or_default())),
        );
    }
    found.sort_by_cached_key(|it| (it.span.source.path.clone(), it.span.line()));
    found
}

fn may_have_one(text: &str) -> bool {
    ["errace", "ERRACE"].iter().any(|word| text.contains(word))
}

fn statements(analysis: &Analysis) -> impl Iterator<Item = (&Span, Dialect)> {
    let parsed = analysis.statements().map(|(_, statement)| (&statement.span, statement.dialect));
    parsed.chain(analysis.jobs.iter().flat_map(|job| &job.unparsed).map(|it| (&it.span, it.dialect)))
}

fn comments(source: &Arc<Source>) -> Vec<Allowance> {
    if !may_have_one(&source.text) {
        return Vec::new();
    }
    let comment = |found: regex::Captures| {
        let (whole, rest) = (found.get(1)?, found[2].split("*/").next()?);
        let (rules, reason) = rest.split_once([':', '：']).unwrap_or((rest, ""));
        let rules = rules.split([',', '，', '、', ' ', '\t']).filter(|rule| !rule.is_empty()).map(str::to_lowercase);
        let end = found.get(2)?.start() + rest.trim_end().len();
        Some(Allowance {
            span: source.span(whole.start()..end),
            rules: rules.unique().collect(),
            // Neither the quote that ends a program's string nor its `\n` is a reason.
            reason: reason.split("\\n").next()?.trim_matches(|c: char| c.is_whitespace() || "\"'\\".contains(c)).into(),
            covers: Vec::new(),
        })
    };
    COMMENT.captures_iter(&source.text).filter_map(comment).collect()
}

fn in_yaml(file: &Arc<Source>) -> Vec<Allowance> {
    let mut found = comments(file);
    if found.is_empty() {
        return found;
    }
    // Comments with nothing but a `---` after them belong to the document that follows.
    let (mut ends, mut at, mut has_content) = (vec![0], 0, false);
    for line in file.text.split_inclusive('\n') {
        let is_mark = line.strip_prefix("---").is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace));
        if is_mark && std::mem::take(&mut has_content) {
            ends.push(at);
        }
        has_content |= line[if is_mark { 3 } else { 0 }..].trim().starts_with(|first| first != '#');
        at += line.len();
    }
    ends.push(at);
    for comment in &mut found {
        let next = ends.partition_point(|&end| end <= comment.span.range.start);
        comment.covers.push(file.span(ends[next - 1]..ends[next]));
    }
    found
}

/// A comment is looked for in each text of SQL that the file gave. One that is in none is the shell's or Python's.
fn in_script(file: &Arc<Source>, statements: Vec<(&Span, Dialect)>) -> Vec<Allowance> {
    // `None` where the words are in a string, and so no comment.
    let mut by_line: FxHashMap<usize, Option<Allowance>> = FxHashMap::default();
    let by_text = statements.iter().copied().into_group_map_by(|(span, _)| Arc::as_ptr(&span.source));
    for mut statements in by_text.into_values() {
        statements.sort_by_key(|(span, _)| span.range.start);
        let (source, dialect) = (&statements[0].0.source, statements[0].1);
        let layout = Layout::of(source, dialect);
        for comment in comments(source) {
            let entry = by_line.entry(comment.span.line()).or_default();
            if !layout.is_code(comment.span.range.start) {
                let covered = statement_of(&comment.span, &statements);
                entry.get_or_insert(comment).covers.extend(covered.cloned());
            }
        }
    }
    let mut found = Vec::new();
    for mut comment in comments(file) {
        let line = comment.span.line();
        if !by_line.contains_key(&line) {
            let spans = statements.iter().map(|(span, _)| *span).filter(|span| last_line(span) >= line);
            comment.covers = spans.min_set_by_key(|span| span.line().max(line)).into_iter().cloned().collect();
            found.push(comment);
        }
    }
    found.into_iter().chain(by_line.into_values().flatten()).collect()
}

/// The statement that holds the comment or ends on its line, else the next.
fn statement_of<'a>(comment: &Span, statements: &[(&'a Span, Dialect)]) -> Option<&'a Span> {
    let at = comment.range.start;
    let next = statements.partition_point(|(span, _)| span.range.start <= at);
    let holds = |span: &&Span| {
        let between = comment.source.text.get(span.range.end..at).unwrap_or_default();
        let after = comment.source.text[comment.range.end..].trim_start();
        !between.contains('\n') || (!between.contains(';') && after.starts_with(';'))
    };
    let before = next.checked_sub(1).map(|index| statements[index].0).filter(holds);
    before.or(statements.get(next).map(|(span, _)| *span))
}
