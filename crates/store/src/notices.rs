//! Messages wait here until their channel takes them.

use std::fmt;

use chrono::{DateTime, TimeDelta, Utc};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, Select,
};
use serde::Serialize;

use crate::entity::notice::{ActiveModel, Column, Entity};
use crate::entity::{announcement, insert_all, notice_attempt};
use crate::{Announcement, Notice, NoticeStatus, Result, Store, Tick, ticks};

/// For those that were delivered or refused.
const NOTICES_ARE_KEPT: TimeDelta = TimeDelta::days(30);
/// Longer than the window of any channel's rate.
const ATTEMPTS_ARE_KEPT: TimeDelta = TimeDelta::minutes(10);

/// New notices, and the record of what they settle. They are stored together, so that a crash neither loses a notice
/// nor makes it again.
#[derive(Debug, Default)]
pub struct Posting {
    pub notices: Vec<NewNotice>,
    pub told: Vec<Announcement>,
    /// Incidents that have closed, of which no channel is to hear again.
    pub ended: Vec<i64>,
    pub tick: Option<Tick>,
}

#[derive(Debug)]
pub struct NewNotice {
    pub channel: String,
    pub title: String,
    pub content: String,
}

impl Store {
    pub async fn post(&self, posting: Posting) -> Result<()> {
        self.insert_posting(posting).await.map_err(|cause| self.explain(cause))
    }

    pub async fn announcements(&self) -> Result<Vec<Announcement>> {
        announcement::Entity::find().all(&self.database).await.map_err(|cause| self.explain(cause))
    }

    /// The channels for which a notice waits.
    pub async fn awaited_channels(&self) -> Result<Vec<String>> {
        let channels = waiting().select_only().column(Column::Channel).distinct().into_tuple();
        channels.all(&self.database).await.map_err(|cause| self.explain(cause))
    }

    /// The oldest that waits.
    pub async fn next_notice(&self, channel: &str) -> Result<Option<Notice>> {
        let notices = waiting().filter(Column::Channel.eq(channel)).order_by_asc(Column::Id);
        notices.one(&self.database).await.map_err(|cause| self.explain(cause))
    }

    /// Oldest first.
    pub async fn notices(&self, statuses: &[NoticeStatus]) -> Result<Vec<Notice>> {
        let notices = Entity::find().filter(Column::Status.is_in(statuses.to_vec())).order_by_asc(Column::Id);
        notices.all(&self.database).await.map_err(|cause| self.explain(cause))
    }

    pub async fn update_notice(&self, notice: Notice) -> Result<()> {
        let update = notice.into_active_model().reset_all().update(&self.database);
        update.await.map(drop).map_err(|cause| self.explain(cause))
    }

    /// Makes the refused notices wait again.
    pub async fn restore_refused_notices(&self) -> Result<()> {
        let anew = ActiveModel { status: Set(NoticeStatus::Waiting), attempts: Set(0), ..Default::default() };
        let update = Entity::update_many().set(anew).filter(Column::Status.eq(NoticeStatus::Refused));
        update.exec(&self.database).await.map(drop).map_err(|cause| self.explain(cause))
    }

    /// When the channel's recent attempts ended, newest first. Every process paces itself by them.
    pub async fn notice_attempts(&self, channel: &str) -> Result<Vec<DateTime<Utc>>> {
        use notice_attempt::{Column, Entity};
        let attempts = Entity::find().filter(Column::Channel.eq(channel)).order_by_desc(Column::Id);
        let times = attempts.select_only().column(Column::EndedAt).into_tuple();
        times.all(&self.database).await.map_err(|cause| self.explain(cause))
    }

    pub async fn record_notice_attempt(&self, channel: &str, ended_at: DateTime<Utc>) -> Result<()> {
        use notice_attempt::{ActiveModel, Column, Entity};
        let attempt = ActiveModel { id: NotSet, channel: Set(channel.to_owned()), ended_at: Set(ended_at) };
        let write = async {
            let transaction = self.begin_write().await?;
            Entity::delete_many().filter(Column::EndedAt.lt(ended_at - ATTEMPTS_ARE_KEPT)).exec(&transaction).await?;
            insert_all(&transaction, vec![attempt]).await?;
            transaction.commit().await
        };
        write.await.map_err(|cause| self.explain(cause))
    }

    async fn insert_posting(&self, posting: Posting) -> Result<(), DbErr> {
        let now = self.clock().now();
        let row = |notice: NewNotice| ActiveModel {
            id: NotSet,
            channel: Set(notice.channel),
            title: Set(notice.title),
            content: Set(notice.content),
            status: Set(NoticeStatus::Waiting),
            attempts: Set(0),
            created_at: Set(now),
            retry_at: Set(None),
            error: Set(None),
        };
        let transaction = self.begin_write().await?;
        let settled = Entity::delete_many().filter(Column::Status.ne(NoticeStatus::Waiting));
        settled.filter(Column::CreatedAt.lt(now - NOTICES_ARE_KEPT)).exec(&transaction).await?;
        insert_all(&transaction, posting.notices.into_iter().map(row).collect()).await?;
        for told in &posting.told {
            announcement::Entity::delete_by_id((told.incident_id, told.channel.clone())).exec(&transaction).await?;
        }
        insert_all(&transaction, posting.told.into_iter().map(IntoActiveModel::into_active_model).collect()).await?;
        for incident in posting.ended {
            let told = announcement::Entity::delete_many().filter(announcement::Column::IncidentId.eq(incident));
            told.exec(&transaction).await?;
        }
        if let Some(tick) = posting.tick {
            ticks::replace(&transaction, tick).await?;
        }
        transaction.commit().await
    }
}

fn waiting() -> Select<Entity> {
    Entity::find().filter(Column::Status.eq(NoticeStatus::Waiting))
}

impl fmt::Display for NoticeStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
