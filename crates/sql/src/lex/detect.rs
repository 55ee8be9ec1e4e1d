//! Telling a script's dialect from the marks in it. It must be known before the text is cut into tokens: in the wrong
//! one, `"amount"` is a string where it should be a column, and nothing fails.

use super::split::{comment_length, quoted_length};
use crate::Dialect::{self, *};
use crate::dialect::RUN;

/// For what other dialects also have, or what may be the name of a column.
const WEAK: u32 = 1;
const FAIR: u32 = 3;
const STRONG: u32 = 20;

/// What a word or sign suggests, given the one before it. Both are in lower case, and `"` is anything in those quotes.
fn mark(before: &[u8], item: &[u8]) -> Option<(Dialect, u32)> {
    Some(match (before, item) {
        (b"insert", b"overwrite") | (b"lateral", b"view") | (b"set", b"hive") => (Hive, FAIR),
        (b"stored", b"as") | (b"partitioned", b"by") | (b"row", b"format") => (Hive, FAIR),
        (b"set", b"spark") | (b"cache", b"table") | (b"using", b"parquet" | b"delta") => (Spark, STRONG),
        (b"set", b"odps") | (b"lifecycle", b"0") | (b"max_pt", b"(") => (MaxCompute, STRONG),
        (b"=", b"olap") | (b"aggregate", b"key") | (b"load" | b"with", b"label") => (Doris, 2 * STRONG),
        (b"buckets", b"0" | b"auto") => (Doris, 2 * STRONG),
        (_, b"auto_increment" | b"innodb" | b"myisam" | b"utf8mb4") | (b"duplicate", b"key") => (MySql, STRONG),
        (b"delimiter", b"$" | b"/") => (MySql, 2 * STRONG),
        (_, b"plpgsql" | b"search_path" | b"bigserial") | (b"on", b"conflict") => (Postgres, STRONG),
        (b"distributed", b"by" | b"randomly") | (b":", b":") | (b"character", b"varying") => (Postgres, FAIR),
        (b"$", b"$") | (b"\\", b"set" | b"timing" | b"echo") | (b"distinct", b"on") => (Postgres, FAIR),
        (b"." | b"from" | b"join" | b"into" | b"table" | b"update", b"\"") | (b"\"", b".") => (Postgres, WEAK),
        (b"varchar2" | b"nvarchar2", b"(") | (b"execute", b"immediate") => (Oracle, STRONG),
        (_, b"dbms_output" | b"serveroutput" | b"sqlerror" | b"pctfree") => (Oracle, STRONG),
        (b"connect", b"by") | (b"insert", b"all" | b"first") | (b"+", b")") => (Oracle, WEAK),
        (b"sysdate", next) if next != b"(" => (Oracle, 2 * WEAK),
        _ => return None,
    })
}

fn scores(text: &str) -> [u32; Dialect::ALL.len()] {
    let mut scores = [0_u32; Dialect::ALL.len()];
    let lower = text.as_bytes().to_ascii_lowercase();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let (mut at, mut before, mut has_backquotes) = (0, &b""[..], false);
    while let Some(&first) = lower.get(at) {
        let (length, item) = match first {
            b' ' | b'\t' | b'\r' | b'\n' => (1, None),
            b'-' | b'/' if let Some(length) = comment_length(&text[at..], &RUN) => (length.unwrap_or(text.len()), None),
            b'\'' | b'"' | b'`' => (quoted_length(&text[at..], true).unwrap_or(text.len()), Some(&lower[at..=at])),
            _ => {
                let length = lower[at..].iter().take_while(|byte| is_word(byte)).count().max(1);
                (length, Some(if first.is_ascii_digit() { &b"0"[..] } else { &lower[at..at + length] }))
            }
        };
        has_backquotes |= first == b'`';
        if let Some(item) = item {
            if let Some((dialect, weight)) = mark(before, item) {
                scores[dialect as usize] += weight;
            }
            before = item;
        }
        at += length;
    }
    if has_backquotes {
        (scores[Postgres as usize], scores[Oracle as usize]) = (0, 0);
    }
    scores
}

fn best(scores: [u32; Dialect::ALL.len()]) -> Option<Dialect> {
    Dialect::ALL.into_iter().rev().filter(|it| scores[*it as usize] > 0).max_by_key(|it| scores[*it as usize])
}

impl Dialect {
    /// The dialect that `text` shows most marks of. Plain SQL shows none.
    pub fn detect(text: &str) -> Option<Self> {
        best(scores(text))
    }

    /// The commonest of the dialects that files have shown. Of equals, Hive.
    pub fn usual(shown: impl IntoIterator<Item = Self>) -> Self {
        let mut files = [0; Self::ALL.len()];
        shown.into_iter().for_each(|dialect| files[dialect as usize] += 1);
        best(files).unwrap_or_default()
    }

    /// The dialect to read `text` in, if this is the project's. Hive is the default, so it says nothing of a file.
    pub(crate) fn for_text(self, text: &str) -> Option<Self> {
        let mut scores = scores(text);
        scores[self as usize] += if self == Hive { 0 } else { 2 * WEAK };
        best(scores)
    }
}
