//! Parsing with tree-sitter, within the budget of the file.

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use crate::collector::{Collector, Step, Stop};

/// What the stretch between two of the parser's reports of progress counts as, in bytes copied.
const PROGRESS: usize = 8 << 10;

pub fn parse(language: impl Into<Language>, text: &[u8], out: &mut Collector) -> Step<Tree> {
    out.spend(text.len())?;
    let mut parser = Parser::new();
    parser.set_language(&language.into()).expect("the grammar is built with the library");
    let mut progress = |_: &ParseState| out.spend(PROGRESS).map_or(ControlFlow::Break(()), ControlFlow::Continue);
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options)).ok_or(Stop::TooMuch)
}

/// Without punctuation and comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// The offset of the first mistake.
pub fn first_error(tree: &Tree) -> Option<usize> {
    let mut node = Some(tree.root_node()).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error).filter(|_| !node.is_error()) {
        node = child;
    }
    Some(node.start_byte())
}
