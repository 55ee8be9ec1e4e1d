use super::{problem, script};
use crate::{Query, Script, Source, StatementKind, TableName, Variables, nearest};

fn queries(script: &Script) -> Vec<String> {
    let query =
        |kind: &StatementKind| if let StatementKind::Query(query) = kind { Some(query.to_string()) } else { None };
    script.statements.iter().filter_map(|statement| query(&statement.kind)).collect()
}

#[test]
fn only_a_bare_semicolon_ends_a_statement() {
    let script = script(
        "-- don't; split\r\nset path=/a/*;\r\nselect ';', `;` /* ; /* ; */ */ from t;;\r\nselect \"\\\";\", r'\\' -- ;",
    );
    assert_eq!(script.problems, []);
    assert_eq!(queries(&script), ["SELECT ';', `;` FROM t", r#"SELECT '";', '\\'"#]);
    assert_eq!(script.statements.iter().map(|statement| statement.span.line()).collect::<Vec<_>>(), [2, 3, 4]);
}

#[test]
fn a_bad_statement_does_not_lose_the_rest() {
    let script = script("select (1;\nselect 'a;\nselect 2 /* open;\nselect 3");
    assert_eq!(queries(&script), ["SELECT 3"]);
    assert_eq!(script.problems.iter().map(|it| it.span.as_ref().unwrap().line()).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn variables_are_filled_in_every_spelling() {
    let script = script(
        "set hivevar:n=1; set n = 2 -- two\n; set day=${date};
         select ${n}, ${hivevar:n}, ${hiveconf:n}, '{{ day }}', '$day', '$.a $1 $days \\$day {{1,2}}' -- ${none}
         from t_${n}",
    );
    assert_eq!(script.problems, []);
    assert_eq!(queries(&script), ["SELECT 1, 1, 2, '2024-03-01', '2024-03-01', '$.a $1 $days $day {{1,2}}' FROM t_1"]);
}

#[test]
fn a_variable_with_no_value_stays_and_is_reported() {
    let script = script("select '${dat}'\nfrom {{ db }}.t; use ${dat}");
    assert_eq!(queries(&script), ["SELECT '${dat}' FROM ${db}.t"]);
    let places: Vec<_> = script.problems.iter().map(|it| it.span.as_ref().unwrap().text()).collect();
    assert_eq!(places, ["${dat}", "{{ db }}"]);
    assert!(script.problems[0].to_string().contains("did you mean `date`?"));
    assert!(problem("select $n").contains("the variable `n` has no value"));
    assert!(Variables::default().fill("in/${date}.csv").is_err());
    assert!(Query::parse_filled(&Source::new("", "select '${x}'").whole(), &Variables::default()).is_err());
}

#[test]
fn an_error_points_into_the_file_as_it_was_written() {
    let expected = "\
error: expected an expression, found `from`
 --> etl/job.hql:3:24
  |
3 | select ${c}, '${date}',from t
  |                        ^^^^";
    assert_eq!(problem("set c=a,\n  b;\nselect ${c}, '${date}',from t"), expected);
}

#[test]
fn use_lasts_until_the_next() {
    let script = script("drop table a; use ODS; drop table a; drop table dw.a");
    let dropped = script.statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::DropTable { table, .. } => Some(table.name.to_string()),
        _ => None,
    });
    assert_eq!(dropped.collect::<Vec<_>>(), ["default.a", "ods.a", "dw.a"]);
}

#[test]
fn a_file_reads_the_same_in_each_encoding() {
    let text = "select '客户' -- 注释";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let with_mark = format!("\u{feff}{text}");
    for bytes in [text.as_bytes(), with_mark.as_bytes(), &utf16, &encoding_rs::GBK.encode(text).0] {
        assert_eq!(Source::decode("a.sql", bytes).unwrap().text, text);
    }
    assert!(Source::decode("a.sql", b"\xff\xff\xff").unwrap_err().to_string().contains("save it as UTF-8"));
}

#[test]
fn a_character_cut_in_half_spoils_a_file_only_for_running() {
    let bytes = ["select '客户', '姓名' -- 注".as_bytes(), b"\xe9\x87\nfrom t"].concat();
    assert_eq!(
        Source::decode_with("a.sql".into(), &bytes, 1).unwrap().text,
        "select '客户', '姓名' -- 注\u{fffd}\nfrom t"
    );
    assert!(Source::decode("a.sql", &bytes).is_err());
}

#[test]
fn only_a_close_word_is_suggested() {
    assert_eq!(nearest("Stratgey", ["key", "strategy"]), Some("strategy"));
    assert_eq!(nearest("colour", ["key", "strategy"]), None);
}

#[test]
fn a_part_of_a_file_has_the_lines_of_the_file() {
    let span = Source::part("t.yaml", "select\n)", 40).whole();
    assert!(Query::parse_filled(&span, &Variables::default()).unwrap_err().to_string().contains("t.yaml:42:1"));
}

#[test]
fn a_table_name_is_read_as_in_sql() {
    for (text, expected) in [("ODS.订单", "ods.订单"), ("order", "default.order"), ("`a b`.`c`", "a b.c")] {
        assert_eq!(TableName::parse(text).unwrap().to_string(), expected);
    }
    assert!(["", "a.", "a.b.c", "a b"].iter().all(|text| TableName::parse(text).is_err()));
}
