use super::extended::{check, understood};
use super::read;
use crate::{Dialect, Reading, Source, StatementKind, Variables, read_script};

pub(super) const MYSQL: [(&str, &str); 7] = [
    (
        "# note\ncreate table t (id bigint(20) unsigned not null auto_increment, `key` text character set utf8 default '',
           at datetime default current_timestamp on update current_timestamp, primary key (id), key k (at, id)
         ) engine=InnoDB default charset=utf8 comment='x'",
        "table default.t(id bigint, key string, at timestamp)",
    ),
    (
        "create table t (d date, n decimal(16, 2) sum default \"0\", index i (d) using bitmap) engine = olap
           aggregate key (d) partition by range (d) () distributed by hash (d) buckets 4 properties (\"a\" = \"1\");
         insert into t partition (p1) with label l (d) select timestampdiff(day, a, b) from s",
        "table default.t(d date, n decimal(16,2)); default.t(d) <- SELECT timestampdiff(a, b) FROM s",
    ),
    (
        "insert ignore into t (k, n) select k, n from s on duplicate key update k = values(k), n = n + values(n)",
        "default.t(k,n) <- SELECT k, n FROM s \
         & default.t(n) <- SELECT t.n + excluded.n FROM t AS t CROSS JOIN (SELECT k, n FROM s) AS excluded (k, n)",
    ),
    ("update a join b using (k) set b.x = a.x", "default.b(x) <- SELECT a.x FROM a JOIN b USING(k)"),
    (
        "replace into t select group_concat(a order by b separator ','), @n := @n + 1, convert(c, signed) from s",
        "default.t() <- SELECT group_concat(a ORDER BY b), @n + 1, CAST(c AS BIGINT) FROM s",
    ),
    (
        "alter table t add column a int first, drop column b, add index i (a)",
        "default.t: None to a int Some(First) and DropColumns([\"b\"])",
    ),
    (
        "delimiter $$\ncreate procedure p(in day date) begin declare n int; if day > 0 then
           insert into t select day, n, a from s; end if; end$$\ndelimiter ;\nselect 1",
        "default.t() <- SELECT day, n, a FROM s; SELECT 1",
    ),
];

pub(super) const POSTGRES: [(&str, &str); 6] = [
    (
        "\\set a on\nset search_path to \"$user\", dw;\n.IF n = 0 THEN .GOTO x;
         create temp table t as select \"Sum\"::numeric(9, 2), 'C:\\' from s distributed by (a)",
        "table dw.t() <- SELECT CAST(`Sum` AS DECIMAL(9,2)), 'C:\\\\' FROM s",
    ),
    (
        "create table c.d.t (a character varying(9) not null, b int8[], c timestamp(3) with time zone) with (appendonly=true);
         comment on column d.t.a is 'x'",
        "table d.t(a string, b array<bigint>, c timestamp); d.t: Comment { column: Some(\"a\"), text: \"x\" }",
    ),
    ("update t x set a = s.a from s where s.k = x.k", "default.t(a) <- SELECT s.a FROM t AS x CROSS JOIN s WHERE s.k = x.k"),
    ("select distinct on (a) a into t from s", "table default.t() <- SELECT DISTINCT ON (a) a FROM s"),
    (
        "insert into t (a) select $$it's$$ from s on conflict (a) do update set a = excluded.a returning a",
        "default.t(a) <- SELECT 'it\\'s' FROM s",
    ),
    (
        "create function f(d date) returns void as $body$ declare n int := 0; m int; begin select 1 into n from s;
           for i in 1..2 loop insert into t select d, a from s; end loop; return; end; $body$ language plpgsql;
         copy t (a) from stdin;\nit's\n\\.\ndrop table a, b cascade",
        "SELECT 1 FROM s; default.t() <- SELECT d, a FROM s; default.t <- ; drop default.a; drop default.b",
    ),
];

pub(super) const OTHERS: [(&str, &str); 4] = [
    (
        "set serveroutput on\ncreate table t (a# varchar2(9 char) default sysdate not null enable, b number(9,2)) pctfree 10\n/
         insert into t select q'[it's]', s.nextval from s, v$x@crm x where s.a = x.a(+)",
        "table default.t(a# string, b decimal(9,2)); \
         default.t() <- SELECT 'it\\'s', nextval FROM s JOIN v$x@crm AS x WHERE s.a = x.a",
    ),
    (
        "insert all when a > 0 then into t (x) values (a) into u select a from s",
        "default.t(x) <- SELECT a FROM (SELECT a FROM s) AS _rows WHERE a > 0 \
         & default.u() <- SELECT * FROM (SELECT a FROM s) AS _rows WHERE a > 0",
    ),
    (
        "create or replace procedure p(d in date) is n varchar2(9); begin n := 'a'; insert into t select a from s
           start with a = d connect by prior a = b; commit; exception when others then log(sqlerrm); end p;\n/",
        "default.t() <- SELECT a FROM s START WITH a = d CONNECT BY PRIOR a = b",
    ),
    (
        "create table t (a datetime) lifecycle 7; @v := select a from s; insert overwrite table t select * from @v",
        "table default.t(a timestamp); view default.@v <- SELECT a FROM s; default.t() <- SELECT * FROM @v",
    ),
];

#[test]
fn each_dialect_is_read_with_no_setting() {
    check(&MYSQL);
    check(&POSTGRES);
    check(&OTHERS);
}

#[test]
fn a_block_ends_with_its_body() {
    let text = "do $$ begin select a into n from s; end $$; select timestamp with time zone '2024' into t from s";
    assert_eq!(understood(text), "SELECT a FROM s; table default.t() <- SELECT '2024' FROM s");
}

#[test]
fn marks_tell_the_dialect() {
    for (text, expected) in [
        ("select \"a\" from t -- a::int", None),
        ("insert overwrite table t select 'a::b'", Some(Dialect::Hive)),
        ("select t.\"a\" from t", Some(Dialect::Postgres)),
        ("select `a`::int", None),
        (MYSQL[0].0, Some(Dialect::MySql)),
        (MYSQL[1].0, Some(Dialect::Doris)),
        (OTHERS[0].0, Some(Dialect::Oracle)),
        (OTHERS[3].0, Some(Dialect::MaxCompute)),
    ] {
        assert_eq!(Dialect::detect(text), expected, "{text}");
    }
}

#[test]
fn plain_text_is_read_in_the_dialect_of_the_project() {
    let text = "select \"a\" from t";
    assert_eq!(understood(text), "SELECT 'a' FROM t");
    let reading = Reading { dialect: Dialect::Oracle, database: Some("DW") };
    let statement = read_script(&Source::new("", text), &Variables::default(), reading).statements.remove(0);
    assert!(matches!(&statement.kind, StatementKind::Query(query) if query.to_string() == "SELECT `a` FROM t"));
    assert_eq!(statement.database, "dw");
}

#[test]
fn a_value_that_passes_through_a_variable_is_reported() {
    let unfollowed = |text: &str| -> Vec<String> {
        read(text).problems.iter().map(|it| it.span.as_ref().unwrap().text().to_owned()).collect()
    };
    let oracle = "create procedure p(day in varchar2) as a varchar2(9); b number; c number; n number; begin
        select x, y into a, b from s; c := b + 1; n := 1;
        insert into t select day, n, s.a from s;
        insert into t values (a); update t set x = c; end;";
    assert_eq!(unfollowed(oracle), ["a", "c"]);
    let mysql = "set @rate = (select rate from s); set @n = 0; select max(id) into @last from s;
        insert into t select @n := @n + 1 from s; insert into t select @n from s;
        insert into t select x * @rate from s; insert into t select x from s where id > @last";
    assert_eq!(unfollowed(mysql), ["@rate", "@last"]);
}

#[test]
fn an_excerpt_hides_passwords() {
    for text in [
        "create user u identified by 'hunter2'",
        r#"create catalog c properties ("user" = "u", "password" = "hunter2")"#,
        "create server s options (password 'hunter2')",
        "oops 'jdbc:mysql://h/db?user=u&password=hunter2&x=1'",
        "oops 's3a://key:hunter2@bucket'",
    ] {
        let shown = crate::Diagnostic::new("cause").at(Source::new("a.sql", text).whole()).to_string();
        assert!(shown.contains(&text.replace("hunter2", "*******")), "{shown}");
    }
}
