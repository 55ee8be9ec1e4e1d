//! Procedures, functions and blocks. Their control flow is passed over, so that every branch's statements count.

use std::collections::HashSet;
use std::ops::ControlFlow;

use sqlparser::ast::{self, Expr, visit_expressions_mut};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::parameter;
use super::statement::skip_rest;
use crate::parse::tokens::Tokens;
use crate::parse::{Context, Parsed};

const ROUTINES: [&str; 5] = ["PROCEDURE", "FUNCTION", "PACKAGE", "TRIGGER", "EVENT"];

/// The first words of what a block holds besides SQL.
#[rustfmt::skip]
const STEPS: [&str; 15] = [
    "END", "RETURN", "RAISE", "NULL", "OPEN", "CLOSE", "FETCH", "LEAVE", "ITERATE", "CONTINUE", "GET", "GOTO", "SIGNAL",
    "UNTIL", "PRAGMA",
];

const SQL: [&str; 9] = ["INSERT", "UPDATE", "DELETE", "MERGE", "SELECT", "WITH", "CREATE", "DROP", "TRUNCATE"];

/// What the statements so far have said of the routine that a script is in.
#[derive(Default)]
pub(crate) struct Routine {
    entered: bool,
    /// Between its head and its `BEGIN`.
    declaring: bool,
    /// Its parameters and variables, in lower case.
    pub(super) variables: HashSet<String>,
    /// Those of them, and of the session's `@x`, that hold something read from a table.
    pub(super) fetched: HashSet<String>,
}

impl Routine {
    pub(super) fn is_entered(&self) -> bool {
        self.entered
    }

    /// Keeps the routine's variables from being taken for columns.
    pub(in crate::parse) fn hide_variables(&self, query: &mut ast::Query) {
        if self.variables.is_empty() {
            return;
        }
        let _: ControlFlow<()> = visit_expressions_mut(query, |expr| {
            if let Expr::Identifier(name) = expr
                && self.variables.contains(&name.value.to_lowercase())
            {
                *expr = parameter(name.clone());
            }
            ControlFlow::Continue(())
        });
    }

    fn declare(&mut self, parser: &mut Parser) {
        while parser.eat_any(&["IN", "OUT", "INOUT", "OR REPLACE", "VARIABLE"]) {}
        if let Token::Word(name) = parser.ahead(0) {
            self.variables.insert(name.value.to_lowercase());
        }
    }

    /// From the routine's name to its first declaration or statement.
    fn head(&mut self, parser: &mut Parser) {
        *self = Self { entered: true, declaring: parser.syntax().signs_in_names, ..Self::default() };
        let mut depth = 0;
        while !parser.at_end() && !parser.sees_any(&["BEGIN", "DECLARE"]) {
            match parser.next_token().token {
                Token::LParen => depth += 1,
                Token::RParen => depth -= 1,
                Token::Comma => {}
                _ if depth == 0 && self.declaring && parser.eat_any(&["IS", "AS"]) => return,
                _ => continue,
            }
            if depth == 1 {
                self.declare(parser);
            } else if self.declaring && parser.eat_any(&["IS", "AS"]) {
                return;
            }
        }
    }
}

/// Passes over what stands before a statement in a block, and says whether nothing is left.
pub(super) fn skip_control(parser: &mut Parser, context: &Context) -> Parsed<bool> {
    let routine = &mut *context.routine.borrow_mut();
    let start = parser.index();
    loop {
        if opens_routine(parser, routine) {
            routine.head(parser);
        } else if parser.eat("DO") {
            routine.entered = true;
        } else if parser.eat("DECLARE") {
            // MySQL says DECLARE before each variable, and the others before them all.
            (routine.entered, routine.declaring) = (true, !parser.syntax().backslash_escapes);
            routine.declare(parser);
            skip_to(parser, &["BEGIN"])?;
        } else if parser.eat("BEGIN") {
            let is_transaction = parser.eat_any(&["TRANSACTION", "WORK"]) || parser.at_end();
            (routine.entered, routine.declaring) = (routine.entered || !is_transaction, false);
        } else if routine.declaring && !parser.at_end() && !parser.sees_any(&SQL) {
            routine.declare(parser);
            skip_to(parser, &["BEGIN"])?;
        } else if parser.eat("END") {
            parser.eat_any(&["IF", "LOOP", "CASE", "WHILE", "REPEAT"]);
            skip_to(parser, &SQL)?;
        } else if !routine.entered || !skip_step(parser, routine)? {
            return Ok(parser.at_end() && parser.index() > start);
        }
    }
}

fn opens_routine(parser: &mut Parser, routine: &Routine) -> bool {
    // Hive's functions are Java classes, and have no body.
    let has_body = parser.syntax().has_dual || (0..).map(|at| parser.ahead(at)).take(32).any(is_begin);
    let modifiers = ["CREATE OR REPLACE", "CREATE DEFINER", "CREATE"];
    let Some(opening) = modifiers.iter().find(|phrase| parser.sees(phrase)) else {
        return routine.entered && parser.eat_any(&ROUTINES[..2]);
    };
    let start = parser.index();
    parser.eat(opening);
    // The user after DEFINER has up to five tokens.
    for _ in 0..if opening.ends_with("DEFINER") { 6 } else { 1 } {
        parser.eat("EDITIONABLE");
        if parser.sees("PROCEDURE") || (has_body && parser.sees_any(&ROUTINES)) {
            return true;
        }
        parser.advance_token();
    }
    (start..parser.index()).for_each(|_| parser.prev_token());
    false
}

fn is_begin(token: &Token) -> bool {
    crate::lex::keyword(token) == sqlparser::keywords::Keyword::BEGIN
}

/// Passes over one piece of control flow, if one comes next.
fn skip_step(parser: &mut Parser, routine: &mut Routine) -> Parsed<bool> {
    let is_label = matches!((parser.ahead(0), parser.ahead(1)), (Token::Word(_), Token::Colon));
    let is_assignment = matches!(parser.ahead(1), Token::Assignment | Token::Eq | Token::Period);
    let is_call = *parser.ahead(1) == Token::LParen && matches!(parser.ahead(0), Token::Word(_));
    if parser.eat_any(&["IF", "ELSIF", "ELSEIF", "WHEN", "CASE"]) {
        skip_to(parser, &["THEN"])?;
    } else if parser.eat_any(&["FOR", "FOREACH", "WHILE"]) {
        routine.declare(parser);
        skip_to(parser, &["LOOP", "DO"])?;
    } else if is_label || *parser.ahead(0) == Token::Lt {
        (0..if is_label { 2 } else { 5 }).for_each(|_| parser.advance_token());
    } else if parser.eat_any(&["THEN", "ELSE", "LOOP", "REPEAT", "EXCEPTION", "RETURN QUERY"]) {
    } else if parser.sees_any(&STEPS) || parser.sees("SET") || ((is_assignment || is_call) && !parser.sees_any(&SQL)) {
        skip_rest(parser);
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn skip_to(parser: &mut Parser, words: &[&str]) -> Parsed<()> {
    while !parser.at_end() && !parser.sees_any(words) {
        parser.skip()?;
    }
    Ok(())
}
