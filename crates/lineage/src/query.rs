//! Telling the tables in a query from its CTEs, and giving each its full name.

use std::collections::{HashSet, VecDeque};
use std::ops::ControlFlow;

use sqlparser::ast::{self, Ident, Spanned, TableFactor, TableVersion, VisitMut, VisitorMut};
use terrace_sql::limits::with_stack;
use terrace_sql::{Diagnostic, Query, Span, TableName, TableRef};

use crate::is_temporary;
use crate::script::Temporaries;

/// A query in which every table has two lower-case parts, so that a name of one part is a CTE.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub sql: Query,
    pub reads: Vec<Read>,
}

/// A mention of a stored table or view.
#[derive(Clone, Debug)]
pub struct Read {
    pub table: TableName,
    pub span: Span,
    /// Whether it has `FOR SYSTEM_TIME AS OF`, which [`crate::replace_as_of`] must replace before it can run.
    pub as_of: bool,
}

impl Read {
    pub fn new(table: &TableName, span: &Span) -> Self {
        Self { table: table.clone(), span: span.clone(), as_of: false }
    }
}

/// `database` is that of the tables named without one.
pub fn resolve_query(query: &Query, database: &str) -> Result<Resolved, Diagnostic> {
    let mut sql = query.clone();
    let reads = qualify(&mut sql, database, &Temporaries::default())?;
    Ok(Resolved { sql, reads })
}

pub(crate) fn qualify(query: &mut Query, database: &str, temporaries: &Temporaries) -> Result<Vec<Read>, Diagnostic> {
    qualify_tree(&query.span().clone(), query.ast_mut(), database, temporaries)
}

/// `within` is any part of the tree's file.
pub(crate) fn qualify_tree(
    within: &Span,
    tree: &mut impl VisitMut,
    database: &str,
    temporaries: &Temporaries,
) -> Result<Vec<Read>, Diagnostic> {
    let mut resolver = Resolver { within, database, temporaries, scopes: Vec::new(), reads: Vec::new() };
    walk(tree, &mut resolver)?;
    Ok(resolver.reads)
}

pub(crate) fn walk(
    tree: &mut impl VisitMut,
    visitor: &mut impl VisitorMut<Break = Diagnostic>,
) -> Result<(), Diagnostic> {
    with_stack(|| tree.visit(visitor)).break_value().map_or(Ok(()), Err)
}

/// The CTEs of one query. In `WITH a AS (SELECT * FROM a), b AS (…) …` the inner `a` is a stored table: a CTE is
/// visible only after its own definition, unless it is `RECURSIVE`.
struct Scope {
    visible: HashSet<String>,
    pending: VecDeque<String>,
}

struct Resolver<'a> {
    within: &'a Span,
    database: &'a str,
    temporaries: &'a Temporaries,
    /// Outermost first.
    scopes: Vec<Scope>,
    reads: Vec<Read>,
}

impl VisitorMut for Resolver<'_> {
    type Break = Diagnostic;

    fn pre_visit_query(&mut self, query: &mut ast::Query) -> ControlFlow<Diagnostic> {
        let (mut pending, mut seen) = (VecDeque::new(), HashSet::new());
        for cte in query.with.iter_mut().flat_map(|with| &mut with.cte_tables) {
            let name = &mut cte.alias.name;
            *name = Ident::with_quote_and_span('`', name.span, name.value.to_lowercase());
            if !seen.insert(name.value.clone()) {
                let error = Diagnostic::new(format!("this WITH defines {name} twice")).help("rename one");
                return ControlFlow::Break(error.at(self.within.source.locate(name.span)));
            }
            pending.push_back(name.value.clone());
        }
        let is_recursive = query.with.as_ref().is_some_and(|with| with.recursive);
        self.scopes.push(Scope { visible: if is_recursive { seen } else { HashSet::new() }, pending });
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &mut ast::Query) -> ControlFlow<Diagnostic> {
        self.scopes.pop();
        // A query's CTEs are the first of its subqueries to be visited.
        if let Some(outer) = self.scopes.last_mut() {
            outer.visible.extend(outer.pending.pop_front());
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<Diagnostic> {
        // With arguments it is a function, such as `explode(…)`.
        let TableFactor::Table { name, version, args: None, .. } = factor else { return ControlFlow::Continue(()) };
        self.table(name, version.as_ref()).map_or_else(ControlFlow::Break, ControlFlow::Continue)
    }
}

impl Resolver<'_> {
    fn table(&mut self, name: &mut ast::ObjectName, version: Option<&TableVersion>) -> Result<(), Diagnostic> {
        let mut table = TableRef::new(name, self.database, self.within)?;
        let is_cte = !table.qualified && self.scopes.iter().any(|scope| scope.visible.contains(&table.name.table));
        self.temporaries.redirect(&mut table);
        let is_stored = !is_cte && !is_temporary(&table.name);
        if version.is_some() && !is_stored {
            return Err(Diagnostic::new(format!("`{}` has no history to read AS OF a time", table.name.table))
                .at(table.span)
                .help("put FOR SYSTEM_TIME AS OF on the zipper table itself"));
        }
        let parts = [&table.name.database, &table.name.table].into_iter().skip(usize::from(is_cte));
        *name = parts.map(|part| Ident::with_quote_and_span('`', name.span(), part)).collect::<Vec<_>>().into();
        if is_stored {
            self.reads.push(Read { table: table.name, span: table.span, as_of: version.is_some() });
        }
        Ok(())
    }
}
