use super::*;

fn column_of(values: &[&str]) -> Input {
    csv(format!("k;v\n{}", values.iter().map(|value| format!("k;{value}\n")).join("")))
}

#[test]
fn a_new_column_gets_a_type_that_changes_no_value() {
    let cases: &[(&str, &[&str])] = &[
        ("bigint", &["1", " -20 ", "", "13800000000"]),
        ("decimal(22,2)", &["1", "10.50", ".5", "1.5E+03"]),
        ("double", &["0.30000000000000004", "1e-07"]),
        ("double", &["1.5", "NaN"]),
        ("decimal(38,21)", &["0.123456789012345678901"]),
        ("boolean", &["true", "FALSE"]),
        ("date", &["2024-03-01", "2024/3/2"]),
        ("timestamp", &["2024-03-01", "2024-03-01T00:00:00"]),
        ("void", &["", "\\N"]),
        ("string", &["1", "007"]),
        ("string", &["110101199003070011"]),
        ("string", &["+8613800000000"]),
        ("string", &["12E3"]),
        ("string", &["1.10101E+17"]),
        ("string", &["Y", "N"]),
        ("string", &["Nan"]),
        ("string", &["1,234.50"]),
        ("string", &["2024.1.1"]),
        ("string", &["01/02/2024"]),
        ("string", &["2024-03-01", "9999-99-99"]),
        ("string", &["2024-03-01", "20240301"]),
    ];
    for (kind, values) in cases {
        assert_eq!(column_of(values).read().unwrap().columns[1].kind.to_string(), *kind, "{values:?}");
    }
}

#[test]
fn the_last_row_of_the_last_file_counts() {
    let files = input("a.csv", "v\n1\n").and("b.csv", format!("v\n{}007\n", "1\n".repeat(20_000))).at("*.csv");
    assert_eq!(files.read().unwrap().iter().last().unwrap(), [Value::Text("007".into())]);
}

#[test]
fn a_stored_type_widens_but_does_not_change() {
    let stored = |kind: &str, values| column_of(values).stored(&format!("k string, v {kind}"));
    stored("int", &["1", "3000000000"]).gives("k string, v bigint", &["k|1", "k|3000000000"]);
    stored("bigint", &["1.5", "2.25"]).gives("k string, v decimal(22,2)", &["k|1.50", "k|2.25"]);
    stored("decimal(22,2)", &["3"]).gives("k string, v decimal(22,2)", &["k|3.00"]);
    stored("string", &["3"]).gives("k string, v string", &["k|3"]);
    stored("bigint", &["1.5", "abc"]).stops(&["in.csv:3", "`v`", "'abc'", "CREATE TABLE"]);
    stored("bigint", &["007"]).stops(&["in.csv:2", "`v` is bigint", "'007'"]);
    stored("date", &["2024-03-01 08:00"]).stops(&["in.csv:2", "`v` is date"]);
}

#[test]
fn a_declared_type_never_widens() {
    column_of(&["1.25", "1.255"]).declared("k string, v decimal(9,2)").stops(&["in.csv:3", "'1.255'", "DDL"]);
    column_of(&["007"]).declared("k string, v int").gives("k string, v int", &["k|7"]);
    column_of(&["01/02/2024"]).declared("k string, v date").stops(&["in.csv:2", "year first"]);
}
