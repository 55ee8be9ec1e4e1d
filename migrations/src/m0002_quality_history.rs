//! Measures, incidents, and what each batch was built on.

use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::*;

use crate::index;

#[derive(DeriveMigrationName)]
pub struct Migration;

/// Batches that were published before this step are taken to have read their own date of each input.
const INPUTS_OF_EARLIER_BATCHES: &str = "
    INSERT INTO batch_inputs (task, date, table_name, first_date, last_date, version, until_next)
    SELECT t.task, t.date, v.table_name, t.date, t.date, max(v.version), false
    FROM tasks t JOIN task_versions v ON v.task_id = t.id
    WHERE NOT v.written AND NOT EXISTS (
        SELECT 1 FROM task_versions own WHERE own.task_id = t.id AND own.table_name = v.table_name AND own.written)
    GROUP BY t.task, t.date, v.table_name";

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        // SQLite adds one column at a time.
        for (table, column) in [
            ("tasks", big_integer("attempt").default(0).take()),
            ("tasks", timestamp_with_time_zone_null("ended_at")),
            ("tasks", text_null("blocked_by")),
            ("tasks", text_null("blocked_by_date")),
            ("rule_results", text_null("details")),
        ] {
            manager.alter_table(Table::alter().table(table).add_column(column).take()).await?;
        }
        for table in [measures(), incidents(), incident_dates(), incident_notes(), batch_inputs(), table_changes()] {
            manager.create_table(table).await?;
        }
        let mut one_open_incident = index("incidents", &["subject", "kind", "rule_id"]);
        one_open_incident.unique().and_where(Expr::col("closed_at").is_null());
        for index in [
            index("tasks", &["date"]),
            index("tasks", &["blocked_by", "blocked_by_date"]),
            index("rule_results", &["date"]),
            one_open_incident,
            index("incidents", &["closed_at"]),
            index("incident_dates", &["date"]),
            index("incident_notes", &["incident_id"]),
            index("batch_inputs", &["table_name", "last_date"]),
            index("batch_inputs", &["task", "until_next", "date"]),
            index("batch_inputs", &["changed_date"]),
            index("table_changes", &["table_name", "version"]),
        ] {
            manager.create_index(index).await?;
        }
        manager.get_connection().execute_unprepared(INPUTS_OF_EARLIER_BATCHES).await.map(drop)
    }
}

fn measures() -> TableCreateStatement {
    Table::create()
        .table("measures")
        .col(text("table_name"))
        .col(text("date"))
        .col(text("key"))
        .col(text("stamp"))
        .col(text("value"))
        .primary_key(Index::create().col("table_name").col("date").col("key"))
        .take()
}

fn incidents() -> TableCreateStatement {
    Table::create()
        .table("incidents")
        .col(big_integer("id").auto_increment().primary_key())
        .col(text("kind"))
        .col(text("subject"))
        .col(text("rule_id"))
        .col(text("table_names"))
        .col(text("downstream"))
        .col(text("severity"))
        .col(text_null("owner"))
        .col(text("date"))
        .col(text("message"))
        .col(text_null("passed_date"))
        .col(timestamp_with_time_zone("opened_at"))
        .col(timestamp_with_time_zone_null("closed_at"))
        .col(text_null("acknowledged_by"))
        .col(timestamp_with_time_zone_null("acknowledged_at"))
        .col(timestamp_with_time_zone_null("muted_until"))
        .take()
}

fn incident_dates() -> TableCreateStatement {
    Table::create()
        .table("incident_dates")
        .col(big_integer("incident_id"))
        .col(text("date"))
        .col(boolean("mended"))
        .col(text_null("stopped_task"))
        .col(boolean("blocked"))
        .primary_key(Index::create().col("incident_id").col("date"))
        .foreign_key(ForeignKey::create().from("incident_dates", "incident_id").to("incidents", "id"))
        .take()
}

fn incident_notes() -> TableCreateStatement {
    Table::create()
        .table("incident_notes")
        .col(big_integer("id").auto_increment().primary_key())
        .col(big_integer("incident_id"))
        .col(text("author"))
        .col(timestamp_with_time_zone("written_at"))
        .col(text("text"))
        .foreign_key(ForeignKey::create().from("incident_notes", "incident_id").to("incidents", "id"))
        .take()
}

fn batch_inputs() -> TableCreateStatement {
    Table::create()
        .table("batch_inputs")
        .col(text("task"))
        .col(text("date"))
        .col(text("table_name"))
        .col(text("first_date"))
        .col(text("last_date"))
        .col(big_integer("version"))
        .col(boolean("until_next"))
        .col(text_null("changed_date"))
        .primary_key(Index::create().col("task").col("date").col("table_name"))
        .take()
}

fn table_changes() -> TableCreateStatement {
    Table::create()
        .table("table_changes")
        .col(text("table_name"))
        .col(text("date"))
        .col(big_integer("version"))
        .primary_key(Index::create().col("table_name").col("date"))
        .take()
}
