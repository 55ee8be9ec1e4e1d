//! A shell script as a tree, with no more in it than finding and running its SQL needs.

use std::rc::Rc;

use crate::text::{Place, Text};

pub type Block = Vec<Statement>;

pub struct Statement {
    pub place: Place,
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
}

pub enum Kind {
    Simple(Vec<Word>),
    /// SQL where a command should be.
    Sql(Text),
    /// `((…))`
    Arithmetic(Text),
    Pipeline(Block),
    /// `a && b || c`. Each later command has the outcome that it runs after.
    Chain(Box<Statement>, Vec<(bool, Statement)>),
    Group(Block),
    Subshell(Block),
    /// An `else` has an empty test.
    If(Vec<Arm<Block>>),
    Case(Word, Vec<Arm<Vec<Word>>>),
    /// With no items, over the arguments.
    For {
        name: String,
        items: Option<Vec<Word>>,
        body: Block,
    },
    While {
        test: Block,
        is_until: bool,
        body: Block,
    },
    /// `for ((…))`
    Count(Text, Block),
    Function(String, Rc<Statement>),
}

pub struct Arm<Test> {
    pub test: Test,
    pub body: Block,
}

pub enum Redirect {
    Input(Word),
    /// A here-document or a here-string.
    Here(Word),
    Output {
        file: Word,
        append: bool,
    },
    /// Standard output goes to another descriptor.
    Aside,
}

#[derive(Default)]
pub struct Word {
    pub parts: Vec<Part>,
    /// If the word has the shape of an assignment. Its first part is then the text up to the `=`.
    pub target: Option<Target>,
}

pub struct Target {
    pub name: String,
    pub index: Option<String>,
    pub append: bool,
}

pub struct Part {
    pub piece: Piece,
    pub quoted: bool,
}

pub enum Piece {
    Literal(Text),
    Parameter(Box<Parameter>),
    /// `$(…)` or backquotes.
    Output(Block),
    /// `<(…)`
    OutputFile(Block),
    Array(Vec<Word>),
    /// `$((…))`, as it is written.
    Arithmetic(Text),
    Unknown(String),
}

/// `${name[index]operator operand}`
#[derive(Default)]
pub struct Parameter {
    pub name: String,
    pub index: Option<String>,
    /// `!` or `#` before the name.
    pub prefix: Option<char>,
    pub operator: &'static str,
    pub operands: Vec<Word>,
}

impl Word {
    /// The text, if the word is written with no quotes and nothing to expand.
    pub fn plain(&self) -> Option<&str> {
        match &self.parts[..] {
            [Part { piece: Piece::Literal(text), quoted: false }] => Some(text),
            _ => None,
        }
    }
}

impl Statement {
    /// The name of a simple command, if it is written plainly.
    pub fn program(&self) -> Option<&str> {
        match &self.kind {
            Kind::Simple(words) => words.first()?.plain(),
            _ => None,
        }
    }
}
