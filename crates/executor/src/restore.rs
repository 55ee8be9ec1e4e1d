//! `restore`: a table's versions, and publishing an earlier one again.

use terrace_engine::{Access, Version};
use terrace_sql::{Diagnostic, TableName};

use crate::context::Context;
use crate::{Error, Result, Warehouse};

impl Warehouse {
    /// Oldest first.
    pub async fn versions(&self, table: &TableName) -> Result<Vec<Version>, Error> {
        let versions = self.engine.versions(table).await?;
        if versions.is_empty() {
            let problem = Diagnostic::new(format!("{table} has never been written, so it has no versions"));
            return Err(Error::usage(problem.help("give the table with its database, as in dim.customer")));
        }
        Ok(versions)
    }

    /// Nothing is lost: the earlier version becomes the newest, and those in between stay.
    pub async fn restore(&self, table: &TableName, version: u64) -> Result<(), Error> {
        self.versions(table).await?;
        let access =
            Access { writes: vec![table.clone()], holder: self.holder("`terrace restore`"), ..Access::default() };
        let session = self.engine.begin(access).await?;
        let context = Context::new(self, session.as_ref());
        let before = context.contents(std::slice::from_ref(table)).await?;
        session.restore(table, version).await?;
        let changes = context.changes_since(before).await?;
        Ok(self.publish_by_hand(session, &format!("restore of version {version}"), changes, &[]).await?)
    }
}
