use sea_orm::entity::prelude::*;

/// How far a scheduled job has come.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "ticks")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub job: String,
    /// The pattern that it went by.
    pub cron: String,
    /// No tick up to this time has work left.
    pub handled_at: DateTimeUtc,
    /// Of the batches, once one has run: the start of the first period that has not, on the project's clock.
    pub next_period: Option<DateTime>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
