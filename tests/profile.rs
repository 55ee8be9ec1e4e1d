//! `profile`, and the rules that it suggests.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{DAILY_FILE, Project};

const HEADER: &str = "order_id,line,status,amount,paid_on,code,contact,note";
const DDL: &str = "create table dw.orders (order_id bigint, line int, status string comment '状态', \
                   amount decimal(9,2), paid_on date, code string, contact string, note string) partitioned by (dt string);";

/// Rows 0 to 199 of a day. Each order has two lines.
fn row(day: u32, at: u32) -> [String; 8] {
    [
        (day * 1000 + at / 2).to_string(),
        (at % 2 + 1).to_string(),
        ["paid", "paid", "no", "007"][at as usize % 4].into(),
        format!("{}.50", at + day),
        format!("2024-03-{:02}", at % 10 + day),
        format!("AB-{:04}", at % 50 + day),
        format!("138{:08}", at % 90 * 7 + day),
        ["", "", "", "", "call 13912345678", "急", "ok, thanks", " ", "x-1", "9"][at as usize % 10].into(),
    ]
}

fn deliver(project: &Project, day: u32, rows: u32, change: impl Fn(u32, &mut [String; 8])) {
    let line = |at| {
        let mut row = row(day, at);
        change(at, &mut row);
        row.iter().map(|cell| if cell.is_empty() { String::new() } else { format!("\"{cell}\"") }).join(",")
    };
    project.deliver(&format!("2024-03-0{day}"), &format!("{HEADER}\n{}\n", (0..rows).map(line).join("\n")));
}

fn orders(more: &str) -> Project {
    let project = Project::new();
    project.write("ddl.sql", DDL).table("dw.orders", &definition(more));
    deliver(&project, 1, 200, |_, _| {});
    project.load("2024-03-01");
    project
}

fn definition(more: &str) -> String {
    format!("load: {{strategy: increment, {DAILY_FILE}}}\n{more}")
}

fn profile(project: &Project, words: &str) -> Value {
    project.json(&["profile"].into_iter().chain(words.split(' ')).collect_vec()).exits(0).json()
}

fn column<'a>(profile: &'a Value, name: &str) -> &'a Value {
    profile["columns"].as_array().unwrap().iter().find(|column| column["name"] == name).unwrap()
}

fn pick(object: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| object[key].clone()).collect()
}

fn each(list: &Value, keys: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| pick(item, keys)).collect()
}

#[test]
fn each_column_is_described_exactly() {
    let found = profile(&orders(""), "dw.orders");
    assert_eq!(pick(&found, "table date rows"), json!(["dw.orders", "2024-03-01", 200]));
    assert_eq!(found["keys"][0], json!(["order_id", "line"]));

    let amount = column(&found, "amount");
    assert_eq!(pick(amount, "nulls distinct min max mean sampled"), json!([0, 200, "1.50", "200.50", 101.0, false]));
    let quantiles = ["2.50", "10.50", "50.50", "100.50", "150.50", "190.50", "198.50"];
    assert_eq!(each(&amount["quantiles"], "value"), json!(quantiles.map(|value| [value])));
    assert_eq!(each(&amount["histogram"], "rows"), json!(vec![[20]; 10]));
    assert_eq!(pick(&amount["histogram"][9], "from to"), json!(["181.50", "200.50"]));

    let status = column(&found, "status");
    assert_eq!(status["comment"], "状态");
    assert_eq!(each(&status["commonest"], "value rows"), json!([["paid", 100], ["007", 50], ["no", 50]]));
    assert_eq!(each(&status["shapes"], "regex rows"), json!([["[a-z]{2,4}", 150], [r"\d{3}", 50]]));
    assert_eq!(pick(column(&found, "note"), "nulls blanks length"), json!([80, 20, {"min": 1, "max": 16}]));
    assert_eq!(column(&found, "paid_on")["quantiles"][3]["value"], "2024-03-05");
}

#[test]
fn the_rows_are_a_dates_or_all() {
    let project = orders("");
    deliver(&project, 2, 30, |_, _| {});
    project.load("2024-03-02");
    for (words, expected) in [
        ("dw.orders", json!(["2024-03-02", 30])),
        ("dw.orders --date 20240301", json!(["2024-03-01", 200])),
        ("dw.orders --date 2024-03-09", json!(["2024-03-09", 0])),
        ("dw.orders --all", json!([null, 230])),
    ] {
        assert_eq!(pick(&profile(&project, words), "date rows"), expected, "{words}");
    }
    assert_eq!(
        each(&profile(&project, "dw.orders --columns Line,code")["columns"], "name"),
        json!([["line"], ["code"]])
    );
    project.text(&["profile", "dw.order"]).exits(2).says(&["did you mean dw.orders"]);
    project.text(&["profile", "dw.orders", "--columns", "stauts"]).exits(2).says(&["did you mean `status`"]);
}

#[test]
fn no_personal_value_is_printed_in_any_form() {
    let project = orders("columns: {code: {sensitive: true}}");
    project.write("view.sql", "create view dw.lowered as select lower(code) as derived, line from dw.orders;");
    let found = profile(&project, "dw.orders");
    assert_eq!(pick(column(&found, "contact"), "personal min distinct"), json!(["phone", "***", 90]));
    assert_eq!(column(&found, "code")["personal"], "sensitive");
    assert_eq!(column(&found, "note")["personal"], Value::Null);
    project.text(&["profile", "dw.orders"]).says(&["contact (phone numbers)", r"[A-Z]{2}-\d{4}", "ok, thanks"]);
    for args in [&["dw.orders"][..], &["dw.orders", "--suggest"], &["dw.lowered"]] {
        let args = [&["profile"], args].concat();
        let printed = (project.text(&args).exits(0).stdout + &project.json(&args).exits(0).stdout).to_lowercase();
        assert!(["1380", "13912345678", "ab-0"].iter().all(|value| !printed.contains(value)), "{printed}");
    }
}

#[test]
fn suggested_rules_pass_on_ordinary_days_and_catch_each_fault() {
    let project = orders("");
    let suggested = project.text(&["profile", "dw.orders", "--suggest"]).exits(0).stdout;
    project.table("dw.orders", &definition(&suggested));
    project.text(&["quality", "--strict"]).exits(0);
    project.text(&["profile", "dw.orders", "--suggest"]).says(&["No new rule"]);

    let breached = |rows, change: fn(u32, &mut [String; 8])| {
        deliver(&project, 2, rows, change);
        project.load("2024-03-02");
        let results = project.json(&["quality"]).fields("results", &["id", "status"]);
        results.iter().filter(|result| !result.ends_with("|pass")).join(" ")
    };
    assert_eq!(breached(230, |_, _| {}), "");
    assert_eq!(breached(60, |_, _| {}), "row_count|warn");
    let faults: fn(u32, &mut [String; 8]) = |at, row| match at {
        1 => row[1] = "1".into(),
        2 => row[2] = "7".into(),
        3 => row[3] = "45000".into(),
        4 => row[4] = "1970-01-01".into(),
        5 => row[5] = "AB-12".into(),
        6 => row[6] = "12800000000".into(),
        7 => row[0].clear(),
        _ => {}
    };
    let caught = "accepted_values.status not_null.order_id pattern.code pattern.contact range.amount range.paid_on \
                  unique.line.order_id";
    assert_eq!(breached(200, faults), caught.split(' ').map(|id| format!("{id}|warn")).join(" "));
}

#[test]
fn odd_types_and_values_are_described_and_their_suggestions_pass() {
    let project = Project::new();
    project.execute(
        r#"create table dw.odd as select n, cast(null as string) as nothing, n % 2 = 0 as flag, map('k', n % 3) as pairs,
             array(n % 2) as list, cast('x' as binary) as bytes, -n * 1e300 as huge, -n as debt,
             cast(element_at(array('NaN', '-0.0', '0.0', 'Infinity', '1'), n % 5 + 1) as double) as odd,
             element_at(array('null', 'a: [b], #c', '', '1e3', 'it''s "\n"', concat('$', '{date}')), n % 6 + 1) as `我的 列`,
             concat(n, repeat('长', 300)) as long, concat('(', n, ')*\t') as marks,
             cast(1700000000 + n as timestamp) as at
           from (select pos + 1 as n from (select posexplode(split(space(59), ' '))) numbers) numbered"#,
    );
    let found = profile(&project, "dw.odd");
    assert_eq!(pick(column(&found, "nothing"), "nulls distinct min"), json!([60, 0, null]));
    assert_eq!(pick(column(&found, "pairs"), "distinct min commonest"), json!([3, null, []]));
    assert_eq!(pick(column(&found, "odd"), "distinct max mean"), json!([4, "NaN", null]));
    assert_eq!(each(&column(&found, "odd")["histogram"], "from rows"), json!([[0.0, 24], [1.0, 12]]));
    project.text(&["profile", "dw.odd"]).exits(0);
    let suggested = project.text(&["profile", "dw.odd", "--suggest"]).says(&["accepted_values", "pattern"]).stdout;
    project.table("dw.odd", &suggested).text(&["quality", "--strict"]).exits(0);
}

#[test]
fn many_values_in_external_files_are_sampled_and_their_totals_stay_exact() {
    let project = Project::new();
    let rows = (0..80_000).map(|n| format!("{n},{}\n", if n % 4 == 0 { -1 } else { n })).join("");
    project
        .write("files/dt=2024-03-01/a.csv", "id,v\n1,1\n")
        .write("files/dt=2024-03-02/a.csv", format!("id,v\n{rows}"));
    project.table("ext.t", "external: {path: files}");
    let found = profile(&project, "ext.t");
    assert_eq!(pick(&found, "date rows keys"), json!(["2024-03-02", 80_000, [["id"]]]));
    let v = column(&found, "v");
    assert_eq!(pick(v, "sampled distinct min max"), json!([true, 60_001, -1, 79_999]));
    assert_eq!(each(&v["commonest"], "value"), json!([[-1]]));
    assert!(v["commonest"][0]["rows"].as_u64().unwrap().abs_diff(20_000) < 1_000);
    assert!(column(&found, "id")["quantiles"][3]["value"].as_u64().unwrap().abs_diff(40_000) < 1_500);
}
