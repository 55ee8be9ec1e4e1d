//! A statement as the steps that it takes.

use std::sync::Arc;

use sqlparser::ast::SetExpr;
use terrace_sql::{Alteration, CreateTable, Dialect, PartitionColumn, Span, StatementKind, TableRef};

use super::Unit;
use crate::outline::{Name, Outliner};
use crate::script::nowhere;
use crate::step::{Action, Create, Detail, Details, Insert, Mention, Step};
use crate::{Literal, Partition, ResolvedStatement, Verb, is_temporary};

/// Adds the steps of one statement to its unit.
struct Steps<'a> {
    unit: &'a mut Unit,
    span: Span,
    statement: u64,
    dialect: Option<Dialect>,
}

fn names(list: &[String]) -> Vec<Name> {
    list.iter().map(Name::new).collect()
}

impl Unit {
    pub(super) fn add_statement(&mut self, ResolvedStatement { span, kind, dialect, .. }: ResolvedStatement, id: u64) {
        let mut steps = Steps { unit: self, span, statement: id, dialect };
        match kind {
            StatementKind::Insert(inserts) => steps.inserts(&inserts, false),
            StatementKind::Update(inserts) => steps.inserts(&inserts, true),
            StatementKind::CreateTable(mut create) => {
                let verb = if create.query.is_some() { Verb::Create } else { Verb::Declare };
                if let Some(detail) = steps.add(steps.mention(&create.table), verb, |it| create_table(&mut create, it))
                {
                    detail.if_not_exists = create.if_not_exists;
                }
            }
            StatementKind::CreateView(create) => {
                steps.add(steps.mention(&create.view), Verb::CreateView, |outliner| {
                    let details = Details { comment: create.comment, location: None, is_view: true };
                    let (query, columns) = (outliner.query(create.query.ast()), names(&create.columns));
                    Action::Create(Arc::new(Create { query, columns, partitions: Vec::new(), details }))
                });
            }
            StatementKind::Rename(pairs) => {
                for (old, new) in pairs {
                    let old = steps.mention(&old);
                    steps.add(steps.mention(&new), Verb::Rename, |outliner| {
                        let old = outliner.table(old);
                        Action::Rename(Arc::new(outliner.all_of(old).into()))
                    });
                }
            }
            StatementKind::AlterTable { table, change: Alteration::DropPartitions { partitions, .. } } => {
                partitions.iter().for_each(|values| steps.remove(&table, Verb::DropPartition, values));
            }
            StatementKind::AlterTable { table, change } => steps.alter(&table, change),
            StatementKind::Truncate { table, partition } if partition.is_empty() && is_temporary(&table.name) => {
                steps.add(steps.mention(&table), Verb::Truncate, |outliner| {
                    outliner.tables.push(Mention::new(table.name));
                    Action::Like(Details::default())
                });
            }
            StatementKind::Truncate { table, partition } => steps.remove(&table, Verb::Truncate, &partition),
            StatementKind::Delete(table) => steps.remove(&table, Verb::Delete, &[]),
            StatementKind::DropTable { table, .. } | StatementKind::DropView { view: table, .. } => {
                steps.remove(&table, Verb::Drop, &[]);
            }
            StatementKind::LoadFiles { table, path } if !is_temporary(&table.name) => {
                steps.add(steps.mention(&table), Verb::Copy, |outliner| {
                    outliner.tables.push(Mention::path(&path));
                    Action::Copy { is_tool: false }
                });
            }
            StatementKind::Query(query) if steps.unit.is_detailed => {
                steps.add(Mention::new(nowhere()), Verb::Select, |it| Action::Select(Arc::new(it.query(query.ast()))));
            }
            _ => {}
        }
    }
}

impl Steps<'_> {
    fn mention(&self, table: &TableRef) -> Mention {
        match self.unit.is_detailed {
            true => Mention::written(table.name.clone(), table.span.clone(), None),
            false => Mention::new(table.name.clone()),
        }
    }

    /// Gives the step's detail, if facts are asked for.
    fn add(&mut self, target: Mention, verb: Verb, make: impl FnOnce(&mut Outliner) -> Action) -> Option<&mut Detail> {
        let mut outliner = Outliner::new(&self.span, self.unit.is_detailed);
        let action = make(&mut outliner);
        let detail = Detail { is_vague: outliner.is_vague, ..Detail::new(verb, self.dialect) };
        let detail = self.unit.is_detailed.then(|| Arc::new(detail));
        let step = Step { detail, ..Step::new(self.span.clone(), self.statement, target, outliner.tables, action) };
        self.unit.steps.push_mut(step).detail.as_mut().and_then(Arc::get_mut)
    }

    fn inserts(&mut self, inserts: &[terrace_sql::Insert], is_update: bool) {
        let source = Arc::clone(&self.span.source);
        for (at, insert) in inserts.iter().enumerate() {
            // What an INSERT does on a clash of keys is restated as one more.
            let is_on_clash = at > 0 && inserts[at - 1].is_upsert;
            let verb = match () {
                _ if is_update || is_on_clash => Verb::Update,
                _ if insert.overwrite => Verb::InsertOverwrite,
                _ => Verb::InsertInto,
            };
            let target = insert.directory.as_deref().map_or_else(|| self.mention(&insert.table), Mention::path);
            let detail = self.add(target, verb, |outliner| {
                Action::Insert(Arc::new(Insert {
                    query: Arc::new(outliner.query(insert.query.ast())),
                    columns: names(&insert.columns),
                    partition: insert.partition.iter().map(|it| (Name::new(&it.name), it.value.is_none())).collect(),
                    by_name: insert.by_name,
                    is_values: matches!(*insert.query.ast().body, SetExpr::Values(_)),
                    replaces: insert.overwrite && insert.partition.is_empty() && !is_update,
                    is_update,
                }))
            });
            if let Some(detail) = detail {
                let partition =
                    |it: &PartitionColumn| partition(&it.name, it.value.as_deref(), source.locate(it.place));
                detail.partition = insert.partition.iter().map(partition).collect();
                detail.is_upsert = insert.is_upsert;
                detail.is_vague |= is_on_clash;
            }
        }
    }

    /// One step for a run of `COMMENT ON`s keeps one copy of the table's columns, and not one for each.
    fn alter(&mut self, table: &TableRef, change: Alteration) {
        match self.unit.steps.last_mut() {
            Some(Step { target, action: Action::Alter(changes), .. }) if target.name == table.name => {
                changes.push(change)
            }
            _ => _ = self.add(self.mention(table), Verb::Alter, |_| Action::Alter(vec![change])),
        }
    }

    fn remove(&mut self, table: &TableRef, verb: Verb, values: &[(String, String)]) {
        if self.unit.is_detailed
            && !is_temporary(&table.name)
            && let Some(detail) = self.add(self.mention(table), verb, |_| Action::Remove)
        {
            let partition = |(column, value): &(String, String)| partition(column, Some(value), table.span.clone());
            detail.partition = values.iter().map(partition).collect();
        }
    }
}

fn partition(column: &str, value: Option<&str>, span: Span) -> Partition {
    Partition { column: column.into(), value: value.map(|text| Literal::new(text, span, false)) }
}

fn create_table(create: &mut CreateTable, outliner: &mut Outliner) -> Action {
    let details = Details { comment: create.comment.take(), location: create.location.take(), is_view: false };
    match (&create.query, &create.like) {
        (Some(query), _) => {
            let columns = create.schema.columns.iter().map(|column| Name::new(&column.name)).collect();
            let (query, partitions) = (outliner.query(query.ast()), names(&create.partitioned_by));
            Action::Create(Arc::new(Create { query, columns, partitions, details }))
        }
        (None, Some(like)) => {
            outliner.tables.push(Mention::new(like.name.clone()));
            Action::Like(details)
        }
        (None, None) => Action::Declare(Arc::new(std::mem::take(&mut create.schema)), details),
    }
}
