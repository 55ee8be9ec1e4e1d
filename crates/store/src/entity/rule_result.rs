use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "rule_results")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub run_id: String,
    pub task_id: Option<String>,
    pub table_name: String,
    pub rule_id: String,
    pub date: String,
    pub measured_at: DateTimeUtc,
    /// Whether the table was audited again for this date.
    pub superseded: bool,
    pub status: String,
    pub value: Option<f64>,
    pub bad_rows: Option<i64>,
    pub tested_rows: Option<i64>,
    pub dimension: String,
    pub severity: String,
    pub blocks: bool,
    pub message: String,
    /// The result's other fields, as a JSON object.
    pub details: Option<String>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
