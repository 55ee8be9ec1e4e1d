use chrono::{NaiveDate, TimeDelta};
use chrono_tz::Tz;
use terrace_sql::{Column, Type};

use crate::{Calendar, Chain, DateFormat, Intervals, Period, When};

fn calendar(period: Period, format: &str) -> Calendar {
    Calendar::new(period, Some(format)).unwrap()
}

#[test]
fn dates_are_read_as_people_type_them() {
    let cases = [
        (
            Period::Day,
            "2024-03-01",
            &["2024-03-01", "20240301", "2024/3/1", "2024.3.1", "2024年3月1日", " 2024-3-1 "][..],
        ),
        (Period::Hour, "2024-03-01T05:00", &["2024-03-01 05", "2024030105", "2024-03-01T05:30", "2024/3/1 5:00:00"]),
        (Period::Month, "2024-03-01", &["2024-03", "202403", "2024-03-31", "2024年3月"]),
        (Period::Year, "2024-01-01", &["2024", "2024-07", "20241231"]),
    ];
    for (period, expected, spellings) in cases {
        for text in spellings {
            assert_eq!(Calendar::new(period, None).unwrap().parse(text).unwrap().to_string(), expected, "{text}");
        }
    }
}

#[test]
fn what_is_not_one_period_is_refused() {
    let daily = calendar(Period::Day, "yyyyMMdd");
    for text in ["2023-02-29", "01/02/2024", "2024031", "", "today", "2024-03-01x", "２０２４0301", "+120240301"] {
        assert!(daily.parse(text).unwrap_err().contains("is not a date"), "{text}");
    }
    assert!(daily.parse("2024-03").unwrap_err().contains("which day"));
    assert!(Calendar::new(Period::Hour, None).unwrap().parse("2024-03-01").unwrap_err().contains("which hour"));
}

#[test]
fn a_date_format_must_tell_periods_apart_and_sort() {
    let cases = [
        (Period::Day, "yyyyMM", "cannot tell one day"),
        (Period::Hour, "yyyy-MM-dd", "cannot tell one hour"),
        (Period::Day, "dd/MM/yyyy", "do not sort"),
        (Period::Day, "yyyy-M-d", "do not sort"),
        (Period::Day, "yyMMdd", "do not sort"),
        (Period::Day, "YYYYMMdd", "year of the week"),
        (Period::Day, "yyyyMMDD", "day of the year"),
        (Period::Day, "yyyymmdd", "is the minute"),
        (Period::Day, "%Y%m%d", "`Y` is not supported"),
        (Period::Day, "yyyyMMdd'", "not closed"),
    ];
    for (period, format, cause) in cases {
        assert!(Calendar::new(period, Some(format)).unwrap_err().contains(cause), "{format}");
    }
}

#[test]
fn patterns_have_quoted_and_plain_text() {
    let time = NaiveDate::from_ymd_opt(2024, 3, 1).unwrap().and_hms_opt(5, 6, 7).unwrap();
    for (pattern, text) in
        [("yy年M月d日", "24年3月1日"), ("yyyy-MM-dd'T'HH:mm:ss", "2024-03-01T05:06:07"), ("'d'%dd", "d%01")]
    {
        assert_eq!(DateFormat::new(pattern).unwrap().spell(time), text);
    }
}

#[test]
fn every_spelling_reads_back_and_sorts_by_time() {
    let calendars = [
        calendar(Period::Hour, "yyyyMMddHH"),
        calendar(Period::Hour, "yyyy-MM-dd HH:mm:ss"),
        calendar(Period::Day, "yyyyMMdd"),
        calendar(Period::Day, "yyyy年MM月dd日"),
        calendar(Period::Month, "yyyyMM"),
        calendar(Period::Month, "yyyy/MM/dd"),
        calendar(Period::Year, "yyyy"),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for calendar in calendars {
        for _ in 0..100 {
            let time = chrono::NaiveDateTime::default() + TimeDelta::minutes(random.i64(0..60_000_000));
            let (date, periods) = (calendar.containing(time), random.i16(1..400));
            let later = date.plus(periods);
            assert!(date.start() <= time && time < date.end());
            assert_eq!(later.plus(-periods), date);
            assert_eq!(date.through(later).count(), periods as usize + 1);
            assert!(calendar.spell(date) < calendar.spell(later) && date.to_string() < later.to_string());
            assert_eq!(calendar.parse(&date.to_string()), Ok(date));
            for kind in [Type::String, Type::BigInt, Type::Timestamp] {
                assert_eq!(calendar.read_value(&calendar.value(date, &kind).unwrap(), &kind), Some(date));
            }
        }
    }
}

#[test]
fn only_the_exact_spelling_is_a_partitions_date() {
    let monthly = calendar(Period::Month, "yyyy-MM-dd");
    for text in ["2024-3-1", "20240301", "2024-03-02", "9999-99-99", "2024-03-01 "] {
        assert_eq!(monthly.read_value(text, &Type::String), None, "{text}");
    }
}

#[test]
fn a_day_on_which_the_clock_moves_is_shorter() {
    let date = calendar(Period::Day, "yyyyMMdd").parse("2018-11-04").unwrap();
    let zone = Tz::America__Sao_Paulo;
    assert_eq!(date.start_instant(zone).to_rfc3339(), "2018-11-04T03:00:00+00:00");
    assert_eq!(date.end_instant(zone) - date.start_instant(zone), TimeDelta::hours(23));
}

#[test]
fn a_task_is_due_in_the_period_that_ends_its_stretch() {
    let due = |period, text| {
        let date = Calendar::new(period, None).unwrap().parse(text).unwrap();
        When::NAMES.iter().filter(|(_, when)| when.is_due(date)).map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(due(Period::Day, "2024-02-28"), "always");
    assert_eq!(due(Period::Day, "2024-02-29"), "always month-end");
    assert_eq!(due(Period::Day, "2024-03-31"), "always week-end month-end quarter-end");
    assert_eq!(due(Period::Day, "2024-12-31"), "always month-end quarter-end year-end");
    assert_eq!(due(Period::Hour, "2024-02-29 22"), "always");
    assert_eq!(due(Period::Hour, "2024-02-29 23"), "always month-end");
    assert_eq!(due(Period::Month, "2024-06"), "always week-end month-end quarter-end");
}

#[test]
fn chain_sql_follows_the_types_of_its_columns() {
    let calendar = calendar(Period::Month, "yyyyMMdd");
    let date = calendar.parse("2024-03").unwrap();
    let sql = |kind: Type, open_end: Option<&str>, intervals| {
        let chain = Chain { open_end: open_end.map(str::to_owned), intervals, ..Chain::new(vec!["id".into()]) };
        chain.sql(&calendar, &[Column::new("start_date", kind.clone()), Column::new("end_date", kind)])
    };

    let text = sql(Type::String, None, Intervals::HalfOpen).unwrap();
    assert_eq!(text.end_literal(date), "'20240301'");
    assert_eq!(
        text.valid_on(date),
        "(`start_date` <= '20240301' AND (`end_date` > '20240301' OR (`end_date` = '29991231')))"
    );

    let number = sql(Type::Int, Some("9999-99-99"), Intervals::Closed).unwrap();
    assert_eq!((number.start_literal(date), number.end_literal(date)), ("20240301".into(), "20240229".into()));
    assert_eq!(
        number.valid_at(calendar.parse_time("2024-03-15 08:00").unwrap()),
        "(`start_date` <= 20240315 AND (`end_date` >= 20240315 OR (`end_date` = 99999999)))"
    );

    let open_end = |kind, text| sql(kind, Some(text), Intervals::HalfOpen).map(|sql| sql.open_end_literal().to_owned());
    assert_eq!(open_end(Type::Date, "99991231").unwrap(), "DATE '9999-12-31'");
    assert_eq!(open_end(Type::Timestamp, "9999-12-31 23:59:59").unwrap(), "TIMESTAMP '9999-12-31 23:59:59'");
    assert_eq!(open_end(Type::String, "it's open").unwrap(), r"'it\'s open'");
    assert!(open_end(Type::Date, "9999-99-99").unwrap_err().contains("real date"));
    assert!(open_end(Type::Double, "99991231").unwrap_err().contains("cannot hold"));
}
