//! Which batch is due, from the time and from how far the schedule has come.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use terrace_catalog::{BatchDate, Calendar, Cron, Project};
use terrace_store::Tick;

pub const BATCHES: &str = "batches";

pub struct Timetable<'a> {
    cron: &'a Cron,
    zone: Tz,
    calendar: &'a Calendar,
}

#[derive(Debug)]
pub enum Step {
    Wait,
    /// The schedule is new or edited, and takes effect from now.
    Begin(Tick),
    Run(Due),
}

#[derive(Debug)]
pub struct Due {
    pub date: BatchDate,
    /// What was published of this date from then on need not be run again.
    pub since: DateTime<Utc>,
    /// To be recorded once it has run.
    pub done: Tick,
}

impl<'a> Timetable<'a> {
    pub fn new(cron: &'a Cron, project: &'a Project) -> Self {
        Self { cron, zone: project.timezone, calendar: &project.calendar }
    }

    pub fn step(&self, last: Option<&Tick>, now: DateTime<Utc>) -> Step {
        let Some((last, next_period)) = last.and_then(|last| Some((last, last.next_period?))) else {
            return self.begin(None, now);
        };
        let unrun = self.calendar.containing(next_period);
        let tick = self.cron.latest(last.handled_at, now, self.zone);
        let is_edited = last.cron != self.cron.to_string();
        match tick.map(|tick| (tick, self.ended_by(tick))) {
            Some((_, newest)) if unrun < newest => self.run(unrun, unrun.end_instant(self.zone), last.handled_at),
            // A tick that an edit has put in the past does not run a date again.
            Some((tick, newest)) if unrun == newest || !is_edited => self.run(newest, tick, tick),
            _ if is_edited => self.begin(Some(unrun), now),
            _ => Step::Wait,
        }
    }

    /// The first tick after `time`, and its date.
    pub fn next(&self, time: DateTime<Utc>) -> Option<(DateTime<Utc>, BatchDate)> {
        self.cron.after(time, self.zone).map(|tick| (tick, self.ended_by(tick)))
    }

    /// The newest period that has ended.
    pub fn ended_by(&self, time: DateTime<Utc>) -> BatchDate {
        self.calendar.containing(time.with_timezone(&self.zone).naive_local()).plus(-1)
    }

    fn begin(&self, unrun: Option<BatchDate>, now: DateTime<Utc>) -> Step {
        let first = self.next(now).map(|(_, date)| date).into_iter().chain(unrun).min();
        first.map_or(Step::Wait, |first| Step::Begin(self.tick(now, first)))
    }

    fn run(&self, date: BatchDate, since: DateTime<Utc>, handled_at: DateTime<Utc>) -> Step {
        Step::Run(Due { date, since, done: self.tick(handled_at, date.plus(1)) })
    }

    fn tick(&self, handled_at: DateTime<Utc>, unrun: BatchDate) -> Tick {
        Tick { job: BATCHES.to_owned(), cron: self.cron.to_string(), handled_at, next_period: Some(unrun.start()) }
    }
}

#[cfg(test)]
mod tests;
