//! A file's text, and places in it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, GB18030, UTF_8};
use sqlparser::tokenizer::{Location, Span as TreeSpan};

use crate::Diagnostic;
use crate::limits::MAX_FILE_BYTES;

/// With more faults than one in so many bytes, a file is in another encoding, or is no text at all.
const BYTES_PER_FAULT: usize = 20;

#[derive(Debug)]
pub struct Source {
    /// As messages show it: relative to the project, with `/`. Empty for text that came from no file.
    pub path: String,
    pub text: String,
    lines: Lines,
    line_starts: OnceLock<Vec<usize>>,
}

/// How the text's lines are numbered in its file.
#[derive(Debug, PartialEq, Eq)]
enum Lines {
    After(usize),
    /// From each offset on, the text is on that line.
    Listed(Vec<(usize, usize)>),
}

/// SQL put together from pieces of a shell script, a Python program or XML. Each piece keeps its line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Assembly {
    text: String,
    lines: Vec<(usize, usize)>,
}

impl Assembly {
    /// Adds text that starts on `line` of the file, counted from 1, and whose line breaks are the file's.
    pub fn push_lines(&mut self, text: &str, line: usize) {
        text.split_inclusive('\n').zip(line..).for_each(|(text, line)| self.push_on_line(text, line));
    }

    /// Adds text that is all on one `line` of the file, such as what `\n` or `&#xa;` stands for.
    pub fn push_on_line(&mut self, text: &str, line: usize) {
        if !text.is_empty() && self.lines.last().is_none_or(|(_, last)| *last != line) {
            self.lines.push((self.text.len(), line));
        }
        self.text.push_str(text);
    }

    pub fn append(&mut self, other: &Assembly) {
        let ends = other.lines.iter().skip(1).map(|(start, _)| *start).chain([other.text.len()]);
        other.lines.iter().zip(ends).for_each(|(&(start, line), end)| self.push_on_line(&other.text[start..end], line));
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A span of the result has the assembled text, and the path and line of the file.
    pub fn finish(self, path: impl Into<String>) -> Arc<Source> {
        Source::numbered(path.into(), self.text, Lines::Listed(self.lines))
    }
}

impl Source {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::part(path, text, 0)
    }

    /// Text from further down a file, such as SQL in YAML. Its lines are numbered as they are in that file.
    pub fn part(path: impl Into<String>, text: impl Into<String>, lines_before: usize) -> Arc<Self> {
        Self::numbered(path.into(), text.into(), Lines::After(lines_before))
    }

    fn numbered(path: String, text: String, lines: Lines) -> Arc<Self> {
        Arc::new(Self { path, text, lines, line_starts: OnceLock::new() })
    }

    /// Reads `file`, which messages will call `path`.
    pub fn read(file: &Path, path: impl Into<String>) -> Result<Arc<Self>, Diagnostic> {
        let path = path.into();
        Self::decode(&path, &bytes_of(file, &path)?)
    }

    /// The same for a file that will not be run, which may have a few bytes that are no text. Editors that cut a
    /// comment in the middle of a character leave those. Each becomes U+FFFD, which is an error anywhere in a name.
    pub fn read_damaged(file: &Path, path: impl Into<String>) -> Result<Arc<Self>, Diagnostic> {
        let path = path.into();
        Self::decode_damaged(&path, &bytes_of(file, &path)?)
    }

    /// As [`Self::read_damaged`], for bytes that are at hand.
    pub fn decode_damaged(path: impl Into<String>, bytes: &[u8]) -> Result<Arc<Self>, Diagnostic> {
        Self::decode_with(path.into(), bytes, bytes.len() / BYTES_PER_FAULT)
    }

    /// Accepts UTF-8, UTF-16 with a byte order mark, and GBK.
    pub fn decode(path: impl Into<String>, bytes: &[u8]) -> Result<Arc<Self>, Diagnostic> {
        Self::decode_with(path.into(), bytes, 0)
    }

    pub(crate) fn decode_with(path: String, bytes: &[u8], max_faults: usize) -> Result<Arc<Self>, Diagnostic> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Diagnostic::new(format!("{path} is larger than {} MB", MAX_FILE_BYTES >> 20))
                .help("split it, or list it under `exclude` in terrace.yaml; rows belong in a data file"));
        }
        // A byte order mark overrides the encoding that is named.
        let decode = |encoding: &'static Encoding| match encoding.decode(bytes) {
            (text, _, true) => (text.matches(char::REPLACEMENT_CHARACTER).count(), text),
            (text, ..) => (0, text),
        };
        let (faults, text) = match decode(UTF_8) {
            clean @ (0, _) => clean,
            faulty => std::cmp::min_by_key(faulty, decode(GB18030), |(faults, _)| *faults),
        };
        if faults > max_faults || text.contains('\0') {
            return Err(Diagnostic::new(format!("{path} is not text in UTF-8, GBK or UTF-16 with a byte order mark"))
                .help("save it as UTF-8"));
        }
        Ok(Self::new(path, text))
    }

    /// The bytes in `range`, widened to whole characters and cut at the end of the text.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        Span { source: Arc::clone(self), range: start..self.text.ceil_char_boundary(range.end).max(start) }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0..self.text.len())
    }

    /// The place of a node of a syntax tree that was parsed from this text.
    pub fn locate(self: &Arc<Self>, node: TreeSpan) -> Span {
        self.span(self.offset(node.start)..self.offset(node.end))
    }

    /// Columns count bytes, so that going to and from an offset does not depend on the length of the line.
    pub(crate) fn location(&self, offset: usize) -> Location {
        self.location_near(offset, &mut 0)
    }

    /// Tries the line of index `near` first, and leaves in it the one that was found.
    pub(crate) fn location_near(&self, offset: usize, near: &mut usize) -> Location {
        let starts = self.line_starts();
        if offset < starts[*near] || starts.get(*near + 1).is_some_and(|&next| next <= offset) {
            *near = starts.partition_point(|&start| start <= offset) - 1;
        }
        Location::new(*near as u64 + 1, (offset - starts[*near] + 1) as u64)
    }

    fn offset(&self, location: Location) -> usize {
        let line_start = self.line_starts().get((location.line as usize).saturating_sub(1));
        line_start.map_or(self.text.len(), |start| start + (location.column as usize).saturating_sub(1))
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }
}

/// One byte more than a file may have is enough to refuse it.
fn bytes_of(file: &Path, path: &str) -> Result<Vec<u8>, Diagnostic> {
    let read = |file: File| {
        let limit = MAX_FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
        file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
    };
    File::open(file).and_then(read).map_err(|error| Diagnostic::new(format!("cannot read {path}: {error}")))
}

/// A place in a file. Prints as `file:line`.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        match &self.source.lines {
            Lines::After(before) => before + self.source.location(self.range.start).line as usize,
            Lines::Listed(lines) => {
                let started = lines.partition_point(|(start, _)| *start <= self.range.start);
                lines[..started].last().map_or(1, |(_, line)| *line)
            }
        }
    }

    pub fn text(&self) -> &str {
        self.source.text.get(self.range.clone()).unwrap_or_default()
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && self.source.path == other.source.path && self.source.lines == other.source.lines
    }
}

impl Eq for Span {}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.source.path.as_str() {
            "" => write!(f, "line {}", self.line()),
            path => write!(f, "{path}:{}", self.line()),
        }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} ({:?})", self.range)
    }
}
