//! Java's regular expressions on the `regex` crate. What that cannot do, such as look-around, is refused.

use std::fmt::Write;
use std::ops::Range;
use std::str::Chars;
use std::sync::OnceLock;

use arrow::array::{Array, BooleanArray, StringViewArray};
use regex::Regex;

use crate::automaton::Automaton;
use crate::error::{Result, invalid, refuse};

const LINE_END_SET: &str = r"\n\r\x{85}\x{2028}\x{2029}";
/// Java's `$` also matches before a last line break. A group with a name like this takes that break in, and is then
/// cut off the match.
const BREAK_GROUP: &str = "final_break_";
/// Fewer rows do not repay building an automaton.
const MIN_AUTOMATON_ROWS: usize = 1024;

pub(crate) struct JavaRegex {
    regex: Regex,
    automaton: OnceLock<Option<Automaton>>,
    /// Where each of the user's groups is among all groups, and where those for `$` are.
    groups: Vec<usize>,
    breaks: Vec<usize>,
}

/// Where each group matched. Group 0 is the whole.
pub(crate) type Groups = Vec<Option<Range<usize>>>;

impl JavaRegex {
    pub fn new(pattern: &str) -> Result<Self> {
        let translated = Translator::new(pattern).run();
        let translated = translated.or_else(|what| refuse(format!("{what} in the regular expression '{pattern}'")))?;
        let regex = Regex::new(&translated).or_else(|error| {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or_default();
            invalid(format!("the regular expression '{pattern}' cannot be used: {cause}"))
        })?;
        let names: Vec<_> = regex.capture_names().collect();
        let (breaks, groups) =
            (0..names.len()).partition(|&at| names[at].is_some_and(|name| name.starts_with(BREAK_GROUP)));
        Ok(Self { regex, automaton: OnceLock::new(), groups, breaks })
    }

    pub fn group_count(&self) -> usize {
        self.groups.len() - 1
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex.is_match(text)
    }

    pub fn each_is_match(&self, texts: &StringViewArray) -> BooleanArray {
        if texts.len() >= MIN_AUTOMATON_ROWS {
            self.automaton.get_or_init(|| Automaton::new(self.regex.as_str()));
        }
        match self.automaton.get() {
            Some(Some(automaton)) => automaton.matches(texts, |text| self.is_match(text)),
            _ => BooleanArray::from_unary(texts, |text| self.is_match(text)),
        }
    }

    /// Unlike the crate's own iterators, Java's finds an empty match right after another match.
    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, Groups)> + 'a {
        let (mut start, mut found) = (0, self.regex.capture_locations());
        std::iter::from_fn(move || {
            let whole = (start <= text.len()).then(|| self.regex.captures_read_at(&mut found, text, start))??;
            let end =
                self.breaks.iter().filter_map(|&at| found.get(at)).fold(whole.end(), |end, (from, _)| end.min(from));
            start = if end > whole.start() { end } else { end + text[end..].chars().next().map_or(1, char::len_utf8) };
            let groups = self.groups.iter().map(|&at| found.get(at).map(|(from, to)| from.min(end)..to.min(end)));
            Some((whole.start()..end, groups.collect()))
        })
    }
}

/// The error names what cannot be translated.
type Translation<T> = std::result::Result<T, String>;

struct Translator<'a> {
    rest: Chars<'a>,
    out: String,
    open_classes: usize,
    /// For each open group, whether `.` matches a line break.
    dot_all: Vec<bool>,
}

impl<'a> Translator<'a> {
    fn new(pattern: &'a str) -> Self {
        Self { rest: pattern.chars(), out: String::new(), open_classes: 0, dot_all: vec![false] }
    }

    fn run(mut self) -> Translation<String> {
        while let Some(letter) = self.rest.next() {
            match letter {
                '\\' => self.escape()?,
                '[' => self.open_class(),
                _ if self.open_classes > 0 => self.in_class(letter),
                '(' => self.open_group()?,
                ')' if self.dot_all.len() > 1 => {
                    self.dot_all.pop();
                    self.out.push(')');
                }
                '.' if self.dot_all.last() != Some(&true) => self.push(format_args!("[^{LINE_END_SET}]")),
                '$' => self.end_of_text(),
                '*' | '+' | '?' | '}' if self.sees("+") && (letter != '}' || self.out.ends_with(char::is_numeric)) => {
                    return Err("a possessive quantifier".into());
                }
                _ => self.out.push(letter),
            }
        }
        Ok(self.out)
    }

    fn sees(&self, text: &str) -> bool {
        self.rest.as_str().starts_with(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.as_str().strip_prefix(text).map(|rest| self.rest = rest.chars()).is_some()
    }

    /// Reads up to and past `end`, or to the end of the pattern.
    fn until(&mut self, end: &str) -> &'a str {
        let (before, after) = self.rest.as_str().split_once(end).unwrap_or((self.rest.as_str(), ""));
        self.rest = after.chars();
        before
    }

    fn push(&mut self, text: impl std::fmt::Display) {
        self.out.write_fmt(format_args!("{text}")).unwrap_or_default();
    }

    fn literal(&mut self, letter: char) {
        self.push(format_args!(r"\x{{{:x}}}", u32::from(letter)));
    }

    fn end_of_text(&mut self) {
        let number = self.out.len();
        self.push(format_args!(r"(?:(?<{BREAK_GROUP}{number}>\r\n|[{LINE_END_SET}])?\z)"));
    }

    fn open_class(&mut self) {
        self.open_classes += 1;
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        if self.eat("]") {
            self.literal(']');
        }
    }

    fn in_class(&mut self, letter: char) {
        let before_class = ["[", "]", r"\d", r"\s", r"\w"].iter().any(|next| self.sees(next));
        match letter {
            ']' => {
                self.open_classes -= 1;
                self.out.push(']');
            }
            '-' if before_class || self.out.ends_with([']', '[', '-']) || self.out.ends_with("[^") => self.literal('-'),
            // These would start a POSIX class or a set operation.
            ':' | '~' => self.literal(letter),
            _ => self.out.push(letter),
        }
    }

    fn open_group(&mut self) -> Translation<()> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.sees(start)) {
            return Err("look-ahead or look-behind".into());
        }
        let mut dot_all = self.dot_all.last() == Some(&true);
        self.out.push('(');
        if !self.sees("?<") && self.eat("?") {
            let rest = self.rest.as_str();
            let flags = &rest[..rest.find([':', ')']).unwrap_or(rest.len())];
            if let Some(flag) = flags.chars().find(|flag| !"is-".contains(*flag)) {
                return Err(format!("`(?{flag}`"));
            }
            if flags.contains('i')
                && rest.chars().any(|letter| !letter.is_ascii() && (letter.is_lowercase() || letter.is_uppercase()))
            {
                return Err("`(?i)` before a letter outside ASCII, whose case Java does not ignore,".into());
            }
            dot_all = flags.find('s').map_or(dot_all, |at| !flags[..at].contains('-'));
            self.eat(flags);
            self.push(format_args!("?{flags}"));
            if self.eat(")") {
                self.out.push(')');
                self.dot_all.pop();
            }
        }
        self.dot_all.push(dot_all);
        Ok(())
    }

    fn escape(&mut self) -> Translation<()> {
        let letter = self.rest.next().ok_or("a backslash at the end")?;
        let not = if letter.is_uppercase() { "^" } else { "" };
        match letter {
            'd' | 'D' => self.push(format_args!("[{not}0-9]")),
            'w' | 'W' => self.push(format_args!("[{not}0-9A-Za-z_]")),
            's' | 'S' => self.push(format_args!(r"[{not} \t-\r]")),
            'h' | 'H' => self.push(format_args!(r"[{not}\t\x{{180e}}\p{{Zs}}]")),
            'v' | 'V' => self.push(format_args!(r"[{not}\x0b\x0c{LINE_END_SET}]")),
            'p' | 'P' => self.property(not)?,
            'b' | 'B' | 'A' | 'z' | 't' | 'n' | 'r' | 'f' | 'a' | 'x' | 'u' => self.push(format_args!(r"\{letter}")),
            'Z' => self.end_of_text(),
            'e' => self.literal('\x1b'),
            'Q' => self.until(r"\E").chars().for_each(|quoted| self.literal(quoted)),
            '0' => {
                let rest = self.rest.as_str();
                let octal = |length| Some((length, u8::from_str_radix(rest.get(..length)?, 8).ok()?));
                let (length, code) = (1..=3).rev().find_map(octal).ok_or(r"`\0` without digits")?;
                self.eat(&rest[..length]);
                self.literal(code.into());
            }
            '1'..='9' | 'k' => return Err("a back-reference".into()),
            _ if letter.is_ascii_alphabetic() => return Err(format!(r"`\{letter}`")),
            _ => self.literal(letter),
        }
        Ok(())
    }

    fn property(&mut self, not: &str) -> Translation<()> {
        const POSIX: &str = "Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space";
        let name = if self.eat("{") { self.until("}").to_owned() } else { self.rest.next().into_iter().collect() };
        match name.strip_prefix("Is").or_else(|| name.strip_prefix("script=")) {
            Some(script) => self.push(format_args!(r"[{not}\p{{{script}}}]")),
            None if name.len() <= 2 => self.push(format_args!(r"[{not}\p{{{name}}}]")),
            None if POSIX.split(' ').any(|known| known == name) => {
                self.push(format_args!("[{not}[:{}:]]", name.to_lowercase()))
            }
            None => return Err(format!(r"`\p{{{name}}}`")),
        }
        Ok(())
    }
}
