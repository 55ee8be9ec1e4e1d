//! Where a value comes from, and the columns of a query or table in those terms.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use terrace_sql::{Diagnostic, Type};

use crate::outline::{Name, Passage};
use crate::step::ScanId;
use crate::{Problem, ProblemKind, Site, TableId};

/// A column of a stored table.
#[derive(Clone)]
pub(crate) struct Origin {
    pub table: TableId,
    /// Empty in a field of [`Width::Unknown`] or [`Width::Zero`], where it stands for whichever name is asked for.
    pub column: Name,
    /// `None` until a query uses it.
    pub site: Option<Arc<Site>>,
    /// The read of its table that it comes from.
    pub scan: ScanId,
    pub passage: Passage,
}

impl Origin {
    fn key(&self) -> (TableId, &Name, ScanId) {
        (self.table, &self.column, self.scan)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Origins {
    /// In order, each once.
    pub known: Vec<Origin>,
    /// Why there are more than those. It is a problem only if it reaches a table that is written.
    pub lost: Option<Arc<Problem>>,
}

impl Origins {
    pub fn add(&mut self, other: &Origins) {
        for origin in &other.known {
            match self.known.binary_search_by(|it| it.key().cmp(&origin.key())) {
                Ok(at) => self.known[at].passage = self.known[at].passage.max(origin.passage),
                Err(at) => self.known.insert(at, origin.clone()),
            }
        }
        if let Some(lost) = &other.lost
            && self.lost.as_ref().is_none_or(|own| lost.kind < own.kind)
        {
            self.lost = Some(Arc::clone(lost));
        }
    }

    /// Lets no more than this of each value through.
    pub fn narrow(&mut self, passage: Passage) {
        self.known.iter_mut().for_each(|origin| origin.passage = origin.passage.min(passage));
    }

    /// Those of which at least this comes through.
    pub fn passing(&self, passage: Passage) -> impl Iterator<Item = &Origin> {
        self.known.iter().filter(move |origin| origin.passage >= passage)
    }

    /// A copy leaves the site that says more: where the value was computed, or first named.
    pub fn pass(&mut self, site: &Arc<Site>) {
        for origin in self.known.iter_mut().filter(|origin| !site.is_copy || origin.site.is_none()) {
            origin.site = Some(Arc::clone(site));
        }
    }

    /// Adds all that a flow depends on, as influences by way of the clause at `site`.
    pub fn add_keys(&mut self, mut keys: Flow, site: &Arc<Site>) {
        keys.values.known.retain(|origin| !origin.column.is_empty());
        keys.values.pass(site);
        self.add(&keys.values);
        self.add(&keys.influences);
    }
}

#[derive(Clone, Default)]
pub(crate) struct Flow {
    pub values: Origins,
    pub influences: Origins,
    /// A column's type, for as long as it is only copied. Lineage alone keeps only those with fields or elements.
    pub kind: Option<Arc<Type>>,
}

impl Flow {
    pub fn of(table: TableId, column: Name) -> Self {
        let origin = Origin { table, column, site: None, scan: 0, passage: Passage::Listed };
        Self { values: Origins { known: vec![origin], lost: None }, ..Self::default() }
    }

    pub fn lost(kind: ProblemKind, diagnostic: Diagnostic) -> Self {
        let values = Origins { known: Vec::new(), lost: Some(Arc::new(Problem { kind, diagnostic })) };
        Self { values, ..Self::default() }
    }

    pub fn add(&mut self, other: &Flow) {
        self.values.add(&other.values);
        self.influences.add(&other.influences);
    }

    pub fn without_losses(mut self) -> Self {
        (self.values.lost, self.influences.lost) = (None, None);
        self
    }

    /// The tables whose columns it stands for without knowing them.
    pub fn unlisted(&self) -> impl Iterator<Item = TableId> {
        self.values.known.iter().filter(|origin| origin.column.is_empty()).map(|origin| origin.table)
    }

    /// The flow of one of the columns that an open field stands for.
    pub fn named(&self, name: &Name) -> Flow {
        let mut values = Origins { known: Vec::new(), lost: self.values.lost.clone() };
        for origin in &self.values.known {
            let column = if origin.column.is_empty() { name } else { &origin.column }.clone();
            values.add(&Origins { known: vec![Origin { column, ..origin.clone() }], lost: None });
        }
        Flow { values, influences: self.influences.clone(), kind: None }
    }
}

/// How many columns a field stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Width {
    One,
    /// Those of a table that nothing defines, or of a function that nothing describes.
    Unknown,
    /// None in `*`, but any by name: a table that is known only from an `INSERT` may have other names for its columns.
    Zero,
}

#[derive(Clone)]
pub(crate) struct Field {
    /// A field with no name is *open*: it answers to any name that no other has.
    pub name: Name,
    pub width: Width,
    pub flow: Flow,
}

impl Field {
    pub fn new(name: Name, flow: Flow) -> Self {
        Self { name, width: Width::One, flow }
    }

    pub fn open(width: Width, flow: Flow) -> Self {
        Self { name: Name::default(), width, flow }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Fields {
    list: Vec<Field>,
    /// Kept only for long lists, where searching for each name would take quadratic time.
    positions: FxHashMap<Name, Vec<usize>>,
}

impl Fields {
    const LONG: usize = 64;

    pub fn with_capacity(capacity: usize) -> Self {
        Self { list: Vec::with_capacity(capacity), positions: FxHashMap::default() }
    }

    pub fn push(&mut self, field: Field) {
        self.list.push(field);
        let unindexed = match self.list.len() {
            ..Self::LONG => return,
            Self::LONG => 0,
            length => length - 1,
        };
        for (at, field) in self.list.iter().enumerate().skip(unindexed) {
            self.positions.entry(field.name.clone()).or_default().push(at);
        }
    }

    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Field> {
        let short = if self.positions.is_empty() { &self.list[..] } else { &[] };
        let long = self.positions.get(name).into_iter().flatten().map(|&at| &self.list[at]);
        short.iter().filter(move |field| field.name == name).chain(long)
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).next().is_some()
    }

    /// Whether the number of its columns is known.
    pub fn is_complete(&self) -> bool {
        self.named("").all(|field| field.width != Width::Unknown)
    }

    /// Those that have a position.
    pub fn into_columns(mut self) -> Vec<Field> {
        self.list.retain(|field| field.width != Width::Zero);
        self.list
    }
}

impl std::ops::Deref for Fields {
    type Target = [Field];

    fn deref(&self) -> &[Field] {
        &self.list
    }
}

impl Extend<Field> for Fields {
    fn extend<T: IntoIterator<Item = Field>>(&mut self, fields: T) {
        let fields = fields.into_iter();
        self.list.reserve(fields.size_hint().0);
        fields.for_each(|field| self.push(field));
    }
}

impl FromIterator<Field> for Fields {
    fn from_iter<T: IntoIterator<Item = Field>>(fields: T) -> Self {
        let mut all = Self::default();
        all.extend(fields);
        all
    }
}

/// A table or the result of a query.
#[derive(Clone, Default)]
pub(crate) struct Relation {
    pub fields: Fields,
    /// What decides which rows it has, and their order.
    pub rows: Origins,
    /// The stored tables that are read whenever it is. Those of a subquery are noted at once, and are not here.
    pub reads: Vec<TableId>,
    /// Whether it never has more than one row.
    pub is_one_row: bool,
}

impl Relation {
    /// One whose columns are not known.
    pub fn open(flow: Flow) -> Self {
        Self { fields: [Field::open(Width::Unknown, flow)].into_iter().collect(), ..Self::default() }
    }
}
