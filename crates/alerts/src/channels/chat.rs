//! A letter as the text of a chat message: its users' words made harmless, and cut to size.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use terrace_messages::{message, one_line, shortened};

use crate::{Letter, Line};

/// With a title, one line of these fits the smallest message.
const MAX_LINE_CHARS: usize = 700;

/// How a service's messages are written and measured.
pub(super) struct Layout {
    pub separator: &'static str,
    pub bold: &'static str,
    /// Makes any text plain.
    pub plain: fn(&str) -> String,
    /// From a link's word and its address.
    pub link: fn(&str, &str) -> String,
    /// The size of two texts together must be the sum of theirs.
    pub size: fn(&str) -> usize,
}

pub(super) const MARKDOWN: Layout =
    Layout { separator: "\n\n", bold: "**", plain, link: |word, link| format!("[{word}]({link})"), size: str::len };

impl Layout {
    /// `title`, which is plain already, and as many whole lines as fit in `room`; then how many more there are.
    pub fn write(&self, title: &str, letter: &Letter, room: usize) -> String {
        let more = |count: usize| message!("alert-more", count = count).text(letter.language());
        let size = |part: &String| (self.size)(self.separator) + (self.size)(part);
        let word = message!("alert-link").text(letter.language());
        let title = format!("{0}{title}{0}", self.bold);
        let mut lines = letter.lines.iter().map(|line| self.line(line, &word)).collect_vec();
        let mut used = (self.size)(&title) + lines.iter().map(size).sum::<usize>();
        let mut ending = None;
        while used + ending.as_ref().map_or(0, size) > room
            && let Some(line) = lines.pop()
        {
            used -= size(&line);
            ending = Some(more(letter.lines.len() - lines.len()));
        }
        [title].into_iter().chain(lines).chain(ending).join(self.separator)
    }

    /// It starts with Terrace's own text, so that the user's cannot open a heading, a quotation or a list.
    fn line(&self, line: &Line, word: &str) -> String {
        let label = line.label.as_ref().map_or("•".to_owned(), |label| format!("{0}{label}{0}", self.bold));
        let text = (self.plain)(&shortened(&line.text, MAX_LINE_CHARS));
        [label, text].into_iter().chain(line.link.iter().map(|link| (self.link)(word, link))).join(" ")
    }
}

/// The bytes that `text` takes inside a JSON string.
pub(super) fn size_in_json(text: &str) -> usize {
    serde_json::json!(text).to_string().len() - "\"\"".len()
}

/// Text that can be no link, mention, tag or emphasis.
///
/// The services have no escape in common, and some show a backslash as it is. So a sign that could mean something
/// gives way to its full-width twin; `a <= b` and `dwd.order_item` stay as they are, to be copied.
pub(super) fn plain(text: &str) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<+[^\s=>\d]|&#?\w+;").expect("the pattern is a constant"));
    TAG.replace_all(&without_marks(text), |found: &Captures| widened(&found[0], |c| "<&".contains(c))).into_owned()
}

/// Like [`plain`], for a service that has its own escapes for `<` and `&`.
pub(super) fn without_marks(text: &str) -> String {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\[\]*`~@\\]|://|(?i:www)\.|\b_+|_+\b").expect("the pattern is a constant"));
    let is_mark = |c: char| c.is_ascii_punctuation() && c != '/';
    MARK.replace_all(&one_line(text), |found: &Captures| widened(&found[0], is_mark)).into_owned()
}

fn widened(text: &str, is_mark: impl Fn(char) -> bool) -> String {
    const TO_FULL_WIDTH: u32 = '！' as u32 - '!' as u32;
    text.chars().map(|c| char::from_u32(c as u32 + TO_FULL_WIDTH).filter(|_| is_mark(c)).unwrap_or(c)).collect()
}
