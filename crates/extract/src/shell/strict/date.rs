//! GNU `date`, for the spellings that batch scripts use. Any other has no known result.

use std::sync::LazyLock;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;
use regex::Regex;

use crate::text::Text;

/// The letters after `%` that mean the same to chrono, in every locale.
const FIELDS: &str = "YymdejHMSFTRDsuwUWVG%";

/// Each with the months, days and seconds that it moves a time by.
const UNITS: [(&str, [i64; 3]); 10] = [
    ("year", [12, 0, 0]),
    ("month", [1, 0, 0]),
    ("fortnight", [0, 14, 0]),
    ("week", [0, 7, 0]),
    ("day", [0, 1, 0]),
    ("hour", [0, 0, 3600]),
    ("minute", [0, 0, 60]),
    ("min", [0, 0, 60]),
    ("second", [0, 0, 1]),
    ("sec", [0, 0, 1]),
];

/// A day that the calendar does not have.
pub struct Invalid;

/// What `date` prints, if that is known.
pub fn run(mut args: &[Text], now: DateTime<Tz>) -> Option<Result<String, Invalid>> {
    let (mut given, mut format) = (None, None);
    while let Some(arg) = args.split_off_first() {
        match &**arg {
            "-d" | "--date" => given = Some(&**args.split_off_first()?),
            "-I" => format = Some("%F"),
            arg if arg.starts_with('+') && format.is_none() => format = Some(&arg[1..]),
            arg => given = Some(arg.strip_prefix("--date=").or(arg.strip_prefix("-d"))?),
        }
    }
    let time = match given.map_or(Some(Ok(now)), |given| read(given, now))? {
        Ok(time) => time,
        Err(invalid) => return Some(Err(invalid)),
    };
    let is_field = |rest: &str| {
        rest.starts_with(|c| FIELDS.contains(c)) || ["-d", "-m", "-H"].iter().any(|it| rest.starts_with(it))
    };
    Some(Ok(match format {
        Some(format) if format.replace("%%", "").split('%').skip(1).all(is_field) => time.format(format).to_string(),
        // It succeeds, and what it prints depends on the locale.
        _ => Text::unknown("date()").to_string(),
    }))
}

fn read(text: &str, now: DateTime<Tz>) -> Option<Result<DateTime<Tz>, Invalid>> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        let items = [
            r"(?<year>[0-9]{4})[-/](?<month>[0-9]{1,2})[-/](?<day>[0-9]{1,2})\b",
            // After a time, GNU takes `-1` for a time zone, and not for the start of `-1 day`.
            r"(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}))?(?<zone>\s*[-+])?",
            r"(?<count>[-+]?\s*[0-9]+|last\b|next\b|this\b)?[-\s]*?(?<unit>year|month|fortnight|week|day|hour|minute|min|second|sec)s?\b(?<ago>\s+ago\b)?",
            r"(?<number>[0-9]+)\b",
            r"(?<word>yesterday|today|now|tomorrow)\b",
        ];
        Regex::new(&format!(r"^\s*(?:{})", items.join("|"))).expect("the pattern is a constant")
    });
    if let Some(seconds) = text.strip_prefix('@') {
        return now.timezone().timestamp_opt(seconds.parse().ok()?, 0).single().filter(has_four_digits).map(Ok);
    }
    let (text, mut day, mut clock, mut shift) = (text.to_lowercase(), None, None, [0_i64; 3]);
    let mut rest = text.trim();
    while !rest.is_empty() {
        let item = ITEM.captures(rest).filter(|item| item.name("zone").is_none())?;
        rest = &rest[item[0].len()..];
        let text = |name| item.name(name).map(|found| found.as_str());
        let part = |name| text(name).and_then(|digits| digits.parse::<u32>().ok());
        if let Some(unit) = text("unit") {
            let count = match text("count") {
                None | Some("next") => 1,
                Some("last") => -1,
                Some("this") => 0,
                Some(count) => i64::from(count.replace(char::is_whitespace, "").parse::<i32>().ok()?),
            };
            let count = if text("ago").is_some() { -count } else { count };
            let (_, steps) = UNITS.iter().find(|(name, _)| *name == unit)?;
            shift = [0, 1, 2].map(|at| shift[at].saturating_add(steps[at] * count));
        } else if let Some(word) = text("word") {
            shift[1] += i64::from(word == "tomorrow") - i64::from(word == "yesterday");
        } else if let (Some(year), None) = (part("year"), day) {
            day = Some([year, part("month")?, part("day")?]);
        } else if let (Some(hour), None) = (part("hour"), clock) {
            clock = Some(NaiveTime::from_hms_opt(hour, part("minute")?, part("second").unwrap_or(0))?);
        } else {
            match (text("number")?.len(), part("number")?, day, clock) {
                (8, number, None, _) => day = Some([number / 10_000, number / 100 % 100, number % 100]),
                (1 | 2, hour, Some(_), None) => clock = Some(NaiveTime::from_hms_opt(hour, 0, 0)?),
                _ => return None,
            }
        }
    }
    let start = match day {
        Some([year, month, day]) => NaiveDate::from_ymd_opt(year as i32, month, day),
        None => Some(now.date_naive()),
    };
    let Some(start) = start else { return Some(Err(Invalid)) };
    let clock = clock.unwrap_or(if day.is_some() || text.trim().is_empty() { NaiveTime::MIN } else { now.time() });
    // A day past the end of its month runs over into the next: a month before 31 March is in March.
    let months = (i64::from(start.year()) * 12 + i64::from(start.month0())).checked_add(shift[0])?;
    let first = NaiveDate::from_ymd_opt(months.div_euclid(12).try_into().ok()?, months.rem_euclid(12) as u32 + 1, 1)?;
    let moved = first.checked_add_signed(TimeDelta::try_days(shift[1].checked_add(start.day0().into())?)?)?;
    let time = now.timezone().from_local_datetime(&moved.and_time(clock)).single()?;
    time.checked_add_signed(TimeDelta::try_seconds(shift[2])?).filter(has_four_digits).map(Ok)
}

fn has_four_digits(time: &DateTime<Tz>) -> bool {
    (1000..=9999).contains(&time.year())
}
