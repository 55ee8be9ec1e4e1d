//! What a rule found, before severity and emptiness give it a status.

use bigdecimal::BigDecimal;
use terrace_catalog::{Allowance, Limits};

use crate::number::{self, Judged};
use crate::plan::Measured;
use crate::{Band, MASK, Point, Samples, Unit};

/// How many rows a rule's scope has, and how many of them it sees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub scope: u64,
    pub seen: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// There was nothing to judge.
    #[default]
    Open,
    Within,
    Breached,
}

#[derive(Debug, Default)]
pub struct Finding {
    pub outcome: Outcome,
    /// What follows "found" in the message.
    pub words: String,
    pub scope_rows: u64,
    pub tested_rows: u64,
    pub bad_rows: Option<u64>,
    pub value: Option<f64>,
    pub unit: Unit,
    pub allowed: Band,
    pub point: Option<Point>,
    pub samples: Samples,
}

impl Finding {
    /// Of a row rule. `noun` is what it counts.
    pub fn of_rows(Measured { scope, tested, bad }: Measured, tolerance: Allowance, noun: &str) -> Self {
        let allowed = match tolerance {
            Allowance::Count(0) => String::new(),
            allowed => format!(", with {allowed} allowed"),
        };
        let (outcome, words) = match format!("{bad} {noun}{} of {tested}{allowed}", if bad == 1 { "" } else { "s" }) {
            words if tolerance.exceeded_by(bad, tested) => (Outcome::Breached, words),
            _ if tested == 0 => (Outcome::Open, "nothing to test".to_owned()),
            words => (Outcome::Within, words),
        };
        Self {
            outcome,
            words,
            scope_rows: scope,
            tested_rows: tested,
            bad_rows: Some(bad),
            value: Some(bad as f64),
            allowed: Band { min: None, max: Some(tolerance.of(tested) as f64) },
            ..Self::default()
        }
    }

    /// Of a measure rule that has not judged anything yet.
    pub fn open(size: Size, unit: Unit, limits: &Limits) -> Self {
        let allowed = number::band(limits, BigDecimal::clone);
        Self { scope_rows: size.scope, tested_rows: size.seen, unit, allowed, ..Self::default() }
    }

    pub fn judge(self, value: &Judged, limits: &Limits, words: String) -> Self {
        let outcome = if value.is_outside(limits) { Outcome::Breached } else { Outcome::Within };
        Self { outcome, words, value: value.rounded(), ..self }
    }

    pub fn lacking(self, words: impl Into<String>) -> Self {
        Self { words: words.into(), ..self }
    }

    /// No rows have no sum. But rows whose measure is NULL are a breach.
    pub fn without_measure(self, words: &str) -> Self {
        match self.tested_rows {
            0 => self.lacking("no row to measure"),
            _ => Self { outcome: Outcome::Breached, ..self.lacking(words) },
        }
    }

    /// Without the numbers from which a sensitive value could be read. The verdict stands.
    pub fn masked(self) -> Self {
        let words = match (self.outcome, self.point) {
            (Outcome::Open, None) => self.words,
            (Outcome::Open, Some(_)) => format!("{MASK}, and too few earlier batches"),
            _ => format!("{MASK}, which is sensitive"),
        };
        Self { words, value: None, point: None, ..self }
    }

    pub fn is_breached(&self) -> bool {
        self.outcome == Outcome::Breached
    }
}
