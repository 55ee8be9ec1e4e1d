//! Queries: `WITH`, `SELECT`, `VALUES` and the set operations.

use sqlparser::ast::helpers::attached_token::AttachedToken;
use sqlparser::ast::{
    Cte, Distinct, Expr, GroupByExpr, GroupByWithModifier, LimitClause, Offset, OffsetRows, OrderBy, OrderByExpr,
    OrderByKind, Parens, Query, Select, SelectFlavor, SelectItem, SetExpr, SetOperator, SetQuantifier, TableWithJoins,
    Values, With,
};
use sqlparser::keywords::Keyword::*;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::from::{self, Sources};
use super::item::item;
use super::tokens::Tokens;
use super::{Parsed, extended, sort_keys};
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
    if !parser.extended() && parser.sees("WITH RECURSIVE") {
        return parser.refuse("WITH RECURSIVE is not supported", "join the table to itself once for each level");
    }
    if !parser.eat("WITH") {
        return Ok(None);
    }
    let with_token = AttachedToken(parser.get_current_token().clone());
    let recursive = parser.eat("RECURSIVE");
    let cte_tables = parser.parse_comma_separated(|parser| {
        let name = parser.name()?;
        let alias = from::named(parser, name, false)?;
        if !(parser.extended() && parser.eat_any(&["AS MATERIALIZED", "AS NOT MATERIALIZED"])) {
            parser.eat("AS");
        }
        let query = parser.bracketed(query)?;
        let closing_paren_token = AttachedToken(parser.get_current_token().clone());
        Ok(Cte { alias, query, from: None, materialized: None, closing_paren_token })
    })?;
    // Oracle has no word for it: a CTE that lists its columns may name itself.
    let recursive =
        recursive || (parser.syntax().signs_in_names && cte_tables.iter().all(|it| !it.alias.columns.is_empty()));
    Ok(Some(With { with_token, recursive, cte_tables }))
}

/// The rest of a query whose `WITH`, and whose `FROM` if that came first, have been read.
pub(super) fn query_after(parser: &mut Parser, with: Option<With>, sources: Option<Sources>) -> Parsed<Box<Query>> {
    let first = match sources {
        Some(sources) => SetExpr::Select(select(parser, Some(sources))?),
        None => term(parser)?,
    };
    let mut query = ordered(parser, first)?;
    // Old versions of Hive let each side of a UNION have its own ORDER BY and LIMIT, with no brackets.
    while parser.extended() && parser.sees("UNION") {
        query = ordered(parser, SetExpr::Query(query))?;
    }
    query.with = with;
    Ok(query)
}

/// The set operations that follow `first`, and the clauses that end a query.
fn ordered(parser: &mut Parser, first: SetExpr) -> Parsed<Box<Query>> {
    let mut query = bare_query(None, set_operations(parser, first, true)?);
    let is_ordered = parser.eat("ORDER BY") || (parser.extended() && parser.eat("ORDER SIBLINGS BY"));
    let mut order = if is_ordered { sort_keys(parser)? } else { Vec::new() };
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
    if parser.extended() {
        extended::query_ending(parser)?;
    }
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
        WITH if parser.extended() => query(parser).map(SetExpr::Query),
        TABLE if parser.extended() => extended::whole_table(parser),
        _ if parser.extended() && parser.sees("VALUE") => values(parser),
        _ => parser.expecting("SELECT"),
    }
}

/// `VALUES (1, 'a'), (2, 'b')`, or `VALUES 1, 2`.
pub(super) fn values(parser: &mut Parser) -> Parsed<SetExpr> {
    parser.advance_token();
    let mut rows = Vec::new();
    loop {
        let opening_token = AttachedToken(parser.peek_token());
        let content = match parser.ahead(0) {
            Token::LParen => parser.list(Parser::parse_expr)?,
            _ => vec![parser.parse_expr()?],
        };
        // A dump has millions of constants, of which lineage needs only the width.
        if rows.is_empty() || !parser.extended() || !content.iter().all(extended::is_constant) {
            rows.push(Parens {
                opening_token,
                content,
                closing_token: AttachedToken(parser.get_current_token().clone()),
            });
        }
        if !parser.eat_token(Token::Comma) {
            break;
        }
    }
    Ok(SetExpr::Values(Values { explicit_row: false, rows, value_keyword: false }))
}

fn select(parser: &mut Parser, mut sources: Option<Sources>) -> Parsed<Box<Select>> {
    let mut select = bare_select(Vec::new(), Vec::new());
    select.select_token = AttachedToken(parser.peek_token());
    if parser.extended() {
        extended::select_list(parser, &mut select, sources.as_mut())?;
    } else {
        select_list(parser, &mut select)?;
    }
    let Sources { tables, lateral_views } = match sources {
        Some(sources) => sources,
        None if parser.sees("FROM") => from::sources(parser)?,
        None => Sources::default(),
    };
    (select.from, select.lateral_views) = (tables, lateral_views);
    select.lateral_views.extend(from::lateral_views(parser)?);
    select.selection = condition(parser, "WHERE")?;
    if parser.extended() {
        extended::after_where(parser, &mut select)?;
    }
    select.group_by = group_by(parser)?;
    select.having = condition(parser, "HAVING")?;
    if parser.eat("WINDOW") {
        select.named_window = parser.parse_comma_separated(Parser::parse_named_window)?;
    }
    select.qualify = condition(parser, "QUALIFY")?;
    (select.cluster_by, select.distribute_by, select.sort_by) = placement(parser)?;
    Ok(select)
}

pub(super) fn select_list(parser: &mut Parser, select: &mut Select) -> Parsed<()> {
    parser.require("SELECT")?;
    while parser.extended() && parser.eat_any(&["SQL_NO_CACHE", "SQL_CALC_FOUND_ROWS", "STRAIGHT_JOIN"]) {}
    if parser.extended() && parser.eat("DISTINCT ON") {
        select.distinct = Some(Distinct::On(parser.list(Parser::parse_expr)?));
    } else if !parser.eat("ALL") && parser.eat("DISTINCT") {
        select.distinct = Some(Distinct::Distinct);
    }
    select.projection = parser.parse_comma_separated(item)?;
    Ok(())
}

/// The expression after `word`, if that comes next.
pub(super) fn condition(parser: &mut Parser, word: &str) -> Parsed<Option<Expr>> {
    parser.eat(word).then(|| parser.parse_expr()).transpose()
}

pub(crate) fn bare_select(projection: Vec<SelectItem>, from: Vec<TableWithJoins>) -> Box<Select> {
    Box::new(Select {
        select_token: AttachedToken::empty(),
        distinct: None,
        projection,
        from,
        lateral_views: Vec::new(),
        selection: None,
        group_by: GroupByExpr::Expressions(Vec::new(), Vec::new()),
        cluster_by: Vec::new(),
        distribute_by: Vec::new(),
        sort_by: Vec::new(),
        having: None,
        named_window: Vec::new(),
        qualify: None,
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
    })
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
        _ if parser.extended() => extended::group_key(parser),
        _ => parser.parse_expr(),
    })?;
    if !parser.extended() && parser.sees("WITH") && keys.iter().any(|key| matches!(key, Expr::Tuple(_))) {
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
