//! The parts of a date or time.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, SubsecRound, Timelike, Weekday};
use datafusion::common::ScalarValue;
use datafusion::logical_expr::lit;
use terrace_sql::Type;

use super::Call;
use crate::error::{Result, refuse};
use crate::typed::Typed;

pub(super) fn now(call: Call) -> Result<Typed> {
    let now = Typed::new(
        lit(ScalarValue::TimestampMicrosecond(Some(call.clock.now().and_utc().timestamp_micros()), None)),
        Type::Timestamp,
    );
    if call.name.ends_with("date") { now.cast(&Type::Date, call.clock) } else { Ok(now) }
}

pub(super) fn part(call: Call) -> Result<Typed> {
    let of_date: fn(NaiveDate) -> i32 = match call.name {
        "hour" => return call.map1::<NaiveDateTime, _>(|time| Some(time.hour() as i32)),
        "minute" => return call.map1::<NaiveDateTime, _>(|time| Some(time.minute() as i32)),
        "second" => return call.map1::<NaiveDateTime, _>(|time| Some(time.second() as i32)),
        "year" => |date| date.year(),
        "quarter" => |date| date.quarter() as i32,
        "month" => |date| date.month() as i32,
        "dayofweek" => |date| date.weekday().number_from_sunday() as i32,
        "weekday" => |date| date.weekday().num_days_from_monday() as i32,
        "dayofyear" => |date| date.ordinal() as i32,
        "weekofyear" => |date| date.iso_week().week() as i32,
        _ => |date| date.day() as i32,
    };
    call.map1::<NaiveDate, _>(move |date| Some(of_date(date)))
}

/// Also `EXTRACT(part FROM x)`.
pub(super) fn date_part(call: Call) -> Result<Typed> {
    let written = call.args[0].constant_text().unwrap_or_default().to_lowercase();
    let name = match written.trim_end_matches('s') {
        name @ ("year" | "quarter" | "month" | "day" | "dayofweek" | "hour" | "minute") => name,
        "week" => "weekofyear",
        "dow" => "dayofweek",
        "doy" => "dayofyear",
        _ => return refuse(format!("extracting `{written}` from a date")),
    };
    part(Call::new(name, call.args[1..].to_vec(), call.clock))
}

/// An unknown unit gives NULL.
pub(super) fn trunc(call: Call) -> Result<Typed> {
    call.map2::<NaiveDate, String, _>(|date, unit| first_day(date, &unit.to_lowercase()))
}

pub(super) fn date_trunc(call: Call) -> Result<Typed> {
    call.map2::<String, NaiveDateTime, _>(|unit, time| match &*unit.to_lowercase() {
        "microsecond" => Some(time),
        "millisecond" => Some(time.trunc_subsecs(3)),
        "second" => Some(time.trunc_subsecs(0)),
        "minute" => time.date().and_hms_opt(time.hour(), time.minute(), 0),
        "hour" => time.date().and_hms_opt(time.hour(), 0, 0),
        "day" | "dd" => Some(time.date().and_time(NaiveTime::MIN)),
        unit => Some(first_day(time.date(), unit)?.and_time(NaiveTime::MIN)),
    })
}

fn first_day(date: NaiveDate, unit: &str) -> Option<NaiveDate> {
    match unit {
        "year" | "yyyy" | "yy" => date.with_ordinal(1),
        "quarter" => date.with_day(1)?.with_month0(date.month0() / 3 * 3),
        "month" | "mon" | "mm" => date.with_day(1),
        "week" => date.week(Weekday::Mon).checked_first_day(),
        _ => None,
    }
}

pub(super) fn make_date(call: Call) -> Result<Typed> {
    call.map3::<i32, i32, i32, _>(|year, month, day| Ok(NaiveDate::from_ymd_opt(year, month as u32, day as u32)))
}
