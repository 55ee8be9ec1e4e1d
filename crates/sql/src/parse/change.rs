//! `UPDATE`, `DELETE` and `MERGE`, in the forms that Hive and Spark have.

use sqlparser::ast::{Expr, SetExpr};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::extended::{alone, assignments, called, column_list, star};
use super::select::{bare_query, bare_select, condition};
use super::tokens::{Tokens, error_at};
use super::{Context, Parsed, from};
use crate::limits::MAX_INSERTS;
use crate::{Change, Expression, Matching, MergeSource, StatementKind, Values, When};

pub(super) const STARTS: [&str; 3] = ["UPDATE", "DELETE", "MERGE"];

pub(super) fn change(parser: &mut Parser, context: &Context) -> Parsed<StatementKind> {
    let (is_update, is_merge) = (parser.sees("UPDATE"), parser.sees("MERGE"));
    if !parser.eat_any(&["UPDATE", "DELETE FROM", "MERGE INTO"]) {
        parser.advance_token();
        return parser.expecting(if is_merge { "INTO" } else { "FROM" });
    }
    let table = context.table(parser)?;
    let alias = if parser.sees("SET") { None } else { parser.alias()?.map(|name| name.value.to_lowercase()) };
    let target = alias.clone().unwrap_or_else(|| table.name.table.clone());
    let mut change = Change { table, alias, source: None, clauses: Vec::new() };
    if is_merge {
        change.source = Some(source(parser, context)?);
        while change.clauses.is_empty() || parser.sees("WHEN") {
            if change.clauses.len() == MAX_INSERTS {
                return parser.refuse(&format!("this MERGE has more than {MAX_INSERTS} WHENs"), "split it");
            }
            change.clauses.push(when(parser, context, &target)?);
        }
    } else {
        let values = is_update.then(|| set(parser, context, &target)).transpose()?;
        let condition = condition(parser, "WHERE")?.map(|it| fragment(it, context));
        change.clauses.push(When { rows: Matching::Both, condition, values });
    }
    Ok(StatementKind::Change(Box::new(change)))
}

fn fragment(expr: Expr, context: &Context) -> Expression {
    Expression::from_ast(expr, context.span.clone())
}

fn source(parser: &mut Parser, context: &Context) -> Parsed<MergeSource> {
    parser.require("USING")?;
    let factor = from::factor(parser)?;
    let alias = called(&factor).map_or("_source".to_owned(), |name| name.value.to_lowercase());
    let select = bare_select(vec![star(None)], vec![alone(factor)]);
    parser.require("ON")?;
    let on = fragment(parser.parse_expr()?, context);
    Ok(MergeSource { rows: context.query(*bare_query(None, SetExpr::Select(select))), alias, on })
}

fn when(parser: &mut Parser, context: &Context, target: &str) -> Parsed<When> {
    let rows = matching(parser)?;
    let condition = condition(parser, "AND")?.map(|it| fragment(it, context));
    parser.require("THEN")?;
    let values = match rows {
        Matching::SourceOnly => Some(inserted(parser, context)?),
        _ if parser.eat("DELETE") => None,
        _ if !parser.eat("UPDATE") => return parser.expecting("UPDATE or DELETE"),
        Matching::Both if *parser.ahead(1) == Token::Mul && parser.eat("SET") => {
            parser.advance_token();
            Some(Values::OfSource)
        }
        _ => Some(set(parser, context, target)?),
    };
    Ok(When { rows, condition, values })
}

/// `WHEN … MATCHED …`.
pub(super) fn matching(parser: &mut Parser) -> Parsed<Matching> {
    if parser.eat("WHEN NOT MATCHED BY SOURCE") {
        Ok(Matching::TargetOnly)
    } else if parser.eat_any(&["WHEN NOT MATCHED BY TARGET", "WHEN NOT MATCHED"]) {
        Ok(Matching::SourceOnly)
    } else {
        parser.require("WHEN MATCHED").map(|()| Matching::Both)
    }
}

fn set(parser: &mut Parser, context: &Context, target: &str) -> Parsed<Values> {
    parser.require("SET")?;
    let place = parser.place();
    let pairs = assignments(parser)?.into_iter().map(|it| match it.qualifier {
        Some(other) if other != target => {
            let help = "set a whole column of the table; named_struct builds a struct";
            error_at(place, &format!("`{other}.{}` is not a column of `{target}`", it.column), help)
        }
        _ => Ok((it.column, fragment(it.value, context))),
    });
    pairs.collect::<Parsed<_>>().map(Values::Named)
}

fn inserted(parser: &mut Parser, context: &Context) -> Parsed<Values> {
    parser.require("INSERT")?;
    if parser.eat_token(Token::Mul) {
        return Ok(Values::OfSource);
    }
    let columns = column_list(parser)?;
    parser.require("VALUES")?;
    let place = parser.place();
    let values = parser.list(|parser| Ok(fragment(parser.parse_expr()?, context)))?;
    match columns.len() {
        0 => Ok(Values::InOrder(values)),
        listed if listed == values.len() => Ok(Values::Named(columns.into_iter().zip(values).collect())),
        listed => error_at(place, &format!("{listed} columns get {} values", values.len()), "give one for each"),
    }
}
