//! Reading what was kept of earlier batches, and collecting what is to be kept of this audit.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use terrace_catalog::BatchDate;

use crate::batches::Presence;
use crate::kept::digest;
use crate::trial::Trial;
use crate::{Audit, KeptMeasure};

pub struct History<'a> {
    pub audit: Audit<'a>,
    taken: Mutex<BTreeMap<(BatchDate, String), (String, String)>>,
}

/// What the store has of some dates, by date and key.
pub struct Recalled(HashMap<(String, String), KeptMeasure>);

/// Where an earlier date's measure is to come from.
pub enum Earlier<T> {
    Known(Option<T>),
    /// From its rows, which have this stamp.
    Rows(String),
    /// From its rows if it turns out to have any, and else from this.
    RowsOr(Option<T>),
}

impl<'a> History<'a> {
    pub fn new(audit: Audit<'a>) -> Self {
        Self { audit, taken: Mutex::default() }
    }

    pub async fn recall(&self, dates: &[BatchDate]) -> Result<Recalled, String> {
        let dates: Vec<String> = dates.iter().unique().map(ToString::to_string).collect();
        let kept =
            if dates.is_empty() { Vec::new() } else { self.audit.store.recall(&self.audit.table.name, &dates).await? };
        Ok(Recalled(kept.into_iter().map(|kept| ((kept.date.clone(), kept.key.clone()), kept)).collect()))
    }

    pub fn keep(&self, date: BatchDate, key: &str, stamp: String, value: &impl Serialize) {
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        taken.insert((date, key.to_owned()), (stamp, serde_json::json!(value).to_string()));
    }

    /// Keeps a measure of the audited date, unless the rows that were read are not that date's.
    pub fn keep_own(&self, trial: &Trial, what: &str, has_rows: bool, value: &impl Serialize) {
        let Audit { batches, date, .. } = self.audit;
        let stamp = match presence(trial) {
            Presence::Stamped(stamp) => stamp,
            _ if batches.is_staged || (has_rows && batches.holds == Some(date)) => String::new(),
            _ => return,
        };
        self.keep(date, &key(trial, what), stamp, value);
    }

    pub fn into_measures(self) -> Vec<KeptMeasure> {
        let table = &self.audit.table.name;
        let measure = |((date, key), (stamp, value)): ((BatchDate, _), _)| KeptMeasure {
            table: table.clone(),
            date: date.to_string(),
            key,
            stamp,
            value,
        };
        self.taken.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().map(measure).collect()
    }
}

impl Recalled {
    /// A value that cannot be read counts as one that was never kept.
    pub fn get<T: DeserializeOwned>(&self, date: BatchDate, key: &str) -> Option<(&str, T)> {
        let kept = self.0.get(&(date.to_string(), key.to_owned()))?;
        Some((&kept.stamp, serde_json::from_str(&kept.value).ok()?))
    }

    /// `trial` is on the earlier date.
    pub fn earlier<T: DeserializeOwned>(&self, trial: &Trial, what: &str) -> Earlier<T> {
        match (presence(trial), self.get(trial.audit.date, &key(trial, what))) {
            (Presence::Absent, _) => Earlier::Known(None),
            (Presence::Stamped(now), Some((then, value))) if now == then => Earlier::Known(Some(value)),
            (Presence::Stamped(stamp), _) => Earlier::Rows(stamp),
            (Presence::Gone, kept) => Earlier::Known(kept.map(|(_, value)| value)),
            (Presence::Unknown, kept) => Earlier::RowsOr(kept.map(|(_, value)| value)),
        }
    }
}

/// `what` is the measure's SQL. Rules that measure the same share their history, whatever their ids.
pub fn key(trial: &Trial, what: &str) -> String {
    digest(&serde_json::json!([what, trial.seen, format!("{:?}", trial.rule.scope)]).to_string())
}

fn presence(trial: &Trial) -> Presence {
    trial.audit.batches.presence(trial.subject, trial.rule.scope, trial.audit.date)
}
