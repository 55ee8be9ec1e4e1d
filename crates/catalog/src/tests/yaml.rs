use super::{each_refused, lines, open, open_bytes, refused, table, try_open};
use crate::{Origin, RuleKind};

const CUSTOMER: &str = "# 客户\ntable: iol.customer\ncomment: 客户信息\nload:\n  strategy: zipper\n  key: [id]\n  from:\n    \
    sql: |\n      select '北京' as id\n      from t\nrules:\n  - accepted_values: {column: id, values: [北京, 007]}\n";

#[test]
fn a_mistake_is_printed_as_a_compiler_would() {
    let mistakes = try_open(&[("tables/a.yaml", "table: db.t\nonwer: me\n")]).unwrap_err();
    let expected = "\
error: unknown key `onwer` in this document
 --> tables/a.yaml:2:1
  |
2 | onwer: me
  | ^^^^^
  |
  = help: did you mean `owner`?";
    assert_eq!(mistakes[0].to_string(), expected);
}

#[test]
fn all_mistakes_come_at_once() {
    let files = [
        ("terrace.yaml", "name: a\nevery: weekly"),
        ("ddl.sql", "create table db.t (id int);\ncreate table db.t (id bigint);"),
        ("tables/a.yaml", "table: db.t\nsla: soon\nrules:\n  - unique: [no]\n---\ntable: DB.T\n---\nowner: me"),
        ("tables/b.yaml", "table: [db"),
    ];
    let places = [
        "ddl.sql:2",
        "a.yaml:2",
        "a.yaml:4",
        "a.yaml:6: db.t is described twice",
        "a.yaml:8",
        "b.yaml:1",
        "terrace.yaml:2",
    ];
    refused(&files, &places);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let windows = CUSTOMER.replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let padded = format!("\u{feff}---\n{CUSTOMER}---\n# nothing\n---\n");
    for bytes in [CUSTOMER.as_bytes(), &encoding_rs::GBK.encode(&windows).0, &utf16, padded.as_bytes()] {
        let project = open_bytes([("tables/客户/a.YML", bytes)]).unwrap();
        let table = table(&project, "iol.customer");
        assert_eq!(table.comment.as_deref(), Some("客户信息"));
        assert!(
            matches!(&table.load.as_ref().unwrap().from, Origin::Sql(sql) if sql.text() == "select '北京' as id\nfrom t\n")
        );
        assert!(matches!(&table.rules[0].kind, RuleKind::AcceptedValues { values, .. } if values == &["北京", "007"]));
    }
}

#[test]
fn anchors_and_merge_keys_work() {
    let yaml = "table: db.t\nrules:\n  - &first {id: &code 007, unique: a, severity: warn}\n  \
        - {<<: *first, id: other, description: *code}";
    let project = open(&[("tables/a.yaml", yaml)]);
    let second = &table(&project, "db.t").rules[1];
    assert_eq!((second.id.as_str(), second.description.as_deref()), ("other", Some("007")));
    assert_eq!(second.severity.to_string(), "warn");
}

#[test]
fn slips_of_the_keyboard_are_named() {
    each_refused(
        "",
        &[
            ("owner: a\nowner: b", "tables/t.yaml:3: this YAML cannot be read"),
            ("table: db.u", "put `---` between two tables"),
            ("columns: {a: {}, A: {}}", "listed twice"),
            ("load:\n\tstrategy: snapshot", "indent with spaces"),
            ("owner:\u{a0}me\ncomment: a", "no-break"),
            ("columns: {a: {comment：手机号}}", "ASCII colon"),
            ("comment: {a}", "takes one value"),
            ("comment: !important", "cannot be read"),
            ("rules: [{pattern: {column: a, regex: \"\\d+\"}}]", "single quotes"),
        ],
    );
}

#[test]
fn aliases_and_nesting_are_bounded() {
    let levels = (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    let laughs = format!("a0: &a0 [x]\n{}", String::from_iter(levels));
    let deep = format!("comment: {}{}", "[".repeat(100_000), "]".repeat(100_000));
    each_refused("", &[(&laughs, "cannot be read"), (&deep, "cannot be read")]);
}

#[test]
fn damaged_files_give_placed_mistakes_and_no_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces =
        ["", ":", " ", "\n", "-", "[", "}", "'", "\"", "&a ", "*a", "!", "|", "#", "~", "客", "${", "\\", "? "];
    let mut refusals = 0;
    for _ in 0..300 {
        let mut text = CUSTOMER.to_owned();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..text.len()));
            let end = text.floor_char_boundary(start + random.usize(..4));
            text.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        let mistakes = try_open(&[("tables/a.yaml", &text)]).err().unwrap_or_default();
        refusals += usize::from(!mistakes.is_empty());
        assert!(mistakes.iter().all(|it| it.to_string().contains("tables/a.yaml:")), "{text}\n{:?}", lines(&mistakes));
    }
    assert!(refusals > 100);
}
