//! Numbers, times and long text as a page shows them.

use itertools::Itertools;
use terrace_catalog::{BatchDate, Period};
use terrace_messages::{Message, message, one_line, shortened};
use terrace_quality::{Band, Unit};

use crate::model::{Group, Time};

pub const NONE: &str = "–";

/// With thousands set apart, and two places unless it is whole or small.
pub fn number(value: f64) -> String {
    if value.abs() >= 1e18 {
        return format!("{value:.3e}");
    }
    let text = match value.abs() {
        size if size.fract() == 0.0 => format!("{size:.0}"),
        size if size < 1.0 => format!("{size:.6}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        size => format!("{size:.2}"),
    };
    let (whole, places) = text.split_at(text.find('.').unwrap_or(text.len()));
    let groups = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    format!("{}{groups}{places}", if value < 0.0 && text != "0" { "-" } else { "" })
}

/// For an axis, which has room for about six characters.
pub fn short_number(value: f64) -> String {
    let sizes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (size, letter) = sizes.into_iter().find(|(size, _)| value.abs() >= 10.0 * size).unwrap_or((1.0, ""));
    format!("{}{letter}", (value / size * 1e4).round() / 1e4 + 0.0)
}

/// A score or share that is short of 100 is never shown as 100.
pub fn score(value: Option<f64>) -> String {
    match value {
        None => NONE.to_owned(),
        Some(full) if full >= 100.0 => "100".to_owned(),
        Some(value) => format!("{:.1}", value.min(99.9)),
    }
}

/// How many of a group's tables have rules.
pub fn coverage(group: &Group) -> String {
    match group.tables {
        0 => NONE.to_owned(),
        tables => score(Some(100.0 * group.tables_with_rules as f64 / tables as f64)).replace(".0", "") + "%",
    }
}

/// `+1.5`, or `None` if it would show as no change.
pub fn movement(now: Option<f64>, before: Option<f64>) -> Option<String> {
    let change = now? - before?;
    (change.abs() >= 0.05).then(|| format!("{change:+.1}").replace('-', "−"))
}

pub fn duration(seconds: i64) -> Message {
    let (days, hours, minutes) = (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60);
    match seconds {
        ..60 => message!("report-seconds", seconds = seconds),
        60..3600 => message!("report-minutes", minutes = minutes),
        3600..86_400 => message!("report-hours", hours = hours, minutes = minutes),
        _ => message!("report-days", days = days, hours = hours),
    }
}

pub fn quantity(value: f64, unit: Unit) -> Message {
    match unit {
        Unit::Seconds => duration(value as i64),
        Unit::Percent => Message::verbatim(number(value) + "%"),
        Unit::Sigmas => Message::verbatim(number(value) + "σ"),
        Unit::Rows | Unit::Number => Message::verbatim(number(value)),
    }
}

pub fn band(Band { min, max }: Band, unit: Unit) -> Option<Message> {
    Some(match (min.map(|min| quantity(min, unit)), max.map(|max| quantity(max, unit))) {
        (Some(min), Some(max)) => message!("report-between", min = min, max = max),
        (Some(min), None) => message!("report-at-least", min = min),
        (None, Some(max)) => message!("report-at-most", max = max),
        (None, None) => return None,
    })
}

/// The day is left out if it is that of `beside`.
pub fn time(time: Time, beside: Time) -> String {
    time.format(if time.date_naive() == beside.date_naive() { "%H:%M" } else { "%m-%d %H:%M" }).to_string()
}

pub fn short_date(date: BatchDate, period: Period) -> String {
    let format = match period {
        Period::Hour => "%H:%M",
        Period::Day => "%m-%d",
        Period::Month => "%Y-%m",
        Period::Year => "%Y",
    };
    date.start().format(format).to_string()
}

pub fn comment(text: &str) -> String {
    clipped(text, 60)
}

/// Users' text on one line, cut if it would crowd the page.
pub fn clipped(text: &str, characters: usize) -> String {
    shortened(&one_line(text), characters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_hides_no_fault() {
        assert_eq!([Some(99.999), Some(100.0), Some(0.0), None].map(score), ["99.9", "100", "0.0", NONE]);
        assert_eq!(
            [0.000_004, -1234.5, 1e6, 999.999, -0.0].map(number),
            ["0.000004", "-1,234.50", "1,000,000", "1,000.00", "0"]
        );
    }
}
