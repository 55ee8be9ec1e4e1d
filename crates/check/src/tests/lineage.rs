use super::cases::check;
use super::{findings, found};

#[test]
fn unknown_table() {
    check(
        "unknown-table",
        &["select 1 from aa", "with c as (select 1 from aa) select * from c", "drop table aa; select 1 from aa"],
        &[
            "select 1 from other.aa",
            "with aa as (select 1) select * from aa",
            "select 1 from aa || insert overwrite table aa select 1",
            "select 1 from aa || tables/aa.yaml: table: aa",
            "select 1 from aa || create table aa (oops int,, b int)",
            "select 1 from aa || insert into aa select oops,, from a",
            "select 1 from a_${day}",
            "select 1 from a_2024 || create table a_${year} (id int)",
            "create table s.tmp_a (id int); select 1 from s.b",
        ],
    );
}

#[test]
fn unknown_column() {
    check(
        "unknown-column",
        &[
            "select nope from a",
            "select 1 from a join b on a.id = b.nope",
            "select 1 from a join b using (x)",
            "select 1 from a join other.u on a.nope = u.id",
            "select c.x from a",
            "select y from (select id from other.u) s",
            "select nope from (select * from a) s",
            "select x as alias from a where alias > 1",
            "select 1 from a where exists (select 1 from b where nope = a.id)",
            "select sum(x) over (order by nope) from a",
            "insert into t (id, nope) select id, x from a",
            "insert overwrite table q partition (ds = '${date}') select id, x from a",
            "insert overwrite table q partition (ds) select id, x, y from a",
            "insert overwrite table t partition (dt = '${date}') select id, x, y from a",
            "tables/t.yaml: {table: t, load: {strategy: overwrite, from: {table: b}}}",
            "tables/t.yaml: {table: t, load: {strategy: overwrite, from: {sql: 'select id, x from a'}}}",
            "indicators/i.yaml: indicators: [{name: i, table: a, measure: sum(nope)}]",
            "indicators/i.yaml: indicators: [{name: i, table: a, measure: sum(x), column: default.t.nope}]",
            "indicators/i.yaml: dimensions: {d: {table: a, key: id, column: nope}}",
            "tables/t.yaml: {table: t, rules: [{not_null: nope}]}",
            "update t set nope = 1",
            "insert overwrite directory '/out' select nope from a",
            "create temporary view v as select id from a; select x from v",
            "create view v as select * from a || select nope from v",
            "create table c like a || select nope from c",
            "alter table a change x x2 int || select x from a",
            "create table a (id bigint, x int, y string) || select nope from a",
            "drop table c; create table c (k int); select id from c || create table c (id int)",
            "tables/c.yaml: {table: c, load: {strategy: merge, from: {table: a}, key: [nope]}}",
            "tables/c.yaml: {table: c, load: {strategy: overwrite, from: {sql: select nope from a}}}",
        ],
        &[
            "select nope from a join other.u on a.id = u.id",
            "insert overwrite table other.u partition (ds = '${date}') select id from a",
            "tables/t.yaml: {table: t, load: {strategy: zipper, from: {table: a}, key: [id]}}",
            "tables/t.yaml: {table: t, load: {strategy: overwrite, from: {table: other.u}}}",
            "tables/t.yaml: {table: t, load: {strategy: overwrite, from: {file: t.csv}}}",
            "tables/t.yaml: {table: t, load: {strategy: overwrite, from: {table: b}}} || create table t (id bigint)",
            "indicators/i.yaml: indicators: [{name: i, table: other.u, measure: sum(nope)}]",
            "select x, count(*) from a group by all order by all",
            "tables/t.yaml: {table: t, load: {strategy: zipper, from: {table: a}, key: [id]}, rules: [{not_null: mark}]}",
            "declare variable lim int default 3; select x from a where x > lim",
            "update n set s.f = 1",
            "create table c (k int) tblproperties ('avro.schema.url' = '/c.avsc') || select nope from c",
            "merge into n using a on a.x = n.s.f when matched then update set n.s.f = a.x",
            "select timediff(second, y, y) from a",
            "select window.start, count(*) from a group by window(y, '1 day')",
            "select _file, a._hoodie_commit_time, _metadata.file_name from a",
            "select u.k from a s ${joins}",
            "select k from (select own_udtf(y) from a) s",
            "select nope from (select * from other.u) s",
            "select 1 from other.u where exists (select 1 from b where nope = b.id)",
            "insert overwrite table c select id from a || select nope from c",
            "create table a (id bigint, x int, nope int) || select nope from a || select y from a",
            "alter table a add columns (nope int) || select nope from a",
            "alter table a add columns (nope int oops,,) || select nope from a",
            "alter table ${db}.a add columns (nope int) || select nope from a",
            "alter table a change x bigint comment 'oops' || select x from a",
            "job.kjb: <job><entries><entry><name>s</name><start>Y</start></entry>\
             <entry><name>idle</name><type>SQL</type><sql>select nope from a</sql></entry></entries></job>",
            "select x from a; alter table a change x x2 int; select x2 from a",
            "create table if not exists c (k int); select id from c || create table c (id int)",
            "create table a (nope int) || create view v as select * from a || select nope from v || select y from v",
            "create table ${db}.c (k int) || select nope from ${db}.c",
            "select nope from (select id, ${more} from a) s",
            "select x_${n}, s.f, e, input__file__name from a, n lateral view explode(l) v as e",
            "select x + 1 as k, k * 2 from a order by k",
            "select x as k, count(*) c from a group by k having c > 1",
            "select `count(1)` from (select count(1) from a) s",
            "select col from n lateral view posexplode(l) v",
            "with unused as (select nope from a) select id from a",
            "select a.id from a union all select id from b order by a.id",
            "select s.z from a s join b s on s.x = 1",
            "select transform(l, e -> e + 1) from n",
            "select count from (select count(*)::int from a) s",
            "insert into t select id, x, y from a on duplicate key update x = values(x) + 1",
        ],
    );
}

#[test]
fn ambiguous_column() {
    check(
        "ambiguous-column",
        &[
            "select id from a join b on a.id = b.id",
            "select a.x from a join b on a.id = b.id where id > 1",
            "select a.x from a join b on a.id = b.id order by id",
            "select a.id from a join b on a.id = b.id group by id",
            "select x from a l join a r on l.id = r.id",
            "select k from (select 1 k from other.u) l, (select 2 k from other.u) r",
        ],
        &[
            "select id from a join b using (id)",
            "select id from a natural join b",
            "select a.id from a join b on a.id = b.id where x = ${var:x} group by id",
            "select a.id from a join b on a.id = b.id group by a.id having id > 1 order by id",
            "select id from a left semi join b on a.id = b.id",
            "select id from a join other.u on a.id = u.id",
            "select x from a where x in (select id from b)",
            "create table b (z int) || select id from a, b",
            "insert overwrite table c select id from a || select id from a, c",
            "terrace.yaml: {name: t, dialect: mysql} || select a.id from a join b on a.id = b.id group by id",
        ],
    );
}

#[test]
fn insert_column_count() {
    check(
        "insert-column-count",
        &[
            "insert into t select id, x from a",
            "insert into t values (1, 2, '3', 4)",
            "insert into t select count(*) from a",
            "insert into t select *, 1 from a",
            "insert into t select * from a union all select id, z from b",
            "insert into other.u (k, l) select id from a",
            "insert overwrite table q partition (dt = '${date}') select * from q",
            "insert overwrite table p partition (dt = '${date}', site) select id, x from a",
            "insert overwrite table q select id, x from a",
            "from a insert into t select id, x, y insert into b select id",
            "create temporary table c (k int); insert into c select id, x from a",
            "alter table t add columns (z int) || insert into t select id, x, y from a",
            "insert into t select id::int, x, y, 1 from a",
            "insert into t (id, x) select id::int from a",
        ],
        &[
            "insert overwrite table p partition (dt = '${date}', site) select id, x, y from a",
            "insert overwrite table q select id, x, y from a",
            "insert into t (id) select id from a",
            "insert into t select own_udtf(y) from a",
            "insert into t select * from other.u",
            "insert into t select id, ${columns} from a",
            "insert into t by name select id from a",
            "insert into t select id, explode(map(1, 'a')) from a",
            "insert into t select id::int from a",
            "terrace.yaml: {name: t, dialect: postgres} || insert into t select id from a",
            "create table t (id int) || insert into t select id, x from a",
            "create table a (id int) || insert into b select *, 1, 2, 3 from a",
            "insert into other.u select id from a || insert into other.u select id, x from a",
            "insert into other.u select id from a || insert into t select * from other.u",
            "insert into t select id, x, y from a; alter table t add columns (z int)",
        ],
    );
}

#[test]
fn insert_columns_swapped() {
    check(
        "insert-columns-swapped",
        &["insert into t select id, y, x from a", "insert into other.u (x, id) select id, x + 1 as x from a"],
        &[
            "insert into t select id, y as x, x as y from a",
            "insert into t select id, x as y, y as x from a",
            "insert into t select id, y, 1 from a",
            "insert into t (y, x) select y, x from a",
            "insert into other.u (id, x, k, l) select id, x, id, x from a",
        ],
    );
}

#[test]
fn task_cycle() {
    let case = |read: &str, written: &str| {
        format!(
            "insert overwrite table q partition (dt = '{written}') select id, x from a \
             || insert overwrite table a select q.id, w, '' from q join p on p.dt = q.dt where {read}"
        )
    };
    let today = ["q.dt = '${date}'", "q.dt <= '${date}'", "w > 0", "q.dt in ('${date-1}', '${date}')", "w < '${date}'"];
    let mut reported = today.map(|read| case(read, "${date}")).to_vec();
    reported.extend([case("q.dt = '${date-1}'", "${date-1}"), case("q.dt = '${day}'", "${day}")]);
    reported.push(
        "create view v as select * from t || insert into a select * from v || insert into t select * from a".into(),
    );
    let earlier = [
        "q.dt = '${date-1}'",
        "q.dt < '${date}'",
        "q.dt = date_sub('${date}', 1)",
        "q.dt between date_add('${date}', -7) and date_add('${date}', -1)",
        "(q.dt = '${date-1}' or q.dt = '${date-7}')",
        "p.dt = '${date-1}'",
        "q.dt = '${yesterday}'",
    ];
    let mut accepted = earlier.map(|read| case(read, "${date}")).to_vec();
    accepted.extend([
        "insert overwrite table a select * from a".into(),
        case("w > 0", "${date}") + " || terrace.yaml: {name: t, tasks: {job0.sql: {when: manual}}}",
        case("q.dt = '${before}'", "${date}") + " || terrace.yaml: {name: t, variables: {before: '${date-1}'}}",
    ]);
    check("task-cycle", &reported, &accepted);
}

#[test]
fn two_writers() {
    check(
        "two-writers",
        &[
            "insert overwrite table t select * from a || truncate table t; insert into t select * from a",
            "insert overwrite table q partition (dt = '${date}') select 1, 2 \
             || tables/q.yaml: {table: q, load: {strategy: snapshot, from: {file: q.csv}}}",
            "create table c as select 1 k || create table c as select 2 k",
        ],
        &[
            "insert overwrite table t select * from a; insert overwrite table t select * from a",
            "insert overwrite table t select * from a || insert into t select * from a",
            "insert overwrite table t select * from a || delete from t where x = 1; insert into t select * from a",
            "insert overwrite table q partition (dt) select * from q || insert overwrite table q select * from q",
            "insert overwrite table q partition (dt = '${date}') select 1, 2 \
             || insert overwrite table q partition (dt = '${date-1}') select 1, 2",
            "insert overwrite table q partition (dt = '${x}') select 1, 2 \
             || insert overwrite table q partition (dt = '${x}') select 1, 3",
            "insert overwrite table ${name} select 1 || insert overwrite table ${name} select 2",
            "create table c as select 1 k; drop table c || create table c as select 2 k; drop table c",
        ],
    );
}

#[test]
fn which_scripts_are_scheduled_is_a_guess_without_settings() {
    let files = [
        ("a.sql", "insert overwrite table a select id from b"),
        ("b.sql", "insert overwrite table b select id from a"),
    ];
    assert_eq!(found(&files), ["a.sql:1 task-cycle default.a default.b", "b.sql:1 task-cycle default.b default.a"]);
    assert!(findings(&files).iter().all(|finding| finding.severity == crate::Severity::Warning));
}

#[test]
fn sensitive_unmasked() {
    let marked = "tables/a.yaml: {table: a, columns: {y: {sensitive: true}}}";
    let cases = |values: &[&str], others: &[&str]| -> Vec<String> {
        let fill = |value| format!("insert overwrite table ads.m select {value} as k from a");
        values
            .iter()
            .map(fill)
            .chain(others.iter().map(ToString::to_string))
            .map(|it| format!("{it} || {marked}"))
            .collect()
    };
    let whole = ["y", "cast(y as bigint)", "concat_ws(',', collect_set(upper(y)))", "if(x = 1, y, '')", "md5(y)||y"];
    let reported = cases(
        &[&whole[..], &["case when x = 1 then md5(y) else nvl(y, '') end", "(select max(y) from a)"]].concat(),
        &[
            "insert overwrite table ads.m select * from a",
            "insert overwrite table ads.m select md5(y) k from a union all select y from a",
            "create table tmp_c as select trim(y) k from a; create view ads.v as select k from tmp_c",
            "tables/m.yaml: {table: ads.m, load: {strategy: overwrite, from: {table: a}}}",
        ],
    );
    let masked =
        ["md5(y)", "substr(y, 1, 3)", "if(y = '', 1, 0)", "case y when '' then 1 end", "trim(sha2(trim(y), 0))"];
    let accepted = cases(
        &[&masked[..], &["count(distinct y)", "y is null", "max(x) over (partition by y)"]].concat(),
        &[
            "insert overwrite table dws.m select y from a",
            "create table tmp_c as select y from a; insert overwrite table tmp_c select md5(y) from tmp_c; \
             insert overwrite table ads.m select y from tmp_c",
            "insert overwrite table ads.m select x from a where y = ''",
            "insert overwrite table dws.m select md5(y) y from a; insert overwrite table ads.m select y from dws.m",
            "insert overwrite table ads.m select y from a || tables/m.yaml: {table: ads.m, columns: {y: {sensitive: true}}}",
            "create table tmp_c as select y from a \
             || create table tmp_c as select md5(y) y from a; insert overwrite table ads.m select y from tmp_c",
        ],
    );
    check("sensitive-unmasked", &reported, &accepted);
}
