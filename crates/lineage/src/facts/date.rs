//! Dates that are written out.

use crate::Literal;

/// From this year on, a date marks the open end of a version.
const OPEN_END_YEAR: u32 = 2999;

/// Before this year, it marks the start of time.
const FIRST_YEAR: u32 = 1971;

/// The year of `2024-03-01`, `20240301`, `2024/3/1`, `2024-03` or `202403`, with or without a time after it.
fn year(text: &str) -> Option<u32> {
    let parts: Vec<&str> = text.split(['-', '/', ' ', 'T']).take(3).collect();
    let [year, month, day] = match parts[..] {
        [digits, ..] if matches!(digits.len(), 6 | 8 | 10 | 12 | 14) && digits.is_ascii() => {
            [&digits[..4], &digits[4..6], digits.get(6..8).unwrap_or("1")]
        }
        [year, month] => [year, month, "1"],
        [year, month, day] => [year, month, day],
        _ => return None,
    };
    let within = |part: &str, last: u32| part.parse().ok().filter(|number| (1..=last).contains(number));
    within(month, 12).and(within(day, 31)).and(within(year, 9999)).filter(|_| year.len() == 4)
}

/// Whether it is a date, and not an open end.
pub(crate) fn is_past_date(text: &str) -> bool {
    year(text).is_some_and(|year| year < OPEN_END_YEAR)
}

impl Literal {
    /// Whether it is written out, and is a day or month of the calendar rather than a mark for the start or end of time.
    pub fn is_fixed_date(&self) -> bool {
        self.is_written && year(&self.text).is_some_and(|year| (FIRST_YEAR..OPEN_END_YEAR).contains(&year))
    }
}
