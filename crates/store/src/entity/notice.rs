use sea_orm::entity::prelude::*;
use serde::Serialize;

/// One message for one channel.
#[derive(Clone, Debug, PartialEq, DeriveEntityModel, Serialize)]
#[sea_orm(table_name = "notices")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub channel: String,
    pub title: String,
    /// What is to be sent, in the sender's own form. It is dropped once it is delivered.
    #[serde(skip)]
    pub content: String,
    pub status: NoticeStatus,
    pub attempts: i32,
    pub created_at: DateTimeUtc,
    pub retry_at: Option<DateTimeUtc>,
    /// Why it is not delivered. It holds no secret.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, Serialize)]
#[sea_orm(rs_type = "String", db_type = "Text")]
#[serde(rename_all = "snake_case")]
pub enum NoticeStatus {
    #[sea_orm(string_value = "waiting")]
    Waiting,
    #[sea_orm(string_value = "delivered")]
    Delivered,
    /// It is not tried again until someone asks.
    #[sea_orm(string_value = "refused")]
    Refused,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
