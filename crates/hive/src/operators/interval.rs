//! Adding an `INTERVAL` to a date or time. An interval is no value of its own.

use chrono::{Months, NaiveDateTime, TimeDelta};
use terrace_sql::Type;

use crate::error::{Result, refuse};
use crate::functions::Call;
use crate::time::Clock;
use crate::typed::{Family, Typed};

pub(crate) struct Interval {
    pub amount: Typed,
    /// In lower case.
    pub unit: String,
}

#[derive(Clone, Copy)]
enum Step {
    Months(i64),
    Days(i64),
    Seconds(i64),
}

/// A day that the new month lacks becomes its last.
pub(crate) fn add_months(time: NaiveDateTime, months: i64) -> Option<NaiveDateTime> {
    let count = Months::new(months.unsigned_abs().try_into().ok()?);
    if months < 0 { time.checked_sub_months(count) } else { time.checked_add_months(count) }
}

impl Interval {
    /// `sign` is 1 or -1.
    pub fn add_to(self, value: Typed, sign: i64, clock: Clock) -> Result<Typed> {
        let step = match self.unit.trim_end_matches('s') {
            "year" => Step::Months(12),
            "month" => Step::Months(1),
            "week" => Step::Days(7),
            "day" => Step::Days(1),
            "hour" => Step::Seconds(3600),
            "minute" => Step::Seconds(60),
            "second" => Step::Seconds(1),
            _ => return refuse(format!("an interval of `{}`", self.unit)),
        };
        if !self.amount.kind.is_integer() {
            return refuse("an interval that is not a whole number of one unit");
        }
        let kind = match (&value.kind, step) {
            (Type::Date, Step::Months(_) | Step::Days(_)) => Type::Date,
            (Type::String, Step::Days(_) | Step::Seconds(_)) => Type::String,
            (Type::String, Step::Months(_)) => return refuse("adding months to text, rather than to a date,"),
            _ => Type::Timestamp,
        };
        let name = format!("add_{sign}_{}", self.unit);
        let moved =
            Call::new(&name, vec![value, self.amount], clock).map2::<NaiveDateTime, i64, _>(move |time, count| {
                let times = |size: i64| count.checked_mul(size * sign);
                match step {
                    Step::Months(size) => add_months(time, times(size)?),
                    Step::Days(size) => time.checked_add_signed(TimeDelta::try_days(times(size)?)?),
                    // Whole days go by the calendar, even across a change of the clock.
                    Step::Seconds(size) => {
                        let span = TimeDelta::try_seconds(times(size)?)?;
                        let days = TimeDelta::days(span.num_days());
                        clock.time_at(clock.micros(time.checked_add_signed(days)?)? + (span - days).num_microseconds()?)
                    }
                }
            });
        moved?.cast(&kind, clock)
    }
}
