//! Every attempt at a task, and what has been published.

use itertools::Itertools;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, Select};

use crate::entity::task::{Column, Entity, Model};
use crate::entity::{insert_all, task_version};
use crate::results::Attempt;
use crate::{Result, Store, TaskRecord, TaskStatus};

impl Store {
    /// Records the attempt with its versions and results, all or nothing. An `id` that is known changes nothing.
    pub async fn record_task(&self, record: &TaskRecord) -> Result<()> {
        self.insert_task(record).await.map_err(|cause| self.explain(cause))
    }

    /// An attempt that fails leaves the last good data in place, so it does not undo an earlier publish.
    pub async fn has_published(&self, task: &str, date: &str) -> Result<bool> {
        let found = published(task).filter(Column::Date.eq(date)).one(&self.database).await;
        Ok(found.map_err(|cause| self.explain(cause))?.is_some())
    }

    /// Each date once, oldest first.
    pub async fn published_dates(&self, task: &str) -> Result<Vec<String>> {
        let dates = published(task).select_only().column(Column::Date).distinct().order_by_asc(Column::Date);
        dates.into_tuple().all(&self.database).await.map_err(|cause| self.explain(cause))
    }

    async fn insert_task(&self, record: &TaskRecord) -> Result<(), DbErr> {
        let task = Model {
            id: record.id.clone(),
            run_id: record.run.clone(),
            task: record.task.clone(),
            date: record.date.clone(),
            status: record.status.to_string(),
            row_count: record.rows.map(u64::cast_signed),
            started_at: record.started_at,
            seconds: record.seconds,
            error: record.error.clone(),
        };
        let transaction = self.begin_write().await?;
        if Entity::find_by_id(&record.id).one(&transaction).await?.is_none() {
            insert_all(&transaction, vec![task.into_active_model()]).await?;
            insert_all(&transaction, versions(record)).await?;
            let attempt =
                Attempt { run: &record.run, task: Some(&record.id), date: &record.date, at: record.started_at };
            attempt.keep(&transaction, &record.results).await?;
        }
        transaction.commit().await
    }
}

fn published(task: &str) -> Select<Entity> {
    Entity::find().filter(Column::Task.eq(task)).filter(Column::Status.eq(TaskStatus::Ok.to_string()))
}

fn versions(record: &TaskRecord) -> Vec<task_version::ActiveModel> {
    let read = record.read.iter().map(|version| (version, false));
    let written = record.written.iter().map(|version| (version, true));
    let rows = read.chain(written).unique().map(|((table, version), written)| task_version::Model {
        task_id: record.id.clone(),
        table_name: table.to_string(),
        written,
        version: version.cast_signed(),
    });
    rows.map(IntoActiveModel::into_active_model).collect()
}
