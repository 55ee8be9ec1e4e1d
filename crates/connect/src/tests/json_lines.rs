use super::*;

fn lines(rows: &[&str]) -> Input {
    input("in.jsonl", rows.join("\r\n"))
}

#[test]
fn empty_strings_stay_and_absent_keys_are_null() {
    let rows = [r#"{"ID": 1, "a": ""}"#, "", r#"{"a": "\u5317\\N", "id": 2}"#, r#"{"id": 3}"#, r#"{"a": "null"}"#];
    lines(&rows).declared("id int, a string").gives("id int, a string", &["1|", "2|北\\N", "3|NULL", "NULL|null"]);
    lines(&[]).declared("id int").gives("id int", &[]);
}

#[test]
fn new_keys_keep_their_digits_and_their_kind() {
    lines(&[
        r#"{"id": 110101199003070011, "big": 123456789012345678901234, "money": 10.50, "code": "1", "no": null}"#,
        r#"{"ok": true, "tags": ["a", 1.0]}"#,
    ])
    .gives(
        "id bigint, big decimal(24,0), money decimal(22,2), code string, no void, ok boolean, tags string",
        &[
            "110101199003070011|123456789012345678901234|10.50|1|NULL|NULL|NULL",
            r#"NULL|NULL|NULL|NULL|NULL|true|["a", 1.0]"#,
        ],
    );
}

#[test]
fn declared_nested_types_are_built() {
    let columns = "a array<struct<`x`:int,`y`:date>>, m map<int,decimal(3,1)>";
    let rows = [r#"{"a": [{"Y": "2024/3/1", "x": 1}, null, {}], "m": {"1": 2, "3": null}}"#, r#"{"a": [], "m": null}"#];
    let expected = ["[{1, 2024-03-01}, NULL, {NULL, NULL}]|{1 -> 2.0, 3 -> NULL}", "[]|NULL"];
    lines(&rows).declared(columns).gives(columns, &expected);
    for (row, value) in [
        (r#"{"a": [{"x": 1.5}]}"#, "'1.5'"),
        (r#"{"a": [{"z": 1}]}"#, r#"'{"z": 1}'"#),
        (r#"{"a": 5}"#, "'5'"),
        (r#"{"m": {"1": 1, "01": 2}}"#, "01 -> 2"),
    ] {
        lines(&[rows[0], row]).declared(columns).stops(&["in.jsonl:2", value]);
    }
}

#[test]
fn a_bad_line_stops_the_read() {
    let after_a_good_line = |line| lines(&[r#"{"id": 1}"#, line]).declared("id int");
    after_a_good_line(r#"{"id": 2"#).stops(&["in.jsonl:2", "not one JSON object"]);
    after_a_good_line(r#"{"id": 2}{"id": 3}"#).stops(&["in.jsonl:2", "not one JSON object"]);
    after_a_good_line(r#"{"id": -Infinity}"#).stops(&["in.jsonl:2", "no bare NaN"]);
    after_a_good_line(r#"[{"id": 2}]"#).stops(&["in.jsonl:2", "JSON array"]);
    after_a_good_line(r#"{"id": 2, "ID": 3}"#).stops(&["in.jsonl:2", "`ID` comes twice"]);
    after_a_good_line(r#"{"id": "two"}"#).stops(&["in.jsonl:2", "`id` is int", "'two'"]);
    lines(&[r#"{"nmae": "a"}"#]).declared("name string").stops(&["in.jsonl", "`name` is missing", "`nmae`"]);
}

#[test]
fn deep_nesting_and_endless_keys_do_no_harm() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    lines(&[&format!(r#"{{"a": {deep}}}"#)]).gives("a string", &[&deep]);
    let keys = (0..5000).map(|key| format!(r#""k{key}": 1"#)).join(",");
    lines(&[&format!("{{{keys}}}")]).stops(&["in.jsonl:1", "4096"]);
}
