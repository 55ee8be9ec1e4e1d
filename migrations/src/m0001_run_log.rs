//! Runs, their tasks, the table versions that each task used, and rule results.

use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::*;

use crate::index;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in [runs(), tasks(), task_versions(), rule_results()] {
            manager.create_table(table).await?;
        }
        manager.create_index(index("runs", &["status"])).await?;
        manager.create_index(index("tasks", &["task", "date"])).await?;
        manager.create_index(index("rule_results", &["table_name", "date"])).await
    }
}

fn runs() -> TableCreateStatement {
    Table::create()
        .table("runs")
        .col(text("id").primary_key())
        .col(text("command"))
        .col(text("status"))
        .col(timestamp_with_time_zone("started_at"))
        .col(timestamp_with_time_zone_null("finished_at"))
        .take()
}

/// `run_id` is no foreign key: a receipt must be recordable even if the database that knew its run was lost.
fn tasks() -> TableCreateStatement {
    Table::create()
        .table("tasks")
        .col(text("id").primary_key())
        .col(text("run_id"))
        .col(text("task"))
        .col(text("date"))
        .col(text("status"))
        .col(big_integer_null("row_count"))
        .col(timestamp_with_time_zone("started_at"))
        .col(double("seconds"))
        .col(text_null("error"))
        .take()
}

fn task_versions() -> TableCreateStatement {
    Table::create()
        .table("task_versions")
        .col(text("task_id"))
        .col(text("table_name"))
        .col(boolean("written"))
        .col(big_integer("version"))
        .primary_key(Index::create().col("task_id").col("table_name").col("written").col("version"))
        .foreign_key(ForeignKey::create().from("task_versions", "task_id").to("tasks", "id"))
        .take()
}

fn rule_results() -> TableCreateStatement {
    Table::create()
        .table("rule_results")
        .col(big_integer("id").auto_increment().primary_key())
        .col(text("run_id"))
        .col(text_null("task_id"))
        .col(text("table_name"))
        .col(text("rule_id"))
        .col(text("date"))
        .col(timestamp_with_time_zone("measured_at"))
        .col(boolean("superseded"))
        .col(text("status"))
        .col(double_null("value"))
        .col(big_integer_null("bad_rows"))
        .col(big_integer_null("tested_rows"))
        .col(text("dimension"))
        .col(text("severity"))
        .col(boolean("blocks"))
        .col(text("message"))
        .foreign_key(ForeignKey::create().from("rule_results", "task_id").to("tasks", "id"))
        .take()
}
