//! Parsed pieces of SQL that print as Hive SQL and parse back to the same tree.

use std::fmt;
use std::sync::Arc;

use sqlparser::ast;

use crate::limits::with_stack;
use crate::{Diagnostic, Source, Span, Variables, parse, print};

macro_rules! fragment {
    ($(#[$doc:meta])* $name:ident, $tree:ty, $parse:path, $print:path) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name {
            tree: Arc<$tree>,
            span: Span,
        }

        impl $name {
            /// Takes the text as it is: `'${x}'` is a string of four characters.
            pub fn parse(text: &str) -> Result<Self, Diagnostic> {
                Self::parse_at(&Source::new("", text).whole(), None)
            }

            /// Fills variables first. One with no value is an error.
            pub fn parse_filled(span: &Span, variables: &Variables) -> Result<Self, Diagnostic> {
                Self::parse_at(span, Some(variables))
            }

            fn parse_at(span: &Span, variables: Option<&Variables>) -> Result<Self, Diagnostic> {
                Ok(Self::from_ast(parse::fragment(span, variables, $parse)?, span.clone()))
            }

            pub fn from_ast(tree: $tree, span: Span) -> Self {
                Self { tree: Arc::new(tree), span }
            }

            /// [`Source::locate`] turns the position of a node into a place in the source of [`Self::span`].
            pub fn ast(&self) -> &$tree {
                &self.tree
            }

            pub fn ast_mut(&mut self) -> &mut $tree {
                with_stack(|| Arc::make_mut(&mut self.tree))
            }

            pub fn span(&self) -> &Span {
                &self.span
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                with_stack(|| self.tree == other.tree)
            }
        }

        impl Eq for $name {}

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                with_stack(|| $print(&*self.tree, f))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }
    };
}

fragment! {
    /// A `SELECT`, or `VALUES`.
    Query, ast::Query, parse::query, print::node
}

fragment! {
    Expression, ast::Expr, parse::expression, print::node
}

fragment! {
    /// What follows `ORDER BY`.
    SortKeys, Vec<ast::OrderByExpr>, parse::sort_keys, print::list
}
