//! Queries: `WITH`, `SELECT`, `VALUES` and the set operations.

use sqlparser::ast::helpers::attached_token::AttachedToken;
use sqlparser::ast::{
    Cte, Distinct, ExceptSelectItem, Expr, GroupByExpr, GroupByWithModifier, Ident, LimitClause, ObjectName,
    ObjectNamePart, Offset, OffsetRows, OrderBy, OrderByExpr, OrderByKind, Parens, Query, Select, SelectFlavor,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, SetOperator, SetQuantifier, Values,
    WildcardAdditionalOptions, With,
};
use sqlparser::keywords::Keyword::*;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::from::{self, Sources};
use super::tokens::{Tokens, error_at};
use super::{Parsed, sort_keys};
use crate::lex::keyword;

pub(super) fn query(parser: &mut Parser) -> Parsed<Box<Query>> {
    let with = with(parser)?;
    let sources = parser.sees("FROM").then(|| from::sources(parser)).transpose()?;
    query_after(parser, with, sources)
}

/// Whether the token at `open` is a bracket around a query, rather than around an expression or a join.
pub(super) fn query_in_brackets(parser: &Parser, open: usize) -> bool {
    let first = (open..).find(|&distance| *parser.ahead(distance) != Token::LParen).unwrap_or(open);
    let starts_query = match keyword(parser.ahead(first)) {
        SELECT | WITH | FROM => true,
        VALUES => !matches!(parser.ahead(first + 1), Token::Comma | Token::RParen),
        _ => false,
    };
    // In `((SELECT …) + 1)` the outer bracket holds more than a query.
    let continues_query = |inner: usize| {
        let after = parser.ahead(parser.inside(inner).last().unwrap_or(inner) + 1);
        *after == Token::RParen || matches!(keyword(after), UNION | INTERSECT | EXCEPT | MINUS | ORDER | LIMIT)
    };
    first > open && starts_query && (open + 1..first).rev().all(continues_query)
}

pub(super) fn with(parser: &mut Parser) -> Parsed<Option<With>> {
    if parser.sees("WITH RECURSIVE") {
        return parser.refuse("WITH RECURSIVE is not supported", "join the table to itself once for each level");
    }
    if !parser.eat("WITH") {
        return Ok(None);
    }
    let with_token = AttachedToken(parser.get_current_token().clone());
    let cte_tables = parser.parse_comma_separated(|parser| {
        let name = parser.name()?;
        let alias = from::named(parser, name, false)?;
        parser.eat("AS");
        let query = parser.bracketed(query)?;
        let closing_paren_token = AttachedToken(parser.get_current_token().clone());
        Ok(Cte { alias, query, from: None, materialized: None, closing_paren_token })
    })?;
    Ok(Some(With { with_token, recursive: false, cte_tables }))
}

/// The rest of a query whose `WITH`, and whose `FROM` if that came first, have been read.
pub(super) fn query_after(parser: &mut Parser, with: Option<With>, sources: Option<Sources>) -> Parsed<Box<Query>> {
    let first = match sources {
        Some(sources) => SetExpr::Select(select(parser, Some(sources))?),
        None => term(parser)?,
    };
    let mut query = bare_query(with, set_operations(parser, first, true)?);
    let mut order = if parser.eat("ORDER BY") { sort_keys(parser)? } else { Vec::new() };
    let (cluster_by, distribute_by, sort_by) = placement(parser)?;
    match &mut *query.body {
        SetExpr::Select(select) => {
            select.cluster_by.extend(cluster_by);
            select.distribute_by.extend(distribute_by);
            select.sort_by.extend(sort_by);
        }
        // The tree has no place for them here. Rows in one total order are also in order within any partition.
        _ if order.is_empty() => {
            let ascending = |expr| OrderByExpr { expr, options: Default::default(), with_fill: None };
            order = cluster_by.into_iter().map(ascending).chain(sort_by).collect();
        }
        _ => {}
    }
    query.order_by =
        (!order.is_empty()).then_some(OrderBy { kind: OrderByKind::Expressions(order), interpolate: None });
    query.limit_clause = limit(parser)?;
    Ok(query)
}

pub(super) fn bare_query(with: Option<With>, body: SetExpr) -> Box<Query> {
    Box::new(Query {
        with,
        body: Box::new(body),
        order_by: None,
        limit_clause: None,
        fetch: None,
        locks: Vec::new(),
        for_clause: None,
        settings: None,
        format_clause: None,
        pipe_operators: Vec::new(),
    })
}

/// `INTERSECT` binds tighter than the others, which are read only if `loose`.
fn set_operations(parser: &mut Parser, mut left: SetExpr, loose: bool) -> Parsed<SetExpr> {
    loop {
        let op = match keyword(parser.ahead(0)) {
            INTERSECT => SetOperator::Intersect,
            UNION if loose => SetOperator::Union,
            EXCEPT | MINUS if loose => SetOperator::Except,
            _ => return Ok(left),
        };
        parser.advance_token();
        let set_quantifier = match parser.parse_one_of_keywords(&[ALL, DISTINCT]) {
            Some(ALL) => SetQuantifier::All,
            _ => SetQuantifier::None,
        };
        let mut right = term(parser)?;
        if op != SetOperator::Intersect {
            right = set_operations(parser, right, false)?;
        }
        left = SetExpr::SetOperation { left: Box::new(left), op, set_quantifier, right: Box::new(right) };
    }
}

fn term(parser: &mut Parser) -> Parsed<SetExpr> {
    match keyword(parser.ahead(0)) {
        SELECT => select(parser, None).map(SetExpr::Select),
        FROM => {
            let sources = from::sources(parser)?;
            select(parser, Some(sources)).map(SetExpr::Select)
        }
        VALUES => values(parser),
        _ if *parser.ahead(0) == Token::LParen => parser.bracketed(query).map(SetExpr::Query),
        _ => parser.expecting("SELECT"),
    }
}

/// `VALUES (1, 'a'), (2, 'b')`, or `VALUES 1, 2`.
pub(super) fn values(parser: &mut Parser) -> Parsed<SetExpr> {
    parser.require("VALUES")?;
    let rows = parser.parse_comma_separated(|parser| {
        let opening_token = AttachedToken(parser.peek_token());
        let content = match parser.ahead(0) {
            Token::LParen => parser.list(Parser::parse_expr)?,
            _ => vec![parser.parse_expr()?],
        };
        Ok(Parens { opening_token, content, closing_token: AttachedToken(parser.get_current_token().clone()) })
    })?;
    Ok(SetExpr::Values(Values { explicit_row: false, rows, value_keyword: false }))
}

fn select(parser: &mut Parser, sources: Option<Sources>) -> Parsed<Box<Select>> {
    let select_token = AttachedToken(parser.peek_token());
    parser.require("SELECT")?;
    let distinct = (parser.parse_one_of_keywords(&[ALL, DISTINCT]) == Some(DISTINCT)).then_some(Distinct::Distinct);
    let projection = parser.parse_comma_separated(item)?;
    let Sources { tables, mut lateral_views } = match sources {
        Some(sources) => sources,
        None if parser.sees("FROM") => from::sources(parser)?,
        None => Sources::default(),
    };
    lateral_views.extend(from::lateral_views(parser)?);
    let condition = |parser: &mut Parser, word: &str| parser.eat(word).then(|| parser.parse_expr()).transpose();
    let selection = condition(parser, "WHERE")?;
    let group_by = group_by(parser)?;
    // sqlparser prints these before HAVING. Where Hive has them, at the end, they are read with ORDER BY.
    let (cluster_by, distribute_by, sort_by) = placement(parser)?;
    let having = condition(parser, "HAVING")?;
    let named_window =
        if parser.eat("WINDOW") { parser.parse_comma_separated(Parser::parse_named_window)? } else { Vec::new() };
    Ok(Box::new(Select {
        select_token,
        distinct,
        projection,
        from: tables,
        lateral_views,
        selection,
        group_by,
        cluster_by,
        distribute_by,
        sort_by,
        having,
        named_window,
        qualify: condition(parser, "QUALIFY")?,
        window_before_qualify: true,
        flavor: SelectFlavor::Standard,
        optimizer_hints: Vec::new(),
        select_modifiers: None,
        top: None,
        top_before_distinct: false,
        exclude: None,
        into: None,
        prewhere: None,
        connect_by: Vec::new(),
        value_table_mode: None,
    }))
}

fn item(parser: &mut Parser) -> Parsed<SelectItem> {
    if parser.sees("TRANSFORM") && parser.inside(1).last().is_some_and(|close| is_script_clause(parser, close + 1)) {
        return parser.refuse("TRANSFORM is not supported: Terrace runs no other programs", "write the step in SQL");
    }
    let (qualifier, star, opt_except) = match parser.parse_wildcard_expr()? {
        Expr::Wildcard(star) => (Vec::new(), star, except(parser)?),
        Expr::QualifiedWildcard(qualifier, star) => (qualifier.0, star, except(parser)?),
        Expr::Identifier(name) if is_pattern(&name) => (Vec::new(), AttachedToken::empty(), left_out(&name)?),
        Expr::CompoundIdentifier(ref names)
            if let [table, name] = &names[..]
                && is_pattern(name) =>
        {
            (vec![ObjectNamePart::Identifier(table.clone())], AttachedToken::empty(), left_out(name)?)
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
    let options = WildcardAdditionalOptions { wildcard_token: star, opt_except, ..Default::default() };
    if qualifier.is_empty() {
        return Ok(SelectItem::Wildcard(options));
    }
    let qualifier = SelectItemQualifiedWildcardKind::ObjectName(ObjectName(qualifier));
    Ok(SelectItem::QualifiedWildcard(qualifier, options))
}

fn is_script_clause(parser: &Parser, distance: usize) -> bool {
    matches!(keyword(parser.ahead(distance)), USING | ROW)
}

fn except(parser: &mut Parser) -> Parsed<Option<ExceptSelectItem>> {
    let is_list = *parser.ahead(1) == Token::LParen && !query_in_brackets(parser, 1);
    Ok(if is_list && parser.eat("EXCEPT") { except_item(parser.list(Parser::name)?) } else { None })
}

fn except_item(names: Vec<Ident>) -> Option<ExceptSelectItem> {
    let mut names = names.into_iter();
    Some(ExceptSelectItem { first_element: names.next()?, additional_elements: names.collect() })
}

/// A backquoted name that Hive would match against the columns as a regular expression.
fn is_pattern(name: &Ident) -> bool {
    name.quote_style.is_some() && (name.value.contains(".+") || name.value.contains(".*"))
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

fn group_by(parser: &mut Parser) -> Parsed<GroupByExpr> {
    if !parser.eat("GROUP BY") {
        return Ok(GroupByExpr::Expressions(Vec::new(), Vec::new()));
    }
    if parser.eat("ALL") {
        return Ok(GroupByExpr::All(Vec::new()));
    }
    let sets = |parser: &mut Parser| parser.list(grouping_set);
    let keys = parser.parse_comma_separated(|parser| match () {
        _ if parser.eat("GROUPING SETS") => sets(parser).map(Expr::GroupingSets),
        _ if *parser.ahead(1) == Token::LParen && parser.eat("ROLLUP") => sets(parser).map(Expr::Rollup),
        _ if *parser.ahead(1) == Token::LParen && parser.eat("CUBE") => sets(parser).map(Expr::Cube),
        _ => parser.parse_expr(),
    })?;
    if parser.sees("WITH") && keys.iter().any(|key| matches!(key, Expr::Tuple(_))) {
        return parser.refuse("Hive and Spark read keys in brackets differently here", "write ROLLUP (…) or CUBE (…)");
    }
    let singly = |keys: Vec<Expr>| keys.into_iter().map(|key| vec![unbracketed(key)]).collect();
    Ok(if parser.eat("WITH ROLLUP") {
        GroupByExpr::Expressions(vec![Expr::Rollup(singly(keys))], Vec::new())
    } else if parser.eat("WITH CUBE") {
        GroupByExpr::Expressions(vec![Expr::Cube(singly(keys))], Vec::new())
    } else if parser.eat("GROUPING SETS") {
        // The keys are kept, because their order gives the bits of `grouping__id`.
        GroupByExpr::Expressions(keys, vec![GroupByWithModifier::GroupingSets(Expr::GroupingSets(sets(parser)?))])
    } else {
        GroupByExpr::Expressions(keys, Vec::new())
    })
}

fn grouping_set(parser: &mut Parser) -> Parsed<Vec<Expr>> {
    if parser.consume_tokens(&[Token::LParen, Token::RParen]) {
        return Ok(Vec::new());
    }
    Ok(match unbracketed(parser.parse_expr()?) {
        Expr::Tuple(keys) => keys,
        key => vec![key],
    })
}

fn unbracketed(expr: Expr) -> Expr {
    match expr {
        Expr::Nested(inner) => unbracketed(*inner),
        bare => bare,
    }
}

/// `CLUSTER BY`, `DISTRIBUTE BY` and `SORT BY`.
fn placement(parser: &mut Parser) -> Parsed<(Vec<Expr>, Vec<Expr>, Vec<OrderByExpr>)> {
    let mut keys =
        |phrase| if parser.eat(phrase) { parser.parse_comma_separated(Parser::parse_expr) } else { Ok(vec![]) };
    let (cluster_by, distribute_by) = (keys("CLUSTER BY")?, keys("DISTRIBUTE BY")?);
    Ok((cluster_by, distribute_by, if parser.eat("SORT BY") { sort_keys(parser)? } else { Vec::new() }))
}

/// `LIMIT n`, `LIMIT skip, n` and `LIMIT n OFFSET skip`.
fn limit(parser: &mut Parser) -> Parsed<Option<LimitClause>> {
    let mut limit = (!parser.eat("LIMIT ALL") && parser.eat("LIMIT")).then(|| parser.parse_expr()).transpose()?;
    let skip = if limit.is_some() && parser.eat_token(Token::Comma) {
        limit.replace(parser.parse_expr()?)
    } else {
        parser.eat("OFFSET").then(|| parser.parse_expr()).transpose()?
    };
    let offset = skip.map(|value| Offset { value, rows: OffsetRows::None });
    Ok((limit.is_some() || offset.is_some()).then_some(LimitClause::LimitOffset {
        limit,
        offset,
        limit_by: Vec::new(),
    }))
}
