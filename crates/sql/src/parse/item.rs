//! One item of a select list: an expression with its names, `*`, or a pattern of columns.

use sqlparser::ast::helpers::attached_token::AttachedToken;
use sqlparser::ast::{
    ExceptSelectItem, Expr, Ident, IlikeSelectItem, ObjectName, SelectItem, SelectItemQualifiedWildcardKind,
    WildcardAdditionalOptions,
};
use sqlparser::keywords::Keyword::{AS, ROW, USING};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::expression::qualified_column;
use super::select::query_in_brackets;
use super::tokens::{Tokens, error_at};
use super::{Parsed, extended};
use crate::ColumnPattern;
use crate::lex::keyword;

pub(super) fn item(parser: &mut Parser) -> Parsed<SelectItem> {
    let is_script_clause = |close: usize| matches!(keyword(parser.ahead(close + 1)), USING | ROW);
    if parser.sees("TRANSFORM") && parser.inside(1).last().is_some_and(is_script_clause) {
        return match parser.extended() {
            true => extended::transform(parser),
            false => {
                parser.refuse("TRANSFORM is not supported: Terrace runs no other programs", "write the step in SQL")
            }
        };
    }
    let (qualifier, options) = match star_or_expression(parser)? {
        Expr::Wildcard(star) => (Vec::new(), after_star(parser, star)?),
        Expr::QualifiedWildcard(qualifier, star) => (qualifier.0, after_star(parser, star)?),
        Expr::Identifier(name) if is_pattern(&name) => (Vec::new(), matching(parser, &name)?),
        Expr::CompoundIdentifier(ref names)
            if let [table, name] = &names[..]
                && is_pattern(name) =>
        {
            (ObjectName::from(vec![table.clone()]).0, matching(parser, name)?)
        }
        expr if parser.sees("AS") && *parser.ahead(1) == Token::LParen => {
            parser.advance_token();
            return Ok(SelectItem::ExprWithAliases { expr, aliases: parser.list(Parser::name)? });
        }
        expr => {
            return Ok(match parser.alias()? {
                Some(alias) => SelectItem::ExprWithAlias { expr, alias },
                None => SelectItem::UnnamedExpr(expr),
            });
        }
    };
    if qualifier.is_empty() {
        return Ok(SelectItem::Wildcard(options));
    }
    let qualifier = SelectItemQualifiedWildcardKind::ObjectName(ObjectName(qualifier));
    Ok(SelectItem::QualifiedWildcard(qualifier, options))
}

/// sqlparser would read every `t.a` twice, in case it ends in `*`.
pub(super) fn star_or_expression(parser: &mut Parser) -> Parsed<Expr> {
    // A column that is the whole of an item or argument needs no parser of operators.
    let is_end = |token: &Token| matches!(token, Token::Comma | Token::RParen) || keyword(token) == AS;
    if is_end(parser.ahead(3))
        && let Some(column) = qualified_column(parser)?
    {
        return Ok(column);
    }
    let is_qualifier = |at| matches!((parser.ahead(at), parser.ahead(at + 1)), (Token::Word(_), Token::Period));
    let last = (0..).step_by(2).find(|&at| !is_qualifier(at)).unwrap_or(0);
    match (parser.ahead(last), parser.ahead(last + 1)) {
        (Token::Mul, _) | (Token::LParen, Token::Mul) => parser.parse_wildcard_expr(),
        _ => parser.parse_expr(),
    }
}

fn after_star(parser: &mut Parser, wildcard_token: AttachedToken) -> Parsed<WildcardAdditionalOptions> {
    let is_list = *parser.ahead(1) == Token::LParen && !query_in_brackets(parser, 1);
    let opt_except = if is_list && parser.eat("EXCEPT") { except_item(parser.list(Parser::name)?) } else { None };
    let opt_replace = if parser.extended() { parser.parse_optional_select_item_replace()? } else { None };
    Ok(WildcardAdditionalOptions { wildcard_token, opt_except, opt_replace, ..Default::default() })
}

fn except_item(names: Vec<Ident>) -> Option<ExceptSelectItem> {
    let mut names = names.into_iter();
    Some(ExceptSelectItem { first_element: names.next()?, additional_elements: names.collect() })
}

/// A backquoted name that Hive would match against the columns as a regular expression.
fn is_pattern(name: &Ident) -> bool {
    let text = &name.value;
    let is_choice = || text.starts_with('(') && text.ends_with(')') && text.contains('|');
    name.quote_style.is_some() && ([".+", ".*", "]+", "]*"].iter().any(|sign| text.contains(sign)) || is_choice())
}

fn matching(parser: &Parser, pattern: &Ident) -> Parsed<WildcardAdditionalOptions> {
    match left_out(pattern) {
        Ok(opt_except) => Ok(WildcardAdditionalOptions { opt_except, ..Default::default() }),
        Err(_) if parser.extended() && ColumnPattern::new(&pattern.value).is_some() => {
            let opt_ilike = Some(IlikeSelectItem { pattern: pattern.value.clone() });
            Ok(WildcardAdditionalOptions { opt_ilike, ..Default::default() })
        }
        Err(error) => Err(error),
    }
}

/// The columns that `(a|b)?+.+` does not match. That idiom is the one pattern that needs no schema to be read.
fn left_out(pattern: &Ident) -> Parsed<Option<ExceptSelectItem>> {
    let text = pattern.value.to_lowercase();
    let names: Vec<&str> = match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(")?+.+")) {
        Some(names) => names.split('|').collect(),
        None if text == ".*" || text == ".+" => return Ok(None),
        None => vec![""],
    };
    if names.iter().any(|name| name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_')) {
        let help = "list the columns; only `(a|b)?+.+`, for all but a and b, is understood";
        return error_at(pattern.span, "choosing columns by this regular expression is not supported", help);
    }
    // In `(dt|dt_from)?+.+` the first choice takes the start of `dt_from`, the rest matches, and the column stays.
    let unmatched = names.iter().enumerate().filter(|(at, name)| !names[..*at].iter().any(|it| name.starts_with(it)));
    Ok(except_item(unmatched.map(|(_, name)| Ident::with_quote_and_span('`', pattern.span, *name)).collect()))
}
