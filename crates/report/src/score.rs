//! The score of any set of rules: 100 × the weight of those that pass / the weight of all.

use serde::{Serialize, Serializer};
use terrace_catalog::Severity;
use terrace_quality::Status;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub passed: u64,
    /// Those that count.
    pub rules: u64,
    passed_weight: u64,
    weight: u64,
}

impl Score {
    /// Of so many rules with one verdict.
    pub fn of_results(status: Status, severity: Severity, blocks: bool, rules: u64) -> Self {
        let weight = rules * weight_of(severity);
        match status {
            Status::NoData if !blocks => Self::default(),
            Status::Pass => Self { passed: rules, rules, passed_weight: weight, weight },
            _ => Self { rules, weight, ..Self::default() },
        }
    }

    /// Of a rule that did not run, and so has not passed.
    pub fn of_untested(severity: Severity) -> Self {
        Self { rules: 1, weight: weight_of(severity), ..Self::default() }
    }

    /// `None` if no rule counts.
    pub fn value(self) -> Option<f64> {
        (self.weight > 0).then(|| 100.0 * self.passed_weight as f64 / self.weight as f64)
    }
}

fn weight_of(severity: Severity) -> u64 {
    match severity {
        Severity::Fail => 3,
        Severity::Warn => 1,
    }
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        scores.fold(Self::default(), |sum, score| Self {
            passed: sum.passed + score.passed,
            rules: sum.rules + score.rules,
            passed_weight: sum.passed_weight + score.passed_weight,
            weight: sum.weight + score.weight,
        })
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shown {
            score: Option<f64>,
            passed: u64,
            rules: u64,
        }
        Shown { score: self.value(), passed: self.passed, rules: self.rules }.serialize(serializer)
    }
}
