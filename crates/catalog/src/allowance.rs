//! How many of some rows may be bad, or deleted.

use std::fmt;
use std::str::FromStr;

/// Prints as it is written: `3` or `0.5%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allowance {
    Count(u64),
    /// `digits` / 10^`scale` percent, so that verdicts are exact.
    Percent {
        digits: u64,
        scale: u32,
    },
}

const MAX_SCALE: u32 = 12;

impl Allowance {
    /// Whether `count` rows out of `total` are more than is allowed.
    pub fn exceeded_by(self, count: u64, total: u64) -> bool {
        count > self.of(total)
    }

    /// The most rows out of `total` that are allowed.
    pub fn of(self, total: u64) -> u64 {
        match self {
            Self::Count(allowed) => allowed,
            Self::Percent { digits, scale } => (u128::from(digits) * u128::from(total) / 10u128.pow(scale + 2)) as u64,
        }
    }
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let percent = |number: &str| {
            let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
            let scale = u32::try_from(fraction.len()).ok().filter(|scale| *scale <= MAX_SCALE)?;
            let digits = format!("{whole}{fraction}").parse().ok()?;
            (digits <= 10u64.pow(scale + 2)).then_some(Self::Percent { digits, scale })
        };
        let allowance = match text.strip_suffix(['%', '％']) {
            Some(number) => percent(number.trim()),
            None => text.parse().ok().map(Self::Count),
        };
        allowance.ok_or_else(|| {
            format!("`{text}` is not a count or a share; write whole rows, as in 3, or a percent to 100, as in 0.5%")
        })
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Percent { digits, scale: 0 } => write!(f, "{digits}%"),
            Self::Percent { digits, scale } => {
                let unit = 10u64.pow(scale);
                write!(f, "{}.{:0width$}%", digits / unit, digits % unit, width = scale as usize)
            }
        }
    }
}
