use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "incident_dates")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub incident_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub date: String,
    /// Whether a later look at this date found nothing wrong.
    pub mended: bool,
    /// The task that the incident made fail, until that publishes the date.
    pub stopped_task: Option<String>,
    /// Whether that task has never published the date.
    pub blocked: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
