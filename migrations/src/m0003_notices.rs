//! Messages that wait to be sent, what each channel was told, and how far the schedule has come.

use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::*;

use crate::index;

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in [notices(), notice_attempts(), announcements(), ticks()] {
            manager.create_table(table).await?;
        }
        manager.create_index(index("notices", &["status", "channel"])).await
    }
}

fn notices() -> TableCreateStatement {
    Table::create()
        .table("notices")
        .col(big_integer("id").auto_increment().primary_key())
        .col(text("channel"))
        .col(text("title"))
        .col(text("content"))
        .col(text("status"))
        .col(integer("attempts"))
        .col(timestamp_with_time_zone("created_at"))
        .col(timestamp_with_time_zone_null("retry_at"))
        .col(text_null("error"))
        .take()
}

fn notice_attempts() -> TableCreateStatement {
    Table::create()
        .table("notice_attempts")
        .col(big_integer("id").auto_increment().primary_key())
        .col(text("channel"))
        .col(timestamp_with_time_zone("ended_at"))
        .take()
}

fn announcements() -> TableCreateStatement {
    Table::create()
        .table("announcements")
        .col(big_integer("incident_id"))
        .col(text("channel"))
        .col(boolean("as_failure"))
        .col(timestamp_with_time_zone("told_at"))
        .primary_key(Index::create().col("incident_id").col("channel"))
        .take()
}

fn ticks() -> TableCreateStatement {
    Table::create()
        .table("ticks")
        .col(text("job").primary_key())
        .col(text("cron"))
        .col(timestamp_with_time_zone("handled_at"))
        .col(date_time_null("next_period"))
        .take()
}
