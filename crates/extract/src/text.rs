//! Text that remembers the file and line of each of its pieces.

use std::ops::{Deref, Range};
use std::rc::Rc;
use std::sync::Arc;

use terrace_sql::{Assembly, Source, Span, statement_ranges};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: Rc<str>,
    pub line: usize,
}

impl Place {
    pub fn new(path: &str, line: usize) -> Self {
        Self { path: path.into(), line }
    }

    /// A span here that shows `label`, since the line itself may hold a password.
    pub fn span(&self, label: &str) -> Span {
        Source::part(&*self.path, label, self.line.saturating_sub(1)).whole()
    }
}

/// A value that is not known is written `${name}`. A name that ends in `()` or starts with a digit is not the
/// script's own: it stands for a command's output or an argument.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    text: String,
    /// From each offset on, the text is at that place.
    places: Vec<(usize, Place)>,
}

impl Text {
    /// With Unix line ends, however the file was saved.
    pub fn of_file(file: &Source) -> Self {
        let start = Place::new(&file.path, 1);
        let (mut text, path) = (Self::at("", &start), start.path);
        let line_end = if file.text.contains('\n') { '\n' } else { '\r' };
        for (content, line) in file.text.split_terminator(line_end).zip(1..) {
            if !content.is_empty() {
                text.push_at(content.trim_end_matches('\r'), Place { path: Rc::clone(&path), line });
            }
            text.push_str("\n");
        }
        text
    }

    pub fn at(text: &str, place: &Place) -> Self {
        Self { text: text.to_owned(), places: vec![(0, place.clone())] }
    }

    /// The text, with `place` for as much of its start as has none.
    pub fn or_at(&self, place: &Place) -> Self {
        let mut text = Self::at("", place);
        text.push(self);
        text
    }

    pub fn unknown(name: &str) -> Self {
        Self::from(format!("${{{name}}}").as_str())
    }

    pub fn joined<'a>(texts: impl IntoIterator<Item = &'a Text>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, text) in texts.into_iter().enumerate() {
            joined.push_str(if index == 0 { "" } else { separator });
            joined.push(text);
        }
        joined
    }

    /// Adds text that counts as being where the text before it is.
    pub fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn push_at(&mut self, text: &str, place: Place) {
        self.places.push((self.text.len(), place));
        self.text.push_str(text);
    }

    pub fn push(&mut self, other: &Text) {
        self.push_slice(other, 0..other.len());
    }

    pub fn push_slice(&mut self, other: &Text, range: Range<usize>) {
        let Some(text) = other.text.get(range.clone()).filter(|text| !text.is_empty()) else { return };
        let first = other.places.partition_point(|(start, _)| *start <= range.start).saturating_sub(1);
        for (start, place) in other.places[first..].iter().take_while(|(start, _)| *start < range.end) {
            if self.places.last().is_none_or(|(_, last)| last != place) {
                self.places.push((self.text.len() + start.saturating_sub(range.start), place.clone()));
            }
        }
        self.text.push_str(text);
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::default();
        slice.push_slice(self, range);
        slice
    }

    /// `part` must be borrowed from this text, as the results of `trim` and `split` are.
    pub fn part(&self, part: &str) -> Self {
        let start = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        self.slice(start..start.saturating_add(part.len()))
    }

    /// Replaces the first `limit` occurrences. `None` if the result would be too long for a statement.
    pub fn replaced(&self, old: &str, new: &Text, limit: usize) -> Option<Self> {
        let (mut result, mut copied) = (Self::default(), 0);
        for (at, _) in self.match_indices(old).take(if old.is_empty() { 0 } else { limit }) {
            result.push_slice(self, copied..at);
            result.push(new);
            copied = at + old.len();
            result.fits()?;
        }
        result.push_slice(self, copied..self.len());
        Some(result)
    }

    /// Replaces each name between `open` and `close` that `value` knows. `None` if the result would be too long.
    pub fn filled(&self, open: &str, close: &str, value: impl Fn(&str) -> Option<Text>) -> Option<Self> {
        let (mut result, mut copied) = (Self::default(), 0);
        for (at, _) in self.match_indices(open) {
            let Some(name) = enclosed(&self[at + open.len()..], close).filter(|_| at >= copied) else { continue };
            let Some(value) = value(name.trim()) else { continue };
            result.push_slice(self, copied..at);
            result.push(&value);
            copied = at + open.len() + name.len() + close.len();
            result.fits()?;
        }
        result.push_slice(self, copied..self.len());
        Some(result)
    }

    pub fn fits(&self) -> Option<()> {
        (self.weight() <= 2 * terrace_sql::limits::MAX_FILE_BYTES).then_some(())
    }

    /// The same text with other letters, such as in upper case. Its lines stay apart.
    pub fn mapped(&self, map: impl Fn(&str) -> String) -> Self {
        let mut result = Self::default();
        for (text, place) in self.pieces() {
            result.places.extend(place.map(|place| (result.text.len(), place.clone())));
            result.push_str(&map(text));
        }
        result
    }

    pub fn place(&self, offset: usize) -> Place {
        let index = self.places.partition_point(|(start, _)| *start <= offset).saturating_sub(1);
        self.places.get(index).map(|(_, place)| place.clone()).unwrap_or_default()
    }

    /// The bytes of memory that a copy takes.
    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.len() + self.places.len() * size_of::<(usize, Place)>()
    }

    pub fn is_known(&self) -> bool {
        !self.contains("${")
    }

    /// The name, if the text is one unknown value and nothing else.
    pub fn unknown_name(&self) -> Option<&str> {
        self.trim().strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains('}'))
    }

    /// Whether the text is one unknown value, which the script has not named.
    pub fn is_nameless(&self) -> bool {
        self.unknown_name().is_some_and(|name| !is_name(name))
    }

    /// Whether the text is `other` and then more whole statements.
    pub fn extends(&self, other: &Text) -> bool {
        let is_whole = |text: &str| text.trim_end().ends_with(';');
        self.starts_with(&**other) && is_whole(self) && (is_whole(other) || other.trim().is_empty())
    }

    /// The file that holds most of the text.
    fn home(&self) -> Option<Rc<str>> {
        let mut shares = std::collections::BTreeMap::new();
        for (text, place) in self.pieces() {
            if let Some(place) = place {
                *shares.entry(&place.path).or_insert(0) += text.len();
            }
        }
        shares.into_iter().max_by_key(|(_, share)| *share).map(|(path, _)| Rc::clone(path))
    }

    /// The text as SQL, cut wherever a statement is from another file than the one before it.
    pub fn sources(&self, fallback: &Place) -> Vec<Arc<Source>> {
        if self.places.windows(2).all(|pair| pair[0].1.path == pair[1].1.path) {
            return vec![self.source(fallback)];
        }
        let (mut cuts, mut home, mut end) = (vec![0], None, 0);
        for statement in statement_ranges(self) {
            let own = self.slice(statement.clone()).home();
            if std::mem::replace(&mut home, own) != home && end > 0 {
                cuts.push(end);
            }
            end = statement.end;
        }
        cuts.push(self.len());
        cuts.windows(2).map(|ends| self.slice(ends[0]..ends[1]).source(fallback)).collect()
    }

    /// Pieces from other files than its home count as being on the line where they are used.
    fn source(&self, fallback: &Place) -> Arc<Source> {
        let path = self.home().unwrap_or_else(|| Rc::clone(&fallback.path));
        let line_of = |place: &Place| (place.path == path).then_some(place.line);
        let mut line = self.places.iter().find_map(|(_, place)| line_of(place)).unwrap_or(fallback.line);
        let mut assembly = Assembly::default();
        for (text, place) in self.pieces() {
            line = place.and_then(line_of).unwrap_or(line);
            assembly.push_on_line(text, line);
        }
        assembly.finish(&*path)
    }

    fn pieces(&self) -> impl Iterator<Item = (&str, Option<&Place>)> {
        let starts = [(0, None)].into_iter().chain(self.places.iter().map(|(start, place)| (*start, Some(place))));
        let ends = self.places.iter().map(|(start, _)| *start).chain([self.len()]);
        starts.zip(ends).map(|((start, place), end)| (&self.text[start..end], place))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), places: Vec::new() }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// The text before `close`. The search is short, so that many unclosed brackets cost linear time.
pub fn enclosed<'a>(text: &'a str, close: &str) -> Option<&'a str> {
    let (inner, _) = text[..text.floor_char_boundary(256)].split_once(close)?;
    (!inner.contains('\n')).then_some(inner)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Replaces each backslash and the letter after it, if `meaning` knows that letter.
pub fn unescape(text: &Text, meaning: impl Fn(char) -> Option<char>) -> Text {
    let (mut result, mut copied) = (Text::default(), 0);
    for (at, _) in text.match_indices('\\') {
        let Some(next) = text[at + 1..].chars().next().filter(|_| at >= copied) else { continue };
        let Some(meant) = meaning(next) else { continue };
        result.push_slice(text, copied..at);
        result.push_str(meant.encode_utf8(&mut [0; 4]));
        copied = at + 1 + next.len_utf8();
    }
    result.push_slice(text, copied..text.len());
    result
}

pub fn c_escape(letter: char) -> Option<char> {
    match letter {
        'n' | 'r' => Some('\n'),
        't' => Some('\t'),
        '\\' | '\'' | '"' => Some(letter),
        _ => None,
    }
}
