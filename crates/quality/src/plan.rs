//! What must be counted to judge one row rule.

use crate::measure::{Count, Counts};
use crate::samples::SampleQuery;

pub struct Plan {
    /// The rows in the rule's scope, before `where`.
    pub scope: Count,
    pub tested: Count,
    pub bad: Bad,
    pub samples: SampleQuery,
}

pub enum Bad {
    Counted(Count),
    /// The tested rows less this count.
    AllBut(Count),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Measured {
    pub scope: u64,
    pub tested: u64,
    pub bad: u64,
}

impl Plan {
    pub fn counts(&self) -> Vec<&Count> {
        let (Bad::Counted(count) | Bad::AllBut(count)) = &self.bad;
        vec![&self.scope, &self.tested, count]
    }

    pub fn measured(&self, counts: &Counts) -> Result<Measured, String> {
        let tested = counts.get(&self.tested)?;
        let bad = match &self.bad {
            Bad::Counted(bad) => counts.get(bad)?,
            Bad::AllBut(good) => tested.saturating_sub(counts.get(good)?),
        };
        Ok(Measured { scope: counts.get(&self.scope)?, tested, bad })
    }
}
