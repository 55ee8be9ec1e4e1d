//! Values that go from a table into a variable, and from there into another table. Which value a variable holds depends
//! on the way that the routine takes, so those edges are reported as missing, and not guessed.

use sqlparser::keywords::Keyword::{FETCH, INTO, RETURNING, SELECT, SET, STRICT};
use sqlparser::tokenizer::Token;

use crate::lex::{self, keyword};
use crate::parse::Context;
use crate::{Diagnostic, Refusal, StatementKind};

/// Notes the variables that a statement fills from a table. If it writes with such a one, says so.
pub(crate) fn unfollowed_variable(kinds: &[StatementKind], context: &Context) -> Option<StatementKind> {
    let routine = &mut *context.routine.borrow_mut();
    if !context.syntax.extended || (routine.variables.is_empty() && !context.filled.text.contains('@')) {
        return None;
    }
    let tokens = lex::tokens(context.filled, context.syntax).ok()?;
    let name = |at: usize| match (&tokens[at - 1].token, &tokens.get(at)?.token) {
        (Token::Period, _) => None,
        (_, Token::Word(word)) => Some(word.value.to_lowercase()),
        _ => None,
    };
    let used = (1..tokens.len()).find(|&at| name(at).is_some_and(|name| routine.fetched.contains(&name)));
    match kinds.first()? {
        StatementKind::Query(_) | StatementKind::NoOp | StatementKind::Set { .. } => {}
        StatementKind::Insert(_) | StatementKind::Update(_) | StatementKind::CreateTable(_) => {
            let message = format!("`{}` holds a value from a table, which is not followed", name(used?)?);
            let error = Diagnostic::new(message)
                .at(context.span.source.locate(tokens[used?].span))
                .help("the statement's other edges are there; read the value with a subquery to have this one too");
            let (writes, reads) = Default::default();
            return Some(StatementKind::Unsupported(Refusal { error, writes, reads, declares_only: true }));
        }
        _ => return None,
    }

    let word = |at: usize| keyword(&tokens[at].token);
    let reads = used.is_some() || (1..tokens.len()).any(|at| matches!(word(at), SELECT | FETCH | RETURNING));
    let mut in_targets = false;
    let is_filled = |&at: &usize| {
        let [before, own, after] = [at - 1, at, at + 1].map(|at| &tokens[at].token);
        in_targets = matches!(word(at - 1), INTO | STRICT) || (in_targets && [before, own].contains(&&Token::Comma));
        in_targets || *after == Token::Assignment || (*after == Token::Eq && word(at - 1) == SET)
    };
    let filled: Vec<String> = (1..tokens.len() - 1).filter(is_filled).filter_map(name).collect();
    let is_variable = |name: &String| name.starts_with('@') || routine.variables.contains(name);
    routine.fetched.extend(filled.into_iter().filter(|name| reads && is_variable(name)));
    None
}
