//! The tables and views that scripts declare.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;
use terrace_sql::{
    Alteration, Column, CreateTable, CreateView, Diagnostic, Schema, Script, Source, Statement, StatementKind,
    TableName, TableRef, Variables, parse_script,
};

use super::yaml::Mistakes;
use crate::layer::is_scratch_name;
use crate::{Table, View};

#[derive(Default)]
pub(super) struct Declared {
    pub tables: BTreeMap<TableName, Table>,
    pub views: BTreeMap<TableName, View>,
}

/// A statement that has a part in the model.
struct Declaration {
    statement: Statement,
    /// Its script writes data. What the model cannot hold is then left to that script's own run.
    in_task: bool,
}

pub(super) fn declared(scripts: &[Arc<Source>], variables: &Variables, mistakes: &Mistakes) -> Declared {
    let declarations: Vec<Declaration> = scripts
        .par_iter()
        .filter(|source| may_declare(&source.text))
        .flat_map_iter(|source| declarations(parse_script(source, variables)))
        .collect();
    let mut model = Model { declared: Declared::default(), as_created: BTreeMap::new(), mistakes };
    let alters_view =
        |it: &&Declaration| matches!(&it.statement.kind, StatementKind::CreateView(it) if it.is_alteration);
    let (last, first): (Vec<_>, Vec<_>) = declarations.iter().partition(alters_view);
    // DDL files run in no set order, so a statement about a table that is not yet known waits for it.
    let mut waiting: BTreeMap<&TableName, Vec<&Declaration>> = BTreeMap::new();
    let mut queue: VecDeque<&Declaration> = first.into_iter().chain(last).collect();
    while let Some(declaration) = queue.pop_front() {
        match declaration.needs() {
            Some(needed) if !model.declared.tables.contains_key(&needed.name) => {
                waiting.entry(&needed.name).or_default().push(declaration);
            }
            _ => {
                model.apply(declaration);
                let woken = created(&declaration.statement).and_then(|table| waiting.remove(&table.name));
                woken.into_iter().flatten().rev().for_each(|declaration| queue.push_front(declaration));
            }
        }
    }
    for needed in waiting.values().flatten().filter(|waiter| !waiter.in_task).filter_map(|waiter| waiter.needs()) {
        let unknown = Diagnostic::new(format!("no CREATE TABLE gives the columns of {}", needed.name));
        mistakes.add(unknown.at(needed.span.clone()).help("correct the name, or add that table's DDL to the project"));
    }
    model.finish()
}

/// Most scripts only load data, and need not be parsed to open the project.
fn may_declare(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains("create") || text.contains("alter")
}

/// Leaves out what a script keeps to itself: temporary tables and, if it writes data, its scratch tables.
fn declarations(script: Script) -> Vec<Declaration> {
    let in_task = script.statements.iter().any(|statement| statement.kind.writes_data());
    let mut dropped_later = BTreeSet::new();
    let mut private = vec![false; script.statements.len()];
    for (statement, private) in script.statements.iter().zip(&mut private).rev() {
        if let StatementKind::DropTable { table, .. } | StatementKind::DropView { view: table, .. } = &statement.kind {
            dropped_later.insert(&table.name);
        }
        if let StatementKind::Rename(pairs) = &statement.kind {
            dropped_later.extend(pairs.iter().map(|(old, _)| &old.name));
        }
        let is_scratch = |table: &TableRef| dropped_later.contains(&table.name) || is_scratch_name(&table.name);
        *private = match &statement.kind {
            StatementKind::CreateTable(create) if create.temporary || create.query.is_some() => true,
            StatementKind::CreateView(create) if create.temporary => true,
            _ => in_task && created(statement).is_some_and(is_scratch),
        };
    }
    let mut is_private = BTreeMap::new();
    let mut declarations = Vec::new();
    for (statement, private) in script.statements.into_iter().zip(private) {
        let declares = match (&statement.kind, created(&statement)) {
            (StatementKind::CreateView(create), _) if create.is_alteration => {
                !private && is_private.get(&create.view.name) != Some(&true)
            }
            (_, Some(table)) => {
                is_private.insert(table.name.clone(), private);
                !private
            }
            (StatementKind::AlterTable { table, change }, _) if change.declares() => {
                is_private.get(&table.name) != Some(&true)
            }
            (StatementKind::Invalid(_) | StatementKind::Unsupported(_), _) => !in_task && is_ddl(&statement),
            _ => false,
        };
        if declares {
            declarations.push(Declaration { statement, in_task });
        }
    }
    declarations
}

/// Whether a statement that was not understood would have changed the model.
fn is_ddl(statement: &Statement) -> bool {
    static DDL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\b(create|alter)\s+(\w+\s+){0,3}(table|view)\b").expect("the pattern is a constant")
    });
    // Text that lacks a semicolon before its CREATE is invalid; `SHOW CREATE TABLE` is only unsupported.
    let is_invalid = matches!(statement.kind, StatementKind::Invalid(_));
    DDL.find(statement.span.text()).is_some_and(|ddl| ddl.start() == 0 || is_invalid)
}

fn created(statement: &Statement) -> Option<&TableRef> {
    match &statement.kind {
        StatementKind::CreateTable(create) => Some(&create.table),
        StatementKind::CreateView(create) => Some(&create.view),
        _ => None,
    }
}

impl Declaration {
    /// The table whose columns it builds on.
    fn needs(&self) -> Option<&TableRef> {
        match &self.statement.kind {
            StatementKind::CreateTable(create) => create.like.as_ref(),
            StatementKind::AlterTable { table, .. } => Some(table),
            _ => None,
        }
    }

    /// Whether its name, or a view's query, holds a variable that is unknown or changes with the date.
    fn varies(&self) -> bool {
        let view_varies = match &self.statement.kind {
            StatementKind::CreateView(create) => create.query.to_string().contains("${"),
            _ => false,
        };
        view_varies || created(&self.statement).is_some_and(|table| table.name.to_string().contains("${"))
    }
}

struct Model<'a> {
    declared: Declared,
    /// Schemas before any ALTER, to hold a second CREATE TABLE against.
    as_created: BTreeMap<TableName, Schema>,
    mistakes: &'a Mistakes,
}

impl Model<'_> {
    fn apply(&mut self, declaration: &Declaration) {
        let statement = &declaration.statement;
        let applied = match &statement.kind {
            _ if declaration.varies() && declaration.in_task => Ok(()),
            _ if declaration.varies() => Err(Diagnostic::new("this DDL uses a variable that has no fixed value")
                .at(statement.span.clone())
                .help("give it a value under `variables` in terrace.yaml, one that does not depend on the date")),
            StatementKind::CreateTable(create) => self.create_table(create),
            StatementKind::CreateView(create) => self.create_view(create, &statement.database),
            StatementKind::AlterTable { table, change } => self.alter(table, change),
            StatementKind::Invalid(refusal) | StatementKind::Unsupported(refusal) => Err(refusal.error.clone()),
            _ => Ok(()),
        };
        self.mistakes.keep(applied);
    }

    fn create_table(&mut self, create: &CreateTable) -> Result<(), Diagnostic> {
        let TableRef { name, span, .. } = &create.table;
        let like = create.like.as_ref().and_then(|like| self.declared.tables.get(&like.name));
        let schema = like.and_then(|like| like.schema.as_ref()).unwrap_or(&create.schema).clone();
        let mut format = like.map(|like| like.format.clone()).unwrap_or_default();
        format.update(&create.format);
        match self.declared.tables.entry(name.clone()) {
            Entry::Vacant(slot) => {
                self.as_created.insert(name.clone(), schema.clone());
                let table = slot.insert(Table::new(name.clone(), span.clone()));
                (table.schema, table.format) = (Some(schema), format);
                table.comment.clone_from(&create.comment);
                table.location.clone_from(&create.location);
                Ok(())
            }
            Entry::Occupied(first) => match self.as_created.get(name).and_then(|before| difference(before, &schema)) {
                Some(difference) => Err(Diagnostic::new(format!("two definitions of {name} disagree: {difference}"))
                    .at(span.clone())
                    .also(first.get().span.clone(), "the other definition")
                    .help("make them the same, or remove or `exclude` the one that is out of date")),
                None => Ok(()),
            },
        }
    }

    fn alter(&mut self, altered: &TableRef, change: &Alteration) -> Result<(), Diagnostic> {
        let Some(Table { schema: Some(schema), span, name, renamed, format, .. }) =
            self.declared.tables.get_mut(&altered.name)
        else {
            return Ok(());
        };
        match change {
            Alteration::SetFormat(changed) => format.update(changed),
            Alteration::AddColumns(added) => {
                let mut present = added.iter().filter_map(|column| Some((column, schema.column(&column.name)?)));
                if let Some((new, old)) = present.find(|(new, old)| new.kind != old.kind) {
                    let (column, new, old) = (&new.name, &new.kind, &old.kind);
                    return Err(Diagnostic::new(format!("`{column}` is added as {new}, but {name} has it as {old}"))
                        .at(altered.span.clone())
                        .also(span.clone(), "the table's definition")
                        .help("give it one type in both places"));
                }
            }
            // The stored table may have the old name even where the CREATE TABLE has the new one.
            Alteration::ChangeColumn { old: Some(old), new, .. } if *old != new.name => {
                renamed.push((old.clone(), new.name.clone()));
            }
            _ => {}
        }
        change.apply(schema, &mut Vec::new());
        Ok(())
    }

    fn create_view(&mut self, create: &CreateView, database: &str) -> Result<(), Diagnostic> {
        let view = View {
            name: create.view.name.clone(),
            span: create.view.span.clone(),
            comment: create.comment.clone(),
            columns: create.columns.clone(),
            query: create.query.clone(),
            database: database.to_owned(),
        };
        let first = self.declared.views.entry(view.name.clone()).or_insert_with(|| view.clone());
        if create.is_alteration || create.or_replace && Arc::ptr_eq(&first.span.source, &view.span.source) {
            *first = view;
            return Ok(());
        }
        if (&first.query, &first.columns, &first.database) == (&view.query, &view.columns, &view.database) {
            return Ok(());
        }
        Err(Diagnostic::new(format!("two definitions of the view {} disagree", view.name))
            .at(view.span)
            .also(first.span.clone(), "the other definition")
            .help("keep one; a view that only its own script reads can be a TEMPORARY VIEW"))
    }

    fn finish(self) -> Declared {
        for view in self.declared.views.values() {
            if let Some(table) = self.declared.tables.get(&view.name) {
                let both = Diagnostic::new(format!("{} is both a view and a table", view.name)).at(view.span.clone());
                self.mistakes.add(both.also(table.span.clone(), "the table").help("rename or remove one of them"));
            }
        }
        self.declared
    }
}

/// The first difference in names, types or order. Comments do not count.
fn difference(there: &Schema, here: &Schema) -> Option<String> {
    let lists = [("column", &there.columns, &here.columns), ("partition column", &there.partitions, &here.partitions)];
    lists.into_iter().find_map(|(what, there, here)| {
        let show = |column: Option<&Column>| column.map_or("missing".into(), |c| format!("`{} {}`", c.name, c.kind));
        (0..there.len().max(here.len())).find_map(|index| {
            let (there, here) = (show(there.get(index)), show(here.get(index)));
            (there != here).then(|| format!("{what} {} is {here} here and {there} in the other", index + 1))
        })
    })
}
