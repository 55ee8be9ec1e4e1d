use super::{printed, problem, read, script};
use crate::limits::{MAX_DEPTH, MAX_FILE_BYTES, MAX_NESTING};
use crate::{Query, Source, StatementKind};

const NESTINGS: [(&str, &str); 7] = [
    ("(", ")"),
    ("cast(", " as int)"),
    ("array(", ")"),
    ("position('a', ", ")"),
    ("case when a then ", " end"),
    ("(select ", ")"),
    ("not exists (select ", ")"),
];

fn nested((open, close): (&str, &str), depth: usize, core: &str) -> String {
    format!("select {}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn the_deepest_statements_can_be_parsed_printed_compared_and_changed() {
    let chains = [" + 1", " or a", " union all select 1", " is null"].map(|link| link.repeat(MAX_DEPTH - 1));
    let chains = chains.map(|chain| format!("select 1{chain}"));
    let nestings = NESTINGS.map(|nesting| nested(nesting, MAX_NESTING, "1"));
    for text in chains.into_iter().chain(nestings).chain([format!("select {}a", "not ".repeat(MAX_DEPTH))]) {
        let query = Query::parse(&printed(&text)).unwrap();
        let mut copy = query.clone();
        copy.ast_mut().limit_clause = None;
        assert_eq!(copy, query);
    }
}

#[test]
fn deeper_ones_are_refused() {
    for nesting in NESTINGS {
        assert!(problem(&nested(nesting, 5_000, "1")).contains("nested more than 128 deep"));
    }
    for link in [" + 1", " or a", " union all select 1, 2", " between 1 and 2", ".b", "[0]"] {
        assert!(problem(&format!("select a{}", link.repeat(5_000))).contains("more than 1000 operators"), "{link}");
    }
    let chains_in_brackets = nested(("(", &format!("{})", " + 1".repeat(100))), 100, "1");
    assert!(problem(&chains_in_brackets).contains("more than 1000 operators"));
    assert!(problem(&format!("create table t (a {}int", "map<int,".repeat(5_000))).contains("nested more than"));
}

/// A parser that tried two readings at each level would never finish these.
#[test]
fn a_mistake_deep_inside_is_found_once() {
    for nesting in NESTINGS {
        assert!(problem(&nested(nesting, 100, "1 +")).contains("expected"));
    }
    assert!(problem(&format!("select * from {}a join{}", "(".repeat(100), ")".repeat(100))).contains("expected"));
}

#[test]
fn wide_statements_are_not_deep() {
    let rows = vec!["(1, -2, 'a')"; 5_000].join(",");
    let cases = " when a = 1 and b = 2 then 3".repeat(2_000);
    assert_eq!(script(&format!("insert into t values {rows}; select case{cases} end")).problems, []);
}

#[test]
fn text_cannot_grow_without_end() {
    let doubling = format!("set a={};{}", "x".repeat(1 << 20), "set a=${a}${a};".repeat(3));
    assert!(script(&doubling).problems[0].message.contains("over 4 MB"));
    assert!(
        Source::decode("a.sql", &vec![b' '; MAX_FILE_BYTES + 1]).unwrap_err().message.contains("larger than 16 MB")
    );
}

#[test]
fn what_only_lineage_reads_has_the_same_limits() {
    let pivot = " pivot (f(a) for b in (1))";
    for link in
        ["::int", " mod 2", " ->> 'k'", " at time zone 'x'", " << 1", " xor b", " limit 1 union select 1", pivot]
    {
        let text = format!("select a from t{}{}", if link == pivot { "" } else { " where a" }, link.repeat(5_000));
        assert!(read(&text).problems[0].message.contains("more than 1000 operators"), "{link}");
    }
    assert!(read(&"with a as (select 1) ".repeat(5_000)).problems[0].message.contains("more than 1000 operators"));
    for nesting in NESTINGS.into_iter().chain([("[", "]"), ("f(select ", ")"), ("convert(", ", int)")]) {
        assert_eq!(read(&nested(nesting, MAX_NESTING, "1")).problems, []);
        assert!(read(&nested(nesting, 100, "1 +")).problems[0].message.contains("expected"));
        assert!(read(&nested(nesting, 5_000, "1")).problems[0].message.contains("nested more than 128 deep"));
    }
}

#[test]
fn lineage_keeps_one_row_of_a_dump() {
    let mut dump = read(&format!("insert into t values {}", vec!["(1, -2, 'a')"; 5_000].join(",")));
    let StatementKind::Insert(inserts) = dump.statements.remove(0).kind else { panic!("not an insert") };
    assert_eq!(inserts[0].query.to_string(), "VALUES (1, -2, 'a')");
}
