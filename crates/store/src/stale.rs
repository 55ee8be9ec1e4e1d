//! Batches that were built on rows which have changed since.
//!
//! A publish marks the batches that read what it changed, so a day's work does not grow with the history.

use std::collections::{BTreeMap, HashMap};

use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, QueryTrait, Select,
};
use serde::Serialize;
use terrace_sql::TableName;

use crate::entity::batch_input::{ActiveModel, Column, Entity, Model};
use crate::entity::{insert_all, table_change, task, task_version};
use crate::{BatchId, Change, Result, Store, TaskRecord};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StaleBatch {
    pub task: String,
    pub date: String,
    /// A table that it read, whose rows of `input_date` have changed or are stale themselves.
    pub input: String,
    pub input_date: String,
}

impl Store {
    /// Those whose input has changed, and all that are built on them. By date and task.
    pub async fn stale_batches(&self) -> Result<Vec<StaleBatch>> {
        self.all_stale().await.map_err(|cause| self.explain(cause))
    }

    /// Whether an input of the batch has changed. That one will, being stale itself, is not enough.
    pub async fn has_changed_input(&self, task: &str, date: &str) -> Result<bool> {
        let found = marked().filter(Column::Task.eq(task)).filter(Column::Date.eq(date)).one(&self.database).await;
        Ok(found.map_err(|cause| self.explain(cause))?.is_some())
    }

    /// The oldest date after `after` that has a batch whose input has changed.
    pub async fn next_stale_date(&self, after: &str) -> Result<Option<String>> {
        let dates = marked().select_only().column(Column::Date).into_tuple::<String>().all(&self.database).await;
        Ok(dates.map_err(|cause| self.explain(cause))?.into_iter().filter(|date| date.as_str() > after).min())
    }

    /// For a task that the project no longer has on that date, so that nothing can run it again.
    pub async fn forget_inputs(&self, task: &str, date: &str) -> Result<()> {
        let inputs = Entity::delete_many().filter(Column::Task.eq(task)).filter(Column::Date.eq(date));
        inputs.exec(&self.database).await.map(drop).map_err(|cause| self.explain(cause))
    }

    /// Records a publish that belongs to no task. Recording it twice changes nothing.
    pub async fn record_changes(&self, changes: &[Change], written: &[(TableName, u64)]) -> Result<()> {
        let transaction = self.begin().await?;
        let noted = note_changes(&transaction, changes, written).await;
        self.commit(transaction, noted).await
    }

    async fn all_stale(&self) -> Result<Vec<StaleBatch>, DbErr> {
        let mut waiting = BTreeMap::new();
        for row in marked().all(&self.database).await? {
            let cause = (row.table_name, row.changed_date.unwrap_or_default());
            waiting.entry(BatchId { task: row.task, date: row.date }).or_insert(cause);
        }
        // No batch is built on a later date, so taking them in order of date lets each table's readers be read once.
        let mut readers = HashMap::<String, Vec<Model>>::new();
        let mut stale = BTreeMap::new();
        while let Some((batch, cause)) = waiting.pop_first() {
            for table in self.outputs(&batch).await? {
                if !readers.contains_key(&table) {
                    let later = Entity::find().filter(Column::TableName.eq(&table));
                    let later = later.filter(Column::LastDate.gte(&batch.date)).all(&self.database).await?;
                    readers.insert(table.clone(), later);
                }
                let reads_it = |row: &mut Model| row.first_date <= batch.date && batch.date <= row.last_date;
                for row in readers.entry(table.clone()).or_default().extract_if(.., reads_it) {
                    let reader = BatchId { task: row.task, date: row.date };
                    if reader != batch && !stale.contains_key(&reader) {
                        waiting.entry(reader).or_insert_with(|| (table.clone(), batch.date.clone()));
                    }
                }
            }
            stale.insert(batch, cause);
        }
        let describe = |(BatchId { task, date }, (input, input_date))| StaleBatch { task, date, input, input_date };
        Ok(stale.into_iter().map(describe).collect())
    }

    async fn outputs(&self, batch: &BatchId) -> Result<Vec<String>, DbErr> {
        use task_version::Column::{TableName, TaskId, Written};
        let attempts = task::Entity::find().filter(task::Column::Task.eq(&batch.task));
        let attempts = attempts.filter(task::Column::Date.eq(&batch.date)).select_only().column(task::Column::Id);
        let written = task_version::Entity::find().filter(TaskId.in_subquery(attempts.into_query()));
        written
            .filter(Written.eq(true))
            .select_only()
            .column(TableName)
            .distinct()
            .into_tuple()
            .all(&self.database)
            .await
    }
}

/// A comparison, unlike `IS NOT NULL`, is answered from the index.
fn marked() -> Select<Entity> {
    Entity::find().filter(Column::ChangedDate.gt(""))
}

pub(crate) async fn note_publish(transaction: &DatabaseTransaction, record: &TaskRecord) -> Result<(), DbErr> {
    let of_task = || Entity::delete_many().filter(Column::Task.eq(&record.task));
    of_task().filter(Column::Date.eq(&record.date)).exec(transaction).await?;
    let mut is_newest = true;
    if record.inputs.iter().any(|input| input.until_next) {
        of_task().filter(Column::UntilNext.eq(true)).filter(Column::Date.lt(&record.date)).exec(transaction).await?;
        let later = Entity::find().filter(Column::Task.eq(&record.task)).filter(Column::Date.gt(&record.date));
        is_newest = later.one(transaction).await?.is_none();
    }
    let mut rows = Vec::new();
    for input in record.inputs.iter().filter(|input| is_newest || !input.until_next) {
        use table_change::Column::{Date, TableName, Version};
        // What it wrote itself, as in the earlier dates of a replay, is no news to it.
        let version =
            version_in(&record.written, &input.table).or(version_in(&record.read, &input.table)).unwrap_or(-1);
        // Another process may have published while this task ran.
        let since = table_change::Entity::find().filter(TableName.eq(input.table.to_string()));
        let since = since.filter(Version.gt(version)).filter(Date.between(&input.first, &input.last));
        let row = Model {
            task: record.task.clone(),
            date: record.date.clone(),
            table_name: input.table.to_string(),
            first_date: input.first.clone(),
            last_date: input.last.clone(),
            version,
            until_next: input.until_next,
            changed_date: since.one(transaction).await?.map(|change| change.date),
        };
        rows.push(row.into_active_model());
    }
    insert_all(transaction, rows).await?;
    note_changes(transaction, &record.changes, &record.written).await
}

async fn note_changes(
    transaction: &DatabaseTransaction,
    changes: &[Change],
    written: &[(TableName, u64)],
) -> Result<(), DbErr> {
    let mut replace = OnConflict::columns([table_change::Column::TableName, table_change::Column::Date]);
    replace.update_column(table_change::Column::Version);
    for Change { table, date } in changes {
        let Some(version) = version_in(written, table) else { continue };
        let change = table_change::Model { table_name: table.to_string(), date: date.clone(), version };
        let change = table_change::Entity::insert(change.into_active_model()).on_conflict(replace.clone());
        change.exec_without_returning(transaction).await?;

        let mark =
            Entity::update_many().set(ActiveModel { changed_date: Set(Some(date.clone())), ..Default::default() });
        let readers = mark.filter(Column::TableName.eq(table.to_string())).filter(Column::LastDate.gte(date));
        readers.filter(Column::FirstDate.lte(date)).filter(Column::Version.lt(version)).exec(transaction).await?;
    }
    Ok(())
}

fn version_in(versions: &[(TableName, u64)], table: &TableName) -> Option<i64> {
    versions.iter().find(|(name, _)| name == table).map(|(_, version)| version.cast_signed())
}
