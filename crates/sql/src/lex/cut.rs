//! Finding the statements in text that has lost a `;`, or that has notes between its statements.

use super::split::{Piece, split};
use crate::dialect::Syntax;

/// First words that begin a statement wherever they begin a line.
const OPENINGS: [[&str; 2]; 8] = [
    ["create", "table"],
    ["create", "external"],
    ["create", "temporary"],
    ["create", "view"],
    ["create", "or"],
    ["drop", "table"],
    ["alter", "table"],
    ["truncate", "table"],
];

/// Cuts `piece` before each line that begins a statement.
pub(crate) fn cut(text: &str, piece: &Piece, syntax: &Syntax) -> Vec<Piece> {
    let mut starts = vec![piece.range.start];
    // An INSERT may be the rest of `WITH …` or `FROM …`. Alone, it would take their names for stored tables.
    let (mut may_lead_insert, mut in_insert) = (false, false);
    // A SET or USE ends with its line, unless it is part of another statement.
    let mut after_command = true;
    let mut at = piece.range.start;
    for line in text[piece.range.clone()].split_inclusive('\n') {
        let start = at + line.len() - line.trim_start().len();
        at += line.len();
        let comment = piece.comments.get(piece.comments.partition_point(|comment| comment.end <= start));
        if start == at || comment.is_some_and(|comment| comment.start <= start) {
            continue;
        }
        let line = line.to_ascii_lowercase();
        let words: Vec<_> =
            line.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|it| !it.is_empty()).collect();
        let is_insert = !may_lead_insert && matches!(words[..], ["insert", "into" | "overwrite", ..]);
        if after_command || is_insert || OPENINGS.iter().any(|opening| words.starts_with(opening)) {
            starts.push(start);
            (may_lead_insert, in_insert) = (false, is_insert);
        }
        after_command &= matches!(words[..], ["set" | "use" | "add", ..]);
        may_lead_insert |= words.contains(&"with") || (!in_insert && words.contains(&"from"));
    }
    starts.push(piece.range.end);
    starts.windows(2).flat_map(|ends| split(text, ends[0]..ends[1], syntax)).collect()
}
