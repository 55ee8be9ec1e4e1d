//! `append`: every batch is kept, and each row says whether its key was seen on an earlier date.

use terrace_catalog::Strategy;
use terrace_sql::{TableName, quote_name};

use super::Loading;
use super::target::Target;
use crate::Result;
use crate::context::{name_list, same};

impl Loading<'_> {
    pub(super) async fn with_update_type(
        self,
        key: &[String],
        batch: &TableName,
        target: &Target,
    ) -> Result<TableName> {
        self.require_columns(key, target)?;
        let earlier = self.partition_is("<", self.date)?;
        let seen = format!("SELECT DISTINCT {} FROM {} WHERE {earlier}", name_list(key), self.table.name.quoted());
        let sql = format!(
            "SELECT batch.*, if(seen.{} IS NULL, 'insert', 'update') AS {} FROM {} batch LEFT JOIN ({seen}) seen ON {}",
            quote_name(&key[0]),
            Strategy::UPDATE_TYPE,
            batch.quoted(),
            same(key, "batch", "=", "seen")
        );
        self.context.view(&sql).await
    }
}
