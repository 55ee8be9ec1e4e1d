//! The tables that a statement evidently writes and reads, when it cannot be parsed or run.
//!
//! This only ever holds other tasks back, so it errs towards naming a table.

use sqlparser::keywords::Keyword::*;
use sqlparser::tokenizer::Token;

use super::Context;
use super::tokens::Tokens;
use crate::lex::{self, keyword};
use crate::{Diagnostic, Refusal};

const BEFORE_TARGET: [&str; 9] = [
    "OVERWRITE INTO TABLE",
    "OVERWRITE TABLE",
    "INTO TABLE",
    "INSERT INTO",
    "MERGE INTO",
    "DELETE FROM",
    "RENAME TO",
    "IMPORT TABLE",
    "IMPORT EXTERNAL TABLE",
];

pub(crate) fn evident(error: Diagnostic, context: &Context) -> Refusal {
    let words = lex::words(context.filled, context.syntax);
    let has = |word| words.iter().any(|token| keyword(&token.token) == word);
    let first = words.get(1).map_or(NoKeyword, |token| keyword(&token.token));
    // CREATE TABLE … AS SELECT, or ALTER TABLE that points a table at other files.
    let fills_table = (first == CREATE && has(SELECT)) || (first == ALTER && (has(LOCATION) || has(EXCHANGE)));
    let mut refusal = Refusal { error, writes: Vec::new(), reads: Vec::new(), declares_only: true };
    if matches!(first, SHOW | DESCRIBE | DESC | EXPLAIN | GRANT | REVOKE) {
        return refusal;
    }
    let mut parser = super::parser(words);
    while *parser.ahead(0) != Token::EOF {
        let is_target = parser.eat_any(&BEFORE_TARGET)
            || (parser.index() == 1 && parser.eat("UPDATE"))
            || (fills_table && parser.eat_any(&["TABLE IF NOT EXISTS", "TABLE"]))
            || (!parser.sees("OVERWRITE DIRECTORY") && !parser.sees("OVERWRITE LOCAL") && parser.eat("OVERWRITE"));
        if is_target {
            parser.eat("TABLE");
            refusal.writes.extend(context.table(&mut parser));
        } else if parser.eat_any(&["FROM", "JOIN"]) || (first == MERGE && parser.eat("USING")) {
            refusal.reads.extend(context.table(&mut parser));
        } else {
            parser.advance_token();
        }
    }
    refusal.declares_only = matches!(first, CREATE | DROP | ALTER | SET) && refusal.writes.is_empty();
    refusal
}
