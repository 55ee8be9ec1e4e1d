use arrow::array::*;
use chrono_tz::Asia::Shanghai;

use super::*;

const MONEY: Type = Type::Decimal { precision: 6, scale: 2 };

/// The values as they print, or the misfit as `row!value`.
fn outcome(array: impl Array + 'static, to: &Type, fit: Fit) -> String {
    match convert(&(Arc::new(array) as ArrayRef), to, fit, Shanghai) {
        Ok(converted) => {
            assert_eq!(converted.data_type(), &arrow_type(to));
            (0..converted.len()).map(|row| Value::at(&converted, row).to_string()).collect::<Vec<_>>().join("|")
        }
        Err(Misfit { row, value }) => format!("{row}!{value}"),
    }
}

fn reads(to: &Type, expected: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(outcome(StringArray::from(vec![*text]), to, Fit::Exact), expected, "{text} as {to}");
    }
}

fn refuses(to: &Type, texts: &[&str]) {
    for text in texts {
        reads(to, &format!("0!{text}"), &[text]);
    }
}

#[test]
fn numbers_as_people_write_them() {
    reads(&Type::Int, "1000", &[" 1000\u{3000}", "+1000", "1000.0", "1e3", "01000", "1,000.00"]);
    refuses(&Type::Int, &["", "1.5", "2147483648", "1,000", "1 000", "12abc", ".", "1e", "1e99999", "NaN"]);
    refuses(&Type::BigInt, &["1.10101E+17", "9223372036854775808"]);
    reads(&MONEY, "-1234.50", &["-1234.5", "-1234.5000", "-1,234.50", "-1.2345E3", "−１２３４．５"]);
    reads(&MONEY, "0.00", &["0E-8", "-0", ".0", "0e900"]);
    refuses(&MONEY, &["1.005", "10000", "1,5", "1.234,50", "1e-30", "¥1"]);
    reads(&Type::Double, "0.1", &["0.1", "0.10000000000000001", "1e-1"]);
    refuses(&Type::Double, &["9007199254740993", "1e400", "1e-400", "1e99999"]);
    refuses(&Type::Float, &["1234567.89", "1e39"]);
    reads(&Type::Boolean, "true", &["true", "TRUE", " 1", "是"]);
    refuses(&Type::Boolean, &["2", ""]);
}

#[test]
fn dates_as_people_write_them() {
    let dates = ["2024-03-01", "2024/3/1", "20240301", "2024年3月1日", "2024-3-1 0:00", "1-Mar-2024", "March 1, 2024"];
    reads(&Type::Date, "2024-03-01", &dates);
    refuses(&Type::Date, &["01/02/2024", "24-03-01", "1-Mar-24", "2024031", "2023-02-29", "2024-03-01 08:00", "45352"]);
    let times =
        ["2024-03-01T20:05:00", "2024/3/1 20:05", "20240301200500", "2024-03-01 8:05 PM", "2024年3月1日20时5分"];
    reads(&Type::Timestamp, "2024-03-01 20:05:00", &times);
    let zoned = ["2024-03-01T12:05:00Z", "2024-03-01 13:05:00+01", "2024-03-01 12:05:00.000 UTC"];
    reads(&Type::Timestamp, "2024-03-01 20:05:00", &zoned);
    refuses(
        &Type::Timestamp,
        &["2024-03-01 24:00:00", "2024-03-01 00:00:00.1234567", "2024-03-01 8:00 CST", "1709251200"],
    );
}

#[test]
fn numbers_never_wrap_or_lose_digits() {
    assert_eq!(outcome(Int64Array::from(vec![None, Some(1), Some(128)]), &Type::TinyInt, Fit::Rounded), "2!128");
    assert_eq!(outcome(Int64Array::from(vec![9999, 10000]), &MONEY, Fit::Rounded), "1!10000");
    assert_eq!(outcome(Float64Array::from(vec![2.0, 2.5]), &Type::Int, Fit::Rounded), "1!2.5");
    assert_eq!(outcome(Float64Array::from(vec![1.005, -1.005]), &MONEY, Fit::Rounded), "1.01|-1.01");
    assert_eq!(outcome(Float64Array::from(vec![1.1, 1.005]), &MONEY, Fit::Exact), "1!1.005");
    assert_eq!(outcome(Float64Array::from(vec![f64::NAN, 1e300]), &Type::Float, Fit::Rounded), "1!1.0E300");
    assert_eq!(outcome(UInt64Array::from(vec![u64::MAX]), &Type::BigInt, Fit::Exact), format!("0!{}", u64::MAX));
    assert_eq!(outcome(BinaryArray::from(vec![b"a".as_slice(), b"\xff"]), &Type::String, Fit::Exact), "1![FF]");
}

#[test]
fn timestamps_go_to_the_projects_clock() {
    assert_eq!(
        outcome(TimestampMillisecondArray::from(vec![1500]).with_timezone("UTC"), &Type::Timestamp, Fit::Exact),
        "1970-01-01 08:00:01.5"
    );
    let nanoseconds = || TimestampNanosecondArray::from(vec![1000, 1001]);
    assert_eq!(outcome(nanoseconds(), &Type::Timestamp, Fit::Exact), "1!1970-01-01 00:00:00.000001001");
    assert!(outcome(nanoseconds(), &Type::String, Fit::Exact).ends_with("|1970-01-01 00:00:00.000001001"));
}

#[test]
fn a_nested_misfit_names_its_row() {
    let rows = [Some(vec![Some(300)]), Some(vec![Some(1), None]), None, Some(vec![]), Some(vec![Some(2), Some(400)])];
    let lists = ListArray::from_iter_primitive::<Int64Type, _, _>(rows);
    let to = Type::Array(Box::new(Type::TinyInt));
    assert_eq!(outcome(lists.slice(1, 3), &to, Fit::Exact), "[1, NULL]|NULL|[]");
    assert_eq!(outcome(lists.slice(1, 4), &to, Fit::Exact), "3!400");
}

#[test]
fn struct_fields_match_by_name() {
    let column = |value| Arc::new(Int64Array::from(vec![value])) as ArrayRef;
    let pair = || StructArray::try_from(vec![("B", column(2)), ("a", column(1))]).unwrap();
    let of = |names: &[&str]| Type::Struct(names.iter().map(|name| (name.to_string(), Type::Int)).collect());
    assert_eq!(outcome(pair(), &of(&["a", "b", "c"]), Fit::Exact), "{1, 2, NULL}");
    assert_eq!(outcome(pair(), &of(&["x", "y"]), Fit::Exact), "0!{2, 1}");
    assert_eq!(outcome(pair(), &of(&["x", "y"]), Fit::Rounded), "{2, 1}");
}

#[test]
fn a_value_comes_back_from_its_text() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut many = |make: fn(&mut fastrand::Rng) -> i128| (0..2000).map(|_| make(&mut random)).collect::<Vec<_>>();
    let bits = many(|random| random.i128(..));
    let decimals = many(|random| random.i128(1 - 10i128.pow(38)..10i128.pow(38)) >> random.u8(..126));
    let doubles = bits.iter().map(|&bits| f64::from_bits(bits as u64)).filter(|float| !float.is_nan());
    let floats = bits.iter().map(|&bits| f32::from_bits(bits as u32)).filter(|float| !float.is_nan());
    let times = bits.iter().map(|&bits| (bits % 60_000_000_000_000_000) as i64);
    let arrays: [ArrayRef; 5] = [
        Arc::new(Int64Array::from_iter_values(bits.iter().map(|&bits| bits as i64))),
        Arc::new(Float64Array::from_iter_values(doubles)),
        Arc::new(Float32Array::from_iter_values(floats)),
        Arc::new(TimestampMicrosecondArray::from_iter_values(times)),
        Arc::new(Decimal128Array::from(decimals).with_precision_and_scale(38, 9).unwrap()),
    ];
    for array in arrays {
        let text = convert(&array, &Type::String, Fit::Exact, Shanghai).unwrap();
        let back = convert(&text, &hive_type(array.data_type()).unwrap(), Fit::Exact, Shanghai).unwrap();
        assert!(back == array.clone(), "{}", array.data_type());
    }
}

#[test]
fn a_decimal_fits_as_its_text_does() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..3000 {
        let value = random.i128(-9_999_999..10_000_000) / 10i128.pow(random.u32(..7));
        let decimal = Decimal128Array::from(vec![value]).with_precision_and_scale(7, random.i8(0..6)).unwrap();
        let text = StringArray::from(vec![decimal.value_as_string(0)]);
        let to = random.choice([MONEY, Type::SmallInt, Type::Decimal { precision: 3, scale: 0 }]).unwrap();
        let fit = if random.bool() { Fit::Exact } else { Fit::Rounded };
        assert_eq!(outcome(decimal, &to, fit), outcome(text, &to, fit));
    }
}
