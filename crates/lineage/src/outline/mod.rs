//! A resolved query cut down to which names each part of it uses.
//!
//! Columns cannot be traced until every file's DDL has been read, and syntax trees are too large to keep until then.

mod formula;
mod query;
mod reshape;

use std::ops::Range;
use std::sync::Arc;

use smol_str::{SmolStr, StrExt};
use sqlparser::ast;
use terrace_sql::{ColumnPattern, Span, TableName};

use crate::Site;

/// In lower case.
pub(crate) type Name = SmolStr;

pub(crate) struct Query {
    pub ctes: Vec<Cte>,
    pub recursive: bool,
    pub body: Body,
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
    /// Inner, left or cross: a `USING` column has the left side's value.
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
    Column(Box<[Name]>, Range<usize>),
    /// `*` as an argument, with its qualifier.
    Star(Vec<Name>),
    /// `GROUP BY 1`, counted from 0.
    Item(usize),
    /// All the items, as `DISTINCT` uses them.
    Items,
    Query(Box<Query>),
    Exists(Box<Query>),
    /// A window's keys or an aggregate's filter.
    Keys(Box<Formula>),
}

/// Outlines the queries of one statement.
pub(crate) struct Outliner<'a> {
    /// The stored and temporary tables that they name.
    pub tables: Vec<TableName>,
    statement: &'a Span,
    windows: Vec<ast::NamedWindowDefinition>,
    /// Those of the lambdas around the expression at hand.
    parameters: Vec<Name>,
}

impl<'a> Outliner<'a> {
    pub fn new(statement: &'a Span) -> Self {
        Self { tables: Vec::new(), statement, windows: Vec::new(), parameters: Vec::new() }
    }

    pub fn table(&mut self, name: TableName) -> Join {
        let alias = Alias { name: Name::new(&name.table), columns: Vec::new() };
        self.tables.push(name);
        Join::of(Input::Table(self.tables.len() - 1), alias)
    }

    /// `SELECT *` from it.
    pub fn all_of(&self, join: Join) -> Select {
        Select { from: vec![join], items: vec![self.all_but(Vec::new())], clauses: Vec::new() }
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
        Self { input, alias, kind: JoinKind::Left, on: On::Nothing }
    }
}

impl Body {
    /// Whether the list that names its columns has a `*`.
    pub fn has_star(&self) -> bool {
        match self {
            Self::Select(select) => select.items.iter().any(|item| matches!(item, Item::Star(_))),
            Self::Query(query) => query.body.has_star(),
            Self::Set(operation) => operation.left.has_star(),
        }
    }
}

impl From<Select> for Query {
    fn from(select: Select) -> Self {
        Body::Select(Box::new(select)).into()
    }
}

impl From<Body> for Query {
    fn from(body: Body) -> Self {
        Self { ctes: Vec::new(), recursive: false, body }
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

fn last_part(dotted: &ast::ObjectName) -> Name {
    parts(dotted).next_back().map(name).unwrap_or_default()
}
