//! How far each job of the schedule has come.

use sea_orm::{DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel};

use crate::entity::insert_all;
use crate::entity::tick::Entity;
use crate::{Result, Store, Tick};

impl Store {
    pub async fn last_tick(&self, job: &str) -> Result<Option<Tick>> {
        Entity::find_by_id(job).one(&self.database).await.map_err(|cause| self.explain(cause))
    }

    pub async fn record_tick(&self, tick: Tick) -> Result<()> {
        let transaction = self.begin().await?;
        let written = replace(&transaction, tick).await;
        self.commit(transaction, written).await
    }
}

pub(crate) async fn replace(transaction: &DatabaseTransaction, tick: Tick) -> Result<(), DbErr> {
    Entity::delete_by_id(&tick.job).exec(transaction).await?;
    insert_all(transaction, vec![tick.into_active_model()]).await
}
