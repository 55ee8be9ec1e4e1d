//! Each table's rules on one date.

use terrace_catalog::{BatchDate, Dimension, Rule};
use terrace_store::{SLA, Store, StoredResult};

use super::Error;
use super::atlas::{Atlas, Place};
use crate::model::{Tested, Untested};
use crate::score::Score;
use crate::terms::Terms;

/// By table number.
pub struct Audits(pub Vec<Audit>);

/// A table that was audited is scored by the rules that it had then, so editing rules does not rewrite the past.
#[derive(Default)]
pub struct Audit {
    pub results: Vec<Tested>,
    /// It has rules and is due, but was not audited.
    pub is_missing: bool,
}

impl Audits {
    pub async fn read(atlas: &Atlas<'_>, date: BatchDate, store: &Store) -> Result<Self, Error> {
        let mut audits: Vec<Audit> = atlas.tables.iter().map(|_| Audit::default()).collect();
        for stored in store.results(&date.to_string(), &date.to_string()).await? {
            if let Some(table) = atlas.number(&stored.result.table.to_string()) {
                audits[table].results.push(tested(atlas, &atlas.tables[table], stored));
            }
        }
        for (audit, place) in audits.iter_mut().zip(&atlas.tables) {
            let was_audited = audit.results.iter().any(|tested| tested.result.id != SLA);
            audit.is_missing = !was_audited && !place.rules().is_empty() && atlas.is_due(place, date);
        }
        Ok(Self(audits))
    }

    pub fn of_selection(&self, atlas: &Atlas) -> (Vec<Tested>, Vec<Untested>) {
        let (mut results, mut untested) = (Vec::new(), Vec::new());
        for (table, place) in atlas.selected() {
            results.extend_from_slice(&self.0[table].results);
            untested.extend(self.0[table].untested(place).iter().map(|rule| Untested {
                table: place.name.to_string(),
                id: rule.id.clone(),
                kind: rule.kind.name(),
                dimension: rule.dimension,
                severity: rule.severity,
                owner: place.owner.clone(),
            }));
        }
        (results, untested)
    }
}

impl Audit {
    /// One for each of its rules.
    pub fn scores(&self, place: &Place) -> Vec<(Dimension, Score)> {
        let tested = self.results.iter().map(|tested| (tested.result.dimension, tested.score()));
        tested
            .chain(self.untested(place).iter().map(|rule| (rule.dimension, Score::of_untested(rule.severity))))
            .collect()
    }

    fn untested<'a>(&self, place: &'a Place) -> &'a [Rule] {
        if self.is_missing { place.rules() } else { &[] }
    }
}

fn tested(atlas: &Atlas, place: &Place, stored: StoredResult) -> Tested {
    let result = stored.result;
    let rule = place.rules().iter().find(|rule| rule.id == result.id);
    Tested {
        owner: place.owner.clone(),
        description: rule.and_then(|rule| rule.description.clone()),
        measured_at: atlas.local(stored.measured_at),
        is_from_task: stored.is_from_task,
        terms: rule.map(Terms::of),
        result,
    }
}
