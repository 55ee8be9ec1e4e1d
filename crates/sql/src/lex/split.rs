//! Finding where statements, strings and comments end.
//!
//! A script is split before its variables are filled, because a `SET` changes those of the statements after it.

use std::ops::Range;

use super::{is_word, word_length};

/// One statement, without its `;` and the comments around it.
#[derive(Debug, Default)]
pub(crate) struct Piece {
    pub range: Range<usize>,
    pub comments: Vec<Range<usize>>,
}

/// The statements in `within`. A quote that is never closed spoils its own statement alone.
pub(crate) fn split(text: &str, within: Range<usize>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut current: Option<Piece> = None;
    // The arguments of a command may be paths such as `/data/*`.
    let mut in_command = false;
    // Remembered so that the search for an end fails only once for each kind.
    let mut unclosed: Vec<char> = Vec::new();
    let mut at = within.start;
    while let Some(first) = text[at..within.end].chars().next() {
        let rest = &text[at..within.end];
        let can_close = !unclosed.contains(&first);
        let comment = (can_close && !(in_command && first == '/')).then(|| comment_length(rest)).flatten();
        if let Some(Ok(length)) = comment {
            current.iter_mut().for_each(|piece| piece.comments.push(at..at + length));
            at += length;
            continue;
        }
        let length = match first {
            '\'' | '"' | '`' if can_close => quoted_length(rest, is_raw_prefix(&text[within.start..at], first)),
            _ if comment.is_some() => None,
            _ => Some(word_length(rest).max(first.len_utf8())),
        };
        let length = length.unwrap_or_else(|| {
            unclosed.push(first);
            1
        });
        if first == ';' {
            pieces.extend(current.take());
            in_command = false;
        } else if !is_blank(first) {
            let piece = current.get_or_insert_with(|| {
                in_command = ["set", "add", "dfs", "!"].iter().any(|word| word.eq_ignore_ascii_case(&rest[..length]));
                Piece { range: at..at, comments: Vec::new() }
            });
            piece.range.end = at + length;
        }
        at += length;
    }
    pieces.extend(current);
    pieces
}

fn is_raw_prefix(before: &str, quote: char) -> bool {
    quote != '`' && before.strip_suffix(['r', 'R']).is_some_and(|earlier| !earlier.ends_with(is_word))
}

/// A byte order mark is left inside a file when files are joined.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// The length of the comment or hint that `text` starts with, if it does; an error if it has no end.
pub(super) fn comment_length(text: &str) -> Option<Result<usize, ()>> {
    match text.as_bytes() {
        [b'-', b'-', ..] => Some(Ok(text.find(['\n', '\r']).unwrap_or(text.len()))),
        [b'/', b'*', ..] => Some(block_comment_length(text.as_bytes()).ok_or(())),
        _ => None,
    }
}

/// Comments nest, as in Spark.
fn block_comment_length(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match text.get(at..at + 2)? {
            b"*/" => (depth, at) = (depth - 1, at + 2),
            b"/*" => (depth, at) = (depth + 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

/// The length of the string or backquoted name that `text` starts with. Nothing is escaped in a `raw` one.
pub(super) fn quoted_length(text: &str, raw: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first()?;
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' if !raw && quote != b'`' => at += 2,
            byte if byte != quote => at += 1,
            _ if !raw && bytes.get(at + 1) == Some(&quote) => at += 2,
            _ => return Some(at + 1),
        }
    }
}
