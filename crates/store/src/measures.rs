//! The measures of published batches, from which later dates take their baselines.

use async_trait::async_trait;
use itertools::Itertools;
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, QueryFilter};
use terrace_quality::{KeptMeasure, MeasureStore};
use terrace_sql::TableName;

use crate::entity::ROWS_PER_STATEMENT;
use crate::entity::measure::{Column, Entity, Model};
use crate::{Result, Store, TaskRecord};

impl Store {
    /// Each replaces the one of its table, date and key.
    pub async fn keep_measures(&self, measures: &[KeptMeasure]) -> Result<()> {
        if measures.is_empty() {
            return Ok(());
        }
        let transaction = self.begin().await?;
        let written = upsert(&transaction, measures).await;
        self.commit(transaction, written).await
    }
}

#[async_trait]
impl MeasureStore for Store {
    async fn recall(&self, table: &TableName, dates: &[String]) -> Result<Vec<KeptMeasure>, String> {
        let mut measures = Vec::new();
        for dates in dates.chunks(ROWS_PER_STATEMENT) {
            let kept = Entity::find().filter(Column::TableName.eq(table.to_string())).filter(Column::Date.is_in(dates));
            let rows = kept.all(&self.database).await.map_err(|cause| self.explain(cause).to_string())?;
            measures.extend(rows.into_iter().map(|Model { date, key, stamp, value, .. }| KeptMeasure {
                table: table.clone(),
                date,
                key,
                stamp,
                value,
            }));
        }
        Ok(measures)
    }
}

/// What was measured of the rows that a publish replaced is of no use any more.
pub(crate) async fn replace(transaction: &DatabaseTransaction, record: &TaskRecord) -> Result<(), DbErr> {
    for (table, _) in &record.written {
        let of_table = Entity::delete_many().filter(Column::TableName.eq(table.to_string()));
        of_table.filter(Column::Date.eq(&record.date)).exec(transaction).await?;
    }
    upsert(transaction, &record.measures).await
}

async fn upsert(transaction: &DatabaseTransaction, measures: &[KeptMeasure]) -> Result<(), DbErr> {
    // PostgreSQL refuses a statement that has one key twice.
    let last_of_each = measures.iter().rev().unique_by(|measure| (&measure.table, &measure.date, &measure.key));
    let row = |KeptMeasure { table, date, key, stamp, value }| {
        Model { table_name: table.to_string(), date, key, stamp, value }.into_active_model()
    };
    let rows: Vec<_> = last_of_each.cloned().map(row).collect();
    let mut replace = OnConflict::columns([Column::TableName, Column::Date, Column::Key]);
    replace.update_columns([Column::Stamp, Column::Value]);
    for rows in rows.chunks(ROWS_PER_STATEMENT) {
        Entity::insert_many(rows.to_vec()).on_conflict(replace.clone()).exec_without_returning(transaction).await?;
    }
    Ok(())
}
