//! Words: quotes, escapes, variables and substitutions.
//!
//! They are read here and not by the grammar, which misreads some without an error: `$a-1`, a line continued inside a
//! word, two backquoted commands in a row.

use super::syntax::{Parameter, Part, Piece, Target, Word};
use super::tokens::Scanner;
use crate::collector::Step;
use crate::text::{Text, c_escape, enclosed, is_name, unescape};

const OPERATORS: [&str; 21] = [
    ":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "//", "/#", "/%", "/", "^^", "^", ",,", ",", ":",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Command,
    Quotes,
    HereDocument,
    /// The operand of `${…}`, up to one of these.
    Operand(&'static [u8]),
    /// The default of a `${x:-…}` that is in quotes, where `'` is a letter like any other.
    QuotedDefault,
}

impl Within {
    fn is_quoted(self) -> bool {
        matches!(self, Self::Quotes | Self::HereDocument | Self::QuotedDefault)
    }
}

impl Scanner<'_, '_> {
    pub fn word(&mut self) -> Step<Word> {
        if self.eat("<(") || self.eat(">(") {
            let piece = Piece::OutputFile(self.nested(|scanner| scanner.block(true))?);
            return Ok(Word { parts: vec![Part { piece, quoted: true }], target: None });
        }
        let mut word = Word { target: self.target(), parts: Vec::new() };
        if word.target.is_some() {
            let end = self.at + self.rest().find('=').map_or(0, |at| at + 1);
            self.literal(self.at..end, false, &mut word.parts);
            self.at = end;
            if self.eat("(") {
                word.parts.push(Part { piece: Piece::Array(self.nested(Self::array)?), quoted: true });
                return Ok(word);
            }
        }
        word.parts.extend(self.parts(Within::Command)?);
        Ok(word)
    }

    fn target(&self) -> Option<Target> {
        let (name, rest) = self.rest().split_at(name_length(self.rest()));
        let index = rest.strip_prefix('[').and_then(|rest| enclosed(rest, "]")).filter(|index| !index.contains('='));
        let rest = &rest[index.map_or(0, |index| index.len() + 2)..];
        let append = rest.starts_with("+=");
        (is_name(name) && (append || rest.starts_with('='))).then(|| Target {
            name: name.to_owned(),
            index: index.map(str::to_owned),
            append,
        })
    }

    fn array(&mut self) -> Step<Vec<Word>> {
        let (start, mut items) = (self.at, Vec::new());
        loop {
            self.skip_blanks();
            match self.peek() {
                Some(b'\n') => self.at += 1,
                Some(b')' | b'(' | b';' | b'&' | b'|' | b'<' | b'>') | None => break,
                _ => items.push(Word { parts: self.parts(Within::Command)?, target: None }),
            }
        }
        self.close(")", start);
        Ok(items)
    }

    pub fn parts(&mut self, within: Within) -> Step<Vec<Part>> {
        let quoted = within.is_quoted();
        let (mut parts, mut start) = (Vec::new(), self.at);
        while let Some(byte) = self.peek() {
            let before = self.text.as_bytes()[start..self.at].last().copied();
            match (within, byte) {
                // A pattern such as `@(a|b)`.
                (Within::Command, b'(') if before.is_some_and(|before| b"?*+@!".contains(&before)) => {
                    self.at += enclosed(self.rest(), ")").map_or(1, |pattern| pattern.len() + 1);
                }
                (Within::Command, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>') => break,
                (Within::Quotes, b'"') | (Within::QuotedDefault, b'}') => break,
                (Within::Operand(ends), _) if ends.contains(&byte) => break,
                (_, b'\'') if quoted => self.at += 1,
                (Within::HereDocument, b'"') => self.at += 1,
                (_, b'\'' | b'"' | b'\\' | b'$' | b'`') => {
                    self.literal(start..self.at, quoted, &mut parts);
                    self.at += 1;
                    self.special(byte, within, &mut parts)?;
                    start = self.at;
                }
                _ => self.at += 1,
            }
        }
        self.literal(start..self.at, quoted, &mut parts);
        self.out.spend(0)?;
        Ok(parts)
    }

    /// What follows a quote, a backslash or a dollar sign.
    fn special(&mut self, opener: u8, within: Within, parts: &mut Vec<Part>) -> Step {
        self.out.spend(0)?;
        let quoted = within.is_quoted();
        let start = self.at;
        let piece = match opener {
            b'\\' => {
                let next = self.rest().chars().next();
                let escapes = |c| !quoted || "$`\\\n".contains(c) || c == '"' && within != Within::HereDocument;
                let Some(next) = next.filter(|c| escapes(*c)) else {
                    self.literal(start - 1..start, true, parts);
                    return Ok(());
                };
                self.at += next.len_utf8();
                if next == '\n' {
                    return Ok(());
                }
                Piece::Literal(self.text.slice(start..self.at))
            }
            b'\'' => Piece::Literal(self.until(b'\'', false)),
            b'"' => {
                parts.push(Part { piece: Piece::Literal(Text::default()), quoted: true });
                parts.extend(self.parts(Within::Quotes)?);
                self.close("\"", start);
                return Ok(());
            }
            b'`' => {
                let escaped = if within == Within::Quotes { "$`\\\"" } else { "$`\\" };
                let script = unescape(&self.until(b'`', true), |c| escaped.contains(c).then_some(c));
                Piece::Output(self.inner(&script, |scanner| scanner.block(false))?)
            }
            _ if !quoted && self.eat("'") => {
                parts.push(Part { piece: Piece::Literal(unescape(&self.until(b'\'', true), c_escape)), quoted: true });
                return Ok(());
            }
            _ if !quoted && self.peek() == Some(b'"') => return Ok(()),
            _ => self.dollar(quoted)?,
        };
        parts.push(Part { quoted: quoted || matches!(piece, Piece::Literal(_)), piece });
        Ok(())
    }

    fn dollar(&mut self, quoted: bool) -> Step<Piece> {
        let start = self.at;
        if let Some(sum) = self.arithmetic() {
            return Ok(Piece::Arithmetic(sum));
        }
        if let Some(sum) = self.rest().strip_prefix('[').and_then(|rest| enclosed(rest, "]")) {
            self.at += sum.len() + 2;
            return Ok(Piece::Arithmetic(self.text.part(sum)));
        }
        if self.eat("(") {
            return Ok(Piece::Output(self.nested(|scanner| scanner.block(true))?));
        }
        if self.eat("{") {
            return self.nested(|scanner| scanner.braced(quoted));
        }
        let length = match self.peek() {
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!') => 1,
            _ => name_length(self.rest()),
        };
        self.at += length;
        Ok(match length {
            0 => Piece::Literal(self.text.slice(start - 1..start)),
            _ => Piece::Parameter(Box::new(Parameter {
                name: self.text[start..self.at].to_owned(),
                ..Default::default()
            })),
        })
    }

    fn braced(&mut self, quoted: bool) -> Step<Piece> {
        let start = self.at;
        let prefix = self.rest().chars().next().filter(|c| "!#".contains(*c) && !self.rest()[1..].starts_with('}'));
        self.at += usize::from(prefix.is_some());
        let length = if self.rest().starts_with(['@', '*', '#', '?', '$']) { 1 } else { name_length(self.rest()) };
        let name = self.rest()[..length].to_owned();
        self.at += length;
        let index = self.rest().strip_prefix('[').and_then(|rest| enclosed(rest, "]")).map(str::to_owned);
        self.at += index.as_ref().map_or(0, |index| index.len() + 2);
        let operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        let is_plain = operator.is_empty() && self.peek() == Some(b'}');
        let (ends, separator): (&[u8], _) = match operator {
            ":" => (b":}", ":"),
            _ if operator.starts_with('/') => (b"/}", "/"),
            _ => (b"}", "}"),
        };
        let within =
            if quoted && operator.ends_with(['-', '=', '+']) { Within::QuotedDefault } else { Within::Operand(ends) };
        let mut operands = vec![Word { parts: self.parts(within)?, target: None }];
        if separator != "}" && self.eat(separator) {
            operands.push(Word { parts: self.parts(Within::Operand(b"}"))?, target: None });
        }
        let written = &self.text[start..self.at];
        // Such as `${hiveconf:day}`, which is meant for the engine.
        let is_foreign = operator == ":" && ["hiveconf", "hivevar", "env", "system", "var"].contains(&name.as_str());
        let piece = if is_foreign || name.is_empty() || operator.is_empty() && !is_plain {
            let is_simple = written.chars().all(|c| c.is_alphanumeric() || "_:.()".contains(c));
            Piece::Unknown(if is_simple { written } else { "value()" }.to_owned())
        } else {
            Piece::Parameter(Box::new(Parameter { name, index, prefix, operator, operands }))
        };
        self.close("}", start);
        Ok(piece)
    }

    /// Passes `((…))`, if that is what comes next, and gives what is inside.
    pub fn arithmetic(&mut self) -> Option<Text> {
        let inner = self.rest().strip_prefix("((")?;
        let mut depth = 1;
        let closes = |byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        };
        let end = inner.bytes().take(512).position(closes).filter(|end| inner[end + 1..].starts_with(')'))?;
        self.at += end + 4;
        Some(self.text.part(&inner[..end]))
    }

    /// The text before the next `end`, which is passed.
    fn until(&mut self, end: u8, escapes: bool) -> Text {
        let start = self.at;
        while let Some(byte) = self.peek().filter(|byte| *byte != end) {
            self.at = (self.at + 1 + usize::from(escapes && byte == b'\\')).min(self.text.len());
        }
        let text = self.text.slice(start..self.at);
        self.close(&char::from(end).to_string(), start);
        text
    }

    fn literal(&self, range: std::ops::Range<usize>, quoted: bool, parts: &mut Vec<Part>) {
        if !range.is_empty() {
            parts.push(Part { piece: Piece::Literal(self.text.slice(range)), quoted });
        }
    }
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
