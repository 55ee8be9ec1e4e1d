use chrono::TimeDelta;
use itertools::Itertools;
use terrace_catalog::Period;

use super::*;

/// A server whose clock the test moves.
struct Served {
    cron: Cron,
    zone: Tz,
    calendar: Calendar,
    last: Option<Tick>,
    now: DateTime<Utc>,
}

impl Served {
    fn start(cron: &str, period: Period, zone: Tz, time: &str) -> Self {
        let (cron, calendar) = (Cron::new(cron).unwrap(), Calendar::new(period, None).unwrap());
        let mut served = Self { cron, zone, calendar, last: None, now: time.parse().unwrap() };
        assert_eq!(served.look(), [], "a first start runs nothing");
        served
    }

    fn look(&mut self) -> Vec<BatchDate> {
        let timetable = Timetable { cron: &self.cron, zone: self.zone, calendar: &self.calendar };
        let mut dates = Vec::new();
        loop {
            self.last = Some(match timetable.step(self.last.as_ref(), self.now) {
                Step::Wait => return dates,
                Step::Begin(tick) => tick,
                Step::Run(due) => {
                    assert!(due.date.end_instant(self.zone) <= self.now, "{} has not ended", due.date);
                    dates.push(due.date);
                    due.done
                }
            });
        }
    }

    /// The dates that it runs on coming back at `time`.
    fn back_at(&mut self, time: &str) -> String {
        self.now = time.parse().unwrap();
        self.look().iter().join(" ")
    }

    /// Each run until `time`, as "when it started > its date".
    fn stay_until(&mut self, time: &str) -> Vec<String> {
        let mut runs = Vec::new();
        while self.now < time.parse::<DateTime<Utc>>().unwrap() {
            self.now += TimeDelta::minutes(5);
            let now = self.now.with_timezone(&self.zone).format("%m-%d %H:%M%:::z");
            runs.extend(self.look().iter().map(|date| format!("{now} > {date}")));
        }
        runs
    }
}

const SHANGHAI: Tz = Tz::Asia__Shanghai;
const NEW_YORK: Tz = Tz::America__New_York;

#[test]
fn a_tick_at_midnight_runs_the_day_that_ends_with_it_across_a_leap_day_and_a_year() {
    let mut served = Served::start("0 0 * * *", Period::Day, SHANGHAI, "2024-02-28T12:00:00+08:00");
    let runs = served.stay_until("2024-03-02T12:00:00+08:00");
    assert_eq!(runs, ["02-29 00:00+08 > 2024-02-28", "03-01 00:00+08 > 2024-02-29", "03-02 00:00+08 > 2024-03-01"]);

    let mut served = Served::start("55 23 * * *", Period::Day, SHANGHAI, "2023-12-31T12:00:00+08:00");
    let runs = served.stay_until("2024-01-02T12:00:00+08:00");
    assert_eq!(runs, ["12-31 23:55+08 > 2023-12-30", "01-01 23:55+08 > 2023-12-31"]);
}

#[test]
fn months_run_once_each_whatever_their_length() {
    let mut served = Served::start("0 2 1 * *", Period::Month, SHANGHAI, "2023-12-31T12:00:00+08:00");
    assert_eq!(served.back_at("2024-01-01T01:59:59+08:00"), "");
    assert_eq!(served.back_at("2024-01-01T02:00:00+08:00"), "2023-12-01");
    assert_eq!(served.back_at("2024-03-31T23:00:00+08:00"), "2024-01-01 2024-02-01");
}

#[test]
fn a_day_runs_once_when_the_clocks_change() {
    let mut served = Served::start("30 2 * * *", Period::Day, NEW_YORK, "2024-03-09T12:00:00-05:00");
    let runs = served.stay_until("2024-03-11T12:00:00-04:00");
    assert_eq!(runs, ["03-10 03:00-04 > 2024-03-09", "03-11 02:30-04 > 2024-03-10"]);

    let mut served = Served::start("30 1 * * *", Period::Day, NEW_YORK, "2024-11-02T12:00:00-04:00");
    let runs = served.stay_until("2024-11-04T12:00:00-05:00");
    assert_eq!(runs, ["11-03 01:30-04 > 2024-11-02", "11-04 01:30-05 > 2024-11-03"]);

    // Here the hour that is skipped begins at midnight.
    let mut served = Served::start("0 0 * * *", Period::Day, Tz::America__Santiago, "2024-09-07T12:00:00-04:00");
    assert_eq!(served.stay_until("2024-09-08T12:00:00-03:00"), ["09-08 01:00-03 > 2024-09-07"]);
}

#[test]
fn the_hour_that_is_repeated_runs_when_both_have_passed() {
    let mut served = Served::start("10 * * * *", Period::Hour, NEW_YORK, "2024-11-03T00:30:00-04:00");
    let runs = served.stay_until("2024-11-03T03:00:00-05:00");
    assert_eq!(runs, ["11-03 01:10-04 > 2024-11-03T00:00", "11-03 02:10-05 > 2024-11-03T01:00"]);
}

#[test]
fn downtime_is_caught_up_oldest_first_and_no_date_runs_before_its_tick() {
    let mut served = Served::start("0 1 * * *", Period::Day, SHANGHAI, "2024-02-27T12:00:00+08:00");
    assert_eq!(served.back_at("2024-03-02T00:30:00+08:00"), "2024-02-27 2024-02-28 2024-02-29");
    assert_eq!(served.back_at("2024-02-20T12:00:00+08:00"), "", "the clock was set back");
    assert_eq!(served.back_at("2024-03-02T01:00:00+08:00"), "2024-03-01");
}

#[test]
fn rare_ticks_run_the_days_between_and_frequent_ones_run_the_newest_again() {
    let mut served = Served::start("0 1 * * MON-FRI", Period::Day, SHANGHAI, "2024-03-01T00:00:00+08:00");
    assert_eq!(served.back_at("2024-03-03T12:00:00+08:00"), "2024-02-29");
    assert_eq!(served.back_at("2024-03-04T01:00:00+08:00"), "2024-03-01 2024-03-02 2024-03-03");

    let mut served = Served::start("0 1,13 * * *", Period::Day, SHANGHAI, "2024-03-02T00:00:00+08:00");
    let runs = served.stay_until("2024-03-02T23:00:00+08:00");
    assert_eq!(runs, ["03-02 01:00+08 > 2024-03-01", "03-02 13:00+08 > 2024-03-01"]);
}

#[test]
fn an_edit_of_the_time_neither_repeats_nor_skips_a_date() {
    let mut served = Served::start("0 1 * * *", Period::Day, SHANGHAI, "2024-03-01T12:00:00+08:00");
    assert_eq!(served.back_at("2024-03-02T01:00:00+08:00"), "2024-03-01");
    served.cron = Cron::new("0 5 * * *").unwrap();
    assert_eq!(served.back_at("2024-03-02T12:00:00+08:00"), "");
    assert_eq!(served.back_at("2024-03-03T03:00:00+08:00"), "");
    served.cron = Cron::new("0 2 * * *").unwrap();
    assert_eq!(served.back_at("2024-03-03T03:01:00+08:00"), "2024-03-02");
}

#[test]
fn whatever_the_downtime_no_date_is_skipped_and_none_runs_out_of_order() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..100 {
        let cron = random.choice(["0 1 * * *", "30 2 * * *", "0 0 * * 1", "0 */6 * * *", "0 23 L * *"]).unwrap();
        let period = random.choice([Period::Hour, Period::Day, Period::Month]).unwrap();
        let zone = random.choice([SHANGHAI, NEW_YORK, Tz::America__Santiago, Tz::Australia__Lord_Howe]).unwrap();
        let start = random.choice(["2024-02-25T00:00:00Z", "2024-08-28T00:00:00Z", "2024-10-25T00:00:00Z"]).unwrap();
        let mut served = Served::start(cron, period, zone, start);
        let mut dates = Vec::new();
        while dates.len() < 3 || random.u8(..10) > 0 {
            served.now += TimeDelta::minutes(1 << random.u8(..14));
            dates.extend(served.look());
        }
        let timetable = Timetable { cron: &served.cron, zone, calendar: &served.calendar };
        let first = timetable.next(start.parse().unwrap()).unwrap().1;
        let last = timetable.ended_by(served.cron.latest(start.parse().unwrap(), served.now, zone).unwrap());
        assert_eq!(
            dates.into_iter().dedup().collect_vec(),
            first.through(last).collect_vec(),
            "{cron} {period} {zone}"
        );
    }
}
