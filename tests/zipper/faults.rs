//! The twelve ways in which hand-written zippers break.

use super::{Zipper, date};
use crate::support::{HeldRun, Project};

/// For values that delimited text cannot spell. Each day is the text of a query.
fn from_queries(ddl: &str, days: &[&str]) -> Project {
    let project = Project::with_settings("date_format: yyyyMMdd");
    project.write("ddl.sql", ddl);
    for (index, query) in days.iter().enumerate() {
        project.table("dim.t", &format!("load: {{strategy: zipper, key: [id], from: {{sql: \"{query}\"}}}}"));
        project.load(&date(index + 1));
    }
    project
}

#[test]
fn fault_01_a_value_that_becomes_null_stays_null() {
    let zipper = Zipper::new("", "id,name");
    zipper.load_days(&["1,ann 2,bob", "1, 2,bob", "1, 2,bob"]);
    let expected = ["1|NULL|20240302|29991231|I", "1|ann|20240301|20240302|I", "2|bob|20240301|29991231|I"];
    assert_eq!(zipper.rows(), expected);
}

#[test]
fn fault_02_null_empty_text_and_shifted_text_all_differ() {
    let project = from_queries(
        "create table dim.t (id int, a string, b string);",
        &[
            "select 1 id, cast(null as string) a, 'x' b union all select 2, 'ab', 'c' union all select 3, 'x', null",
            "select 1 id, '' a, 'x' b union all select 2, 'a', 'bc' union all select 3, null, 'x'",
        ],
    );
    assert_eq!(
        project.rows("select id, a, b from dim.t where start_date = '20240302'"),
        ["1||x", "2|a|bc", "3|NULL|x"]
    );
}

#[test]
fn fault_03_a_rerun_changes_nothing_or_undoes_the_first_attempt() {
    let zipper = Zipper::new("", "id,name");
    let first = "1,ann 2,bob 3,cy 4,di";
    let wrong = "1,oops 2,bobby 4,di 5,stray";
    let after_wrong = zipper.load_days(&[first, wrong]).rows();
    assert_eq!(zipper.load(2, wrong).rows(), after_wrong);
    let expected = [
        "1|ann|20240301|29991231|I",
        "2|bob|20240301|20240302|I",
        "2|rob|20240302|29991231|I",
        "3|cy|20240301|29991231|I",
        "4|di|20240301|20240302|D",
    ];
    assert_eq!(zipper.load(2, "1,ann 2,rob 3,cy").rows(), expected);
}

#[test]
fn fault_04_an_earlier_date_needs_replay_and_all_later_inputs() {
    let zipper = Zipper::new("", "id,name");
    let before = zipper.load_days(&["1,a", "1,b", "1,c"]).rows();
    zipper.attempt(2, "1,a").exits(1).says(&["--replay"]);
    zipper.project.remove("in/20240303.csv");
    zipper.replay(2).exits(1).says(&["20240303.csv"]);
    assert_eq!(zipper.rows(), before);
    zipper.deliver(3, "1,c").replay(2).exits(0);
    assert_eq!(zipper.rows(), ["1|a|20240301|20240303|I", "1|c|20240303|29991231|I"]);
}

#[test]
fn fault_05_a_key_that_comes_back_gets_a_new_version_after_the_gap() {
    let zipper = Zipper::new("max_deleted: 100%", "id,name");
    zipper.load_days(&[
        "0,stays 1,same 2,old 3,late",
        "0,stays",
        "0,stays 1,same 2,new",
        "0,stays 1,same 2,new 3,late",
    ]);
    let expected = [
        "0|stays|20240301|29991231|I",
        "1|same|20240301|20240302|D",
        "1|same|20240303|29991231|I",
        "2|new|20240303|29991231|I",
        "2|old|20240301|20240302|D",
        "3|late|20240301|20240302|D",
        "3|late|20240304|29991231|I",
    ];
    assert_eq!(zipper.rows(), expected);
}

#[test]
fn fault_06_duplicate_or_null_keys_stop_the_load_and_are_shown() {
    let zipper = Zipper::new("", "id,name");
    zipper.attempt(1, "4711,ann 4711,ann").exits(1).says(&["4711"]);
    let before = zipper.load(1, "4711,ann 2,bob").rows();
    for twice in ["4711,ann 4711,ann", "4711,ann 4711,anna", "4711,x 4711,y"] {
        zipper.attempt(2, &format!("{twice} 2,bob")).exits(1).says(&["4711"]);
    }
    zipper.attempt(2, "4711,ann 2,bob ,nobody").exits(1).says(&["NULL"]);
    assert_eq!(zipper.rows(), before);
}

#[test]
fn fault_07_an_empty_or_half_delivered_extract_closes_nothing() {
    let zipper = Zipper::new("", "id,name");
    let before = zipper.load(1, "1,a 2,b 3,c 4,d 5,e").rows();
    zipper.attempt(2, "").exits(1).says(&["allow_empty"]);
    zipper.attempt(2, "1,a 2,b").exits(1).says(&["max_deleted"]);
    assert_eq!(zipper.rows(), before);
}

#[test]
fn fault_08_a_skipped_day_stops_only_delta_input() {
    let full = Zipper::new("", "id,name");
    assert_eq!(full.load(1, "1,a").load(3, "1,b").rows(), ["1|a|20240301|20240303|I", "1|b|20240303|29991231|I"]);
    let delta = Zipper::new("input: delta", "id,name");
    delta.load(1, "1,a").attempt(3, "1,b").exits(1).says(&["2024-03-02"]);
    assert_eq!(delta.rows(), ["1|a|20240301|29991231|I"]);
}

#[test]
fn fault_09_neither_a_crash_nor_a_second_run_damages_the_table() {
    let zipper = Zipper::new("", "id,name");
    let before = zipper.load(1, "1,a").rows();
    let held = HeldRun::start(&zipper.project, &date(2), "in/20240302.csv");
    zipper.attempt(3, "1,c").exits(1).says(&["dim.t", "being written"]);
    held.kill();
    assert_eq!(zipper.rows(), before);
    assert_eq!(zipper.load(2, "1,b").rows(), ["1|a|20240301|20240302|I", "1|b|20240302|29991231|I"]);
}

#[test]
fn fault_10_an_added_reordered_or_widened_column_opens_no_version() {
    let mut zipper = Zipper::new("", "id,n,price");
    zipper.declare("id int, n int, price decimal(5,1)").load(1, "1,7,1.5 2,8,2.5");
    zipper.header = "price,city,n,id";
    zipper.declare("id bigint, price decimal(12,3), city string, n bigint").load(2, "1.5,,7,1 2.5,北京,8,2");
    let expected = ["1|7|1.500|NULL|20240301", "2|8|2.500|NULL|20240301", "2|8|2.500|北京|20240302"];
    assert_eq!(zipper.project.rows("select id, n, price, city, start_date from dim.t"), expected);
}

#[test]
fn fault_11_equal_values_in_another_spelling_open_no_version() {
    let project = from_queries(
        "create table dim.t (id int, nan double, zero double, price decimal(9,3), tags map<string,int>);",
        &[
            "select 1 id, cast('NaN' as double) nan, cast('0.0' as double) zero, 1.5 price, map('a', 1, 'b', 2) tags",
            "select 1 id, -cast('NaN' as double) nan, cast('-0.0' as double) zero, 1.500 price, map('b', 2, 'a', 1) tags",
            "select 1 id, cast('NaN' as double) nan, cast('0.0' as double) zero, 1.5 price, map('a', 2, 'b', 1) tags",
        ],
    );
    assert_eq!(project.rows("select start_date, end_date from dim.t"), ["20240301|20240303", "20240303|29991231"]);
}

#[test]
fn fault_12_a_hand_made_zipper_is_adopted_once_its_chains_are_sound() {
    let zipper = Zipper::new("", "id,name");
    zipper.declare("id int, name string, start_date string, end_date string, mark string");
    let hand_made = |first_end: &str| {
        zipper.project.execute(&format!(
            "insert overwrite table dim.t values (4711, 'old', '20230101', '{first_end}', 'I'), \
             (4711, 'ann', '20230601', '29991231', 'I'), (2, 'bob', '20230101', '29991231', 'I')"
        ));
    };
    hand_made("20230701");
    let overlapping = zipper.rows();
    zipper.attempt(1, "4711,ann 2,rob").exits(1).says(&["dim.t"]);
    assert_eq!(zipper.rows(), overlapping);

    hand_made("20230601");
    let expected = [
        "2|bob|20230101|20240301|I",
        "2|rob|20240301|29991231|I",
        "4711|ann|20230601|29991231|I",
        "4711|old|20230101|20230601|I",
    ];
    assert_eq!(zipper.load(1, "4711,ann 2,rob").rows(), expected);
}
