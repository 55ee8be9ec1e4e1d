//! A resolved query cut down to which names each part of it uses.
//!
//! Columns cannot be traced until every file's DDL has been read, and syntax trees are too large to keep until then.

mod condition;
mod formula;
mod from;
mod generator;
mod moment;
mod query;
mod remark;
mod reshape;

use std::ops::Range;
use std::sync::Arc;

use smol_str::{SmolStr, StrExt};
use sqlparser::ast::{self, FunctionArg, FunctionArgExpr};
use terrace_sql::{ColumnPattern, Span};

pub(crate) use self::condition::{Filters, Named, Needs, Shape};
pub(crate) use self::moment::Moment;
pub(crate) use self::remark::{Passage, Remark};
use crate::Site;
use crate::step::Mention;

/// In lower case.
pub(crate) type Name = SmolStr;

pub(crate) struct Query {
    pub ctes: Vec<Cte>,
    pub recursive: bool,
    pub body: Body,
    /// `LIMIT 1`.
    pub is_one_row: bool,
}

pub(crate) struct Cte {
    pub alias: Alias,
    pub query: Query,
}

#[derive(Default)]
pub(crate) struct Alias {
    pub name: Name,
    /// New names for the first columns.
    pub columns: Vec<Name>,
}

pub(crate) enum Body {
    Select(Box<Select>),
    Query(Box<Query>),
    Set(Box<SetOperation>),
}

pub(crate) struct SetOperation {
    pub left: Body,
    pub right: Body,
    /// `EXCEPT`, whose right side gives no values.
    pub subtracts: bool,
    /// Anything but `UNION ALL` compares whole rows.
    pub compares: bool,
    pub site: Arc<Site>,
}

#[derive(Default)]
pub(crate) struct Select {
    pub from: Vec<Join>,
    pub items: Vec<Item>,
    /// What filters, groups and orders its rows.
    pub clauses: Vec<(Formula, Aliases)>,
    /// Only in a detailed outline.
    pub shape: Option<Box<Shape>>,
}

/// When a name is taken for an item of the select list rather than a column of the input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aliases {
    First,
    /// After the known columns, but before a table whose columns are not known.
    Second,
    Last,
}

pub(crate) enum Item {
    One(Option<Name>, Formula),
    Star(Box<Star>),
    Generator(Box<Generator>),
}

pub(crate) struct Star {
    pub qualifier: Vec<Name>,
    pub except: Vec<Name>,
    pub pattern: Option<ColumnPattern>,
    pub replace: Vec<(Name, Formula)>,
    pub site: Arc<Site>,
}

/// A function that gives a table. Each of its columns comes from all of its arguments, as in Hive's own lineage.
pub(crate) struct Generator {
    pub call: Formula,
    pub columns: Generated,
}

pub(crate) enum Generated {
    Named(Vec<Name>),
    /// `explode` or `posexplode` of a column, whose type decides the names.
    Exploded {
        position: bool,
    },
    /// `inline` of a column.
    Inlined,
    Unknown,
}

pub(crate) struct Join {
    pub input: Input,
    pub alias: Alias,
    pub kind: JoinKind,
    pub on: On,
    /// Of its name or alias, in a detailed outline.
    pub span: Option<Span>,
}

pub(crate) enum Input {
    /// A position in [`Outliner::tables`].
    Table(usize),
    Cte(Name),
    Query(Box<Query>),
    /// A query that sees the tables to its left, as a generator does.
    Lateral(Box<Query>),
    Generator(Box<Generator>),
    Joins(Vec<Join>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum JoinKind {
    /// Also a comma.
    Inner,
    /// Written as `CROSS JOIN`.
    Cross,
    Left,
    Right,
    Full,
    /// Semi or anti: the other side gives no columns.
    LeftOnly,
    RightOnly,
}

pub(crate) enum On {
    Nothing,
    Condition(Formula),
    /// With no names, `NATURAL`.
    Using(Vec<Name>, Arc<Site>),
}

/// An expression or a clause.
pub(crate) struct Formula {
    pub site: Arc<Site>,
    pub uses: Vec<Use>,
}

pub(crate) enum Use {
    /// The parts of a dotted name, and its place in the source of the formula's site.
    Column(Box<[Name]>, Range<usize>, Passage),
    /// Only in a detailed outline.
    Remark(Box<Remark>),
    /// `*` as an argument, with its qualifier.
    Star(Vec<Name>, Passage),
    /// `GROUP BY 1`, counted from 0.
    Item(usize),
    /// All the items, as `DISTINCT` uses them.
    Items,
    Query(Box<Query>, Passage),
    Exists(Box<Query>),
    /// A window's keys or an aggregate's filter.
    Keys(Box<Formula>),
}

/// Outlines the queries of one statement.
pub(crate) struct Outliner<'a> {
    /// The stored and temporary tables that they name.
    pub tables: Vec<Mention>,
    /// Whether to keep what only `check` needs.
    pub is_detailed: bool,
    /// Whether a variable with no value stands where it may be several columns or tables.
    pub is_vague: bool,
    /// That of the columns in the expression at hand.
    passage: Passage,
    /// Whether the `SELECT` at hand calls an aggregate.
    aggregates: bool,
    statement: &'a Span,
    windows: Vec<ast::NamedWindowDefinition>,
    /// Those of the lambdas around the expression at hand.
    parameters: Vec<Name>,
}

impl<'a> Outliner<'a> {
    pub fn new(statement: &'a Span, is_detailed: bool) -> Self {
        Self {
            tables: Vec::new(),
            is_detailed,
            is_vague: false,
            passage: Passage::Masked,
            aggregates: false,
            statement,
            windows: Vec::new(),
            parameters: Vec::new(),
        }
    }

    /// What the parser made up has no place of its own.
    fn place(&self, written: sqlparser::tokenizer::Span) -> Span {
        if written.start.line == 0 { self.statement.clone() } else { self.statement.source.locate(written) }
    }

    pub fn table(&mut self, table: Mention) -> Join {
        let alias = Alias { name: Name::new(&table.name.table), columns: Vec::new() };
        self.tables.push(table);
        Join::of(Input::Table(self.tables.len() - 1), alias)
    }

    /// `SELECT *` from it.
    pub fn all_of(&self, join: Join) -> Select {
        Select { from: vec![join], items: vec![self.all_but(Vec::new())], ..Select::default() }
    }

    pub fn all_but(&self, except: Vec<Name>) -> Item {
        let site = Site::new("*", self.statement.clone(), true);
        Item::Star(Box::new(Star { qualifier: Vec::new(), except, pattern: None, replace: Vec::new(), site }))
    }
}

impl Site {
    pub(crate) fn new(expression: impl Into<SmolStr>, span: Span, is_copy: bool) -> Arc<Self> {
        Arc::new(Self { expression: expression.into(), span, is_copy })
    }
}

impl Join {
    pub fn of(input: Input, alias: Alias) -> Self {
        Self { input, alias, kind: JoinKind::Inner, on: On::Nothing, span: None }
    }
}

impl Body {
    /// The list that names its columns.
    pub fn items(&self) -> &[Item] {
        match self {
            Self::Select(select) => &select.items,
            Self::Query(query) => query.body.items(),
            Self::Set(operation) => operation.left.items(),
        }
    }

    pub fn has_star(&self) -> bool {
        self.items().iter().any(|item| matches!(item, Item::Star(_)))
    }
}

impl From<Select> for Query {
    fn from(select: Select) -> Self {
        Body::Select(Box::new(select)).into()
    }
}

impl From<Body> for Query {
    fn from(body: Body) -> Self {
        Self { ctes: Vec::new(), recursive: false, body, is_one_row: false }
    }
}

fn name(ident: &ast::Ident) -> Name {
    match ident.value.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
        true => ident.value.to_lowercase_smolstr(),
        false => Name::new(&ident.value),
    }
}

fn parts(dotted: &ast::ObjectName) -> impl DoubleEndedIterator<Item = &ast::Ident> {
    dotted.0.iter().filter_map(ast::ObjectNamePart::as_ident)
}

fn value_of(argument: &FunctionArg) -> &FunctionArgExpr {
    let (FunctionArg::Named { arg, .. } | FunctionArg::ExprNamed { arg, .. } | FunctionArg::Unnamed(arg)) = argument;
    arg
}

/// Those that are not `*`.
fn arguments(call: &ast::Function) -> impl Iterator<Item = &ast::Expr> {
    let list = if let ast::FunctionArguments::List(list) = &call.args { &list.args[..] } else { &[] };
    list.iter().filter_map(|it| if let FunctionArgExpr::Expr(expr) = value_of(it) { Some(expr) } else { None })
}

fn last_part(dotted: &ast::ObjectName) -> Name {
    parts(dotted).next_back().map(name).unwrap_or_default()
}
