//! What a selector's name matches, and what it selects in a folder that is only read.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobMatcher};
use terrace_catalog::Project;
use terrace_sql::TableName;

use crate::{Direction, Lineage, Node, TableId};

/// A selector without its `+`: a table, task, layer or glob.
pub(crate) struct NamePattern<'a> {
    project: &'a Project,
    path: String,
    glob: Option<GlobMatcher>,
}

impl<'a> NamePattern<'a> {
    pub fn new(project: &'a Project, name: &str) -> Self {
        let path = name.trim_start_matches("./").replace('\\', "/");
        let glob = GlobBuilder::new(&path).case_insensitive(true).build().ok().map(|glob| glob.compile_matcher());
        Self { project, path: path.to_lowercase(), glob }
    }

    pub fn is(&self, text: &str) -> bool {
        text.to_lowercase() == self.path
    }

    pub fn matches(&self, text: &str) -> bool {
        self.is(text) || self.glob.as_ref().is_some_and(|glob| glob.is_match(text))
    }

    pub fn is_layer(&self) -> bool {
        self.project.layers.iter().any(|layer| self.is(&layer.name))
    }

    pub fn names_table(&self, table: &TableName) -> bool {
        match self.is_layer() {
            true => self.project.layer_of(table).is_some_and(|layer| self.is(layer)),
            false => self.matches(&table.to_string()) || self.matches(&table.table),
        }
    }
}

impl Lineage {
    /// Like [`crate::TaskGraph::select_tables`], by table edges. `None` if the selector names nothing.
    pub fn select_tables(&self, project: &Project, selector: &str) -> Option<BTreeSet<TableId>> {
        let pattern = NamePattern::new(project, selector.trim_matches('+'));
        let named = (0..self.tables.len()).map(TableId::new).filter(|id| pattern.names_table(&self[*id].name));
        let written = self.tasks.iter().filter(|task| pattern.matches(&task.name)).flat_map(|task| &task.writes);
        let named: BTreeSet<TableId> = named.chain(written.copied()).collect();
        let mut selected = named.clone();
        for (is_wanted, direction) in
            [(selector.starts_with('+'), Direction::Upstream), (selector.ends_with('+'), Direction::Downstream)]
        {
            let mut reached = named.clone();
            let mut pending: Vec<TableId> = named.iter().copied().filter(|_| is_wanted).collect();
            while let Some(table) = pending.pop() {
                for (node, _) in self.neighbours(Node::Table(table), direction) {
                    if let Node::Table(next) = node
                        && reached.insert(next)
                    {
                        pending.push(next);
                    }
                }
            }
            selected.append(&mut reached);
        }
        (pattern.is_layer() || !selected.is_empty()).then_some(selected)
    }
}
