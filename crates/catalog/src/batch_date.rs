//! The business date of a batch.

use std::fmt;
use std::sync::LazyLock;

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, TimeZone, Timelike, Utc};
use chrono_tz::{GapInfo, Tz};
use regex::Regex;
use serde::{Serialize, Serializer};

/// How much time one batch covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Period {
    Hour,
    Day,
    Month,
    Year,
}

/// One period on the clock of the project's zone, known by its start. A [`crate::Calendar`] makes them.
///
/// It prints and serializes as `2024-03-01`, or `2024-03-01T05:00` for an hour, whatever `date_format` is. That text
/// sorts by time, and [`crate::Calendar::parse`] reads it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchDate {
    start: NaiveDateTime,
    period: Period,
}

impl BatchDate {
    pub(crate) fn containing(time: NaiveDateTime, period: Period) -> Self {
        let day = time.date();
        let days_in = match period {
            Period::Hour | Period::Day => 0,
            Period::Month => day.day0(),
            Period::Year => day.ordinal0(),
        };
        let hours = if period == Period::Hour { time.hour() } else { 0 };
        let start = day.and_time(NaiveTime::MIN) - TimeDelta::days(days_in.into()) + TimeDelta::hours(hours.into());
        Self { start, period }
    }

    pub fn start(self) -> NaiveDateTime {
        self.start
    }

    /// The start of the next period, which is not part of this one.
    pub fn end(self) -> NaiveDateTime {
        self.plus(1).start
    }

    pub fn start_instant(self, zone: Tz) -> DateTime<Utc> {
        instant(self.start, zone)
    }

    pub fn end_instant(self, zone: Tz) -> DateTime<Utc> {
        instant(self.end(), zone)
    }

    /// The first time after this period's end that the zone's clock shows `time`.
    pub fn deadline(self, time: NaiveTime, zone: Tz) -> DateTime<Utc> {
        let same_day = self.end().date().and_time(time);
        instant(if same_day > self.end() { same_day } else { same_day + TimeDelta::days(1) }, zone)
    }

    /// So many periods later, or earlier if negative. Years have four digits, so no `i16` leaves chrono's range.
    #[must_use]
    pub fn plus(self, periods: i16) -> Self {
        let by_months = |each: u32| {
            let months = Months::new(u32::from(periods.unsigned_abs()) * each);
            if periods < 0 { self.start - months } else { self.start + months }
        };
        let start = match self.period {
            Period::Hour => self.start + TimeDelta::hours(periods.into()),
            Period::Day => self.start + TimeDelta::days(periods.into()),
            Period::Month => by_months(1),
            Period::Year => by_months(12),
        };
        Self { start, ..self }
    }

    /// Every date from this one to `last`, both included.
    pub fn through(self, last: Self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |date| Some(date.plus(1))).take_while(move |date| *date <= last)
    }

    /// Whether a Sunday ends during this period or with it.
    pub fn ends_week(self) -> bool {
        self.start.iso_week() != self.end().iso_week()
    }

    pub fn ends_month(self) -> bool {
        self.ends_months(1)
    }

    pub fn ends_quarter(self) -> bool {
        self.ends_months(3)
    }

    pub fn ends_year(self) -> bool {
        self.ends_months(12)
    }

    fn ends_months(self, months: u32) -> bool {
        let stretch = |time: NaiveDateTime| (time.year(), time.month0() / months);
        stretch(self.start) != stretch(self.end())
    }
}

/// A time that the clock shows twice is its first; one that the clock skips is the moment of the skip.
pub fn instant(time: NaiveDateTime, zone: Tz) -> DateTime<Utc> {
    let local = zone.from_local_datetime(&time).earliest().or_else(|| GapInfo::new(&time, &zone)?.end);
    local.map_or(time.and_utc(), |local| local.to_utc())
}

/// A time as people type it, year first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedTime {
    pub time: NaiveDateTime,
    /// The smallest of year, month, day and hour that was given.
    pub precision: Period,
}

impl TypedTime {
    pub fn read(text: &str) -> Option<Self> {
        static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
            let fields = "([0-9]{4})(?:([0-9]{2})(?:([0-9]{2})(?:[ T_-]?([0-9]{2})(?::?([0-9]{2})(?::?([0-9]{2}))?)?)?)?)?\
                |([0-9]{4})[-/.年]([0-9]{1,2})(?:月|[-/.月]([0-9]{1,2})日?\
                (?:[ T/_-]([0-9]{1,2})(?::([0-9]{2})(?::([0-9]{2}))?)?)?)?";
            Regex::new(&format!("^(?:{fields})$")).expect("the pattern is a constant")
        });
        let groups = SPELLING.captures(text.trim())?;
        let numbers: Vec<u32> = groups.iter().skip(1).flatten().filter_map(|n| n.as_str().parse().ok()).collect();
        let field = |index: usize, first: u32| numbers.get(index).copied().unwrap_or(first);
        let day = NaiveDate::from_ymd_opt(field(0, 0).try_into().ok()?, field(1, 1), field(2, 1))?;
        let precision = match numbers.len() {
            1 => Period::Year,
            2 => Period::Month,
            3 => Period::Day,
            _ => Period::Hour,
        };
        Some(Self { time: day.and_hms_opt(field(3, 0), field(4, 0), field(5, 0))?, precision })
    }
}

impl fmt::Display for BatchDate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.start.format(if self.period == Period::Hour { "%Y-%m-%dT%H:%M" } else { "%Y-%m-%d" }).fmt(f)
    }
}

impl Serialize for BatchDate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
