//! `merge`: one row a key, the newest winning as a whole.

use terrace_catalog::{BatchDate, Merge};
use terrace_engine::{Insert, Take};
use terrace_sql::{Query, TableName, quote_name};

use super::Loading;
use super::target::Target;
use crate::Result;
use crate::context::same;

impl Loading<'_> {
    /// A merge keeps no old rows, so it is undone by going back to an earlier version. Returns the dates to load.
    pub(super) async fn rewind_merge(self, merge: &Merge, replay: bool) -> Result<Vec<BatchDate>> {
        let (context, name) = (self.context, &self.table.name);
        let mut history = context.history(name).await?;
        self.require_replay(&history, replay)?;
        let mut dates = history.loaded.clone();
        let mut version = context.session.describe(name).await?.and_then(|stored| stored.version);
        while history.latest().is_some_and(|latest| self.date <= latest) {
            self.refuse_to_undo_edits(&history)?;
            version = history.before;
            match version {
                Some(version) => context.session.restore(name, version).await?,
                None => context.session.drop_table(name).await?,
            }
            history = context.history(name).await?;
        }
        dates.retain(|date| Some(*date) > history.latest());
        dates.insert(self.date);
        if let Some(first) = dates.first().filter(|first| **first < self.date && !replay) {
            let message = format!("{} was published together with the dates from {first} on, by a replay", self.date);
            return Err(self.stop(message, "add --replay to run them all again"));
        }
        if let Some(skipped) = self.skipped_since(history.latest()).filter(|_| dates.len() == 1) {
            context.note(format!("{name} has not loaded {skipped}, so it lacks any changes that came only then"));
        }

        let checked = format!("{:?}", merge.key);
        if context.session.describe(name).await?.is_some() {
            if history.checked != checked
                && let Some(repeated) = self.repeated_keys(&merge.key, name).await?
            {
                let help = "leave one row for each key with `terrace query --write`, or correct `key`";
                return Err(self.stop(format!("{name} already has several rows for one key: {repeated}"), help));
            }
            context.remember(name, |history| history.before = version).await?;
        }
        Ok(dates.into_iter().collect())
    }

    pub(super) async fn merge(self, merge: &Merge, batch: &TableName, target: &Target) -> Result<u64> {
        let (context, table) = (self.context, &self.table.name);
        let compared = self.compared(&merge.key, &[], target)?;
        self.require_columns(&merge.previous, target)?;
        let changes = self.last_changes(&merge.key, &merge.changes, batch, target).await?;
        let (old, new) = (context.fresh_name(), context.fresh_name());
        let (keys_in, offered) = (Some(&changes.all), Some(&changes.present));
        let take =
            Take { table, condition: None, keys_in, offered, compared: &compared, removed: &old, unmatched: &new };
        context.session.take(take).await?;

        let select = target.select(|name| {
            let original = merge.previous.iter().find(|column| Merge::previous_column(column) == name);
            Some(match original.map(|column| quote_name(column)) {
                Some(column) => format!("if(old.{column} <=> new.{column}, old.{}, old.{column})", quote_name(name)),
                None => format!("new.{}", quote_name(name)),
            })
        });
        let mut sql = format!("SELECT {select} FROM {} new", new.quoted());
        if !merge.previous.is_empty() {
            sql += &format!(" LEFT JOIN {} old ON {}", old.quoted(), same(&merge.key, "new", "=", "old"));
        }
        context
            .session
            .insert(Insert { compared: Some(&compared), ..Insert::append(table, &Query::parse(&sql)?) })
            .await?;
        context.remember(table, |history| history.checked = format!("{:?}", merge.key)).await?;
        Ok(changes.batch_rows)
    }
}
