//! Java date patterns, such as `yyyyMMdd`.

use std::fmt;

use chrono::NaiveDateTime;
use chrono::format::{Item, Numeric, Pad, Parsed};

/// A spelling of dates and times, made of `yyyy`, `yy`, `MM`, `dd`, `HH`, `mm`, `ss` and text between them.
/// A single `M`, `d`, `H`, `m` or `s` has no leading zero. Prints as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DateFormat {
    pattern: String,
    items: Vec<Item<'static>>,
}

/// The fields of a time, largest first.
const FIELDS: [Numeric; 6] =
    [Numeric::Year, Numeric::Month, Numeric::Day, Numeric::Hour, Numeric::Minute, Numeric::Second];

impl DateFormat {
    /// The error says what is wrong with the pattern, and what to write.
    pub fn new(pattern: &str) -> Result<Self, String> {
        if pattern.matches('\'').count() % 2 == 1 {
            return Err(format!("the date pattern `{pattern}` has a quote that is not closed"));
        }
        let mut items = Vec::new();
        for (index, piece) in pattern.split('\'').enumerate() {
            if index % 2 == 1 {
                items.push(Item::OwnedLiteral(if piece.is_empty() { "'" } else { piece }.into()));
                continue;
            }
            let characters: Vec<char> = piece.chars().collect();
            for run in characters.chunk_by(|a, b| a == b) {
                let item = item(&String::from_iter(run));
                items.push(item.map_err(|cause| format!("in the date pattern `{pattern}`, {cause}"))?);
            }
        }
        let format = Self { pattern: pattern.to_owned(), items };
        if format.fields().next().is_none() {
            return Err(format!("the date pattern `{pattern}` has no field; write one such as yyyyMMdd"));
        }
        if format.has(&Numeric::Minute) && !format.has(&Numeric::Hour) && !format.has(&Numeric::Second) {
            return Err(format!("in the date pattern `{pattern}`, `mm` is the minute; write `MM` for the month"));
        }
        Ok(format)
    }

    pub fn spell(&self, time: NaiveDateTime) -> String {
        time.format_with_items(self.items.iter()).to_string()
    }

    /// The time that is spelled exactly so. Fields that the pattern lacks take their first value.
    pub fn read(&self, text: &str) -> Option<NaiveDateTime> {
        let mut parsed = Parsed::new();
        chrono::format::parse(&mut parsed, text, self.items.iter()).ok()?;
        // Setting a field that the text gave fails and leaves it as it is.
        let _ = (parsed.set_month(1), parsed.set_day(1), parsed.set_minute(0));
        if !self.has(&Numeric::Hour) {
            parsed.set_hour(0).ok()?;
        }
        parsed.to_naive_datetime_with_offset(0).ok().filter(|time| self.spell(*time) == text)
    }

    /// How many of year, month, day, hour, minute and second it spells, if its text sorts by time.
    pub(crate) fn sortable_fields(&self) -> Option<usize> {
        let count = self.fields().count();
        let in_order = FIELDS.iter().map(|field| (field, Pad::Zero)).take(count);
        self.fields().eq(in_order).then_some(count)
    }

    fn has(&self, wanted: &Numeric) -> bool {
        self.fields().any(|(field, _)| field == wanted)
    }

    fn fields(&self) -> impl Iterator<Item = (&Numeric, Pad)> {
        self.items.iter().filter_map(|item| match item {
            Item::Numeric(field, pad) => Some((field, *pad)),
            _ => None,
        })
    }
}

/// What a run of one character stands for.
fn item(run: &str) -> Result<Item<'static>, String> {
    let field = match run {
        "yyyy" => Numeric::Year,
        "yy" => Numeric::YearMod100,
        "MM" | "M" => Numeric::Month,
        "dd" | "d" => Numeric::Day,
        "HH" | "H" => Numeric::Hour,
        "mm" | "m" => Numeric::Minute,
        "ss" | "s" => Numeric::Second,
        "YYYY" | "YY" => return Err("`Y` is the year of the week, which is off around New Year; write `y`".into()),
        "DD" | "D" => return Err("`D` is the day of the year; write `dd` for the day of the month".into()),
        "hh" | "h" => return Err("`h` is the hour from 1 to 12; write `HH`".into()),
        _ if run.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            return Err(format!("`{run}` is not supported; use yyyy, yy, MM, dd, HH, mm and ss, and quote text: 'T'"));
        }
        _ => return Ok(Item::OwnedLiteral(run.into())),
    };
    Ok(Item::Numeric(field, if run.len() == 1 { Pad::None } else { Pad::Zero }))
}

impl fmt::Display for DateFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.pattern)
    }
}
