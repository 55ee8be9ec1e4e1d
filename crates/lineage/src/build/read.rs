//! A file's statements as steps. Each syntax tree is dropped as soon as it is outlined.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use sqlparser::ast::SetExpr;
use terrace_catalog::{Survey, SurveyedFile};
use terrace_extract::{Call, Folder, Rows, Store, Transfer, extract};
use terrace_sql::limits::with_stack;
use terrace_sql::{Alteration, CreateTable, Dialect, Reading, Span, StatementKind, read_session};

use super::Unit;
use crate::outline::{Name, Outliner};
use crate::script::resolve_statements;
use crate::step::{Action, Create, Details, Insert, Mention, Step};
use crate::{ProblemKind, ResolvedStatement, is_temporary};

pub(super) fn file(file: &SurveyedFile, folder: &Folder, survey: &Survey) -> Unit {
    with_stack(|| {
        let found = extract(&file.source, folder, &survey.variables, file.args.as_deref());
        let name = file.source.path.clone();
        let mut unit = Unit { name, variables: found.variables, included: found.included, ..Unit::default() };
        found.problems.into_iter().for_each(|problem| unit.report(None, ProblemKind::Unreadable, problem));
        let dialect = survey.dialect.unwrap_or_default();
        for call in &found.calls {
            unit.read(call, dialect, Unit::add_statement);
        }
        found.transfers.into_iter().for_each(|transfer| unit.add_transfer(transfer, dialect));
        unit
    })
}

/// A statement that a script runs in several branches is still one statement.
pub(super) fn identity(span: &Span) -> u64 {
    FxBuildHasher.hash_one((&span.source.path, span.line(), span.text()))
}

fn names(list: &[String]) -> Vec<Name> {
    list.iter().map(Name::new).collect()
}

impl Unit {
    fn read(&mut self, call: &Call, dialect: Dialect, mut understood: impl FnMut(&mut Self, ResolvedStatement, u64)) {
        let reading = Reading { dialect: call.dialect.unwrap_or(dialect), database: call.database.as_deref() };
        let script = read_session(&call.sql, &call.variables, reading);
        self.variables.extend(script.unfilled);
        for (statement, error) in resolve_statements(script.statements) {
            let id = identity(&statement.span);
            self.statements.push(id);
            match (error, statement) {
                (Some(error), _) => self.report(Some(id), ProblemKind::Invalid, error),
                (_, ResolvedStatement { kind: StatementKind::Invalid(refusal), .. }) => {
                    self.report(Some(id), ProblemKind::Invalid, refusal.error);
                }
                (None, statement) => understood(self, statement, id),
            }
        }
    }

    fn add_transfer(&mut self, Transfer { span, from, to }: Transfer, dialect: Dialect) {
        let mention = |store| match store {
            Store::Table(name) => Mention::new(name),
            Store::Path(path) => Mention::path(&path),
        };
        let mut reads = Vec::new();
        for rows in from {
            match rows {
                Rows::Stored(store) => reads.push(mention(store)),
                Rows::Query(call) => self.read(&call, dialect, |_, statement, _| {
                    reads.extend(statement.reads.into_iter().map(|read| Mention::new(read.table)));
                }),
            }
        }
        let target = mention(to);
        let statement = FxBuildHasher.hash_one((identity(&span), &target.name));
        self.statements.push(statement);
        self.steps.push(Step { span, statement, unit: 0, target, reads, action: Action::Copy { is_tool: true } });
    }

    fn add_statement(&mut self, ResolvedStatement { span, kind, .. }: ResolvedStatement, statement: u64) {
        // One step for a run of `COMMENT ON`s keeps one copy of the table's columns, and not one for each.
        if let StatementKind::AlterTable { table, change } = &kind
            && let Some(Step { target, action: Action::Alter(changes), .. }) = self.steps.last_mut()
            && target.name == table.name
        {
            return changes.push(change.clone());
        }
        let mut add = |target: Mention, make: &mut dyn FnMut(&mut Outliner) -> Action| {
            let mut outliner = Outliner::new(&span);
            let action = make(&mut outliner);
            let reads = outliner.tables.into_iter().map(Mention::new).collect();
            self.steps.push(Step { span: span.clone(), statement, unit: 0, target, reads, action });
        };
        let is_update = matches!(kind, StatementKind::Update(_));
        match kind {
            StatementKind::Insert(inserts) | StatementKind::Update(inserts) => {
                for insert in inserts {
                    let target = insert
                        .directory
                        .as_deref()
                        .map_or_else(|| Mention::new(insert.table.name.clone()), Mention::path);
                    add(target, &mut |outliner| {
                        Action::Insert(Box::new(Insert {
                            query: outliner.query(insert.query.ast()),
                            columns: names(&insert.columns),
                            partition: insert
                                .partition
                                .iter()
                                .map(|it| (Name::new(&it.name), it.value.is_none()))
                                .collect(),
                            by_name: insert.by_name,
                            is_values: matches!(*insert.query.ast().body, SetExpr::Values(_)),
                            replaces: insert.overwrite && insert.partition.is_empty() && !is_update,
                            is_update,
                        }))
                    });
                }
            }
            StatementKind::CreateTable(mut create) => {
                add(Mention::new(create.table.name.clone()), &mut |outliner| create_table(&mut create, outliner));
            }
            StatementKind::CreateView(create) => add(Mention::new(create.view.name.clone()), &mut |outliner| {
                let details = Details { comment: create.comment.clone(), location: None, is_view: true };
                let query = outliner.query(create.query.ast());
                Action::Create(Box::new(Create {
                    query,
                    columns: names(&create.columns),
                    partitions: Vec::new(),
                    details,
                }))
            }),
            StatementKind::Rename(pairs) => {
                for (old, new) in pairs {
                    add(Mention::new(new.name), &mut |outliner| {
                        let old = outliner.table(old.name.clone());
                        Action::Rename(outliner.all_of(old).into())
                    });
                }
            }
            StatementKind::AlterTable { change: Alteration::DropPartitions { .. }, .. } => {}
            StatementKind::AlterTable { table, change } => {
                add(Mention::new(table.name), &mut |_| Action::Alter(vec![change.clone()]));
            }
            StatementKind::Truncate { table, partition } if partition.is_empty() && is_temporary(&table.name) => {
                add(Mention::new(table.name.clone()), &mut |outliner| {
                    outliner.tables.push(table.name.clone());
                    Action::Like(Details::default())
                });
            }
            StatementKind::LoadFiles { table, path } if !is_temporary(&table.name) => {
                add(Mention::new(table.name), &mut |outliner| {
                    outliner.tables.push(Mention::path(&path).name);
                    Action::Copy { is_tool: false }
                });
            }
            _ => {}
        }
    }
}

fn create_table(create: &mut CreateTable, outliner: &mut Outliner) -> Action {
    let details = Details { comment: create.comment.take(), location: create.location.take(), is_view: false };
    match (&create.query, &create.like) {
        (Some(query), _) => {
            let columns = create.schema.columns.iter().map(|column| Name::new(&column.name)).collect();
            let (query, partitions) = (outliner.query(query.ast()), names(&create.partitioned_by));
            Action::Create(Box::new(Create { query, columns, partitions, details }))
        }
        (None, Some(like)) => {
            outliner.tables.push(like.name.clone());
            Action::Like(details)
        }
        (None, None) => Action::Declare(Arc::new(std::mem::take(&mut create.schema)), details),
    }
}
