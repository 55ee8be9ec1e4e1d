//! Parses a script's outline with the grammar of Bash, and puts the words back in.

use std::ops::Range;
use std::rc::Rc;

use tree_sitter::Node;

use super::syntax::{Arm, Block, Kind, Statement, Word};
use super::tokens::{Outline, Token};
use crate::collector::{Collector, Step};
use crate::grammar::{self, children};
use crate::text::{Place, Text};

pub fn parse(mut outline: Outline, script: &Text, out: &mut Collector) -> Step<Block> {
    // Most substitutions are one command, and need no grammar.
    if outline.text.bytes().all(|byte| b"x ".contains(&byte)) {
        let whole = 0..outline.text.len();
        return Ok(vec![Builder { outline, script, out }.command(whole)]);
    }
    outline.text.push('\n');
    let tree = grammar::parse(tree_sitter_bash::LANGUAGE, outline.text.as_bytes(), out)?;
    let mut builder = Builder { outline, script, out };
    if let Some(offset) = grammar::first_error(&tree) {
        let help = "check the script with `bash -n`; its commands are read as far as they are clear";
        builder.out.problem(&builder.place(offset), "this is not valid shell syntax", help);
    }
    builder.block(children(tree.root_node()))
}

struct Builder<'b, 'a> {
    outline: Outline,
    script: &'b Text,
    out: &'b mut Collector<'a>,
}

impl Builder<'_, '_> {
    fn block<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Step<Block> {
        let statement = |node: Node| {
            let statement = self.statement(node)?;
            // What runs in the background keeps its variables, and its `exit`, to itself.
            if self.out.is_strict && node.next_sibling().is_some_and(|next| next.kind() == "&") {
                let place = statement.place.clone();
                return Ok(Statement { place, kind: Kind::Subshell(vec![statement]), redirects: Vec::new() });
            }
            Ok(statement)
        };
        nodes.into_iter().map(statement).collect()
    }

    fn statement(&mut self, node: Node) -> Step<Statement> {
        if ["command", "command_name", "word"].contains(&node.kind()) {
            return Ok(self.command(node.byte_range()));
        }
        self.out.enter()?;
        let kind = self.compound(node);
        self.out.leave();
        // A loop's body ends where the loop does, and the redirects are the loop's.
        let trailing = (node.kind() != "do_group").then(|| self.outline.trailing.remove(&node.end_byte()));
        let (kind, trailing) = (kind?, trailing.flatten().unwrap_or_default());
        let redirects = trailing.into_iter().filter_map(|offset| match self.outline.tokens.remove(&offset)? {
            Token::Redirect(redirect) => Some(redirect),
            _ => None,
        });
        Ok(Statement { redirects: redirects.collect(), place: self.place(node.start_byte()), kind })
    }

    fn compound(&mut self, node: Node) -> Step<Kind> {
        let inner = children(node);
        let field = |name| node.child_by_field_name(name);
        Ok(match node.kind() {
            "pipeline" => Kind::Pipeline(self.block(inner)?),
            "list" => self.chain(node)?,
            "subshell" => Kind::Subshell(self.block(inner)?),
            "if_statement" => {
                let is_clause = |node: &Node| ["elif_clause", "else_clause"].contains(&node.kind());
                let clauses = [node].into_iter().chain(inner.iter().copied().filter(is_clause));
                let arms = clauses.map(|clause| {
                    let then = clause.children(&mut clause.walk()).find(|child| child.kind() == "then");
                    let own = children(clause).into_iter().filter(|child| !is_clause(child));
                    let (test, body): (Vec<_>, _) =
                        own.partition(|it| then.is_some_and(|then| it.start_byte() < then.start_byte()));
                    Ok(Arm { test: self.block(test)?, body: self.block(body)? })
                });
                Kind::If(arms.collect::<Step<_>>()?)
            }
            "case_statement" => {
                let subject = self.words(field("value")).pop().unwrap_or_default();
                let arms = inner.into_iter().filter(|item| item.kind() != "word").map(|item| {
                    let patterns: Vec<_> = item.children_by_field_name("value", &mut item.walk()).collect();
                    let body = children(item).into_iter().skip(patterns.len());
                    Ok(Arm { test: self.words(patterns), body: self.block(body)? })
                });
                Kind::Case(subject, arms.collect::<Step<_>>()?)
            }
            "for_statement" => {
                let (head, body) = (field("variable").map(|it| self.take(it.byte_range())), self.block(field("body"))?);
                let name = match head.as_deref() {
                    Some([Token::Arithmetic(head)]) => return Ok(Kind::Count(head.clone(), body)),
                    Some([Token::Word(word)]) => word.plain().map(str::to_owned),
                    _ => None,
                };
                let items = self.words(node.children_by_field_name("value", &mut node.walk()));
                match name {
                    Some(name) => Kind::For { name, items: Some(items).filter(|items| !items.is_empty()), body },
                    None => Kind::Count(Text::default(), body),
                }
            }
            "while_statement" => {
                let (body, test): (Vec<_>, _) = inner.into_iter().partition(|child| child.kind() == "do_group");
                let is_until = node.child(0).is_some_and(|keyword| keyword.kind() == "until");
                Kind::While { test: self.block(test)?, is_until, body: self.block(body)? }
            }
            "function_definition" => match (self.name(field("name")), field("body")) {
                (Some(name), Some(body)) => Kind::Function(name, Rc::new(self.statement(body)?)),
                _ => Kind::Group(self.block(inner)?),
            },
            _ => Kind::Group(self.block(inner)?),
        })
    }

    /// The grammar nests `a && b && c` to the left, however long it is.
    fn chain(&mut self, mut node: Node) -> Step<Kind> {
        let mut later = Vec::new();
        while let ("list", [left, .., right]) = (node.kind(), &children(node)[..]) {
            later.push((node.child(1).is_some_and(|operator| operator.kind() == "&&"), *right));
            node = *left;
        }
        if later.is_empty() {
            return Ok(Kind::Group(self.block(children(node))?));
        }
        let first = Box::new(self.statement(node)?);
        let later = later.into_iter().rev().map(|(after, node)| Ok((after, self.statement(node)?)));
        Ok(Kind::Chain(first, later.collect::<Step<_>>()?))
    }

    fn command(&mut self, range: Range<usize>) -> Statement {
        let place = self.place(range.start);
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        for token in self.take(range) {
            match token {
                Token::Word(word) => words.push(word),
                Token::Redirect(redirect) => redirects.push(redirect),
                Token::Arithmetic(sum) => return Statement { place, kind: Kind::Arithmetic(sum), redirects },
                Token::Sql(sql) => return Statement { place, kind: Kind::Sql(sql), redirects },
            }
        }
        Statement { place, kind: Kind::Simple(words), redirects }
    }

    fn words<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Vec<Word> {
        let tokens = nodes.into_iter().flat_map(|node| self.take(node.byte_range()));
        tokens.filter_map(|token| if let Token::Word(word) = token { Some(word) } else { None }).collect()
    }

    fn name(&mut self, node: Option<Node>) -> Option<String> {
        self.words(node).first()?.plain().map(str::to_owned)
    }

    fn take(&mut self, range: Range<usize>) -> Vec<Token> {
        self.outline.tokens.extract_if(range, |_, _| true).map(|(_, token)| token).collect()
    }

    fn place(&self, offset: usize) -> Place {
        let origins = &self.outline.origins;
        let origin = origins.get(origins.partition_point(|(start, _)| *start < offset)).or(origins.last());
        self.script.place(origin.map_or(0, |(_, origin)| *origin))
    }
}
