//! Rule results. Those of a table's newest attempt at a date stand; older ones stay, marked as superseded.

use chrono::{DateTime, Utc};
use itertools::Itertools;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, ExprTrait, QueryFilter};
use terrace_quality::RuleResult;

use crate::entity::insert_all;
use crate::entity::rule_result::{ActiveModel, Column, Entity};
use crate::{Result, Store};

impl Store {
    /// Records an audit of published data, which belongs to no task.
    pub async fn record_results(&self, run: &str, date: &str, results: &[RuleResult]) -> Result<()> {
        let write = async {
            let transaction = self.begin_write().await?;
            Attempt { run, task: None, date, at: Utc::now() }.keep(&transaction, results).await?;
            transaction.commit().await
        };
        write.await.map_err(|cause| self.explain(cause))
    }
}

pub(crate) struct Attempt<'a> {
    pub run: &'a str,
    pub task: Option<&'a str>,
    pub date: &'a str,
    pub at: DateTime<Utc>,
}

impl Attempt<'_> {
    pub async fn keep(&self, transaction: &DatabaseTransaction, results: &[RuleResult]) -> Result<(), DbErr> {
        for (table, results) in results.iter().into_group_map_by(|result| result.table.to_string()) {
            let standing =
                Column::TableName.eq(table).and(Column::Date.eq(self.date)).and(Column::Superseded.eq(false));
            // A record replayed after a crash can arrive later than a newer one.
            let newer = Entity::find().filter(standing.clone()).filter(Column::MeasuredAt.gt(self.at));
            let superseded = newer.one(transaction).await?.is_some();
            if !superseded {
                let mark = ActiveModel { superseded: Set(true), ..Default::default() };
                Entity::update_many().set(mark).filter(standing).exec(transaction).await?;
            }
            insert_all(transaction, results.iter().map(|result| self.row(result, superseded)).collect()).await?;
        }
        Ok(())
    }

    fn row(&self, result: &RuleResult, superseded: bool) -> ActiveModel {
        ActiveModel {
            id: NotSet,
            run_id: Set(self.run.to_owned()),
            task_id: Set(self.task.map(str::to_owned)),
            table_name: Set(result.table.to_string()),
            rule_id: Set(result.id.clone()),
            date: Set(self.date.to_owned()),
            measured_at: Set(self.at),
            superseded: Set(superseded),
            status: Set(result.status.to_string()),
            value: Set(result.value.map(|value| value as f64)),
            bad_rows: Set(result.bad_rows.map(u64::cast_signed)),
            tested_rows: Set(result.tested_rows.map(u64::cast_signed)),
            dimension: Set(result.dimension.to_string()),
            severity: Set(result.severity.to_string()),
            blocks: Set(result.blocks),
            message: Set(result.message.clone()),
        }
    }
}
