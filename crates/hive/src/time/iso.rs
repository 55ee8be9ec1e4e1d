//! The spellings that `CAST` reads as a date or a timestamp. Later parts may be left off, as in `2024-03`.

use std::ops::RangeInclusive;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::{Clock, Zone};

/// Whatever follows the day and a space or `T` is ignored.
pub(crate) fn parse_date(mut text: &str) -> Option<NaiveDate> {
    date(&mut text, 7)
}

pub(crate) fn parse_timestamp(mut text: &str, clock: Clock) -> Option<NaiveDateTime> {
    let time_alone = eat(&mut text, 'T') || text.bytes().find(|byte| !byte.is_ascii_digit()) == Some(b':');
    let day = if time_alone { clock.now().date() } else { date(&mut text, 6)? };
    if !time_alone && !eat(&mut text, ' ') && !eat(&mut text, 'T') {
        return Some(day.and_time(NaiveTime::MIN));
    }
    let hour = number(&mut text, 1..=2)?;
    let minute = if eat(&mut text, ':') { number(&mut text, 1..=2)? } else { 0 };
    if !eat(&mut text, ':') {
        return day.and_hms_opt(hour, minute, 0).filter(|_| text.is_empty());
    }
    let second = number(&mut text, 1..=2)?;
    let fraction = if eat(&mut text, '.') { digits(&mut text) } else { "" };
    let micros =
        fraction.bytes().chain([b'0'; 6]).take(6).fold(0, |micros, digit| micros * 10 + u32::from(digit - b'0'));
    let time = day.and_hms_micro_opt(hour, minute, second, micros)?;
    if text.is_empty() { Some(time) } else { clock.zone().to_local(Zone::parse(text.trim())?.to_utc(time)?) }
}

fn date(text: &mut &str, longest_year: usize) -> Option<NaiveDate> {
    let sign = if !eat(text, '+') && eat(text, '-') { -1 } else { 1 };
    let year = sign * number(text, 4..=longest_year)? as i32;
    let month = if eat(text, '-') { number(text, 1..=2)? } else { 1 };
    if !eat(text, '-') {
        return NaiveDate::from_ymd_opt(year, month, 1).filter(|_| text.is_empty());
    }
    NaiveDate::from_ymd_opt(year, month, number(text, 1..=2)?)
        .filter(|_| text.is_empty() || text.starts_with([' ', 'T']))
}

pub(super) fn eat(text: &mut &str, letter: char) -> bool {
    text.strip_prefix(letter).map(|rest| *text = rest).is_some()
}

fn digits<'a>(text: &mut &'a str) -> &'a str {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits
}

fn number(text: &mut &str, lengths: RangeInclusive<usize>) -> Option<u32> {
    Some(digits(text)).filter(|digits| lengths.contains(&digits.len()))?.parse().ok()
}
