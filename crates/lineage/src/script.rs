//! Resolving a script: what each statement reads and writes, given the temporary objects before it.

use std::collections::HashSet;
use std::sync::Arc;

use globset::Glob;
use terrace_sql::limits::with_stack;
use terrace_sql::{
    Alteration, Change, Diagnostic, Dialect, Query, Script, Show, Source, Span, Statement, StatementKind, TableName,
    TableRef, Variables, parse_session,
};

use crate::Read;
use crate::query::{qualify, qualify_tree};

#[derive(Clone, Debug)]
pub struct ResolvedScript {
    pub statements: Vec<ResolvedStatement>,
    /// Every reason why it cannot run, by place: invalid and unsupported statements, and variables with no value.
    pub problems: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct ResolvedStatement {
    pub span: Span,
    /// Its queries are as [`crate::Resolved`] says, and temporary objects have names that [`is_temporary`].
    pub kind: StatementKind,
    /// Temporary objects are in neither list.
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    /// As in [`Statement`].
    pub dialect: Option<Dialect>,
    pub has_unknown_variable: bool,
}

/// A change to a stored table.
#[derive(Clone, Debug)]
pub struct Write {
    pub table: TableName,
    pub span: Span,
    pub effect: Effect,
    /// The partition values that are written out. It may touch any partition that has them.
    pub partition: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Creates the table with no rows, or adds columns.
    Declare,
    Append,
    /// Replaces or removes rows.
    Overwrite,
    Drop,
    /// Changes or removes some of the rows that are there, so it follows the writers of those.
    Change,
    /// The same, where the table leaves under another name.
    Move,
    /// Named by a statement that cannot be run.
    Unknown,
}

/// Temporary objects are moved to databases of their own, so that none is ever taken for the stored table it hides.
const TEMPORARY_DATABASE: &str = "_temporary";

/// Whether the name is that of a temporary table or view, which ends with its script.
pub fn is_temporary(name: &TableName) -> bool {
    name.database.starts_with(TEMPORARY_DATABASE)
}

/// What `db.table` may be if it has a variable with no value.
pub(crate) fn unfilled_pattern(name: &TableName) -> Option<Glob> {
    let name = is_unfilled(name).then(|| name.to_string())?;
    let literal_parts = name.split("${").enumerate().map(|(index, part)| match part.split_once('}') {
        Some((_, after)) if index > 0 => globset::escape(after),
        _ => globset::escape(part),
    });
    let parts: Vec<_> = literal_parts.collect();
    Glob::new(&parts.join("*").replace("**", "*")).ok()
}

/// Whether the name has a variable with no value.
pub fn is_unfilled(name: &TableName) -> bool {
    name.database.contains("${") || name.table.contains("${")
}

/// Where the rows go that no table takes.
pub(crate) fn nowhere() -> TableName {
    TableName::new(TEMPORARY_DATABASE, "")
}

/// The stored table that a temporary table hides.
pub(crate) fn hidden_by(name: &TableName) -> Option<TableName> {
    Some(TableName::new(name.database.strip_prefix(TEMPORARY_DATABASE)?.strip_prefix('_')?, &name.table))
}

/// A temporary table belongs to a database, as in Hive. A temporary view belongs to none, as in Spark.
#[derive(Default)]
pub(crate) struct Temporaries(HashSet<TableName>);

impl Temporaries {
    fn table_name(name: &TableName) -> TableName {
        TableName::new(&format!("{TEMPORARY_DATABASE}_{}", name.database), &name.table)
    }

    fn view_name(table: &TableRef) -> TableName {
        if table.qualified {
            Self::table_name(&table.name)
        } else {
            TableName::new(TEMPORARY_DATABASE, &table.name.table)
        }
    }

    /// Points a name at the temporary object that hides it, if one does.
    pub fn redirect(&self, table: &mut TableRef) {
        if !self.0.is_empty()
            && let Some(hiding) =
                [Self::view_name(table), Self::table_name(&table.name)].iter().find_map(|it| self.0.get(it))
        {
            table.name = hiding.clone();
        }
    }

    fn create(&mut self, table: &mut TableRef, name: TableName) {
        table.name = name.clone();
        self.0.insert(name);
    }
}

/// Parses and resolves a script, or the text given to `terrace query`.
pub fn resolve_script(source: &Arc<Source>, variables: &Variables) -> ResolvedScript {
    resolve_session(std::slice::from_ref(source), variables, None)
}

/// The same for texts that one engine runs in turn, as [`parse_session`] takes them.
pub fn resolve_session(parts: &[Arc<Source>], variables: &Variables, database: Option<&str>) -> ResolvedScript {
    with_stack(|| {
        let Script { statements, mut problems, .. } = parse_session(parts, variables, database);
        let (statements, errors): (Vec<_>, Vec<_>) = statements.into_iter().map(resolver()).unzip();
        problems.extend(errors.into_iter().flatten());
        problems.sort_by_key(|problem| problem.span.as_ref().map(|span| span.range.start));
        ResolvedScript { statements, problems }
    })
}

/// Resolves the statements of one session in turn. Each comes with the error that it gives if it parsed and yet is
/// refused.
pub(crate) fn resolver() -> impl FnMut(Statement) -> (ResolvedStatement, Option<Diagnostic>) {
    let mut temporaries = Temporaries::default();
    move |Statement { span, database, mut kind, dialect, has_unknown_variable }| {
        let mut effects =
            Effects { database: &database, temporaries: &mut temporaries, reads: Vec::new(), writes: Vec::new() };
        let error = effects.of(&mut kind).err();
        let Effects { reads, writes, .. } = effects;
        (ResolvedStatement { span, kind, reads, writes, dialect, has_unknown_variable }, error)
    }
}

/// Gathers what one statement does while it resolves the names in it.
struct Effects<'a> {
    database: &'a str,
    temporaries: &'a mut Temporaries,
    reads: Vec<Read>,
    writes: Vec<Write>,
}

impl Effects<'_> {
    /// Writes are noted before any error, so that a failing script still holds back their readers.
    fn of(&mut self, kind: &mut StatementKind) -> Result<(), Diagnostic> {
        match kind {
            StatementKind::Query(query) => self.query(query)?,
            StatementKind::Insert(inserts) | StatementKind::Update(inserts) => {
                for insert in inserts.iter_mut().filter(|insert| insert.directory.is_none()) {
                    let values = insert.partition.iter().filter_map(|it| Some((it.name.clone(), it.value.clone()?)));
                    let effect = if insert.overwrite { Effect::Overwrite } else { Effect::Append };
                    self.write(&mut insert.table, effect, values.collect());
                }
                inserts.iter_mut().try_for_each(|insert| self.query(&mut insert.query))?;
            }
            StatementKind::CreateTable(create) => {
                create.like.iter_mut().for_each(|like| self.temporaries.redirect(like));
                let resolved = create.query.iter_mut().try_for_each(|query| self.query(query));
                if create.temporary {
                    let name = Temporaries::table_name(&create.table.name);
                    self.temporaries.create(&mut create.table, name);
                }
                let effect =
                    if create.query.is_some() || create.or_replace { Effect::Overwrite } else { Effect::Declare };
                self.note(&create.table, effect, Vec::new());
                resolved?;
            }
            StatementKind::CreateView(create) => {
                self.query(&mut create.query)?;
                if create.temporary {
                    let name = Temporaries::view_name(&create.view);
                    self.temporaries.create(&mut create.view, name);
                } else if create.is_alteration {
                    self.temporaries.redirect(&mut create.view);
                }
            }
            StatementKind::DropTable { table, .. } => {
                self.write(table, Effect::Drop, Vec::new());
                self.temporaries.0.remove(&table.name);
            }
            StatementKind::DropView { view, .. } => {
                self.temporaries.redirect(view);
                self.temporaries.0.remove(&view.name);
            }
            StatementKind::Truncate { table, partition } => self.write(table, Effect::Overwrite, partition.clone()),
            StatementKind::AlterTable { table, change: Alteration::DropPartitions { partitions, .. } } => {
                partitions.iter().for_each(|values| self.write(table, Effect::Overwrite, values.clone()));
            }
            StatementKind::AlterTable { table, change: Alteration::DropRanges(_) } => {
                self.write(table, Effect::Change, Vec::new());
            }
            StatementKind::AlterTable { table, change: Alteration::RenamePartition { old, new } } => {
                self.write(table, Effect::Change, old.clone());
                self.note(table, Effect::Overwrite, new.clone());
                self.read(table);
            }
            StatementKind::Change(change) => self.change(change)?,
            StatementKind::LoadData(load) => {
                let effect = if load.overwrite { Effect::Overwrite } else { Effect::Append };
                self.write(&mut load.table, effect, load.partition.clone());
            }
            StatementKind::Show(Show::Table(table, _)) => self.read(table),
            StatementKind::Show(Show::Result(query)) => self.query(query)?,
            StatementKind::Show(Show::Plan(queries)) => queries.iter_mut().try_for_each(|query| self.query(query))?,
            StatementKind::AlterTable { table, .. } => self.write(table, Effect::Declare, Vec::new()),
            StatementKind::Delete(table) => self.write(table, Effect::Change, Vec::new()),
            StatementKind::LoadFiles { table, .. } => self.write(table, Effect::Append, Vec::new()),
            StatementKind::Rename(pairs) => {
                for (old, new) in pairs {
                    self.write(old, Effect::Move, Vec::new());
                    self.read(old);
                    if self.temporaries.0.remove(&old.name) {
                        let name = Temporaries::table_name(&new.name);
                        self.temporaries.create(new, name);
                    }
                    self.note(new, Effect::Overwrite, Vec::new());
                }
            }
            StatementKind::Unsupported(refusal) | StatementKind::Invalid(refusal) => {
                refusal.writes.iter_mut().for_each(|table| self.write(table, Effect::Unknown, Vec::new()));
                refusal.reads.iter_mut().for_each(|table| self.read(table));
            }
            StatementKind::Show(_) | StatementKind::Use(_) | StatementKind::Set { .. } | StatementKind::NoOp => {}
        }
        match kind {
            StatementKind::Unsupported(refusal) => Err(refusal.error.clone()),
            _ => Ok(()),
        }
    }

    fn query(&mut self, query: &mut Query) -> Result<(), Diagnostic> {
        self.reads.extend(qualify(query, self.database, self.temporaries)?);
        Ok(())
    }

    fn change(&mut self, change: &mut Change) -> Result<(), Diagnostic> {
        self.write(&mut change.table, Effect::Change, Vec::new());
        self.read(&mut change.table);
        change.source.iter_mut().try_for_each(|source| self.query(&mut source.rows))?;
        for expression in change.expressions_mut() {
            let within = expression.span().clone();
            self.reads.extend(qualify_tree(&within, expression.ast_mut(), self.database, self.temporaries)?);
        }
        Ok(())
    }

    fn read(&mut self, table: &mut TableRef) {
        self.temporaries.redirect(table);
        if !is_temporary(&table.name) {
            self.reads.push(Read::new(&table.name, &table.span));
        }
    }

    fn write(&mut self, table: &mut TableRef, effect: Effect, partition: Vec<(String, String)>) {
        self.temporaries.redirect(table);
        self.note(table, effect, partition);
    }

    fn note(&mut self, table: &TableRef, effect: Effect, partition: Vec<(String, String)>) {
        if !is_temporary(&table.name) {
            self.writes.push(Write { table: table.name.clone(), span: table.span.clone(), effect, partition });
        }
    }
}
