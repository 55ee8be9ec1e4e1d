//! A run is one command that loads or audits.

use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::entity::run::{ActiveModel, Column, Entity};
use crate::{Result, RunStatus, Store};

const RUNNING: &str = "running";

impl Store {
    pub async fn start_run(&self, id: &str, command: &str) -> Result<()> {
        let run = ActiveModel {
            id: Set(id.to_owned()),
            command: Set(command.to_owned()),
            status: Set(RUNNING.to_owned()),
            started_at: Set(self.clock.now()),
            finished_at: Set(None),
        };
        Entity::insert(run).exec_without_returning(&self.database).await.map_err(|cause| self.explain(cause))?;
        Ok(())
    }

    /// The first ending stands: a run that finishes while another process takes it for dead is not `interrupted`.
    pub async fn finish_run(&self, id: &str, status: RunStatus) -> Result<()> {
        let ending = ActiveModel {
            status: Set(status.to_string()),
            finished_at: Set(Some(self.clock.now())),
            ..Default::default()
        };
        let update = Entity::update_many().set(ending).filter(Column::Id.eq(id)).filter(Column::Status.eq(RUNNING));
        update.exec(&self.database).await.map_err(|cause| self.explain(cause))?;
        Ok(())
    }

    /// The runs that are still going or whose process died, oldest first.
    pub async fn unfinished_runs(&self) -> Result<Vec<String>> {
        let runs = Entity::find().filter(Column::Status.eq(RUNNING)).order_by_asc(Column::StartedAt);
        let ids = runs.select_only().column(Column::Id).into_tuple();
        ids.all(&self.database).await.map_err(|cause| self.explain(cause))
    }
}
