//! Cuts a script into tokens, and writes its outline for the grammar.
//!
//! In the outline each word is an `x`, and only keywords and operators are themselves. So nothing in a string or a
//! here-document can mislead the grammar, which would end `<<END` at a line that begins with SQL's `END`.

use std::collections::BTreeMap;

use super::outline;
use super::syntax::{Block, Part, Piece, Redirect, Word};
use super::words::Within;
use crate::collector::{Collector, Step};
use crate::shape;
use crate::text::Text;

const KEYWORDS: [&str; 15] =
    ["if", "then", "elif", "else", "fi", "for", "while", "until", "do", "done", "case", "esac", "function", "{", "}"];
const OPERATORS: [&str; 11] = [";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")"];
const REDIRECTS: [&str; 12] = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];

pub enum Token {
    Word(Word),
    Redirect(Redirect),
    Sql(Text),
    Arithmetic(Text),
}

#[derive(Default)]
pub struct Outline {
    pub text: String,
    /// By their offsets in the outline.
    pub tokens: BTreeMap<usize, Token>,
    /// The redirects after a compound command, by the offset of its end.
    pub trailing: BTreeMap<usize, Vec<usize>>,
    /// For each offset in the outline where something starts, its offset in the script.
    pub origins: Vec<(usize, usize)>,
}

struct HereDocument {
    /// The key of its token.
    offset: usize,
    tag: String,
    indented: bool,
    expands: bool,
}

pub struct Scanner<'s, 'a> {
    pub text: &'s Text,
    pub at: usize,
    pub out: &'s mut Collector<'a>,
}

/// Where in a list of commands the scanner is.
#[derive(Default)]
struct Position {
    outline: Outline,
    inside_command: bool,
    /// Inside `[[ … ]]`, where operators are words.
    inside_test: bool,
    /// The last keyword or operator, and the number of words since.
    last: (&'static str, usize),
    /// The end of the compound command just passed.
    compound_end: Option<usize>,
    /// Each `(` and `case` that is open.
    open: Vec<&'static str>,
    documents: Vec<HereDocument>,
}

impl Position {
    fn write(&mut self, text: &str, origin: usize) -> usize {
        self.outline.text.push(' ');
        let offset = self.outline.text.len();
        self.outline.origins.push((offset, origin));
        self.outline.text.push_str(text);
        offset
    }

    fn token(&mut self, token: Option<Token>, origin: usize) -> usize {
        let offset = self.write("x", origin);
        self.outline.tokens.extend(token.map(|token| (offset, token)));
        (self.inside_command, self.compound_end) = (true, None);
        self.last.1 += 1;
        offset
    }

    fn symbol(&mut self, symbol: &'static str, origin: usize) {
        let ends_pattern = symbol == ")" && self.open.last() == Some(&"case");
        self.write(symbol, origin);
        match symbol {
            "(" | "case" => self.open.push(symbol),
            ")" | "esac" if !ends_pattern => drop(self.open.pop()),
            _ => {}
        }
        let ends_compound = ["fi", "done", "esac", "}", ")"].contains(&symbol) && !ends_pattern;
        self.compound_end = ends_compound.then_some(self.outline.text.len());
        self.inside_command = ["for", "case", "function", "in"].contains(&symbol);
        self.last = (symbol, 0);
    }
}

impl<'a> Scanner<'_, 'a> {
    /// The commands up to the end of the text or, if `bracketed`, up to the `)` that closes them.
    pub fn block(&mut self, bracketed: bool) -> Step<Block> {
        let (start, mut position) = (self.at, Position::default());
        loop {
            self.skip_blanks();
            self.out.spend(0)?;
            let origin = self.at;
            if self.peek().is_none()
                || bracketed && position.open.is_empty() && !position.inside_test && self.peek() == Some(b')')
            {
                break;
            } else if self.eat("\n") {
                if !(position.inside_test && ["&&", "||"].contains(&position.last.0)) {
                    position.inside_test = false;
                    position.symbol("\n", origin);
                }
                self.documents(&mut position, bracketed)?;
            } else if !position.inside_command && self.rest().starts_with("--") && position.open.last() != Some(&"case")
            {
                self.skip_line();
            } else if let Some(sql) = self.bare_sql(&position)? {
                position.token(Some(Token::Sql(sql)), origin);
                position.symbol("\n", origin);
            } else if (!position.inside_command || position.last == ("for", 0))
                && let Some(sum) = self.arithmetic()
            {
                position.token(Some(Token::Arithmetic(sum)), origin);
                position.inside_command = false;
                if position.last.0 == "for" && !self.rest().trim_start_matches(' ').starts_with(';') {
                    position.symbol(";", origin);
                }
            } else if self.rest().starts_with("<(") || self.rest().starts_with(">(") {
                self.word_or_keyword(&mut position)?;
            } else if position.inside_test && self.rest().starts_with(['&', '|', '(', ')', '<', '>']) {
                self.at += if self.rest().starts_with("&&") || self.rest().starts_with("||") { 2 } else { 1 };
                let piece = Piece::Literal(self.text.slice(origin..self.at));
                let operator = Word { parts: vec![Part { piece, quoted: false }], target: None };
                position.token(Some(Token::Word(operator)), origin);
                position.last.0 = "&&";
            } else if !self.redirect(&mut position)? {
                match OPERATORS.into_iter().find(|operator| self.eat(operator)) {
                    Some(";&" | ";;&") if self.out.is_strict => {
                        self.out.problem(
                            &self.text.place(origin),
                            "an arm of `case` falls through",
                            "end it with `;;`",
                        );
                        position.symbol(";;", origin);
                    }
                    Some(operator) => position.symbol(if operator == "|&" { "|" } else { operator }, origin),
                    None => self.word_or_keyword(&mut position)?,
                }
            }
        }
        if bracketed {
            self.close(")", start);
        }
        outline::parse(position.outline, self.text, self.out)
    }

    fn word_or_keyword(&mut self, position: &mut Position) -> Step {
        let origin = self.at;
        let word = self.word()?;
        let plain = word.plain().unwrap_or_default();
        let keyword = KEYWORDS.into_iter().find(|keyword| *keyword == plain);
        match (keyword, position.last) {
            (Some(keyword), _) if !position.inside_command => position.symbol(keyword, origin),
            (Some(keyword @ "{"), ("function", 1)) | (Some(keyword @ "do"), ("for", 1)) => {
                position.symbol(keyword, origin)
            }
            (None, ("for" | "case", 1)) if plain == "in" => position.symbol("in", origin),
            _ if plain == "time" && !position.inside_command => {}
            _ => {
                position.inside_test = plain == "[[" || position.inside_test && plain != "]]";
                position.token(Some(Token::Word(word)), origin);
            }
        }
        Ok(())
    }

    fn redirect(&mut self, position: &mut Position) -> Step<bool> {
        let origin = self.at;
        let (descriptor, rest) =
            self.rest().split_at(self.rest().bytes().take(2).take_while(u8::is_ascii_digit).count());
        let Some(operator) = REDIRECTS.into_iter().find(|operator| rest.starts_with(operator)) else {
            return Ok(false);
        };
        let is_standard = ["", "0", "1"].contains(&descriptor);
        self.at += descriptor.len() + operator.len();
        self.skip_blanks();
        let start = self.at;
        let mut word = self.word()?;
        if operator == "<<<" {
            word.parts.push(Part { piece: Piece::Literal(Text::from("\n")), quoted: true });
        }
        let redirect = match operator {
            "<<<" | "<<" | "<<-" => Redirect::Here(word),
            "<" | "<>" | "<&" => Redirect::Input(word),
            ">&" => Redirect::Aside,
            _ => Redirect::Output { file: word, append: operator.ends_with(">>") },
        };
        let token = is_standard.then_some(Token::Redirect(redirect));
        let offset = match position.compound_end {
            Some(end) => {
                let offset = position.write("", origin);
                position.outline.tokens.extend(token.map(|token| (offset, token)));
                position.outline.trailing.entry(end).or_default().push(offset);
                offset
            }
            None => position.token(token, origin),
        };
        if ["<<", "<<-"].contains(&operator) {
            let written = &self.text[start..self.at];
            let tag = written.replace(['\'', '"', '\\'], "");
            position.documents.push(HereDocument { offset, expands: tag == written, tag, indented: operator == "<<-" });
        }
        Ok(true)
    }

    /// Reads the here-documents that the line just passed has opened.
    fn documents(&mut self, position: &mut Position, bracketed: bool) -> Step {
        for HereDocument { offset, tag, indented, expands } in std::mem::take(&mut position.documents) {
            let start = self.at;
            let mut end = self.text.len();
            while self.peek().is_some() {
                let line_start = self.at;
                self.skip_line();
                let line = &self.text[line_start..self.at];
                let after = if indented { line.trim_start() } else { line }.strip_prefix(&tag);
                if let Some(after) =
                    after.filter(|after| after.trim().is_empty() || bracketed && after.starts_with(')'))
                {
                    (end, self.at) = (line_start, self.at - after.len());
                    break;
                }
                self.eat("\n");
            }
            if self.rest().trim_start_matches([' ', '\t']).starts_with('\n') {
                self.skip_line();
                self.eat("\n");
            }
            let mut body = Text::default();
            for line in self.text[start..end].split_inclusive('\n') {
                body.push(&self.text.part(if indented { line.trim_start_matches('\t') } else { line }));
            }
            self.out.spend(body.weight())?;
            let parts = match expands {
                true => self.inner(&body, |scanner| scanner.parts(Within::HereDocument))?,
                false => vec![Part { piece: Piece::Literal(body), quoted: true }],
            };
            if let Some(token) = position.outline.tokens.get_mut(&offset) {
                *token = Token::Redirect(Redirect::Here(Word { parts, target: None }));
            }
        }
        Ok(())
    }

    /// Statements pasted between commands, each up to a line with a `;` in it.
    fn bare_sql(&mut self, position: &Position) -> Step<Option<Text>> {
        let start = self.at;
        if position.inside_command || !["", "\n"].contains(&position.last.0) || !shape::starts_statement(self.rest()) {
            return Ok(None);
        }
        let is_last_line = |line: &str| line.split("--").next().unwrap_or(line).trim_end().ends_with(';');
        loop {
            let line_start = self.at;
            self.skip_line();
            let rest = self.rest();
            if is_last_line(&self.text[line_start..self.at]) {
                let next = shape::after_comments(rest);
                self.out.spend(rest.len() - next.len())?;
                if !shape::starts_statement(next) {
                    break;
                }
                self.at = self.text.len() - next.len();
            } else if !self.eat("\n") {
                break;
            }
        }
        Ok(Some(self.text.slice(start..self.at)))
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub fn eat(&mut self, wanted: &str) -> bool {
        let found = self.rest().starts_with(wanted);
        self.at += if found { wanted.len() } else { 0 };
        found
    }

    /// Passes `closer`. Its absence is a mistake in what was opened at `start`.
    pub fn close(&mut self, closer: &str, start: usize) {
        if !self.eat(closer) {
            let place = self.text.place(start.saturating_sub(1));
            self.out.problem(&place, format!("the shell finds no closing {closer} for this"), "close it");
        }
    }

    /// Passes spaces, continued lines and a comment.
    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.skip_line();
        }
    }

    fn skip_line(&mut self) {
        self.at += self.rest().find('\n').unwrap_or(self.rest().len());
    }

    pub fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.out.enter()?;
        let result = scan(self);
        self.out.leave();
        result
    }

    /// Scans another text, one level deeper.
    pub fn inner<T>(&mut self, text: &Text, scan: impl FnOnce(&mut Scanner<'_, 'a>) -> Step<T>) -> Step<T> {
        self.out.spend(text.weight())?;
        Scanner { text, at: 0, out: self.out }.nested(scan)
    }
}

impl<'s> Scanner<'s, '_> {
    pub fn rest(&self) -> &'s str {
        self.text.get(self.at..).unwrap_or_default()
    }
}
