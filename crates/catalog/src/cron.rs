//! Cron patterns, read on the clock of a zone.

use std::fmt;

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::Tz;
use croner::parser::{CronParser, FixedTimeRule, Year};

/// A time that the clock shows twice fires the first time; one that the clock skips fires as the skip ends.
#[derive(Clone, Debug)]
pub struct Cron(Box<croner::Cron>);

impl Cron {
    /// An error is of the form "cause; way out".
    pub fn new(text: &str) -> Result<Self, String> {
        const WAY_OUT: &str = "write minute, hour, day, month and weekday, like \"30 1 * * *\"";
        if text.contains('?') {
            return Err(format!(
                "`?` belongs to Quartz, which orders fields and counts weekdays another way; {WAY_OUT}"
            ));
        }
        let parser = CronParser::builder().year(Year::Disallowed).fixed_time_rule(FixedTimeRule::All).build();
        let cron = parser.parse(text).map_err(|cause| format!("`{text}` is not a cron pattern: {cause}; {WAY_OUT}"))?;
        let cron = Self(Box::new(cron));
        match cron.after(DateTime::UNIX_EPOCH, Tz::UTC) {
            Some(_) => Ok(cron),
            None => Err(format!("`{text}` never comes; write `L` for the last day of a month")),
        }
    }

    /// The first tick after `time`.
    pub fn after(&self, time: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let tick = self.0.find_next_occurrence(&time.trunc_subsecs(0).with_timezone(&zone), false);
        tick.ok().map(|tick| tick.to_utc())
    }

    /// The last tick that is after `since` and not after `now`.
    pub fn latest(&self, since: DateTime<Utc>, now: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let next = |time| self.after(time, zone).filter(|tick| *tick <= now);
        let first = next(since)?;
        // Ticks are found forwards only, so that there is one rule for a change of clocks. Looking back twice as far
        // each time spares the walk through all the ticks of a long downtime.
        let reaches = (0..40).map(|power| now - TimeDelta::seconds(1 << power)).take_while(|start| *start > first);
        let near = reaches.filter_map(next).next().unwrap_or(first);
        std::iter::successors(Some(near), |tick| next(*tick)).last()
    }
}

impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.pattern.fmt(f)
    }
}
