//! Running a date again: what the task's earlier run of it did to each table is undone first, where that can be done.

use terrace_catalog::BatchDate;
use terrace_lineage::{Effect, Read, ResolvedStatement, Task};
use terrace_sql::{Alteration, Diagnostic, StatementKind, TableName};

use super::Runner;
use crate::Result;
use crate::history::Changed;

/// What a script does to one table, in order.
struct Doings<'a>(Vec<(Effect, &'a StatementKind)>);

fn is_edit(kind: &StatementKind) -> bool {
    matches!(
        kind,
        StatementKind::Change(_)
            | StatementKind::Rename(_)
            | StatementKind::AlterTable { change: Alteration::RenamePartition { .. }, .. }
    )
}

impl<'a> Doings<'a> {
    fn of(table: &TableName, statements: &'a [ResolvedStatement]) -> Self {
        let all = statements.iter().flat_map(|it| it.writes.iter().map(move |write| (write, &it.kind)));
        let own = all.filter(|(write, _)| write.table == *table && write.effect != Effect::Declare);
        Self(own.map(|(write, kind)| (write.effect, kind)).collect())
    }

    /// Whether it works on the rows that it finds, so that only an earlier version can undo it.
    fn edits(&self) -> bool {
        self.0.iter().any(|(_, kind)| is_edit(kind))
    }

    fn truncates(&self) -> bool {
        self.0.iter().any(|(_, kind)| matches!(kind, StatementKind::Truncate { .. }))
    }

    /// Whether it adds rows or amounts without first clearing the way.
    fn adds_up(&self) -> bool {
        let verdict = |(effect, kind): &(Effect, &StatementKind)| match kind {
            StatementKind::Change(change) if change.accumulates() => Some(true),
            StatementKind::Change(change) => change.clauses.iter().all(|when| when.values.is_none()).then_some(false),
            _ => Some(*effect == Effect::Append),
        };
        self.0.iter().find_map(verdict).unwrap_or(false)
    }

    fn appends(&self) -> bool {
        self.0.iter().any(|(effect, _)| *effect == Effect::Append)
    }
}

impl Runner<'_> {
    /// Returns what each table that the script edits is to remember of this run.
    pub(super) async fn undo_earlier_run(
        &self,
        task: &Task,
        date: BatchDate,
        statements: &[ResolvedStatement],
    ) -> Result<Vec<(TableName, Changed)>> {
        let (context, mut edited) = (self.context, Vec::new());
        let has_edits = statements.iter().any(|statement| is_edit(&statement.kind) && !statement.writes.is_empty());
        let has_inputs = self.has_inputs_of(task, date).await?;
        for table in task.outputs() {
            let (doings, history) = (Doings::of(table, statements), context.history(table).await?);
            let note = || {
                context.note(format!("it reads {table}, so it builds on what its earlier run of this date put there"))
            };
            // An input that the script uses up must come back along with the tables that it went into.
            if doings.edits() || self.inputs.contains(table) && (has_edits || doings.truncates()) {
                let version = context.session.describe(table).await?.and_then(|stored| stored.version);
                let mut changed = history.changed_by.get(&task.name).cloned().unwrap_or_default();
                if has_inputs && changed.last == Some(date) && version == Some(changed.after) {
                    match changed.before {
                        Some(before) => context.session.restore(table, before).await?,
                        None => context.session.drop_table(table).await?,
                    }
                } else {
                    if changed.dates.contains(&date) && doings.adds_up() {
                        return Err(would_add_twice(table, "the table or its inputs have changed since"));
                    } else if changed.dates.contains(&date) && self.inputs.contains(table) {
                        note();
                    }
                    changed.before = version;
                }
                changed.dates.insert(date);
                edited.push((table.clone(), Changed { last: Some(date), ..changed }));
            } else if let Some(label) = self.label_for(table) {
                if doings.adds_up() && history.rewritten.contains(&date) {
                    return Err(would_add_twice(table, "the rows have been rewritten since, as by UPDATE or DELETE"));
                } else if doings.appends() {
                    context.session.retract(table, label).await?;
                }
            } else if history.loaded.contains(&date)
                && (doings.appends() || context.batch_partition(table).await?.is_none())
            {
                note();
            }
        }
        Ok(edited)
    }

    /// Undoing a date would lose its rows if they cannot be read again.
    async fn has_inputs_of(&self, task: &Task, date: BatchDate) -> Result<bool> {
        let context = self.context;
        for Read { table: input, .. } in &task.reads {
            let last_write = task.writes.iter().rfind(|write| write.table == *input);
            let is_used_up = last_write.is_some_and(|write| matches!(write.effect, Effect::Drop | Effect::Move));
            let is_gone = match context.session.describe(input).await? {
                Some(stored) => stored.schema.partitions.is_empty() && context.history(input).await?.holds > Some(date),
                None => is_used_up,
            };
            if is_gone {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) async fn remember_edits(&self, task: &Task, edited: Vec<(TableName, Changed)>) -> Result<()> {
        for (table, changed) in edited {
            let Some(stored) = self.context.session.describe(&table).await? else { continue };
            let changed = Changed { after: stored.version.map_or(0, |version| version + 1), ..changed };
            self.context.remember(&table, |history| _ = history.changed_by.insert(task.name.clone(), changed)).await?;
        }
        Ok(())
    }
}

fn would_add_twice(table: &TableName, why: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "this would add to {table} a second time: the date's earlier run cannot be undone, because {why}"
    ))
    .help(format!(
        "start the script with a DELETE of what it adds for a date; or go back to before that date with `terrace \
             restore {table}`, and run the dates from there"
    ))
}
