//! Finding where statements, strings and comments end.
//!
//! A script is split before its variables are filled, because a `SET` changes those of the statements after it.

use std::ops::Range;

use super::{foreign, word_length};
use crate::dialect::Syntax;

/// One statement, without its `;` and the comments around it.
#[derive(Debug, Default)]
pub(crate) struct Piece {
    pub range: Range<usize>,
    pub comments: Vec<Range<usize>>,
    pub has_open_comment: bool,
    /// Whether it is between the `$$` marks of a function.
    pub in_body: bool,
}

/// The statements in `within`. A quote that is never closed spoils its own statement alone.
pub(crate) fn split(text: &str, within: Range<usize>, syntax: &Syntax) -> Vec<Piece> {
    let text = &text[..within.end];
    let mut pieces = Vec::new();
    let mut current: Option<Piece> = None;
    // The arguments of a command may be paths such as `/data/*`.
    let mut in_command = false;
    // Remembered so that the search for an end fails only once for each kind.
    let mut unclosed: Vec<char> = Vec::new();
    let mut client = foreign::Client::default();
    let mut at = within.start;
    while let Some(first) = text[at..].chars().next() {
        if is_blank(first) {
            at += first.len_utf8();
            continue;
        }
        let rest = &text[at..];
        if let Some(piece) = &mut current
            && !client.has_delimiter()
            && let length @ 1.. = plain_length(rest)
        {
            at += length;
            piece.range.end = at;
            continue;
        }
        let can_close = !unclosed.contains(&first);
        let is_argument = in_command && matches!(first, '/' | '#');
        let comment = (can_close && !is_argument).then(|| comment_length(rest, syntax)).flatten();
        if let Some(Ok(length)) = comment {
            current.iter_mut().for_each(|piece| piece.comments.push(at..at + length));
            at += length;
            continue;
        }
        let statement = current.as_ref().map(|piece| &text[piece.range.clone()]);
        let ending = syntax.extended.then(|| client.ending(text, at, statement, syntax)).flatten();
        if let Some(length) = ending.or((first == ';').then_some(1)) {
            pieces.extend(current.take());
            in_command = false;
            at += length;
            continue;
        }
        let length = match literal(rest, syntax) {
            Some(literal) if !unclosed.contains(&literal.quote) => literal.length(rest).ok_or(literal.quote),
            _ if comment.is_some() => Err(first),
            _ => Ok(word_length(rest, syntax).max(first.len_utf8())),
        };
        let length = length.unwrap_or_else(|opening| {
            unclosed.push(opening);
            1
        });
        let piece = current.get_or_insert_with(|| {
            in_command = ["set", "add", "dfs", "!"].iter().any(|word| word.eq_ignore_ascii_case(&rest[..length]));
            Piece { range: at..at, in_body: client.in_body(), ..Piece::default() }
        });
        at += length;
        piece.range.end = at;
        piece.has_open_comment |= comment.is_some();
    }
    pieces.extend(current);
    pieces
}

/// How much of `text` can be passed over at once. It ends in punctuation, so no word or prefix of a quote is cut.
fn plain_length(text: &str) -> usize {
    let mut length = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b',' | b'(' | b')' | b'.' | b'=' => length = at + 1,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => {}
            // Words with no punctuation after them would otherwise be scanned again from each one.
            b' ' | b'\n' if length > 0 => {}
            _ => break,
        }
    }
    length
}

/// How a string or a quoted name is written.
#[derive(Clone, Copy)]
pub(super) struct Literal {
    /// The bytes before the quote, as in `r'…'`.
    pub prefix: usize,
    pub quote: char,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// With backslash escapes and doubled quotes.
    Escaped,
    /// With doubled quotes alone.
    Plain,
    /// Ends at the first quote.
    Raw,
    /// PostgreSQL's `$tag$ … $tag$` and Oracle's `q'[ … ]'`, with the length of the mark at each end.
    Marked(usize),
}

/// The literal that `text` starts with, if it does.
pub(super) fn literal(text: &str, syntax: &Syntax) -> Option<Literal> {
    let usual = if syntax.backslash_escapes { Form::Escaped } else { Form::Plain };
    let (prefix, form) = match text.as_bytes() {
        [b'`', ..] => (0, Form::Plain),
        [b'\'' | b'"', ..] => (0, usual),
        [b'r' | b'R', b'\'' | b'"', ..] if syntax.backslash_escapes => (1, Form::Raw),
        _ if !syntax.extended => return None,
        [b'n' | b'N' | b'b' | b'B', b'\'', ..] => (1, usual),
        [b'e' | b'E', b'\'', ..] if syntax.dollar_quotes => (1, Form::Escaped),
        [b'q' | b'Q', b'\'', b'!'..=b'~', ..] if !syntax.backslash_escapes => (1, Form::Marked(2)),
        [b'$', ..] if syntax.dollar_quotes => (0, Form::Marked(foreign::dollar_mark(text)?.len())),
        _ => return None,
    };
    Some(Literal { prefix, quote: text.as_bytes()[prefix].into(), form })
}

impl Literal {
    /// With its prefix and quotes. `None` if it is never closed.
    pub fn length(self, text: &str) -> Option<usize> {
        let text = &text[self.prefix..];
        let length = match self.form {
            Form::Escaped | Form::Plain => quoted_length(text, self.form == Form::Escaped)?,
            Form::Raw => text[1..].find(self.quote)? + 2,
            Form::Marked(mark) if self.quote == '$' => text[mark..].find(&text[..mark])? + 2 * mark,
            Form::Marked(mark) => {
                let open = &text[1..mark];
                let close = "([{<".find(open).map_or(open, |at| &")]}>"[at..=at]);
                text[mark..].find(&format!("{close}'"))? + 2 * mark
            }
        };
        Some(self.prefix + length)
    }
}

/// A byte order mark is left inside a file when files are joined.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

pub(super) fn line_length(text: &str) -> usize {
    text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(text.len())
}

/// The length of the comment or hint that `text` starts with, if it does; an error if it has no end.
pub(super) fn comment_length(text: &str, syntax: &Syntax) -> Option<Result<usize, ()>> {
    match text.as_bytes() {
        [b'-', b'-', ..] => Some(Ok(line_length(text))),
        [b'/', b'*', ..] if syntax.nested_comments => Some(nested_comment_length(text.as_bytes()).ok_or(())),
        [b'/', b'*', ..] => Some(text[2..].find("*/").map(|end| end + 4).ok_or(())),
        [b'#', ..] if syntax.hash_comments && !text.starts_with("#{") => Some(Ok(line_length(text))),
        _ => None,
    }
}

fn nested_comment_length(text: &[u8]) -> Option<usize> {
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

/// The length of the string or quoted name that `text` starts with. Nothing is escaped in backquotes.
pub(super) fn quoted_length(text: &str, escapes: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first()?;
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' if escapes && quote != b'`' => at += 2,
            byte if byte != quote => at += 1,
            _ if bytes.get(at + 1) == Some(&quote) => at += 2,
            _ => return Some(at + 1),
        }
    }
}
