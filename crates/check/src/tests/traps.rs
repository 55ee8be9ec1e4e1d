use super::cases;

const MANUAL: &str = "terrace.yaml: {name: t, tasks: {job0.sql: {when: manual}}}";

/// A case that starts with `select` or `with` fills a table.
#[track_caller]
fn check<T: AsRef<str>>(rule: &str, reported: &[T], accepted: &[T]) {
    let written = |case: &str| match case.starts_with("select") || case.starts_with("with") {
        true => format!("insert overwrite table other.o {case}"),
        false => case.to_owned(),
    };
    let [reported, accepted] =
        [reported, accepted].map(|all| Vec::from_iter(all.iter().map(|it| written(it.as_ref()))));
    cases::check(rule, &reported, &accepted);
}

#[test]
fn no_partition_filter() {
    check(
        "no-partition-filter",
        &[
            "select id from q",
            "select id from p where site = 'web'",
            "select dt from q group by dt",
            "select l.id from q l join q r on l.id = r.id where l.dt = '${date}'",
            "select id from q where dt = '${date}' union all select id from q",
            "select id from (select id, '${date}' as dt from q) s where dt = '${date}'",
            "select id from p where dt = '${date}' || tables/p.yaml: {table: p, partition: site}",
            "tables/c.yaml: {table: c, load: {strategy: overwrite, from: {sql: select id from q}}}",
        ],
        &[
            "select id from q where substr(dt, 1, 7) = '${date:yyyy-MM}'",
            "select a.id from a left join q on a.id = q.id and q.dt = '${date}'",
            "select id from (select id, dt as day from q union all select id, dt from p) s where day > '${date-7}'",
            "select id from q where w = 1 ${days}",
            "select id from q ${where}",
            "with c as (select * from q) select id from c where dt = '${date}'",
            "select id from q where dt = (select max(dt) from q)",
            "create temporary view v as select * from q; insert overwrite table c select id from v where dt = '${date}'",
            "create table c (id int) partitioned by (site string, kind string) || insert into d select 1 from c where kind = 'a'",
            "create view v as select id from q; insert overwrite table c select 1",
            "create table c (id int) partitioned by (site string, dt string) || insert into d select 1 from c where dt = '${date}'",
            "tables/c.yaml: {table: c, load: {strategy: snapshot, from: {table: q}}}",
            format!("select id from q || {MANUAL}").as_str(),
        ],
    );
}

#[test]
fn cartesian_join() {
    check(
        "cartesian-join",
        &[
            "select x from a join b",
            "select x from a, c || insert into c select count(*) from b",
            "select x from a, b where x = 1 and z = 1",
            "select x from a left join b on 1 = 1",
            "select x from a join b on b.id = b.id",
            "select x from a join b on a.id = b.id join q on a.id = b.z",
            "select x from a, (select max(z) z from b group by id) s",
            "select x from a, (select max(z) over () z from b) s",
            "select x from (select 1) one, a, b",
        ],
        &[
            "select x from a cross join b",
            "select x from a, b where x < z",
            "select x from a, b, q where a.id = q.id and b.id = q.id",
            "select x from a join b using (id)",
            "select x from (a left join b on a.id = b.id)",
            "select x from a, b where x = 1 ${more}",
            "select x from c, a || insert overwrite table c select count(*) from b",
            "select x from a join (b join q on b.id = q.id) on a.id = q.id",
            "select k from other.u, other.v where k = l",
            "select x from a join b on ${condition}",
            "select x from a, (select max(z) z from b) s, (select id from b limit 1) l, (select 1) one",
            "with s as (select count(*) c from b) select x from (select c from s) s join a",
            "select e from n lateral view explode(l) v as e",
            "select x from a, b where exists (select 1 from q where q.id = a.id and q.w = b.z)",
            "create view v as select max(z) z from b || insert into c select x from a, v",
        ],
    );
}

#[test]
fn insert_not_idempotent() {
    check(
        "insert-not-idempotent",
        &[
            "insert into t select * from a",
            "insert into t select * from a; truncate table t",
            "create table if not exists c (k int); insert into c select 1",
            "alter table q drop partition (dt = '${date-7}'); insert into q partition (dt = '${date}') select 1, 2",
        ],
        &[
            "truncate table t; insert into t select * from a; insert into t select * from a",
            "delete from t where x = 1; insert into t select * from a",
            "drop table if exists c; create table c (k int); insert into c select 1",
            "create table c (k int); insert into c select 1; drop table c",
            "alter table q drop if exists partition (dt = '${date}'); insert into q partition (dt = '${date}') select 1, 2",
            "alter table q drop partition (dt >= '${date}'); insert into q partition (dt) select 1, 2, '${date}'",
            "insert overwrite table t select * from a; insert into t select * from a",
            "insert into t select * from a where id not in (select id from t)",
            "create table tmp_c as select * from a except select * from t; insert into t select * from tmp_c",
            "insert into t select * from a on conflict do nothing",
            "create table c (k int); insert into c select 1",
            "create table c (k int) engine = olap unique key (k) || insert into c select e from n lateral view explode(l) v as e",
            "create temporary table c (k int); insert into c select 1; insert overwrite table d select k from c",
            format!("insert into t select * from a || {MANUAL}").as_str(),
        ],
    );
}

#[test]
fn zipper_without_date() {
    let zipper = "tables/z.yaml: {table: z, load: {strategy: zipper, from: {table: a}, key: [id]}}";
    check(
        "zipper-without-date",
        &[
            "select id from dim.c_zip where city = 'x'",
            format!("select id from z where mark = 'i' || {zipper}").as_str(),
        ],
        &[
            "select id from dim.c_zip where end_dt = '9999-12-31'",
            "insert overwrite table dim.c_zip select * from dim.c_zip",
            format!("select id from z for system_time as of '${{date}}' || {zipper}").as_str(),
            format!("select id from (select * from z) s where '${{date}}' between start_date and end_date || {zipper}")
                .as_str(),
        ],
    );
}

#[test]
fn hard_coded_date() {
    check(
        "hard-coded-date",
        &[
            "insert overwrite table other.u partition (day = '2024-03-01') select 1",
            "select id from q where dt = 20240301",
            "select id from (select * from q) s where date '2024-03-01' = s.dt",
            "select id from other.u where day = '2024-03' || insert into other.u partition (day) select 1, 2",
        ],
        &[
            "select id from q where dt >= '2024-03-01'",
            "select id from q where dt = '9999-12-31' or dt = '2999-12-31' or dt = '0000-00-00'",
            "select id from a where y = '2024-03-01'",
            "select if(dt = '2024-03-01', 0, w) from q",
            "select id from p where site = '110101'",
            "set hivevar:day = 2024-03-01; insert overwrite table q partition (dt = '${day}') select 1, 2",
            format!("select id from q where dt = '2024-03-01' || {MANUAL}").as_str(),
        ],
    );
}

#[test]
fn outer_join_made_inner() {
    let left = |test: &&str| format!("select x from a left join b on a.id = b.id where {test}");
    let rejecting = [
        "z > 1",
        "x = 1 and b.code in ('a')",
        "z = 1 or code like 'a%'",
        "not (z is null or z = 1)",
        "to_date(code) between '1' and '2'",
        "z is not null",
        "x + z <> 0",
    ];
    let keeping = [
        "x > 1",
        "z is null",
        "z = 1 or z is null",
        "z = 1 or x = 1",
        "nvl(z, 0) = 0",
        "z <=> x",
        "not (z = 1 and x = 1)",
    ];
    let [mut reported, mut accepted] = [rejecting, keeping].map(|tests| Vec::from_iter(tests.iter().map(left)));
    reported.push("select x from a right join b on a.id = b.id where x = 1".into());
    reported.push("select x from a full join (select * from b) s on a.id = s.id where s.z = 1".into());
    accepted.push("select x from a full join b using (id) where id = 1".into());
    accepted.push("select k from other.u left join other.v on u.id = v.id where k = 1".into());
    accepted.push("select x from a left join (select * from b where z = 1) s on a.id = s.id".into());
    check("outer-join-made-inner", &reported, &accepted);
}

#[test]
fn join_type_mismatch() {
    check(
        "join-type-mismatch",
        &[
            "select x from a join b on a.id = b.code",
            "select x from a, (select code k from b) s where k = id",
            "select x from a join (select code id from b) s using (id)",
            "create table c as select code from b; insert into d select x from a join c on a.id = c.code",
        ],
        &[
            "select x from a join b on a.id = b.z and a.y = b.code",
            "select x from a join b on cast(a.id as string) = b.code",
            "select x from a join (select cast(code as bigint) code from b) s on a.id = s.code",
            "select x from a join b on a.id = b.id where a.x = a.y",
            "insert into c select code from b || insert into d select x from a join c on a.id = c.code",
        ],
    );
}

#[test]
fn select_star() {
    check(
        "select-star",
        &[
            "select * from other.u",
            "select s.*, 1 from (select * from a) s",
            "select id, x, y from a union all select * from t",
            "create temporary view v as select * from a; insert into t select * from v",
        ],
        &[
            "select id from (select * from a) s",
            "select count(*) from a where exists (select * from b)",
            "with c as (select id from a) select * from c",
            "select * from tmp.c",
            "create table c as select * from a",
            "create table c as select id from a; insert into d select * from c; drop table c",
        ],
    );
}

#[test]
fn unknown_code() {
    let standards = "standards/s.yaml: {fields: {code: {codes: c}}, codes: {c: {paid: p, '01': one}}}";
    let cases = |tests: [&str; 5]| {
        tests.map(|test| format!("select {test} from (select code, code as k from b) s || {standards}"))
    };
    let reported = cases([
        "code = 'payed'",
        "'PAID' <> k",
        "code not in ('paid', 'x')",
        "case k when 'x' then 1 end",
        "code = '1'",
    ]);
    let accepted = cases(["code = 'paid'", "code = 1", "code = '${state}'", "upper(code) = 'PAID'", "code like 'p%'"]);
    check("unknown-code", &reported, &accepted);
}
