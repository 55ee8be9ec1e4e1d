use super::{findings, found};

#[test]
fn a_certain_flaw_is_an_error_at_its_own_place() {
    for (sql, line, flaw) in [
        ("select a,\n b, -- last\n from s", 2, "comma-before-from"),
        ("select a from (select b,\nfrom s where d = '${date}') x", 1, "comma-before-from"),
        ("select nvl(a, 0),\n nvl(b, 0\n from s", 2, "unclosed-bracket"),
        ("select a\n from s where (a = 1))", 2, "unopened-bracket"),
        ("select a,\n 'x,\n 'y',\n 'z' from s", 2, "unclosed-quote"),
        ("select `a from s", 1, "unclosed-quote"),
    ] {
        let script = format!("insert overwrite table d.t {sql};\nselect 1;");
        assert_eq!(found(&[("a.sql", &script)]), [format!("a.sql:{line} syntax-error d.t {flaw}")], "{sql}");
    }
}

#[test]
fn what_may_be_right_somewhere_is_only_a_warning() {
    for script in [
        "insert overwrite table d.t select a, ${more} b c, from s",
        "insert overwrite table d.t select split(a, '\\') from s",
        "insert overwrite table d.t select a, from, b from s group a",
        "create table d.t (a int, from s t u)",
        "1) don't run this twice",
        "create rule r as on insert to t do (notify a; notify b)",
        "insert into d.t values ('a\ncreate table u (a int)') frobnicate now",
    ] {
        let rules: Vec<_> = findings(&[("a.sql", script)]).iter().map(|finding| finding.rule.name).collect();
        assert!(rules.contains(&"not-understood") && !rules.contains(&"syntax-error"), "{script}: {rules:?}");
    }
}

#[test]
fn flaws_are_found_in_shell_and_in_a_load() {
    let shell = "#!/bin/bash\nhive -e \"\ninsert overwrite table d.t\nselect a, from s\"\n";
    assert_eq!(found(&[("a.sh", shell)]), ["a.sh:4 syntax-error d.t comma-before-from"]);
    let load = "table: d.t\nload:\n  strategy: overwrite\n  from:\n    sql: select a, from s\n";
    let found = found(&[("terrace.yaml", "name: x"), ("tables/t.yaml", load)]);
    assert!(matches!(&found[..], [one] if one.starts_with("tables/t.yaml:5 syntax-error")), "{found:?}");
}
